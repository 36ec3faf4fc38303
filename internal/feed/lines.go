package feed

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/row"
)

// sampleLines is how many lines at the top of a text show what separates its items.
const sampleLines = 100

// sequence is a row of a concepts memory.
type sequence struct {
	ID    string   `json:"id,omitzero"`
	Items []string `json:"items,omitzero"`
	Text  string   `json:"text,omitzero"`
}

func (s sequence) record(line int) row.Record {
	text, _ := json.Marshal(s) // its strings are valid UTF-8
	return row.Record{Line: line, Text: string(text)}
}

// lineSplitter makes a row of each line that is not empty.
type lineSplitter struct {
	separator rune // a space stands for any run of white space
	words     bool
	rest      []byte
	line      int
	afterCR   bool
}

func (s *lineSplitter) Add(block []byte, last bool) (part row.Part, err error) {
	text := string(s.rest) + string(block)
	if last {
		text += "\n"
	}
	for end := strings.IndexAny(text, "\r\n"); end >= 0; end = strings.IndexAny(text, "\r\n") {
		line, endsCRLF := strings.TrimSpace(text[:end]), s.afterCR && text[0] == '\n'
		if s.afterCR, text = text[end] == '\r', text[end+1:]; !endsCRLF {
			s.line++
		}
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return part, &api.Problem{Code: api.CodeBadRow, Line: s.line, Detail: "the text is not UTF-8; save it as UTF-8"}
		}
		if line != "" {
			part.Append(s.read(line).record(s.line))
		}
	}
	if s.rest = append(s.rest[:0], text...); len(text) > partBytes {
		return part, &api.Problem{Code: api.CodeBadRow, Line: s.line + 1, Detail: "the line is longer than the limit of 1 MiB; put one sequence on each line"}
	}
	return part, nil
}

func (s *lineSplitter) read(line string) sequence {
	switch {
	case s.words:
		return sequence{Text: line}
	case s.separator == ' ':
		return sequence{Items: strings.Fields(line)}
	}
	return sequence{Items: slices.DeleteFunc(row.Cells(line, s.separator), func(item string) bool { return item == "" })}
}

// separatorOf returns the first of the usual separators that at least half of the lines have, or else a space.
func separatorOf(text []byte) rune {
	lines := firstLines(text)
	for _, separator := range "\t|;," {
		without := 0
		for _, line := range lines {
			if !bytes.ContainsRune(line, separator) {
				without++
			}
		}
		if 2*without <= len(lines) && len(lines) > 0 {
			return separator
		}
	}
	return ' '
}

// looksLikeTable says whether the lines all have as many cells, as baskets and sequences seldom do.
func looksLikeTable(text []byte) bool {
	const fewest = 3
	lines, separator := firstLines(text), separatorOf(text)
	cells := func(line []byte) int { return len(row.Cells(string(line), separator)) }
	if len(lines) < fewest || separator == ' ' {
		return false
	}
	lines = lines[(len(lines)-fewest)/2:] // below any title
	return !slices.ContainsFunc(lines, func(line []byte) bool { return cells(line) != cells(lines[0]) })
}

func firstLines(text []byte) (lines [][]byte) {
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if lines = append(lines, line); len(lines) == sampleLines {
			break
		}
	}
	return lines
}
