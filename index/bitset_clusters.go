package index

import (
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

const counterPlanes = 3

// Clusters finds the conjunctions that a row activates in full, testing 64 of them at a time. They are numbered
// from 0 in the order of their arrival. The zero value is empty.
type Clusters struct {
	ids map[Conjunction]int32
	// sets holds sets of conjunctions side by side, each of stride words, so that the loops over them do not vary
	// in length. Set 0 is empty.
	sets          []uint64
	count, stride int

	holders []int32                      // by plain bit, the set of those that hold it
	needed  [counterPlanes]bitset.BitSet // how many plain bits each holds, in binary
	columns []barrier                    // those with a threshold, in order
}

// barrier has a set for each bin of a column, and then one for a missing number: the conjunctions that it rules out.
type barrier struct{ column, bins, first int }

// Find returns the number of a conjunction.
func (c *Clusters) Find(conjunction Conjunction) (int32, bool) {
	id, ok := c.ids[conjunction]
	return id, ok
}

// Add indexes a new conjunction. bins tells into how many bins a column is cut.
func (c *Clusters) Add(conjunction Conjunction, bins func(column int) int) {
	if c.ids == nil {
		c.ids, c.count = map[Conjunction]int32{}, 1
	}
	id, plain := len(c.ids), 0
	if c.ids[conjunction] = int32(id); id/wordBits >= c.stride {
		c.widen()
	}
	for _, r := range conjunction.Receptors() {
		if r.IsBit() {
			if c.holders = reaching(c.holders, int(r.Bit())); c.holders[r.Bit()] == 0 {
				c.holders[r.Bit()] = int32(c.addSets(1))
			}
			c.include(id, int(c.holders[r.Bit()]), 1)
			plain++
			continue
		}
		column, bin, below := r.Threshold()
		if b := c.barrier(column, bins(column)); below {
			c.include(id, b.first+bin, b.bins+1-bin)
		} else {
			c.include(id, b.first, bin)
			c.include(id, b.first+b.bins, 1)
		}
	}
	for plane := range c.needed {
		c.needed[plane].Set(uint(id)).SetTo(uint(id), plain>>plane&1 == 1) // the first makes all planes as long
	}
}

// widen makes room in every set for more conjunctions.
func (c *Clusters) widen() {
	stride := c.stride + c.stride/2 + 1
	sets := make([]uint64, c.count*stride)
	for set := range c.count {
		copy(sets[set*stride:], c.sets[set*c.stride:][:c.stride])
	}
	c.sets, c.stride = sets, stride
}

// addSets appends n empty sets, and returns the first.
func (c *Clusters) addSets(n int) int {
	c.count += n
	c.sets = reaching(c.sets, c.count*c.stride-1)
	return c.count - n
}

// include puts a conjunction in n sets, from the first on.
func (c *Clusters) include(id, first, n int) {
	for set := first; set < first+n; set++ {
		c.sets[set*c.stride+id/wordBits] |= 1 << (id % wordBits)
	}
}

func (c *Clusters) barrier(column, bins int) barrier {
	at, found := slices.BinarySearchFunc(c.columns, column, func(b barrier, column int) int { return b.column - column })
	if !found {
		c.columns = slices.Insert(c.columns, at, barrier{column, bins, c.addSets(bins + 1)})
	}
	return c.columns[at]
}

// Matcher is scratch space for Match. It holds where the sets that bear on a row start.
type Matcher struct{ holders, barred []int }

// Match appends the conjunctions that the row activates, in ascending order.
func (c *Clusters) Match(fired []int32, row *Pattern, scratch *Matcher) []int32 {
	holders, barred := slices.Grow(scratch.holders[:0], len(row.Bits))[:len(row.Bits)], scratch.barred[:0]
	held := 0
	for _, bit := range row.Bits {
		if int(bit) < len(c.holders) {
			holders[held] = int(c.holders[bit]) * c.stride
			held += min(holders[held], 1)
		}
	}
	for _, b := range c.columns {
		barred = append(barred, (b.first+min(int(row.Bin(b.column)), b.bins))*c.stride)
	}
	scratch.holders, scratch.barred = holders[:held], barred
	for word := range c.needed[0].Words() {
		passed := ^c.ruledOut(word, scratch)
		if left := len(c.ids) - word*wordBits; left < wordBits {
			passed &= 1<<left - 1
		}
		for ; passed != 0; passed &= passed - 1 {
			fired = append(fired, int32(word*wordBits+bits.TrailingZeros64(passed)))
		}
	}
	return fired
}

// ruledOut marks those of 64 conjunctions that a number bars, or that find too few of their plain bits in the row.
func (c *Clusters) ruledOut(word int, row *Matcher) (out uint64) {
	sets := c.sets[word:]
	var ones, twos, fours uint64
	for _, start := range row.holders {
		carry := ones & sets[start]
		ones, twos, fours = ones^sets[start], twos^carry, fours^twos&carry
	}
	for _, start := range row.barred {
		out |= sets[start]
	}
	return out | c.needed[0].Words()[word]&^ones | c.needed[1].Words()[word]&^twos | c.needed[2].Words()[word]&^fours
}
