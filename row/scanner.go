package row

import (
	"errors"
	"io"
	"strings"
)

var (
	errOpenQuote  = errors.New("a quote opens and never closes")
	errAfterQuote = errors.New("text follows a closing quote")
)

// scanner splits CSV into records. Unlike encoding/csv it allocates nothing for a record, and it takes a quote
// within a bare cell (5" disk) as it stands without also taking a quote that never closes.
type scanner struct {
	text      string
	delimiter byte
	at        int // the offset of what is unread
	lines     int // the line ends before at

	// The last record: its untrimmed cells, its offset and its line.
	cells       []string
	start, line int
}

// scan reads the next record, passing over empty lines. At the end it returns io.EOF.
func (s *scanner) scan() error {
	for s.at < len(s.text) {
		s.cells, s.start, s.line = s.cells[:0], s.at, s.lines+1
		line, _, _ := strings.Cut(s.text[s.at:], "\n")
		if strings.Contains(line, `"`) {
			return s.scanQuoted()
		}
		if s.pass(len(line) + 1); line == "" || line == "\r" {
			continue
		}
		cells, from := s.cells, 0
		for i := range len(line) {
			if line[i] == s.delimiter {
				cells, from = append(cells, line[from:i]), i+1
			}
		}
		s.cells = append(cells, line[from:]) //nolint:gocritic // cells is s.cells, kept in registers
		return nil
	}
	return io.EOF
}

// pass moves past so many bytes, the last of which ends a line.
func (s *scanner) pass(n int) { s.at, s.lines = min(s.at+n, len(s.text)), s.lines+1 }

// written returns the last record as it was written, without its line end.
func (s *scanner) written() string { return strings.TrimSuffix(s.text[s.start:s.at], "\n") }

func (s *scanner) scanQuoted() error {
	for at := s.at; ; at++ {
		from := s.afterSpaces(at)
		if from < len(s.text) && s.text[from] == '"' {
			cell, length := unquote(s.text[from:])
			if length == 0 {
				return errOpenQuote
			}
			if at = s.afterSpaces(from + length); !s.endsCell(at) {
				return errAfterQuote
			}
			s.cells, s.lines = append(s.cells, cell), s.lines+strings.Count(cell, "\n")
		} else {
			for at = from; !s.endsCell(at); {
				at++
			}
			s.cells = append(s.cells, s.text[from:at])
		}
		if at == len(s.text) || s.text[at] == '\n' {
			s.pass(at + 1 - s.at)
			return nil
		}
	}
}

func (s *scanner) endsCell(at int) bool {
	return at == len(s.text) || s.text[at] == s.delimiter || s.text[at] == '\n'
}

func (s *scanner) afterSpaces(at int) int {
	for !s.endsCell(at) && (s.text[at] == ' ' || s.text[at] == '\t' || s.text[at] == '\r') {
		at++
	}
	return at
}

// unquote reads the quoted cell with which text starts, and returns how many bytes it takes: 0 if it never closes.
func unquote(text string) (cell string, length int) {
	for at := 1; ; at++ {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			return "", 0
		}
		if at += next + 1; at == len(text) || text[at] != '"' {
			return strings.ReplaceAll(strings.ReplaceAll(text[1:at-1], `""`, `"`), "\r\n", "\n"), at
		}
	}
}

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
