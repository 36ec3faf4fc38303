package concepts

import (
	"math"

	"github.com/basindb/basin/internal/exact"
)

const (
	logTableBits = 8
	mantissaBits = 52
	exponentBias = 1023
	fractionBits = mantissaBits - logTableBits
)

// logTable holds the logarithms of evenly spaced numbers from 1 to 2.
var logTable = func() (table [1<<logTableBits + 1]float64) {
	for i := range table {
		table[i] = exact.Log(1 + math.Ldexp(float64(i), -logTableBits))
	}
	return table
}()

// ln returns the logarithm of a positive x within 2e-6, with the same bits on every processor. Weighing evidence
// takes hundreds of logarithms and needs no more, and this is several times quicker than exact.Log.
func ln(x float64) float64 {
	b := math.Float64bits(x)
	at := b >> fractionBits % (1 << logTableBits)
	between := float64(int64(b%(1<<fractionBits))) / (1 << fractionBits)
	octaves := float64(int64(b>>mantissaBits) - exponentBias)
	return float64(octaves*math.Ln2) + logTable[at] + float64(between*(logTable[at+1]-logTable[at]))
}

// scored packs a score that is not negative with an id, so that it compares by score and then by id.
type scored uint64

func scoredAs(score float32, id uint32) scored {
	return scored(math.Float32bits(score))<<32 | scored(id)
}
func (s scored) score() float32 { return math.Float32frombits(uint32(s >> 32)) }
func (s scored) id() uint32     { return uint32(s) }

// highest moves the n highest of distinct entries to the front, in no set order, and returns them.
func highest(list []scored, n int) []scored {
	if len(list) <= n {
		return list
	}
	for low, high := 0, len(list); low < n && n < high; {
		part := list[low:high]
		last := len(part) - 1
		middle := int(exact.Mix(uint64(last)) % uint64(last+1))
		pivot := part[middle]
		part[middle] = part[last]
		above := 0
		for i, entry := range part[:last] {
			part[i], part[above] = part[above], entry
			if entry > pivot {
				above++
			}
		}
		part[last], part[above] = part[above], pivot
		if low+above < n {
			low += above + 1
		} else {
			high = low + above
		}
	}
	return list[:n]
}

// reaching lengthens a list with zeros until it has the given index.
func reaching[T any, Index item | int](list []T, index Index) []T {
	if missing := int(index) + 1 - len(list); missing > 0 {
		return append(list, make([]T, missing)...)
	}
	return list
}

// zeroed returns n zeros, in the space of the list if they fit.
func zeroed[T any](list []T, n int) []T { return append(list[:0], make([]T, n)...) }
