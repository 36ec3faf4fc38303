package index

import (
	"iter"
	"math/bits"

	"github.com/bits-and-blooms/bitset"
)

// MaxLevel is the largest size of a residual.
const MaxLevel = 7

// Residuals holds a signed level for each slot of a window, in bit planes, so that the sum over any set of rows
// takes six population counts for 64 of them. The zero value holds only zeros.
type Residuals struct{ words []levels }

// levels holds the binary digits of 64 residuals, those above zero apart from those below.
type levels struct{ up1, up2, up4, down1, down2, down4 uint64 }

func (l levels) nonzero() uint64 { return l.up1 | l.up2 | l.up4 | l.down1 | l.down2 | l.down4 }

func (l levels) within(rows uint64) levels {
	return levels{l.up1 & rows, l.up2 & rows, l.up4 & rows, l.down1 & rows, l.down2 & rows, l.down4 & rows}
}

// Set stores a level from -MaxLevel to MaxLevel.
func (r *Residuals) Set(slot, level int) {
	r.words = reaching(r.words, slot/wordBits)
	word, at := &r.words[slot/wordBits], uint(slot)%wordBits
	up, down, rest := uint64(max(level, 0)), uint64(max(-level, 0)), word.within(^(1 << at))
	*word = levels{
		rest.up1 | up&1<<at, rest.up2 | up>>1&1<<at, rest.up4 | up>>2<<at,
		rest.down1 | down&1<<at, rest.down2 | down>>1&1<<at, rest.down4 | down>>2<<at,
	}
}

// Focus is the part of some residuals that lies within a shrinking set of rows. It skips the words that hold none.
type Focus struct {
	at    []int32
	words []levels
}

// Reset takes in all of the residuals.
func (f *Focus) Reset(r *Residuals) {
	f.at, f.words = f.at[:0], f.words[:0]
	for i, word := range r.words {
		if word.nonzero() != 0 {
			f.at, f.words = append(f.at, int32(i)), append(f.words, word)
		}
	}
}

// Narrow keeps only what lies within rows, a set from the window.
func (f *Focus) Narrow(rows *bitset.BitSet) {
	set, n := rows.Words(), 0
	for i, at := range f.at {
		word := f.words[i].within(set[at])
		f.at[n], f.words[n] = at, word
		if word.nonzero() != 0 {
			n++
		}
	}
	f.at, f.words = f.at[:n], f.words[:n]
}

// Sum adds up the levels above zero, and those below, within rows.
func (f *Focus) Sum(rows *bitset.BitSet) (up, down int) {
	set, words := rows.Words(), f.words[:len(f.at)]
	for i, at := range f.at {
		in, word := set[at], &words[i]
		up += bits.OnesCount64(word.up1&in) + 2*bits.OnesCount64(word.up2&in) + 4*bits.OnesCount64(word.up4&in)
		down += bits.OnesCount64(word.down1&in) + 2*bits.OnesCount64(word.down2&in) + 4*bits.OnesCount64(word.down4&in)
	}
	return up, down
}

// Slots yields the slots in focus whose level is not zero.
func (f *Focus) Slots() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, at := range f.at {
			for word := f.words[i].nonzero(); word != 0; word &= word - 1 {
				if !yield(int(at)*wordBits + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
