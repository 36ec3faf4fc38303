package terminal

import (
	"math"
	"math/bits"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/exact"
)

// Signs makes the choices of one walk, from a given string of signs or from an endless seeded one.
type Signs struct {
	signs  []byte        // those given, or those drawn so far
	used   int           // how many of them have gone into choices
	stream *exact.Stream // nil if the signs are given
}

// NewSigns returns the request's own signs if it has them, even an empty string, and else those of its seed.
func NewSigns(request api.Wander) *Signs {
	if request.Signs != nil {
		return &Signs{signs: []byte(*request.Signs)}
	}
	stream := exact.Stream(exact.Mix(uint64(request.Seed)))
	return &Signs{stream: &stream}
}

// Choose picks a branch, with odds in proportion to its count if the signs are fair. It reports false, and uses
// no sign, if no branch has a count or the signs run out. A lone branch needs no sign.
//
// The branches lie side by side on the unit interval. Each sign keeps a half of what is left of it, '-' the lower
// and '+' the upper, until what is left lies within one branch.
func (s *Signs) Choose(counts []uint32) (branch int, ok bool) {
	var total uint64
	for _, count := range counts {
		total += uint64(count)
	}
	if total == 0 {
		return 0, false
	}
	// What is left runs from low to high inclusive, as 64-bit fractions. They meet after 64 signs at most.
	low, high := uint64(0), uint64(math.MaxUint64)
	end := uint64(counts[0]) // of the branch, in counts
	for next := s.used; ; next++ {
		first, _ := bits.Mul64(low, total)
		last, _ := bits.Mul64(high, total)
		for end <= first {
			branch++
			end += uint64(counts[branch])
		}
		if last < end {
			s.used = next
			return branch, true
		}
		if next == len(s.signs) && !s.draw() {
			return 0, false
		}
		if middle := low + (high-low)/2; s.signs[next] == '+' {
			low = middle + 1
		} else {
			high = middle
		}
	}
}

// draw adds a sign from the seed's stream, if there is one.
func (s *Signs) draw() bool {
	if s.stream == nil {
		return false
	}
	s.signs = append(s.signs, "-+"[s.stream.Uint64()>>63])
	return true
}

// Used returns the signs that made the choices so far. Given in a request, they make the same choices again.
func (s *Signs) Used() string { return string(s.signs[:s.used]) }
