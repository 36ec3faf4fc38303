package row

import (
	"regexp"
	"strings"

	"github.com/basindb/basin/api"
)

// commaList is whole numbers joined by commas that cannot be thousands marks, since a group is short.
var commaList = regexp.MustCompile(`^\d+,\d{1,2}(,\d+)+$`)

// marks holds the first cells of a CSV file that can be read with one decimal mark only.
type marks struct{ point, comma witness }

type witness struct {
	text, field string
	line        int
}

// mayHoldComma says whether a cell that is still to be scanned could have a comma in it.
func mayHoldComma(rows scanner) bool {
	if rows.delimiter == ',' {
		return strings.Contains(rows.text[rows.at:], `"`)
	}
	return strings.Contains(rows.text[rows.at:], ",")
}

// settled says whether no further cell can change the outcome. Between commas, a point outweighs any "1,2".
func (m *marks) settled(delimiter byte) bool {
	return m.point.line > 0 && (delimiter == ',' || m.comma.line > 0)
}

// gather looks through the rows for witnesses, in the columns that may hold numbers.
func (m *marks) gather(rows scanner, header []*column) {
	points, commas := strings.Contains(rows.text[rows.at:], "."), mayHoldComma(rows)
	for rows.cells = nil; !m.settled(rows.delimiter) && (commas || points && m.point.line == 0) && rows.scan() == nil; {
		for i, text := range rows.cells[:min(len(rows.cells), len(header))] {
			if header[i].takesNumbers() {
				m.hear(witness{trim(text), header[i].name, rows.line})
			}
		}
	}
}

func (m *marks) hear(w witness) {
	switch commas := strings.Count(w.text, ","); {
	case strings.HasSuffix(w.text, "."): // an ordinal
	case m.point.line == 0 && (commas > 1 || strings.Contains(w.text, ".")) && readsOnlyAs(pointMark, commaMark, w.text),
		m.point.line == 0 && commas > 1 && commaList.MatchString(w.text):
		m.point = w
	case m.comma.line == 0 && commas == 1 && readsOnlyAs(commaMark, pointMark, w.text):
		m.comma = w
	}
}

func readsOnlyAs(these, others numerals, text string) bool {
	if _, err := these.parse(text); err != nil {
		return false
	}
	_, err := others.parse(text)
	return err != nil
}

// decimal returns the decimal mark that the witnesses show, or 0 if there are none.
func (m *marks) decimal(delimiter byte) (rune, error) {
	switch {
	case m.point.line > 0 && m.comma.line > 0 && delimiter != ',':
		return 0, m.conflict()
	case m.point.line > 0:
		return '.', nil
	case m.comma.line > 0:
		return ',', nil
	}
	return 0, nil
}

func (m *marks) conflict() error {
	first, later := m.point, m.comma
	if first.line > later.line {
		first, later = later, first
	}
	return onLine(later.line, api.Errorf(api.CodeBadRow, "field %q: %s and %s (in field %q) cannot have the same decimal mark; say which it is with ?decimal=. or ?decimal=,",
		later.field, brief(later.text), brief(first.text), first.field).In(later.field))
}

// numeralsOf returns the way to read a file with this decimal mark. Semicolons come from where 1.234 is over a thousand.
func numeralsOf(decimal rune, delimiter byte) numerals {
	switch {
	case decimal == '.':
		return pointMark
	case decimal == ',':
		return commaMark
	case delimiter == ';':
		return eitherMark
	}
	return unknownMark
}
