package index

import (
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// Limits of a combinatorial space.
const (
	MaxReceptors = 7  // in one conjunction: the most that three counter planes can count
	MaxBins      = 64 // into which a column of numbers is cut
	// NoBin is the bin of a missing number, on which no threshold is active.
	NoBin = MaxBins

	firstThreshold = 1 << 24 // plain bits lie below it
	wordBits       = 64
)

// Receptor is a condition on a row: that it has a plain bit, or that a number lies on one side of a threshold.
// The zero value is no receptor. Thresholds sort after plain bits, by column and then by bin.
type Receptor int32

// BitReceptor is active on the rows that have the plain bit.
func BitReceptor(bit int32) Receptor { return Receptor(bit + 1) }

// ThresholdReceptor is active on the rows whose number in the column falls below the bin, or else in it or above.
func ThresholdReceptor(column, bin int, below bool) Receptor {
	r := Receptor(firstThreshold + (column*MaxBins+bin)*2)
	if below {
		r++
	}
	return r
}

// IsBit tells a plain bit from a threshold.
func (r Receptor) IsBit() bool { return r < firstThreshold }

// Bit is the inverse of BitReceptor.
func (r Receptor) Bit() int32 { return int32(r - 1) }

// Threshold is the inverse of ThresholdReceptor.
func (r Receptor) Threshold() (column, bin int, below bool) {
	n := uint(r - firstThreshold)
	return int(n / 2 / MaxBins), int(n / 2 % MaxBins), n%2 == 1
}

// implies says whether r is a stricter threshold than other, on the same side in the same column.
func (r Receptor) implies(other Receptor) bool {
	if r.IsBit() || other.IsBit() || r == other {
		return false
	}
	column, bin, below := r.Threshold()
	otherColumn, otherBin, otherBelow := other.Threshold()
	return column == otherColumn && below == otherBelow && below == (bin < otherBin)
}

// Conjunction is a set of receptors in ascending order, padded with zeros. Equal conditions are equal values.
type Conjunction [MaxReceptors]Receptor

// Conjoin returns the conjunction of at most MaxReceptors receptors, without those that another implies.
func Conjoin(receptors []Receptor) (c Conjunction) {
	kept := c[:0]
	for _, r := range receptors {
		implied := slices.ContainsFunc(receptors, func(other Receptor) bool { return other.implies(r) })
		if !implied && !slices.Contains(kept, r) {
			kept = append(kept, r)
		}
	}
	slices.Sort(kept)
	return c
}

// Receptors returns the receptors in place.
func (c *Conjunction) Receptors() []Receptor {
	if n := slices.Index(c[:], 0); n >= 0 {
		return c[:n]
	}
	return c[:]
}

// Pattern is a row as the receptors see it.
type Pattern struct {
	Bits []int32 `cbor:"bits"` // each at most once
	Bins []uint8 `cbor:"bins"` // by column; columns beyond the end are missing
}

// Bin returns the bin of the row's number in a column.
func (p *Pattern) Bin(column int) uint8 {
	if column < len(p.Bins) {
		return p.Bins[column]
	}
	return NoBin
}

// resized gives a scratch set n words, whatever they hold, and returns them.
func resized(set *bitset.BitSet, n int) []uint64 {
	words := slices.Grow(set.Words()[:0], n)[:n]
	set.SetBitsetFrom(words)
	return words
}

// reaching returns the list, padded with zero values if it has no element i. Its spare room must be zero.
func reaching[T any](list []T, i int) []T {
	if i < len(list) {
		return list
	}
	if i >= cap(list) {
		list = append(make([]T, 0, max(i+1, cap(list)+cap(list)/2)), list...)
	}
	return list[:i+1]
}
