package row

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

var (
	errOpenQuote  = errors.New("a quote opens and never closes")
	errStrayQuote = errors.New("a quote stands within a cell")
)

// scanner is a place in CSV text. A copy of it can read ahead without moving the original.
type scanner struct {
	text      string
	delimiter byte
	at        int // the offset of what is unread
	lines     int // the line ends before at
	reader    *placedReader

	// The last record: its untrimmed cells, its offset and its line.
	cells       []string
	start, line int
}

// placedReader serves whichever copy of a scanner is where it is.
type placedReader struct {
	*csv.Reader
	from, end int // the offsets of its text
	delimiter byte
}

func (s *scanner) newReader(end int) *placedReader {
	rest := s.text[s.at:end]
	r := &placedReader{csv.NewReader(strings.NewReader(rest)), s.at, end, s.delimiter}
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = rune(s.delimiter), -1, true
	r.LazyQuotes = !strings.Contains(rest, `"`) // which spares a search of each cell for one
	// So that a quote may follow ", ". It takes time, and would swallow the empty cells between tabs or spaces.
	r.TrimLeadingSpace = s.delimiter != '\t' && s.delimiter != ' ' && !r.LazyQuotes
	return r
}

func (r *placedReader) offset() int { return r.from + int(r.InputOffset()) }

// scan reads the next record, passing over empty lines. At the end it returns io.EOF.
func (s *scanner) scan() error {
	if r := s.reader; r == nil || r.offset() != s.at || r.end != len(s.text) || r.delimiter != s.delimiter {
		s.reader = s.newReader(len(s.text))
	}
	record, err := s.reader.Read()
	end := s.reader.offset()
	if errors.Is(err, csv.ErrBareQuote) {
		// As in 5" disk. Lazy quotes misread what is wrongly quoted, so they serve only where no quote has a meaning.
		lazy := s.newReader(end)
		lazy.LazyQuotes = true
		if record, _ = lazy.Read(); strings.Count(strings.Join(record, ""), `"`) == strings.Count(s.text[s.at:end], `"`) {
			err = nil
		}
	}
	if errors.Is(err, io.EOF) {
		return io.EOF
	}
	s.start = end - len(strings.TrimLeft(s.text[s.at:end], "\r\n"))
	s.line = s.lines + 1 + strings.Count(s.text[s.at:s.start], "\n")
	switch written := s.text[s.start:end]; {
	case err == nil:
		s.cells, s.at, s.lines = append(s.cells[:0], record...), end, s.line-1+strings.Count(written, "\n")
		return nil
	case end == len(s.text) && strings.Count(written, `"`)%2 == 1:
		return errOpenQuote
	}
	return errStrayQuote
}

// pass moves past so many bytes, the last of which ends a line.
func (s *scanner) pass(n int) { s.at, s.lines = min(s.at+n, len(s.text)), s.lines+1 }

// written returns the last record as it was written, without its line end.
func (s *scanner) written() string { return strings.TrimSuffix(s.text[s.start:s.at], "\n") }

// trim is strings.TrimSpace, but quick for the many cells that have nothing to lose.
func trim(text string) string {
	const firstVisible, visible = '!', '~' - '!'
	if text != "" && text[0]-firstVisible <= visible && text[len(text)-1]-firstVisible <= visible {
		return text
	}
	return strings.TrimSpace(text)
}

// endsLinesWithCR says whether the first line of text ends with a carriage return alone, as old Macs write.
func endsLinesWithCR(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	return strings.Contains(strings.TrimRight(line, "\r"), "\r")
}
