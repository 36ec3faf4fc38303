package row

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/basindb/basin/api"
)

const (
	// So many records at the top of a CSV body settle its delimiter and its header; fewer do if they are long.
	sampleRecords, fewestSampleRecords, sampleBytes = 40, 8, 32 << 10
	// noDelimiter is the unit separator, which no cell holds. A file of one column is split at it, so that any
	// comma in that file belongs to its cell.
	noDelimiter = 0x1f
)

var (
	delimiters = []byte{',', ';', '\t', '|'}
	// separatorHint is the first line by which a file tells Excel its delimiter.
	separatorHint = regexp.MustCompile(`^(?i:sep)=([,;\t|])\r?\n`)
)

// header is one reading of the top of a CSV body.
type header struct {
	names    []string
	below    scanner // which has just read it
	width    int     // up to the last name
	agreeing int     // the bytes of the sampled records, from the header on, that have as many cells
	stray    int     // the number of those that have not
	err      error
}

// findHeader finds the header below any title, and the delimiter if none is given.
// expects says whether the memory knows of a field by that name.
func findHeader(text string, delimiter byte, expects func(string) bool) (header, error) {
	top := scanner{text: text}
	if hint := separatorHint.FindStringSubmatch(text); hint != nil {
		top.pass(len(hint[0]))
		delimiter = cmp.Or(delimiter, hint[1][0])
	}
	best := readHeader(top, cmp.Or(delimiter, delimiters[0]), expects)
	var rival header
	for _, other := range delimiters[1:] {
		if delimiter != 0 || len(best.names) > 1 && strings.IndexByte(text[:min(len(text), sampleBytes)], other) < 0 {
			continue
		}
		switch h := readHeader(top, other, expects); h.compare(best) {
		case +1:
			best = h
		case 0:
			rival = h
		}
	}
	switch {
	case best.err != nil:
		return best, best.err
	case len(best.names) > 1 && rival.compare(best) == 0:
		return best, onLine(best.below.line, api.Errorf(api.CodeBadRow,
			"the cells could be separated by %q or by %q; say which with ?delimiter=", best.below.delimiter, rival.below.delimiter))
	case looksLikeData(best.names) && !slices.ContainsFunc(best.names, expects):
		return best, onLine(best.below.line, api.Errorf(api.CodeBadRow,
			"the first row holds only numbers; add a header that names the columns, or declare these names in the memory's fields"))
	case len(best.names) == 1 && delimiter == 0:
		best.below.delimiter = noDelimiter
	}
	return best, nil
}

// compare prefers the reading that splits the header at all, then that which more text bears out, then the wider.
// Of two readings as one column it prefers that with fewer stray rows, since a title agrees with any such header.
func (h header) compare(other header) int {
	if len(h.names) == 1 && len(other.names) == 1 {
		return cmp.Compare(other.stray, h.stray)
	}
	return cmp.Or(
		cmp.Compare(min(len(h.names), 2), min(len(other.names), 2)),
		cmp.Compare(h.agreeing, other.agreeing),
		cmp.Compare(len(h.names), len(other.names)))
}

func readHeader(s scanner, delimiter byte, expects func(string) bool) header {
	var records sample
	for s.delimiter = delimiter; len(records) < sampleRecords; {
		err := s.scan()
		if err != nil && !errors.Is(err, io.EOF) && records == nil {
			return header{err: onLine(s.line, quoteProblem(err))}
		} else if err != nil {
			break
		}
		names := s.cells
		if width := reach(names); width > 0 {
			s.cells = nil
			records = append(records, header{names: names, below: s, width: width})
			s.cells = make([]string, 0, len(names))
		}
		// Titles are short, so long records are the table's.
		if len(names) > maxColumns || s.at > sampleBytes && len(records) >= fewestSampleRecords && records[0].width > records[len(records)-1].width/2 {
			break
		}
	}
	if records == nil {
		return header{}
	}
	at := records.titleLines(expects)
	found := records[at]
	for _, r := range records[at:] {
		if len(r.names) == len(found.names) {
			found.agreeing += len(r.below.written())
		} else {
			found.stray++
		}
	}
	return found
}

// sample is the first records of a body that are not empty.
type sample []header

// titleLines counts the records above the header.
func (s sample) titleLines(expects func(string) bool) int {
	widths := make([]int, len(s))
	for i, r := range s {
		widths[i] = r.width
	}
	slices.Sort(widths)
	table := max(widths[(len(s)-1)*3/4], s[len(s)-1].width)
	narrow := func(r header) bool { return r.width <= table/2 }
	if at := s.evidentHeader(narrow, expects); at > 0 {
		return at
	}
	// Otherwise a title spans at most half of the table, names no known field, and stands above what could be a header.
	for i, r := range s {
		switch {
		case slices.ContainsFunc(r.names, expects):
			return i
		case narrow(r):
		case i == len(s)-1 || slices.ContainsFunc(r.names, isNumber) && !isCounting(r.names):
			return 0
		default:
			return i
		}
	}
	return 0
}

// evidentHeader finds a line of words that names known fields or stands over numbers, and that is set apart from the
// lines above it: by an empty line, or because they are of another shape. It returns 0 if there is none.
func (s sample) evidentHeader(narrow func(header) bool, expects func(string) bool) int {
	for at := 1; at < len(s)-1; at++ {
		r, below := s[at], s[at+1]
		if narrow(r) || len(r.names) != len(below.names) || slices.ContainsFunc(r.names, isNumber) {
			continue
		}
		known := r.count(expects)
		likeRow := func(above header) bool {
			spansColumns := known > 0 && slices.Contains(above.names[1:], "") // as merged cells are saved
			return !narrow(above) && len(above.names) == len(r.names) && !strings.HasPrefix(above.names[0], "#") && !spansColumns
		}
		if slices.ContainsFunc(s[:at], likeRow) && (!s.followsGap(at) || s.followsGap(at+1)) {
			continue
		}
		if slices.ContainsFunc(s[:at], func(above header) bool { return !narrow(above) && above.count(expects) >= max(1, known) }) {
			return 0
		}
		if known > 0 || s.standsOverNumbers(at) {
			return at
		}
	}
	return 0
}

func (s sample) followsGap(at int) bool { return s[at].below.line > s[at-1].below.lines+1 }

// standsOverNumbers says whether a word of a record tops a column that has a number, and no other word.
func (s sample) standsOverNumbers(at int) bool {
	for i, name := range s[at].names {
		holds := func(is func(string) bool) bool {
			return slices.ContainsFunc(s[at+1:], func(r header) bool { return i < len(r.names) && is(r.names[i]) })
		}
		if isWordCell(name) && holds(isNumber) && !holds(isWordCell) {
			return true
		}
	}
	return false
}

func (h header) count(is func(string) bool) (n int) {
	for _, name := range h.names {
		if is(name) {
			n++
		}
	}
	return n
}

func isNumber(text string) bool {
	_, err := eitherMark.parse(trim(text))
	return !errors.Is(err, errNotNumber)
}

func isWordCell(text string) bool { return !isNumber(text) && !meansMissing(trim(text)) }

// isCounting says whether the names are 0, 1, 2 and so on, as a data frame calls unnamed columns.
func isCounting(names []string) bool {
	if names[0] == "" {
		names = names[1:]
	}
	for i, name := range names {
		if trim(name) != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

func looksLikeData(names []string) bool {
	return names != nil && !isCounting(names) && !slices.ContainsFunc(names[:reach(names)], func(name string) bool { return !isNumber(name) })
}
