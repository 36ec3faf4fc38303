package index

import (
	"iter"
	"math"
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

func (l *levels) nonzero() uint64 { return l.up1 | l.up2 | l.up4 | l.down1 | l.down2 | l.down4 }

func (l *levels) keep(rows uint64) {
	l.up1, l.up2, l.up4 = l.up1&rows, l.up2&rows, l.up4&rows
	l.down1, l.down2, l.down4 = l.down1&rows, l.down2&rows, l.down4&rows
}

// Set stores a level from -MaxLevel to MaxLevel.
func (r *Residuals) Set(slot, level int) {
	if slot/wordBits >= len(r.words) {
		r.words = reaching(r.words, slot/wordBits)
	}
	l, at := &r.words[slot/wordBits], uint(slot)%wordBits
	up, down := uint64(max(level, 0)), uint64(max(-level, 0))
	l.keep(^(1 << at))
	l.up1, l.up2, l.up4 = l.up1|up&1<<at, l.up2|up>>1&1<<at, l.up4|up>>2<<at
	l.down1, l.down2, l.down4 = l.down1|down&1<<at, l.down2|down>>1&1<<at, l.down4|down>>2<<at
}

// Focus is the part of some residuals that lies within a shrinking set of rows. It holds them word by word while
// they are dense, and row by row once that is quicker to sum.
type Focus struct {
	words  []levels // empty if it holds points
	points []point
}

// point is a residual that is not zero.
type point struct {
	slot uint
	mass uint64 // its level: in the low half if it is above zero, and otherwise in the high half
}

// pointsPerWord is how many points can be summed in the time of one word, allowing for the cost of listing them.
const pointsPerWord = 4

// Reset takes in all of the residuals.
func (f *Focus) Reset(r *Residuals) {
	f.words, f.points = append(f.words[:0], r.words...), f.points[:0]
}

// Narrow keeps only what lies within rows, a set from the window.
func (f *Focus) Narrow(rows *bitset.BitSet) {
	set, kept := rows.Words(), uint64(0)
	for _, p := range f.points {
		f.points[kept] = p
		kept += set[p.slot/wordBits] >> (p.slot % wordBits) & 1
	}
	f.points = f.points[:kept]
	for i, in := range set[:len(f.words)] {
		f.words[i].keep(in)
	}
	f.listIfBelow(pointsPerWord * len(f.words))
}

// listIfBelow turns the words into points if they hold fewer than so many.
func (f *Focus) listIfBelow(limit int) {
	for i := range f.words {
		if limit -= bits.OnesCount64(f.words[i].nonzero()); limit <= 0 {
			return
		}
	}
	for i := range f.words {
		w := &f.words[i]
		for rest := w.nonzero(); rest != 0; rest &= rest - 1 {
			at := uint(bits.TrailingZeros64(rest)) % wordBits
			up := w.up1>>at&1 + w.up2>>at&1*2 + w.up4>>at&1*4
			down := w.down1>>at&1 + w.down2>>at&1*2 + w.down4>>at&1*4
			f.points = append(f.points, point{uint(i)*wordBits + at, up | down<<32})
		}
	}
	f.words = f.words[:0]
}

// Sum adds up the levels above zero, and those below, within rows.
func (f *Focus) Sum(rows *bitset.BitSet) (up, down int) {
	set, words, mass := rows.Words(), f.words, uint64(0)
	for _, p := range f.points {
		mass += set[p.slot/wordBits] >> (p.slot % wordBits) & 1 * p.mass
	}
	up, down = int(uint32(mass)), int(mass>>32)
	for i, in := range set[:len(words)] {
		w := &words[i]
		up += bits.OnesCount64(w.up1&in) + 2*bits.OnesCount64(w.up2&in) + 4*bits.OnesCount64(w.up4&in)
		down += bits.OnesCount64(w.down1&in) + 2*bits.OnesCount64(w.down2&in) + 4*bits.OnesCount64(w.down4&in)
	}
	return up, down
}

// Slots yields the slots in focus whose level is not zero, in ascending order.
func (f *Focus) Slots() iter.Seq[int] {
	return func(yield func(int) bool) {
		f.listIfBelow(math.MaxInt)
		for _, p := range f.points {
			if !yield(int(p.slot)) {
				return
			}
		}
	}
}
