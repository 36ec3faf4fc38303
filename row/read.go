package row

import (
	"cmp"
	"errors"
	"io"
	"runtime"
	"slices"

	"github.com/basindb/basin/api"
)

const (
	// maxOmitted bounds the names that a reply lists as ignored or unknown.
	maxOmitted = 100
	// A reader's scratch space points into its last body, so it is kept only after one of up to so many bytes.
	reuseBytes = 256 << 10
	// After so many bytes of rows a reader lets the collector run. With readers on every core its marking would
	// otherwise drag on, and slow down each of their writes meanwhile.
	yieldBytes = 64 << 10
	// reuseSpareNames bounds the names that a kept reader knows beyond the schema's.
	reuseSpareNames = 64
)

// ReadLessons reads rows that are to be learned, on all cores if there are many. They may bring new fields, which the
// batch's schema then has; otherwise that is s itself. An error is an *api.Problem with the line and the field at fault.
func (s *Schema) ReadLessons(body Body) (*Batch, error) { return s.read(Part{Body: body}, true) }

// ReadCues reads rows that are to be answered. Fields that s lacks are dropped, and listed in Omitted.
func (s *Schema) ReadCues(body Body) (*Batch, error) { return s.read(Part{Body: body}, false) }

// reader types the rows of one body at a time.
type reader struct {
	columns *columns
	json    jsonSource
	values  Row
	debuts  []debut
	sorter  sorter

	// These hold for one body.
	rules    *Rules
	numerals numerals
	learning bool
	batch    *Batch
	omitted  []*column
	known    Known // shares the schema's until grown is set
	grown    bool
}

func newReader(s *Schema) *reader { return &reader{columns: newColumns(s)} }

// debut is the first value of a field. It changes the schema only if its row turns out to teach something.
type debut struct {
	column   *column
	field    Field
	leftOut  Omission
	from, to int // its values
}

func (s *Schema) borrowReader(learning bool) *reader {
	r, ok := s.readers.Get().(*reader)
	if !ok {
		r = newReader(s)
	}
	r.columns.schema, r.rules, r.numerals, r.learning, r.known, r.omitted = s, &s.rules, plain, learning, s.Known, r.omitted[:0]
	return r
}

// returnReader keeps a reader for another body, unless it has met new fields or far more names than the schema has.
func (s *Schema) returnReader(r *reader, bodyBytes int) {
	if r.grown || len(r.columns.bySpelling) > len(s.Fields)+reuseSpareNames {
		return
	}
	if r.batch = nil; bodyBytes > reuseBytes {
		r = &reader{columns: r.columns}
	}
	s.readers.Put(r)
}

func (s *Schema) read(part Part, learning bool) (*Batch, error) {
	r := s.borrowReader(learning)
	batch, err := r.read(s, part)
	s.returnReader(r, len(part.Data))
	return batch, err
}

func (r *reader) read(s *Schema, part Part) (*Batch, error) {
	rows, err := r.open(part.Body)
	if table, ok := rows.(*csvSource); ok && err == nil {
		if r.numerals, err = table.numerals(part.Decimal); err == nil && r.learning {
			err = table.refuseTotals(r.numerals, s.rules.Required)
		}
	}
	if err != nil {
		return nil, part.Locate(err)
	}
	r.batch = newBatch(s, rows.length())
	for ahead := r.readAhead(rows); err == nil; err = r.addNext(rows) {
		ahead = r.catchUp(rows, ahead)
	}
	if !errors.Is(err, io.EOF) {
		return nil, locatedInRow(err, part.fileLine(rows.line()), part.rowsAbove+r.batch.Len()+1)
	}
	for _, c := range r.omitted {
		r.batch.Omitted = append(r.batch.Omitted, cmp.Or(c.name, "(unnamed)"))
	}
	if r.batch.Names = r.columns.names; r.grown {
		r.batch.Schema = s.With(r.known)
	}
	return r.batch, nil
}

// addNext adds the next row to the batch, or returns io.EOF.
func (r *reader) addNext(rows source) error {
	cells, err := rows.next()
	if err != nil {
		return err
	}
	before := len(r.batch.data)
	err = r.addRow(cells)
	if len(r.batch.data)/yieldBytes != before/yieldBytes {
		runtime.Gosched()
	}
	return err
}

// locatedInRow adds the line to a problem, and the row where one line holds many.
func locatedInRow(err error, line, row int) error {
	if problem, ok := errors.AsType[*api.Problem](err); ok && row > line {
		err = api.Errorf(problem.Code, "row %d: %s", row, problem.Detail).In(problem.Field)
	}
	return located(err, line)
}

func located(err error, line int) error {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		problem.Line = line
	}
	return err
}

func (r *reader) addRow(cells []cell) error {
	r.values, r.debuts = r.values[:0], r.debuts[:0]
	r.columns.rows++
	var id string
	teaches := false
	for i := range cells {
		c, from := cells[i].column, len(r.values)
		if c.lastRow == r.columns.rows && c.key != "" {
			return api.Errorf(api.CodeBadRow, "the row has field %q twice (names match whatever their case)", c.name).In(c.name)
		}
		c.lastRow = r.columns.rows
		if c.key == idKey {
			id = cells[i].text
		}
		if c.numeric {
			if x, ok := r.numerals.parseDecimal(cells[i].text); ok {
				r.values = append(r.values, Value{Field: c.index, Number: x})
				teaches = teaches || r.teaches(c, r.values[from:])
				continue
			}
		}
		if err := r.addCell(&cells[i]); err != nil {
			return api.Errorf(api.CodeBadRow, "field %q: %v", c.name, err).In(c.name)
		}
		teaches = teaches || r.teaches(c, r.values[from:])
	}
	if !teaches {
		r.values = slices.DeleteFunc(r.values, func(v Value) bool { return v.Field == unlearned })
	} else if err := r.admitDebuts(); err != nil {
		return err
	}
	r.batch.add(r.values, r.sorter.order(r.values, len(r.known.Fields)), id, teaches)
	return nil
}

// teaches says whether these values of a column make their row worth learning.
func (r *reader) teaches(c *column, values Row) bool {
	switch {
	case len(values) == 0:
		return false
	case r.rules.Required != "":
		return c.key == r.rules.Required
	}
	return c.key != r.rules.Auxiliary && slices.ContainsFunc(values, func(v Value) bool { return v.Form != FormBlank })
}

// addCell appends the values of a cell, or notes why it has none.
func (r *reader) addCell(raw *cell) (err error) {
	c, from := raw.column, len(r.values)
	switch {
	case c.field.Type == Ignore && (c.declared || r.rules.Undeclared != Ignore), c.leftOut == holdsTimes && !c.declared:
		r.ignore(c)
	case c.index != unlearned:
		err = r.appendValues(raw, &c.field)
	case c.field.Type == Ignore:
		r.omit(c)
	case !r.learning:
		if !c.declared && c.leftOut == "" {
			r.omit(c)
		}
	default:
		d := debut{column: c, field: Field{Name: c.name, Key: c.key, Type: c.field.Type}, from: from}
		if d.leftOut, err = r.introduce(raw, &d.field); d.leftOut != "" {
			r.omit(c)
		} else if err == nil {
			err = r.appendValues(raw, &d.field)
		}
		if d.to = len(r.values); d.to > from || d.leftOut != "" && c.leftOut == "" {
			r.debuts = append(r.debuts, d)
		}
	}
	return err
}

// ignore notes a cell that is left out on purpose: worth telling a learner, but no surprise in a cue.
func (r *reader) ignore(c *column) {
	if r.learning {
		r.omit(c)
	}
}

func (r *reader) omit(c *column) {
	if !c.omitted && len(r.omitted) < maxOmitted {
		c.omitted, r.omitted = true, append(r.omitted, c)
	}
}

// admitDebuts adds a row's new fields to the schema in order of name, so that the order of its keys has no say.
func (r *reader) admitDebuts() error {
	if len(r.debuts) == 0 {
		return nil
	}
	if !r.grown {
		r.known, r.grown = r.known.clone(), true
	}
	slices.SortFunc(r.debuts, func(a, b debut) int { return cmp.Compare(a.column.key, b.column.key) })
	numbers := r.known.numbers()
	for _, d := range r.debuts {
		c := d.column
		if d.leftOut != "" {
			c.leftOut, r.known.LeftOut[c.key] = d.leftOut, d.leftOut
		} else {
			if c.omitted && d.field.Type != Mixed { // only by a row that taught nothing, such as one of units
				r.omitted = slices.DeleteFunc(r.omitted, func(other *column) bool { return other == c })
			}
			c.learned(int32(len(r.known.Fields)), d.field)
			r.known.Fields, numbers = append(r.known.Fields, d.field), numbers+d.field.numbers()
		}
		for i := d.from; i < d.to; i++ {
			r.values[i].Field = c.index
		}
		if max(len(r.known.Fields), len(r.known.LeftOut)) > MaxFields {
			return api.Errorf(api.CodeBadRow, "field %q would be one more than the limit of %d fields; send many numbers as one list", c.name, MaxFields).In(c.name)
		}
		if limit := r.rules.MaxNumbers; limit > 0 && numbers > limit {
			return api.Errorf(api.CodeBadRow, "field %q would bring a row to %d numbers, and this memory takes %d", c.name, numbers, limit).In(c.name)
		}
	}
	return nil
}
