package row

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/basindb/basin/api"
)

// csvSource reads the lines below a header.
type csvSource struct {
	reader     *csv.Reader
	header     []*column
	headerLine int
	skipped    int // lines above the reader's first
	at         int
	cells      []cell
}

func newCSVReader(text []byte, delimiter rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = delimiter, -1, true
	// So that a quote may follow ", ". It would swallow the empty cells between tabs or spaces.
	reader.TrimLeadingSpace = delimiter != '\t' && delimiter != ' '
	return reader
}

func openCSV(text []byte, delimiter, decimal rune, columns *columns) (source, numerals, error) {
	if !bytes.ContainsRune(text, '\n') {
		text = bytes.ReplaceAll(text, []byte{'\r'}, []byte{'\n'})
	}
	found, err := findHeader(text, delimiter, columns.expects)
	if err != nil || found.names == nil {
		return noRows{}, 0, err
	}
	s := &csvSource{
		reader:     newCSVReader(text[found.end:], found.delimiter),
		headerLine: found.line,
		skipped:    lineAt(text, found.end) - 1,
	}
	taken := map[*column]bool{}
	for _, name := range found.names {
		c, err := columns.named(name)
		if err == nil && taken[c] && c.key != "" {
			err = api.Errorf(api.CodeBadRow, "the header names %q twice; rename one of the columns", c.name).In(c.name)
		}
		if err != nil {
			return nil, 0, located(err, found.line)
		}
		s.header, taken[c] = append(s.header, c), true
	}
	return s, findNumerals(text[found.end:], found.delimiter, decimal), nil
}

func (s *csvSource) line() int { return s.skipped + s.at }

func (s *csvSource) next() ([]cell, error) {
	for {
		record, err := s.reader.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			s.at = malformed.StartLine
			return nil, quoteProblem(malformed)
		} else if err != nil {
			return nil, io.EOF // a bytes.Reader has no other error
		}
		s.at, _ = s.reader.FieldPos(0)
		if len(record) == len(s.header) || reach(record) > 0 {
			return s.cellsOf(record)
		}
	}
}

func quoteProblem(malformed *csv.ParseError) *api.Problem {
	return api.Errorf(api.CodeBadRow, "the row is not valid CSV: %v; put the whole cell in quotes, and double the quotes within it", malformed.Err)
}

func (s *csvSource) cellsOf(record []string) ([]cell, error) {
	// Empty cells beyond the header, or missing beneath its unnamed end, are only a trailing separator.
	if len(record) < len(s.header) && s.header[len(record)].key != "" || reach(record) > len(s.header) {
		problem := api.Errorf(api.CodeBadRow, "the row has %d cells, but the header on line %d has %d; quote a cell that holds %q, or set ?delimiter=",
			len(record), s.headerLine, len(s.header), s.reader.Comma)
		return nil, problem.In(s.header[min(len(record), len(s.header)-1)].name)
	}
	s.cells = s.cells[:0]
	for i, text := range record {
		if text = strings.TrimSpace(text); text != "" {
			s.cells = append(s.cells, cell{column: s.header[i], text: text})
		}
	}
	return s.cells, nil
}

// reach counts the cells of a record up to the last that is not empty.
func reach(record []string) int {
	n := len(record)
	for n > 0 && strings.TrimSpace(record[n-1]) == "" {
		n--
	}
	return n
}
