package rules

import (
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/row"
)

const (
	// The plain bits that are read from one field, and from one row. Further ones are counted as unread.
	maxFieldBits = 2048
	maxRowBits   = 4096
	// Among the first so many fields, absence is a value. Beyond them rows are sparse, and it says little.
	maxAbsences = 64
)

// field is what the memory knows of a field of the schema.
type field struct {
	Learned bool           `cbor:"learned"` // a learned row has held it, it is not ignored, and it is not the target
	Wordy   bool           `cbor:"wordy"`   // it has held a phrase, so its cells are also read word by word
	Cells   uint8          `cbor:"cells"`   // distinct ones, up to manyCells
	Column  int32          `cbor:"column"`  // its first, if Width is not 0
	Width   int32          `cbor:"width"`   // how many columns it has
	Novelty [forms]novelty `cbor:"novelty"`
}

// expects says whether the field is ready for a value.
func (f *field) expects(v *row.Value) bool {
	return f.Learned && (f.Width > 0 || v.Form != row.FormNumber)
}

// reading is scratch space that holds one row as the memory sees it, and what the memory makes of it.
type reading struct {
	index.Pattern
	values    []float64 // by column
	grades    []float32
	strangers []stranger
	unread    int
	informed  bool // the row has a field that the memory has learned

	prediction

	// The reading is of this row, at this version of the model.
	cue     row.Row
	version uint64

	serial uint8   // of this reading
	readOn []uint8 // by bit, the serial of the last reading that had it
	room   int     // how many bits and strangers there may be at the end of this field
}

// readings is scratch space for recallers whose cues are not learned.
var readings = sync.Pool{New: func() any { return new(reading) }}

// ownReading takes the memory's own scratch space, to be put back in latest.
func (m *Memory) ownReading() *reading {
	if r := m.latest.Swap(nil); r != nil {
		return r
	}
	return new(reading)
}

// holds says whether r is an up-to-date reading of the cue.
func (r *reading) holds(m *model, cue row.Row) bool {
	return r.version == m.version && slices.Equal(r.cue, cue)
}

// read turns a row into bits and numbers. It leaves out the target, and the fields that have not been learned.
func (r *reading) read(m *model, schema *row.Schema, cue row.Row) {
	r.Bits, r.strangers, r.unread, r.informed = r.Bits[:0], r.strangers[:0], 0, false
	r.values = slices.Grow(r.values[:0], len(m.Numbers.Columns))[:len(m.Numbers.Columns)]
	for i := range r.values {
		r.values[i] = missing
	}
	if r.serial++; r.serial == 0 || len(r.readOn) < len(m.Dictionary.Bits) {
		r.serial, r.readOn = 1, slices.Grow(r.readOn[:0], cap(m.Dictionary.Bits))[:cap(m.Dictionary.Bits)]
		clear(r.readOn)
	}
	next := int32(0)
	for len(cue) > 0 && int(cue[0].Field) < len(m.Fields) {
		at, n := cue[0].Field, 1
		for n < len(cue) && cue[n].Field == at {
			n++
		}
		if next < at {
			r.readAbsences(m, next, at)
		}
		f := &m.Fields[at]
		if r.informed = r.informed || f.Learned; f.Width == 1 && n == 1 && cue[0].Form == row.FormNumber { // the usual case
			r.values[f.Column] = cue[0].Number
		} else if f.Learned {
			r.readField(m, schema.Fields[at].Type, cue[:n])
		}
		cue, next = cue[n:], at+1
	}
	r.readAbsences(m, next, int32(len(m.Fields)))
	r.Bins = m.Numbers.appendBins(r.Bins[:0], r.values)
}

func (r *reading) readAbsences(m *model, from, to int32) {
	r.room = maxRowBits
	for at := from; at < min(to, maxAbsences); at++ {
		if m.Fields[at].Learned {
			r.readBit(m, at, formAbsent, "", false)
		}
	}
}

func (r *reading) readField(m *model, fieldType row.Type, values row.Row) {
	at := values[0].Field
	f := &m.Fields[at]
	r.room = min(len(r.Bits)+len(r.strangers)+maxFieldBits, maxRowBits)
	for i := range values {
		switch v := &values[i]; {
		case v.Form == row.FormNumber && i < int(f.Width):
			r.values[int(f.Column)+i] = v.Number
		case v.Form == row.FormText:
			r.readBit(m, at, formWhole, v.Text, fieldType != row.Code)
			if fieldType == row.Mixed && (f.Wordy || isPhrase(v.Text)) {
				for word := range row.Words(v.Text) {
					r.readWord(m, at, word)
				}
			}
		case v.Form == row.FormItem && fieldType == row.Text:
			r.readWord(m, at, v.Text)
		case v.Form == row.FormItem:
			r.readBit(m, at, formTag, v.Text, true)
		case v.Form == row.FormNumber && fieldType == row.Bits:
			r.readBit(m, at, formRaw, strconv.Itoa(int(v.Number)), false)
		}
	}
	if f.Width > 0 && len(values) == int(f.Width) && fieldType == row.Vector {
		normalise(r.values[f.Column:][:f.Width])
	}
}

// isPhrase says whether a cell has several words: it holds a space, or is in a script that needs none.
func isPhrase(text string) bool {
	const firstWideLead = 0xe3 // UTF-8 starts the ideographic space, kana and Han with this byte or a higher one
	for i := range len(text) {
		if text[i] <= ' ' || text[i] >= firstWideLead {
			return true
		}
	}
	return false
}

func (r *reading) readWord(m *model, field int32, word string) {
	f := formWord
	for i := range len(word) {
		if word[i]-'0' <= 9 {
			f = formNumeral
		}
	}
	r.readBit(m, field, f, word, true)
}

func (r *reading) readBit(m *model, field int32, f form, text string, folded bool) {
	if len(r.Bits)+len(r.strangers) >= r.room {
		r.unread++
		return
	}
	key := keyOf(field, f, text, folded)
	switch id := m.Dictionary.find(key); {
	case id < 0:
		r.strangers = append(r.strangers, stranger{key, field, f, text})
	case f == formWhole || f == formAbsent: // these cannot repeat
		r.Bits = append(r.Bits, id)
	case r.readOn[id] != r.serial:
		r.Bits, r.readOn[id] = append(r.Bits, id), r.serial
	}
}

// normalise scales a vector to unit length.
func normalise(vector []float64) {
	squares := 0.0
	for _, x := range vector {
		squares += float64(x * x)
	}
	if length := math.Sqrt(squares); length > 0 {
		for i := range vector {
			vector[i] /= length
		}
	}
}

// meet registers the fields and columns that a row brings, and appends its labels in ascending order.
func (m *model) meet(schema *row.Schema, lesson row.Row, on []labelID) []labelID {
	targetField, _ := schema.Index(m.target.key)
	for i := range lesson {
		v := &lesson[i]
		if int(v.Field) < len(m.Fields) && m.Fields[v.Field].expects(v) {
			continue
		}
		if v.Field == targetField {
			if len(on) == maxRowLabels {
				m.Tally.UnreadValues++
			} else if v.Form != row.FormBlank {
				on = append(on, m.intern(v))
			}
			continue
		}
		for int(v.Field) >= len(m.Fields) {
			m.Fields = append(m.Fields, field{})
		}
		f, declared := &m.Fields[v.Field], &schema.Fields[v.Field]
		if !f.Learned && declared.Type != row.Ignore {
			f.Learned = true
			m.version++
		}
		if f.Learned && v.Form == row.FormNumber && declared.Type != row.Bits {
			f.Width = int32(max(1, declared.Width))
			f.Column = m.addColumns(v.Field, int(f.Width))
			m.version++
		}
	}
	slices.Sort(on)
	return slices.Compact(on)
}

// welcome adds the row's new values to the dictionary and to its bits.
func (m *model) welcome(r *reading) {
	d := &m.Dictionary
	for _, id := range r.Bits {
		b := &d.Bits[id]
		if b.LastRow < m.Rows-1 {
			b.Streak = 0
		}
		b.Streak = min(b.Streak+1, longStreak)
		b.Seen, b.LastRow = min(b.Seen+1, manySeen), m.Rows
		m.Fields[b.Field].Novelty[b.Form].note(0)
	}
	for _, s := range r.strangers {
		f := &m.Fields[s.field]
		f.Wordy = f.Wordy || s.form == formWord || s.form == formNumeral
		source := &f.Novelty[s.form]
		if source.admits(s.key) && d.find(s.key) < 0 {
			source.note(1)
			if s.form == formWhole {
				f.Cells = min(f.Cells+1, manyCells)
			}
			r.Bits = append(r.Bits, d.add(s, m.Rows))
		}
	}
	m.Tally.UnreadValues += r.unread
}
