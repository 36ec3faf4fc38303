package row

import (
	"cmp"
	"encoding/csv"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/basindb/basin/api"
)

// sampleRecords is how many records at the top of a CSV body settle its delimiter and its header.
const sampleRecords = 40

var (
	delimiters = []rune{',', ';', '\t', '|'}
	// separatorHint is the first line by which a file tells Excel its delimiter.
	separatorHint = regexp.MustCompile(`^(?i:sep)=([,;\t|])\r?\n`)
)

// header is one reading of the top of a CSV body.
type header struct {
	delimiter rune
	names     []string
	line, end int // its line, and the offset just past it
	agreeing  int // the sampled records, from the header on, that have its width
	err       error
}

// findHeader finds the header below any title, and the delimiter if none is given.
// expects says whether the memory knows of a field by that name.
func findHeader(text []byte, delimiter rune, expects func(string) bool) (header, error) {
	from := 0
	if hint := separatorHint.FindSubmatch(text); hint != nil {
		from, delimiter = len(hint[0]), cmp.Or(delimiter, rune(hint[1][0]))
	}
	best := readHeader(text, from, cmp.Or(delimiter, delimiters[0]), expects)
	var rival header
	for _, other := range delimiters[1:] {
		if delimiter != 0 {
			break
		}
		switch h := readHeader(text, from, other, expects); h.compare(best) {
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
		return best, onLine(best.line, api.Errorf(api.CodeBadRow,
			"the cells could be separated by %q or by %q; say which with ?delimiter=", best.delimiter, rival.delimiter))
	case looksLikeData(best.names) && !slices.ContainsFunc(best.names, expects):
		return best, onLine(best.line, api.Errorf(api.CodeBadRow,
			"the first row holds only numbers; add a header that names the columns, or declare these names in the memory's fields"))
	}
	return best, nil
}

// compare prefers the reading that splits the header at all, then that which more rows bear out, then the wider.
func (h header) compare(other header) int {
	return cmp.Or(
		cmp.Compare(min(len(h.names), 2), min(len(other.names), 2)),
		cmp.Compare(h.agreeing, other.agreeing),
		cmp.Compare(len(h.names), len(other.names)))
}

func readHeader(text []byte, from int, delimiter rune, expects func(string) bool) header {
	reader, above := newCSVReader(text[from:], delimiter), lineAt(text, from)-1
	reader.ReuseRecord = false
	var records []header
	var widths []int
	for len(records) < sampleRecords {
		record, err := reader.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok && records == nil {
			return header{err: onLine(above+malformed.StartLine, quoteProblem(malformed))}
		} else if err != nil {
			break
		}
		if width := reach(record); width > 0 {
			line, _ := reader.FieldPos(0)
			records = append(records, header{delimiter: delimiter, names: record, line: above + line, end: from + int(reader.InputOffset())})
			widths = append(widths, width)
		}
		if len(record) > maxColumns {
			break
		}
	}
	if records == nil {
		return header{}
	}
	at := titleLines(records, widths, expects)
	found := records[at]
	for _, r := range records[at:] {
		if len(r.names) == len(found.names) {
			found.agreeing++
		}
	}
	return found
}

// titleLines counts the records above the header: those that span at most half of the table. A line that names a
// known field is no title, and neither is one above something that could not be a header.
func titleLines(records []header, widths []int, expects func(string) bool) int {
	table := slices.Sorted(slices.Values(widths))[len(widths)*3/4]
	// In a single column every line is as wide as the table, and only numbers show where the rows begin.
	firstNumber := slices.IndexFunc(records, func(r header) bool { return isNumber(r.names[0]) })
	for i, r := range records {
		switch {
		case slices.ContainsFunc(r.names, expects):
			return i
		case widths[i] <= table/2:
		case table == 1 && i+1 < firstNumber && !meansMissing(strings.TrimSpace(records[i+1].names[0])) && records[i+1].line > r.line+1:
		case i == len(records)-1 || slices.ContainsFunc(r.names, isNumber) && !isCounting(r.names):
			return 0
		default:
			return i
		}
	}
	return 0
}

func isNumber(name string) bool {
	_, err := eitherMark.parse(strings.TrimSpace(name))
	return !errors.Is(err, errNotNumber)
}

// isCounting says whether the names are 0, 1, 2 and so on, as a data frame calls unnamed columns.
func isCounting(names []string) bool {
	if names[0] == "" {
		names = names[1:]
	}
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

func looksLikeData(names []string) bool {
	return names != nil && !isCounting(names) && !slices.ContainsFunc(names[:reach(names)], func(name string) bool { return !isNumber(name) })
}
