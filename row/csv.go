package row

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/basindb/basin/api"
)

// csvSource reads the lines below a header.
type csvSource struct {
	scanner
	header []*column
	cells  []cell
}

func openCSV(text string, delimiter rune, columns *columns) (*csvSource, error) {
	found, err := findHeader(text, byte(delimiter), columns.expects)
	if err != nil {
		return nil, err
	}
	s := &csvSource{scanner: found.below, header: make([]*column, len(found.names))}
	for i, name := range found.names {
		written, err := columns.spelled(name)
		if c := written.column; err == nil && c.body == columns.body && c.key != "" {
			err = api.Errorf(api.CodeBadRow, "the header names %q twice; rename one of the columns", c.name).In(c.name)
		}
		if err != nil {
			return nil, located(err, s.line())
		}
		s.header[i] = columns.use(written)
	}
	return s, nil
}

func (s *csvSource) line() int { return s.scanner.line }

func (s *csvSource) length() int { return len(s.text) }

func (s *csvSource) place() place { return place{offset: s.at} }

func (s *csvSource) guess(offset int) place {
	_, rest, _ := strings.Cut(s.text[min(max(offset, s.at), len(s.text)):], "\n")
	return place{offset: len(s.text) - len(rest)}
}

func (s *csvSource) fork(columns *columns) source {
	other := &csvSource{scanner: scanner{text: s.text, delimiter: s.delimiter}}
	for _, c := range s.header {
		written, _ := columns.spelled(c.name) // it has been accepted once
		other.header = append(other.header, columns.use(written))
	}
	return other
}

func (s *csvSource) resume(p place) {
	s.at, s.lines = p.offset, s.lines+strings.Count(s.text[s.at:p.offset], "\n")
}

func (s *csvSource) next() ([]cell, error) {
	for {
		if err := s.scan(); errors.Is(err, io.EOF) {
			return nil, io.EOF
		} else if err != nil {
			return nil, quoteProblem(err)
		}
		if record := s.scanner.cells; (len(record) == len(s.header) || reach(record) > 0) && !s.repeatsHeader(record) {
			return s.cellsOf(record)
		}
	}
}

func quoteProblem(err error) *api.Problem {
	return api.Errorf(api.CodeBadRow, "the row is not valid CSV: %v; put the whole cell in quotes, and double the quotes within it", err)
}

// repeatsHeader says whether a record is the header again, as in files that have been joined. Under a single name
// or under numbers, it could as well be a row.
func (s *csvSource) repeatsHeader(record []string) bool {
	last := len(s.header) - 1
	if last == 0 || len(record) != len(s.header) || !strings.EqualFold(trim(record[last]), s.header[last].name) {
		return false
	}
	isName := func(text string, c *column) bool {
		return strings.EqualFold(trim(strings.Trim(text, byteOrderMark+`"`)), c.name)
	}
	return slices.EqualFunc(record, s.header, isName) && slices.ContainsFunc(record, isWordCell)
}

func (s *csvSource) cellsOf(record []string) ([]cell, error) {
	// Empty cells beyond the header, or missing beneath its unnamed end, are only a trailing separator.
	if len(record) < len(s.header) && s.header[len(record)].key != "" || reach(record) > len(s.header) {
		problem := api.Errorf(api.CodeBadRow, "the header, which starts with %s, has %d cells, but this row has %d, from %s; quote a cell that holds %q, set ?delimiter=, or delete a line that is no row",
			brief(s.header[0].name), len(s.header), len(record), brief(record[0]), s.delimiter)
		return nil, problem.In(s.header[min(len(record), len(s.header)-1)].name)
	}
	cells, n := slices.Grow(s.cells, len(record))[:len(record)], 0
	for i, text := range record {
		if text = trim(text); text != "" {
			cells[n] = cell{column: s.header[i], text: text}
			n++
		}
	}
	s.cells = cells[:0]
	return cells[:n], nil
}

func (s *csvSource) record() Record {
	r := Record{Line: s.line(), Text: s.written(), Cells: make([]Cell, len(s.header))}
	for i, c := range s.header {
		if r.Cells[i] = (Cell{Name: c.name, Key: c.key}); i < len(s.scanner.cells) {
			r.Cells[i].Text = trim(s.scanner.cells[i])
		}
	}
	return r
}

// numerals settles how the rows that are still to come write their numbers.
func (s *csvSource) numerals(decimal rune) (numerals, error) {
	var seen marks
	if decimal == 0 && (s.delimiter == ';' || mayHoldComma(s.scanner)) {
		seen.gather(s.scanner, s.header)
	}
	found, err := seen.decimal(s.delimiter)
	return numeralsOf(cmp.Or(decimal, found), s.delimiter), err
}

// reach counts the cells of a record up to the last that is not empty.
func reach(record []string) int {
	n := len(record)
	for n > 0 && trim(record[n-1]) == "" {
		n--
	}
	return n
}
