package row

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// Batch holds the typed rows of one request in their binary form.
//
// A row is a uvarint of twice its number of values, plus one if it teaches nothing, and then the values. A value
// is a uvarint of step<<3 | tag, where step leads from the field of the value before, or from 0, to its own. Then come
// eight little-endian bytes for a float, a varint for a whole number, a uvarint length and UTF-8 for a text or an
// item, and nothing for a blank.
type Batch struct {
	Schema  *Schema  // as the rows leave it
	Skipped int      // rows that teach nothing
	Omitted []string // the first names of the fields that were left out, or that cues had in vain
	Names   []string // the first names that the body has

	data   []byte
	starts []uint32
	ids    []string // may be shorter than the batch; never stored
}

const (
	tagWhole = uint64(FormBlank) + 1 // a FormNumber with no fraction, which most counts and flags are
	tagBits  = 3
	tagMask  = 1<<tagBits - 1

	floatBytes = 8
)

// newBatch makes room for the rows of so much text. Short decimals grow a little.
func newBatch(schema *Schema, textBytes int) *Batch {
	return &Batch{Schema: schema, data: make([]byte, 0, textBytes+textBytes/3)}
}

// Len returns the number of rows.
func (b *Batch) Len() int { return len(b.starts) }

// Bytes returns the binary form of the rows.
func (b *Batch) Bytes() []byte { return b.data }

// ID returns the id cell of row i, if it had one.
func (b *Batch) ID(i int) string {
	if i < len(b.ids) {
		return b.ids[i]
	}
	return ""
}

// Row decodes row i over scratch, and says whether it has anything to teach.
func (b *Batch) Row(i int, scratch Row) (r Row, teaches bool) {
	r, teaches, _ = decodeRow(b.data[b.starts[i]:], scratch)
	return r, teaches
}

// DecodeBatch is the inverse of Bytes. It keeps data.
func DecodeBatch(schema *Schema, data []byte) (*Batch, error) {
	b := &Batch{Schema: schema, data: data}
	unknown := func(v Value) bool { return uint(v.Field) >= uint(len(schema.Fields)) }
	var r Row
	for at := 0; at < len(data); {
		var teaches bool
		var size int
		if r, teaches, size = decodeRow(data[at:], r); size == 0 || slices.ContainsFunc(r, unknown) {
			return nil, errors.New("malformed row")
		}
		if !teaches {
			b.Skipped++
		}
		b.starts = append(b.starts, uint32(at))
		at += size
	}
	return b, nil
}

// identify gives ids to the rows that are added next.
func (b *Batch) identify(ids ...string) {
	b.ids = append(append(b.ids, make([]string, b.Len()-len(b.ids))...), ids...)
}

// join adds the rows of another batch.
func (b *Batch) join(other *Batch) {
	if other.ids != nil {
		b.identify(other.ids...)
	}
	for _, start := range other.starts {
		b.starts = append(b.starts, uint32(len(b.data))+start)
	}
	b.data, b.Skipped = append(b.data, other.data...), b.Skipped+other.Skipped
}

func (b *Batch) add(r Row, order []int32, id string, teaches bool) {
	if id != "" {
		b.identify(id)
	}
	b.starts = append(b.starts, uint32(len(b.data)))
	head := uint64(len(r)) * 2
	if !teaches {
		head++
		b.Skipped++
	}
	data, field := binary.AppendUvarint(b.data, head), int32(0)
	for _, at := range order {
		v := &r[at]
		step := uint64(v.Field-field) << tagBits
		field = v.Field
		switch {
		case v.Form != FormNumber:
			data = binary.AppendUvarint(data, step|uint64(v.Form))
			if v.Form != FormBlank {
				data = append(binary.AppendUvarint(data, uint64(len(v.Text))), v.Text...)
			}
		case math.Abs(v.Number) <= math.MaxInt32 && v.Number == float64(int32(v.Number)):
			data = binary.AppendVarint(binary.AppendUvarint(data, step|tagWhole), int64(v.Number))
		default:
			data = binary.LittleEndian.AppendUint64(binary.AppendUvarint(data, step), math.Float64bits(v.Number))
		}
	}
	b.data = data
}

// decodeRow returns a size of 0 if data does not start with a whole row.
func decodeRow(data []byte, scratch Row) (r Row, teaches bool, size int) {
	head, at := binary.Uvarint(data)
	if at <= 0 {
		return nil, false, 0
	}
	r, field := scratch[:0], int32(0)
	for range head / 2 {
		if len(data)-at > floatBytes && data[at]&(0x80|tagMask) == byte(FormNumber) { // a float after a short step, as most values are
			field += int32(data[at] >> tagBits)
			r = append(r, Value{Field: field, Number: math.Float64frombits(binary.LittleEndian.Uint64(data[at+1:]))})
			at += 1 + floatBytes
			continue
		}
		key, n := binary.Uvarint(data[at:])
		if n <= 0 || key>>tagBits >= MaxFields {
			return nil, false, 0
		}
		at, field = at+n, field+int32(key>>tagBits)
		v := Value{Field: field}
		switch tag := key & tagMask; tag {
		case uint64(FormNumber):
			if n = floatBytes; len(data)-at < n {
				return nil, false, 0
			}
			v.Number = math.Float64frombits(binary.LittleEndian.Uint64(data[at:]))
		case tagWhole:
			var whole int64
			if whole, n = binary.Varint(data[at:]); n <= 0 {
				return nil, false, 0
			}
			v.Number = float64(whole)
		case uint64(FormText), uint64(FormItem):
			var length uint64
			if length, n = binary.Uvarint(data[at:]); n <= 0 || length > uint64(len(data)-at-n) {
				return nil, false, 0
			}
			v.Form, v.Text = Form(tag), string(data[at+n:][:length])
			n += int(length)
		case uint64(FormBlank):
			v.Form, n = FormBlank, 0
		default:
			return nil, false, 0
		}
		at += n
		r = append(r, v)
	}
	return r, head%2 == 0, at
}
