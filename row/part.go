package row

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/basindb/basin/api"
)

// Part is a body that holds some of the rows of a file, and knows on which of the file's lines they stand.
type Part struct {
	Body
	header     string   // with which Data starts
	headerLine int      // in the file
	origins    []origin // in order
	lines      int      // the line ends in Data, while rows are being appended
	rowsAbove  int      // in the file, where a line holds many
}

// origin says that a line of the body, and those after it, come from a line of the file and those after that.
type origin struct{ body, file int }

// Record is a row as it was written.
type Record struct {
	Line  int    // of the file, from 1
	Text  string // a record of CSV without its line end, or a JSON object
	Cells []Cell // every column of CSV; the flattened members of JSON that have a value
}

// Cell is a value that has not been typed.
type Cell struct {
	Name, Key string // as spelled, and folded
	Text      string // trimmed; a list is joined by "|"
}

// Value returns the text of the cell with the given folded name, and whether there is such a cell.
func (r Record) Value(key string) (string, bool) {
	for _, c := range r.Cells {
		if c.Key == key {
			return c.Text, true
		}
	}
	return "", false
}

// Emptied returns a part with the same dialect and header, and no rows.
func (p Part) Emptied() Part {
	p.Data, p.origins, p.lines, p.rowsAbove = []byte(p.header), []origin{{1, p.headerLine}}, strings.Count(p.header, "\n"), 0
	return p
}

// Append adds a record to a part that was emptied, or to the zero Part, which is JSON.
func (p *Part) Append(r Record) {
	p.origins = append(p.origins, origin{p.lines + 1, r.Line})
	p.Data = append(append(p.Data, r.Text...), '\n')
	p.lines += strings.Count(r.Text, "\n") + 1
}

// IsEmpty says whether the part has nothing below its header.
func (p Part) IsEmpty() bool { return len(bytes.TrimSpace(p.Data[len(p.header):])) == 0 }

// Locate turns the line of a problem in the part's body into the line of the file.
func (p Part) Locate(err error) error {
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Line > 0 {
		problem.Line = p.fileLine(problem.Line)
	}
	return err
}

func (p Part) fileLine(line int) int {
	after, _ := slices.BinarySearchFunc(p.origins, line+1, func(o origin, line int) int { return cmp.Compare(o.body, line) })
	if after == 0 {
		return line
	}
	return p.origins[after-1].file + line - p.origins[after-1].body
}

// ReadPart is ReadLessons for a part of a file, whose lines its problems name.
func (s *Schema) ReadPart(p Part) (*Batch, error) {
	return s.read(p, true)
}

// Records yields the rows of a part untyped: one for each row that a batch of it would have.
func (s *Schema) Records(p Part) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		rows, err := newReader(s).open(p.Body)
		for err == nil {
			if _, err = rows.next(); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				err = located(err, rows.line())
				break
			}
			record := rows.record()
			if record.Line = p.fileLine(record.Line); !yield(record, nil) {
				return
			}
		}
		yield(Record{}, p.Locate(err))
	}
}

// Cells splits one line at an ASCII delimiter, as CSV does. In a line that is not valid CSV, quotes are only text.
func Cells(line string, delimiter rune) []string {
	s := scanner{text: line, delimiter: byte(delimiter)}
	if s.scan() != nil {
		s.cells = strings.Split(line, string(delimiter))
	}
	for i, cell := range s.cells {
		s.cells[i] = trim(cell)
	}
	return s.cells
}
