package index

import (
	"slices"

	"github.com/bits-and-blooms/bitset"
)

const (
	// A bin is held as two digits in this base, each in a thermometer code. That takes 16 bits a number where one
	// thermometer takes 64, and any threshold still follows from three words.
	binBase = 8
	// A bit on no more rows than this lists them, since most words and references are rare.
	maxListed = 16
)

// Window finds the rows, numbered by slot, on which a receptor is active. The zero value is empty.
type Window struct {
	slots   int
	bits    []postings
	columns [][]digits // by column, then by word of slots
}

// postings holds the slots of one plain bit, in a list until they are many.
type postings struct {
	listed []uint16
	set    *bitset.BitSet
}

// digits holds the bins of 64 slots. high[d] and low[d] mark those whose digit is at least d.
type digits struct{ high, low [binBase]uint64 }

// Put replaces the row in a slot. A new slot follows the last, and its old row is empty.
func (w *Window) Put(slot int, old, row *Pattern) {
	w.slots = max(w.slots, slot+1)
	for _, bit := range old.Bits {
		w.bits[bit].remove(slot)
	}
	for _, bit := range row.Bits {
		w.bits = reaching(w.bits, int(bit))
		w.bits[bit].add(slot)
	}
	w.columns = reaching(w.columns, len(row.Bins)-1)
	word, mask := slot/wordBits, uint64(1)<<(slot%wordBits)
	for column := range max(len(old.Bins), len(row.Bins)) {
		if from, to := old.Bin(column), row.Bin(column); from != to {
			w.columns[column] = reaching(w.columns[column], word)
			d := &w.columns[column][word]
			flip(&d.high, highCode[from]^highCode[to], mask)
			flip(&d.low, lowCode[from]^lowCode[to], mask)
		}
	}
}

// highCode and lowCode hold the thermometer code of each bin's digits. A missing number's is empty.
var highCode, lowCode = func() (high, low [NoBin + 1]uint8) {
	for bin := range MaxBins {
		high[bin], low[bin] = 2<<(bin/binBase)-1, 2<<(bin%binBase)-1
	}
	return high, low
}()

// flip toggles a slot in the chosen planes. It does not branch, because the choice is unpredictable.
func flip(planes *[binBase]uint64, chosen uint8, slot uint64) {
	c := uint64(chosen)
	planes[0] ^= c & 1 * slot
	planes[1] ^= c >> 1 & 1 * slot
	planes[2] ^= c >> 2 & 1 * slot
	planes[3] ^= c >> 3 & 1 * slot
	planes[4] ^= c >> 4 & 1 * slot
	planes[5] ^= c >> 5 & 1 * slot
	planes[6] ^= c >> 6 & 1 * slot
	planes[7] ^= c >> 7 * slot
}

func (p *postings) add(slot int) {
	if p.set == nil && len(p.listed) < maxListed {
		p.listed = append(p.listed, uint16(slot))
		return
	}
	if p.set == nil {
		p.set = new(bitset.BitSet)
		for _, listed := range p.listed {
			p.set.Set(uint(listed))
		}
		p.listed = nil
	}
	p.set.Set(uint(slot))
}

func (p *postings) remove(slot int) {
	if p.set != nil {
		p.set.Clear(uint(slot))
		return
	}
	i := slices.Index(p.listed, uint16(slot))
	p.listed = slices.Delete(p.listed, i, i+1)
}

// Active fills rows with the slots on which the receptor is active.
func (w *Window) Active(rows *bitset.BitSet, r Receptor) {
	words := resized(rows, (w.slots+wordBits-1)/wordBits)
	if r.IsBit() {
		var p postings
		if int(r.Bit()) < len(w.bits) {
			p = w.bits[r.Bit()]
		}
		if p.set != nil {
			words = words[copy(words, p.set.Words()):]
		}
		clear(words)
		for _, slot := range p.listed {
			rows.Set(uint(slot))
		}
		return
	}
	column, bin, below := r.Threshold()
	var held []digits
	if column < len(w.columns) {
		held = w.columns[column]
	}
	clear(words[len(held):])
	words = words[:len(held)]
	high, low := uint(bin)/binBase%binBase, uint(bin)%binBase
	var invert, carry uint64
	if below {
		invert = ^invert
	}
	if high+1 < binBase {
		carry = ^carry
	}
	for i := range held {
		d := &held[i]
		words[i] = (d.high[high]&d.low[low] | d.high[(high+1)%binBase]&carry) ^ d.high[0]&invert
	}
}

// Cover fills rows with the slots on which all of one or more receptors are active.
func (w *Window) Cover(rows *bitset.BitSet, receptors []Receptor, scratch *bitset.BitSet) {
	w.Active(rows, receptors[0])
	for _, r := range receptors[1:] {
		w.Active(scratch, r)
		rows.InPlaceIntersection(scratch)
	}
}
