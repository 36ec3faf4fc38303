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
	ids     map[Conjunction]int32
	holders []*bitset.BitSet             // by plain bit, the conjunctions that hold it; nil for none
	needed  [counterPlanes]bitset.BitSet // how many plain bits each conjunction holds, in binary
	columns []barrier                    // those with a threshold, in order
}

// barrier holds, for each bin of one column, the conjunctions that a number in that bin rules out.
type barrier struct {
	column, bins int
	stride       int      // words in a set
	words        []uint64 // a set for each bin, and a last one for a missing number
}

func (b *barrier) barred(bin int) []uint64 { return b.words[bin*b.stride:][:b.stride] }

// bar rules a conjunction out of the bins from one up to another.
func (b *barrier) bar(id uint, from, to int) {
	word := int(id / wordBits)
	if word >= b.stride {
		wider := barrier{column: b.column, bins: b.bins, stride: word + word/2 + 1}
		wider.words = make([]uint64, (b.bins+1)*wider.stride)
		for bin := range b.bins + 1 {
			copy(wider.barred(bin), b.barred(bin))
		}
		*b = wider
	}
	for bin := from; bin < to; bin++ {
		b.words[bin*b.stride+word] |= 1 << (id % wordBits)
	}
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
		if b := c.barrier(column, bins(column)); below {
			b.bar(id, bin, b.bins+1)
		} else {
			b.bar(id, 0, bin)
			b.bar(id, b.bins, b.bins+1)
		}
	}
	for plane := range c.needed {
		if plain>>plane&1 == 1 {
			c.needed[plane].Set(id)
		}
	}
}

func (c *Clusters) barrier(column, bins int) *barrier {
	at, found := slices.BinarySearchFunc(c.columns, column, func(b barrier, column int) int { return b.column - column })
	if !found {
		c.columns = slices.Insert(c.columns, at, barrier{column: column, bins: bins})
	}
	return &c.columns[at]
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
		scratch.counts = slices.Grow(scratch.counts[:0], len(ruledOut))[:len(ruledOut)]
		clear(scratch.counts)
		c.ruleOutByBits(ruledOut, row.Bits, scratch.counts)
	}
	for at := range c.columns {
		b := &c.columns[at]
		barred := b.barred(min(int(row.Bin(b.column)), b.bins))[:min(b.stride, len(ruledOut))]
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
