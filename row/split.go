package row

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
)

// MaxRowBytes bounds one row of a file that is split, so that a part stays within the limit of a request.
const MaxRowBytes = 8 << 20

// Splitter cuts a file of any length into parts that each read as their rows would in the whole file. It settles the
// dialect of CSV once, and names it in every part.
type Splitter struct {
	schema *Schema
	blank  Part   // the dialect and the header
	rest   []byte // what has come but is not yet cut off
	lines  int    // the line ends before rest
	rows   int    // before rest, where they have been counted

	header   []*column
	seen     marks
	declared bool // the decimal mark was given
	crOnly   bool
}

// Splitter returns a splitter of UTF-8 text in the format of the dialect, whose data is not used.
func (s *Schema) Splitter(dialect Body) *Splitter {
	dialect.Data = nil
	return &Splitter{schema: s, blank: Part{Body: dialect}, declared: dialect.Decimal != 0}
}

// Dialect returns what the text so far shows, and whether more text could add nothing.
func (s *Splitter) Dialect() (dialect Body, settled bool) {
	return s.blank.Body, s.blank.Format == JSON || s.header != nil && (s.declared || s.seen.settled(byte(s.blank.Delimiter)))
}

// Add takes the next block of the file, and returns the rows that are now whole, which may be none.
func (s *Splitter) Add(block []byte, last bool) (part Part, err error) {
	s.rest = append(s.rest, block...)
	if s.blank.Format == CSV {
		part, err = s.cutCSV(last)
	} else {
		part = s.cutJSON(last)
	}
	if err == nil && len(s.rest) > MaxRowBytes {
		err = onLine(s.lines+1, api.Errorf(api.CodeBadRow, "the row is longer than the limit of %d MiB; look for a quote or a bracket that never closes", MaxRowBytes>>20))
	}
	return part, err
}

// cut makes a part of the first bytes of the rest.
func (s *Splitter) cut(length int) Part {
	rows := bytes.TrimLeft(s.rest[:length], "\r\n") // an empty line would set the header apart as a title
	part := s.blank.Emptied()
	part.Data, part.rowsAbove = slices.Concat(part.Data, rows), s.rows
	part.origins = append(part.origins, origin{part.lines + 1, s.lines + 1 + bytes.Count(s.rest[:length-len(rows)], []byte{'\n'})})
	s.pass(length)
	return part
}

func (s *Splitter) pass(length int) {
	if length > 0 {
		s.lines += bytes.Count(s.rest[:length], []byte{'\n'})
		s.rest = s.rest[:copy(s.rest, s.rest[length:])]
	}
}

func (s *Splitter) cutCSV(last bool) (Part, error) {
	if s.crOnly = s.crOnly || s.header == nil && endsLinesWithCR(string(s.rest)); s.crOnly {
		s.rest = bytes.ReplaceAll(s.rest, []byte{'\r'}, []byte{'\n'})
	}
	if s.header == nil {
		if err := s.findHeader(last); err != nil || s.header == nil {
			return Part{}, err
		}
	}
	lines := s.wholeLines(last)
	if _, settled := s.Dialect(); settled && !bytes.Contains(lines, []byte{'"'}) {
		return s.cut(len(lines)), nil
	}
	rows := scanner{text: string(lines), delimiter: byte(s.blank.Delimiter), lines: s.lines}
	if !last && strings.Contains(rows.text, `"`) {
		ahead := rows
		err := ahead.scan()
		for err == nil {
			err = ahead.scan()
		}
		if errors.Is(err, errOpenQuote) {
			rows.text = rows.text[:ahead.start]
		}
	}
	if !s.declared {
		s.seen.gather(rows, s.header)
		decimal, err := s.seen.decimal(rows.delimiter)
		if err != nil {
			return Part{}, err
		}
		s.blank.Decimal = decimal
	}
	return s.cut(len(rows.text)), nil
}

func (s *Splitter) wholeLines(last bool) []byte {
	if last {
		return s.rest
	}
	return s.rest[:bytes.LastIndexByte(s.rest, '\n')+1]
}

// findHeader takes the header off the rest, unless it is too early to tell: before any row has come.
func (s *Splitter) findHeader(last bool) error {
	text := string(s.wholeLines(last))
	if err := checkText(text); err != nil {
		return err
	}
	columns := newColumns(s.schema)
	columns.begin()
	rows, err := openCSV(text, s.blank.Delimiter, columns)
	if err != nil || len(rows.header) == 0 || !last && strings.TrimSpace(text[rows.at:]) == "" {
		return err
	}
	s.header, s.blank.Delimiter = rows.header, rune(rows.delimiter)
	s.blank.header, s.blank.headerLine = strings.Clone(rows.written())+"\n", rows.line()
	s.pass(rows.at)
	return nil
}

// cutJSON cuts after the last whole object. Within an array, it closes that in the part and opens it again in the rest.
func (s *Splitter) cutJSON(last bool) Part {
	if last {
		return s.cut(len(s.rest))
	}
	// Only at the top can one object follow another without a comma, so what precedes that needs no look.
	end := 1 + bytes.LastIndex(s.rest, []byte("}\n{"))
	if end == 0 {
		end = 1 + bytes.LastIndex(s.rest, []byte("}\r\n{"))
	}
	from, rows, inArray := end, 0, false
	decoder := jsontext.NewDecoder(bytes.NewBuffer(s.rest[from:]), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for values := 0; ; {
		var err error
		if kind := decoder.PeekKind(); kind == ']' || kind == '[' && decoder.StackDepth() == 0 {
			_, err = decoder.ReadToken()
		} else {
			_, err = decoder.ReadValue()
			values++
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		} else if err != nil { // the reader of the part will say what is wrong
			return s.cut(1 + bytes.LastIndexFunc(s.rest, func(r rune) bool { return r < utf8.RuneSelf }))
		}
		at := from + int(decoder.InputOffset())
		if depth := decoder.StackDepth(); depth == 0 || values > rows && bytes.HasPrefix(bytes.TrimSpace(s.rest[at:]), []byte{','}) {
			end, rows, inArray = at, values, depth > 0
		}
	}
	part := s.cut(end)
	if s.rows += rows; inArray {
		part.Data, s.rest[bytes.IndexByte(s.rest, ',')] = append(part.Data, ']'), '['
	}
	return part
}

// NamesKnownField says whether text starts with a CSV header that has a field which the schema has learned or been told of.
func (s *Schema) NamesKnownField(text []byte, delimiter rune) bool {
	rows, err := newReader(s).open(Body{Data: text, Format: CSV, Delimiter: delimiter})
	table, ok := rows.(*csvSource)
	return err == nil && ok && slices.ContainsFunc(table.header, func(c *column) bool { return c.declared || c.index != unlearned })
}
