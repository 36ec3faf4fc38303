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
	maxListed = 15
)

// Window finds the rows, numbered by slot, on which a receptor is active. The zero value is empty.
type Window struct {
	slots   int
	bits    []postings
	columns [][]digits // by column, then by word of slots
}

// postings holds the slots of one plain bit, in a list until they are many.
type postings struct {
	words  []uint64 // nil while they are listed
	count  uint16
	listed [maxListed]uint16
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
		if int(bit) >= len(w.bits) {
			w.bits = reaching(w.bits, int(bit))
		}
		if p := &w.bits[bit]; slot/wordBits < len(p.words) {
			p.words[slot/wordBits] |= 1 << (uint(slot) % wordBits)
		} else {
			p.add(slot, w.words())
		}
	}
	for column := range max(len(old.Bins), len(row.Bins)) {
		if from, to := old.Bin(column), row.Bin(column); from != to {
			w.Move(slot, column, from, to)
		}
	}
}

func (w *Window) words() int { return (w.slots + wordBits - 1) / wordBits }

// Move takes one number of a row from one bin to another.
func (w *Window) Move(slot, column int, from, to uint8) {
	word, mask := slot/wordBits, uint64(1)<<(uint(slot)%wordBits)
	if column >= len(w.columns) || word >= len(w.columns[column]) {
		w.columns = reaching(w.columns, column)
		w.columns[column] = reaching(w.columns[column], word)
	}
	d := &w.columns[column][word]
	flip(&d.high, highCode[from]^highCode[to], mask)
	flip(&d.low, lowCode[from]^lowCode[to], mask)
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
	masks := &planeMasks[chosen]
	planes[0] ^= uint64(masks[0]) & slot
	planes[1] ^= uint64(masks[1]) & slot
	planes[2] ^= uint64(masks[2]) & slot
	planes[3] ^= uint64(masks[3]) & slot
	planes[4] ^= uint64(masks[4]) & slot
	planes[5] ^= uint64(masks[5]) & slot
	planes[6] ^= uint64(masks[6]) & slot
	planes[7] ^= uint64(masks[7]) & slot
}

// planeMasks spreads each bit of a byte to all ones or all zeros.
var planeMasks = func() (masks [1 << binBase][binBase]int8) {
	for chosen := range masks {
		for plane := range binBase {
			masks[chosen][plane] = -int8(chosen >> plane & 1)
		}
	}
	return masks
}()

// add takes in a slot for which there is no word yet, in a window of so many words.
func (p *postings) add(slot, words int) {
	if p.words == nil && p.count < maxListed {
		p.listed[p.count] = uint16(slot)
		p.count++
		return
	}
	p.words = reaching(p.words, words-1)
	p.words[slot/wordBits] |= 1 << (slot % wordBits)
	p.list(p.words)
	p.count = 0
}

// list sets the listed slots in words.
func (p *postings) list(words []uint64) {
	for _, slot := range p.listed[:p.count] {
		words[slot/wordBits] |= 1 << (slot % wordBits)
	}
}

func (p *postings) remove(slot int) {
	if p.words != nil {
		p.words[slot/wordBits] &^= 1 << (uint(slot) % wordBits)
		return
	}
	p.count--
	p.listed[slices.Index(p.listed[:], uint16(slot))] = p.listed[p.count]
}

// Active fills rows with the slots on which the receptor is active.
func (w *Window) Active(rows *bitset.BitSet, r Receptor) {
	words := resized(rows, w.words())
	if r.IsBit() {
		p := &postings{}
		if int(r.Bit()) < len(w.bits) {
			p = &w.bits[r.Bit()]
		}
		clear(words[copy(words, p.words):])
		p.list(words)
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
