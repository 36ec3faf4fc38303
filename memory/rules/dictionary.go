package rules

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/row"
)

const (
	maxBits          = 1 << 16 // in the dictionary; a nap evicts the stalest beyond this
	maxFloorSynapses = 1 << 20 // of all bits together, likewise
	maxSpelling      = 120     // bytes of a value that are kept for explanations
	manySeen         = 8       // rows, beyond which a bit is no safer from eviction

	// A source whose values hardly ever come again, such as a column of references, is barren. Only a sample of
	// its values is learned, which is enough to notice if they start to recur. It takes some 8,000 new values in a
	// row to become so, which lets a lookup table be learned whole.
	noveltyRate  = 1.0 / 2048
	barrenAbove  = 0.98
	barrenSample = 32 // one value in so many
	// A sampled value is forgotten after so many rows unless it has become familiar, or the samples would fill the
	// dictionary.
	sampleLife = 16 * cullEvery
)

// form says how a plain bit arises from its field.
type form uint8

const (
	formWhole   form = iota // the whole cell
	formWord                // a word of it
	formNumeral             // a word with a digit in it, which is more often noise
	formTag
	formRaw    // a bit number
	formAbsent // the row lacks the field
	forms
)

// floorVariance is how far a bit of each form is expected to move a label. A word or a tag says much, since few
// rows have it; a raw bit says little by itself.
var floorVariance = [forms]float32{formWhole: 0.1, formWord: 1, formNumeral: 1, formTag: 1, formRaw: 0.05, formAbsent: 0.1}

// bit is a value that a field has held.
type bit struct {
	Key      uint64   `cbor:"key"`
	Field    int32    `cbor:"field"`
	Form     form     `cbor:"form"`
	Record   record   `cbor:"record"`
	Seen     uint8    `cbor:"seen"`   // rows, up to manySeen
	Streak   uint16   `cbor:"streak"` // rows running that had it, up to LastRow and to longStreak
	LastRow  int64    `cbor:"last_row"`
	Synapses synapses `cbor:"synapses"`
}

// dictionary numbers the plain bits. It knows each by a hash, so that a long cell costs no more than a short one.
type dictionary struct {
	Bits      []bit    `cbor:"bits"`
	Spellings []string `cbor:"spellings"`

	table    []int32 // open addressing by key, at most half full: one more than a place in Bits, or 0
	synapses int
}

func (d *dictionary) reindex() {
	d.table, d.synapses = make([]int32, 4<<bits.Len(uint(len(d.Bits)))), 0
	for id := range d.Bits {
		*d.probe(d.Bits[id].Key) = int32(id) + 1
		d.synapses += len(d.Bits[id].Synapses)
	}
}

// probe returns the entry of the table that holds a key, or would. A map would hash the key again, for every
// cell of every row.
func (d *dictionary) probe(key uint64) *int32 {
	for at := key >> 32; ; at++ {
		if entry := &d.table[at&uint64(len(d.table)-1)]; *entry == 0 || d.Bits[*entry-1].Key == key {
			return entry
		}
	}
}

// find returns the bit with a key, or -1.
func (d *dictionary) find(key uint64) int32 { return *d.probe(key) - 1 }

func (d *dictionary) full() bool { return len(d.Bits) > maxBits || d.synapses > maxFloorSynapses }

// add registers a value that the dictionary lacks.
func (d *dictionary) add(s stranger, rowNumber int64) int32 {
	if 2*len(d.Bits) >= len(d.table) {
		d.reindex()
	}
	spelling := strings.Clone(s.text[:min(len(s.text), maxSpelling)])
	if len(s.text) > maxSpelling {
		spelling = strings.ToValidUTF8(spelling, "") + "…"
	}
	d.Bits = append(roomy(d.Bits), bit{Key: s.key, Field: s.field, Form: s.form, Seen: 1, Streak: 1, LastRow: rowNumber})
	d.Spellings = append(roomy(d.Spellings), spelling)
	*d.probe(s.key) = int32(len(d.Bits))
	return int32(len(d.Bits) - 1)
}

// roomy makes room in a full list. Unlike append it adds a quarter to a short one, which keeps a young memory small,
// and doubles a long one, which saves copying.
func roomy[T any](list []T) []T {
	const long = 512
	switch {
	case len(list) < cap(list):
		return list
	case len(list) < long:
		return append(make([]T, 0, len(list)+len(list)/4+4), list...)
	default:
		return slices.Grow(list, len(list))
	}
}

// stranger is a value that the dictionary lacks.
type stranger struct {
	key   uint64
	field int32
	form  form
	text  string
}

// keyOf hashes a value, folded unless it is to be kept exact. Snapshots hold keys, so this must never change.
func keyOf(field int32, f form, text string, folded bool) uint64 {
	const multiplier = 0x9e3779b97f4a7c15
	key := (uint64(field)<<8 | uint64(f) + 1) * multiplier
	for i := range len(text) {
		c := text[i]
		if folded && c >= utf8.RuneSelf {
			return keyOf(field, f, row.Fold(text), false)
		} else if folded && c-'A' <= 'Z'-'A' {
			c += 'a' - 'A'
		}
		key = (bits.RotateLeft64(key, 26) ^ uint64(c)) * multiplier
	}
	return key
}

// novelty is the running share of new values among those of one source: one form in one field.
type novelty float32

// admits says whether to learn a new value.
func (n novelty) admits(key uint64) bool { return !n.barren() || sampled(key) }

func (n novelty) barren() bool { return n > barrenAbove }

func sampled(key uint64) bool { return exact.Mix(key)%barrenSample == 0 }

// note records that a value was new (1) or known (0).
func (n *novelty) note(outcome novelty) {
	const faint = 1e-9 // holds it clear of subnormal numbers, which are slow
	*n += novelty(noveltyRate * (outcome + faint - *n))
}
