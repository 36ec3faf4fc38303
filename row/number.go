package row

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// numerals is the way in which a body writes its numbers.
type numerals uint8

const (
	plain       numerals = iota // as JSON does; 1,234 is text
	pointMark                   // 1,234.5
	unknownMark                 // nothing tells; 1.234 is taken as it stands, and 1,234 is ambiguous
	eitherMark                  // nothing tells, and 1.234 is ambiguous too
	commaMark                   // 1.234,5
)

var (
	errNotNumber  = errors.New("is not a number")
	errOutOfRange = errors.New("is out of range; numbers must lie within ±1e100")
	errAmbiguous  = errors.New("could hold a decimal mark or a thousands mark; say which is the decimal one with ?decimal=. or ?decimal=,")
)

// The two ways to write a number. Thousands may also be parted by an apostrophe or any kind of space.
var (
	pointNumber = regexp.MustCompile(`^([1-9]\d{0,2}([,'’\p{Zs}]\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|\d*)(\.\d*)?([eE][-+]?\d+)?$`)
	commaNumber = regexp.MustCompile(`^([1-9]\d{0,2}([.'’\p{Zs}]\d{3})+|\d*)(,\d+)?([eE][-+]?\d+)?$`)
)

// parse reads a trimmed cell as a number.
func (n numerals) parse(text string) (float64, error) {
	if x, ok := n.parseDecimal(text); ok {
		return x, nil
	}
	if text == "" || text[0] < utf8.RuneSelf && unicode.IsLetter(rune(text[0])) {
		return 0, whyNotNumber(text)
	}
	if n <= unknownMark && isBare(text) {
		return parseBare(text)
	}
	if strings.IndexByte(text, ':') >= 0 { // a time, which many rows have
		return 0, errNotNumber
	}
	return n.parseDressed(text)
}

func whyNotNumber(text string) error {
	if text = strings.TrimLeft(text, "+-"); strings.EqualFold(text, "inf") || strings.EqualFold(text, "infinity") {
		return errOutOfRange
	}
	return errNotNumber
}

// isBare says whether text has only what a number in JSON has, and a sign only where that could.
func isBare(text string) bool {
	for i := range len(text) {
		if c := text[i]; c-'0' > 9 && c != '.' && c != 'e' && c != 'E' && !isSign(text, i) {
			return false
		}
	}
	return true
}

func isSign(text string, i int) bool {
	return (text[i] == '-' || text[i] == '+') && (i == 0 || text[i-1] == 'e' || text[i-1] == 'E')
}

func parseBare(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil && errors.Is(err, strconv.ErrSyntax):
		return 0, errNotNumber
	case math.Abs(x) > MaxMagnitude:
		return 0, errOutOfRange
	}
	return x, nil
}

// parseDressed reads a number as a spreadsheet shows it: with thousands marks, a currency sign or a percent sign,
// and negative by brackets or by a minus on either side.
func (n numerals) parseDressed(text string) (float64, error) {
	if strings.IndexByte(text, fullWidthLead) >= 0 {
		text = width.Fold.String(text)
	}
	from, to := strings.IndexAny(text, "0123456789.,"), strings.LastIndexAny(text, "0123456789")+1
	if from < 0 || to <= from {
		return 0, whyNotNumber(text)
	}
	digits := text[from:to]
	negative, percent, ok := readDress(text[:from], text[to:])
	if !ok || !hasOnlyDigitsAndMarks(digits) || percent && strings.ContainsAny(digits, "eE") {
		return 0, errNotNumber
	}
	asPoint, asComma := n != commaMark && pointNumber.MatchString(digits), n != pointMark && commaNumber.MatchString(digits)
	if asPoint && asComma && (strings.Contains(digits, ",") || n == eitherMark && strings.Contains(digits, ".")) {
		if n != plain {
			return 0, errAmbiguous
		}
		asPoint = false
	}
	switch {
	case asPoint:
		digits = ungroup(digits, '.')
	case asComma && n != plain:
		digits = ungroup(digits, ',')
	default:
		return 0, errNotNumber
	}
	if percent {
		digits += "e-2" // which, unlike a division, gives the bits of the fraction written out
	}
	x, err := parseBare(digits)
	if negative {
		x = 0 - x
	}
	return x, err
}

// fullWidthLead is the first byte of the full-width digits and signs.
const fullWidthLead = 0xef

func hasOnlyDigitsAndMarks(text string) bool {
	for i, r := range text {
		if (r < '0' || r > '9') && !strings.ContainsRune(".,'’eE", r) && !unicode.Is(unicode.Zs, r) && !isSign(text, i) {
			return false
		}
	}
	return true
}

// readDress reads what stands around the digits of a number: at most one sign and one unit.
func readDress(before, after string) (negative, percent, ok bool) {
	signs, units := 0, 0
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before, after = strings.Replace(before, "(", "-", 1), strings.Replace(after, ")", "", 1)
	}
	for i, r := range before + after {
		switch {
		case r == '-' || r == '−' || r == '+' && i < len(before):
			signs, negative = signs+1, r != '+'
		case r == '%' || unicode.Is(unicode.Sc, r):
			units, percent = units+1, r == '%'
		case !unicode.Is(unicode.Zs, r):
			return false, false, false
		}
	}
	return negative, percent, signs <= 1 && units <= 1
}

// ungroup rewrites a number that has the given decimal mark as JSON would.
func ungroup(text string, decimal rune) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == decimal:
			return '.'
		case '0' <= r && r <= '9' || strings.ContainsRune("+-eE", r):
			return r
		}
		return -1
	}, text)
}

// measure reads a trimmed cell as a number or a boolean.
func (n numerals) measure(text string) (float64, error) {
	x, err := n.parse(text)
	switch {
	case err == nil:
		return x, nil
	case strings.EqualFold(text, "true"):
		return 1, nil
	case strings.EqualFold(text, "false"):
		return 0, nil
	}
	return 0, err
}

// meansMissing says whether a trimmed cell stands for no value where a number is expected.
func meansMissing(text string) bool {
	if len(text) > len("-nan") {
		return text == "#DIV/0!" || text == "#VALUE!" || text == "#NUM!" || text == "#REF!" || text == "#NAME?" || text == "#NULL!"
	}
	switch strings.ToLower(text) {
	case "", "na", "n/a", "#n/a", "nan", "-nan", "null", "?":
		return true
	}
	return false
}
