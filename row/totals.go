package row

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/basindb/basin/api"
)

var totalsWord = regexp.MustCompile(`^((grand|sub)[ -]?)?(totals?|totale|totaal|totalt|sum|summe|somme|suma|summa|gesamt|gesamtergebnis|razem|итого|всего|合計|合计|总计|합계):?$`)

// refuseTotals returns a problem if the last row adds up those above it, as spreadsheets and reports do. Such a row
// has one word, found nowhere above it, and a number as large as its column's sum. Dropping it unasked would make
// what is learned depend on where requests end.
func (s *csvSource) refuseTotals(numerals numerals, required string) error {
	rows := s.scanner
	rows.cells = nil
	text := strings.TrimRight(rows.text[rows.at:], " \r\n"+string(rune(rows.delimiter)))
	lastAt := rows.at + strings.LastIndexByte(text, '\n') + 1
	last := scanner{text: rows.text[lastAt:], delimiter: rows.delimiter}
	if whole := last.scan() == nil; !whole || lastAt == rows.at || len(last.cells) != len(s.header) {
		return nil
	}
	at := slices.IndexFunc(last.cells, isWordCell)
	if at < 0 || !totalsWord.MatchString(Fold(last.cells[at])) || slices.ContainsFunc(last.cells[at+1:], isWordCell) {
		return nil
	}
	word, column := trim(last.cells[at]), s.header[at]
	if column.declared && column.key != required {
		return nil
	}
	sums, above := make([]float64, len(s.header)), 0
	for rows.text = rows.text[:lastAt]; rows.scan() == nil; above++ {
		for i, text := range rows.cells[:min(len(rows.cells), len(sums))] {
			if i == at && trim(text) == word {
				return nil
			}
			x, _ := numerals.parse(trim(text))
			sums[i] += x
		}
	}
	const rounding = 0.999
	for i, sum := range sums {
		if x, _ := numerals.parse(trim(last.cells[i])); above > 1 && sum != 0 && math.Abs(x) >= rounding*math.Abs(sum) {
			return onLine(rows.lines+1, api.Errorf(api.CodeBadRow,
				"the last row, %s, seems to add up the others; delete it, or declare field %q if it is a row like them", brief(word), column.name).In(column.name))
		}
	}
	return nil
}
