package index

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"
)

const counterPlanes = 3

// Clusters finds the conjunctions that a row activates in full, testing 64 of them at a time. They are numbered
// from 0 in the order of their arrival. The zero value is empty.
type Clusters struct {
	ids     map[Conjunction]int32
	holders []*bitset.BitSet             // by plain bit, the conjunctions that hold it; nil for none
	needed  [counterPlanes]bitset.BitSet // how many plain bits each conjunction holds, in binary
	columns []barrier                    // those with a threshold
}

// barrier lists, for each bin of one column, the conjunctions that a number in that bin rules out.
type barrier struct {
	column int
	barred []bitset.BitSet // by bin, with a last entry for a missing number
}

// Find returns the number of a conjunction.
func (c *Clusters) Find(conjunction Conjunction) (int32, bool) {
	id, ok := c.ids[conjunction]
	return id, ok
}

// Add indexes a new conjunction. bins tells into how many bins a column is cut.
func (c *Clusters) Add(conjunction Conjunction, bins func(column int) int) {
	if c.ids == nil {
		c.ids = map[Conjunction]int32{}
	}
	id, plain := uint(len(c.ids)), 0
	c.ids[conjunction] = int32(id)
	for _, r := range conjunction.Receptors() {
		if r.IsBit() {
			if c.holders = reaching(c.holders, int(r.Bit())); c.holders[r.Bit()] == nil {
				c.holders[r.Bit()] = new(bitset.BitSet)
			}
			c.holders[r.Bit()].Set(id)
			plain++
			continue
		}
		column, bin, below := r.Threshold()
		barred := c.barrier(column, bins(column))
		barred[len(barred)-1].Set(id)
		if below {
			barred = barred[bin : len(barred)-1]
		} else {
			barred = barred[:bin]
		}
		for i := range barred {
			barred[i].Set(id)
		}
	}
	for plane := range c.needed {
		if plain>>plane&1 == 1 {
			c.needed[plane].Set(id)
		}
	}
}

func (c *Clusters) barrier(column, bins int) []bitset.BitSet {
	for _, b := range c.columns {
		if b.column == column {
			return b.barred
		}
	}
	c.columns = append(c.columns, barrier{column, make([]bitset.BitSet, bins+1)})
	return c.columns[len(c.columns)-1].barred
}

// Matcher is scratch space for Match.
type Matcher struct {
	counts   [][counterPlanes]uint64
	ruledOut bitset.BitSet
}

// Match appends the conjunctions that the row activates, in ascending order.
func (c *Clusters) Match(fired []int32, row *Pattern, scratch *Matcher) []int32 {
	ruledOut := resized(&scratch.ruledOut, (len(c.ids)+wordBits-1)/wordBits)
	clear(ruledOut)
	if len(c.holders) > 0 {
		scratch.counts = reaching(scratch.counts[:0], len(ruledOut)-1)
		c.ruleOutByBits(ruledOut, row.Bits, scratch.counts)
	}
	for _, b := range c.columns {
		barred := b.barred[min(int(row.Bin(b.column)), len(b.barred)-1)].Words()
		into := ruledOut[:len(barred)]
		for i, word := range barred {
			into[i] |= word
		}
	}
	if used := len(c.ids) % wordBits; used > 0 {
		ruledOut[len(ruledOut)-1] |= ^uint64(0) << used
	}
	for i, word := range ruledOut {
		for word = ^word; word != 0; word &= word - 1 {
			fired = append(fired, int32(i*wordBits+bits.TrailingZeros64(word)))
		}
	}
	return fired
}

// ruleOutByBits counts how many of its plain bits each conjunction finds in the row, and marks those that want more.
func (c *Clusters) ruleOutByBits(ruledOut []uint64, plain []int32, counts [][counterPlanes]uint64) {
	for _, bit := range plain {
		if int(bit) >= len(c.holders) || c.holders[bit] == nil {
			continue
		}
		holders := c.holders[bit].Words()
		counts := counts[:len(holders)]
		for i, word := range holders {
			count := &counts[i]
			carry := count[0] & word
			count[0], count[1], count[2] = count[0]^word, count[1]^carry, count[2]^(count[1]&carry)
		}
	}
	for plane := range c.needed {
		for i, needed := range c.needed[plane].Words() {
			ruledOut[i] |= needed &^ counts[i][plane]
		}
	}
}
