package row

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// numerals is the way in which a body writes its numbers.
type numerals uint8

const (
	plain       numerals = iota // as JSON does
	pointMark                   // 1,234.5
	commaMark                   // 1.234,5
	unknownMark                 // nothing tells; 1.234 is taken as it stands, and 1,234 is ambiguous
	eitherMark                  // both marks occur, so 1.234 is ambiguous too
)

var (
	errNotNumber  = errors.New("is not a number")
	errOutOfRange = errors.New("is out of range; numbers must lie within ±1e100")
	errAmbiguous  = errors.New("could hold a decimal mark or a thousands mark; send ?decimal=. or ?decimal=, to say which is the decimal one")
)

// The two ways to write a number. Thousands may also be parted by an apostrophe or any kind of space.
var (
	pointNumber = regexp.MustCompile(`^[-+−]?([1-9]\d{0,2}([,'’\p{Zs}]\d{3})+|\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	commaNumber = regexp.MustCompile(`^[-+−]?([1-9]\d{0,2}([.'’\p{Zs}]\d{3})+|\d*)(,\d+)?([eE][-+]?\d+)?$`)
	// quotedComma is how a number with a comma appears between commas.
	quotedComma = regexp.MustCompile(`"[-+−]?[\d.'’\p{Zs}]*,\d[\d.,eE+-]*"`)
)

// findNumerals settles a CSV body's decimal mark by the cells that can be read in one way only.
func findNumerals(text []byte, delimiter, decimal rune) numerals {
	switch {
	case decimal == ',':
		return commaMark
	case decimal == '.', delimiter == ',' && !quotedComma.Match(text), !bytes.ContainsRune(text, ','):
		return pointMark
	}
	var point, comma bool
	for reader := newCSVReader(text, delimiter); !point || !comma; {
		record, err := reader.Read()
		if err != nil {
			break
		}
		for _, cell := range record {
			if cell = strings.TrimSpace(cell); startsLikeNumber(cell) && (!point && strings.Contains(cell, ".") || !comma && strings.Contains(cell, ",")) {
				asPoint, asComma := pointNumber.MatchString(cell), commaNumber.MatchString(cell)
				point, comma = point || asPoint && !asComma, comma || asComma && !asPoint
			}
		}
	}
	switch {
	case point && comma:
		return eitherMark
	case point:
		return pointMark
	case comma:
		return commaMark
	}
	return unknownMark
}

func startsLikeNumber(text string) bool {
	if text == "" {
		return false
	}
	c := text[0]
	return '0' <= c && c <= '9' || c == '-' || c == '+' || c == '.' || c == ',' || strings.HasPrefix(text, "−")
}

// parse reads a trimmed cell as a number.
func (n numerals) parse(text string) (float64, error) {
	if x, ok := parseShortDecimal(text, n); ok {
		return x, nil
	}
	if !startsLikeNumber(text) {
		if strings.EqualFold(text, "inf") || strings.EqualFold(text, "infinity") {
			return 0, errOutOfRange
		}
		return 0, errNotNumber
	}
	if n != commaMark && n != eitherMark || !strings.Contains(text, ".") {
		if x, err := parsePlain(text); n == plain || !errors.Is(err, errNotNumber) {
			return x, err
		}
	}
	asPoint, asComma := n != commaMark && pointNumber.MatchString(text), n != pointMark && commaNumber.MatchString(text)
	switch {
	case asPoint && asComma && strings.ContainsAny(text, ".,"):
		return 0, errAmbiguous
	case asPoint:
		return parsePlain(ungroup(text, '.'))
	case asComma:
		return parsePlain(ungroup(text, ','))
	}
	return 0, errNotNumber
}

// parseShortDecimal reads the commonest numbers in a third of strconv's time, and to the same bits: digits that
// a float64 holds exactly, divided by a power of ten that it also does.
func parseShortDecimal(text string, n numerals) (x float64, ok bool) {
	const maxDigits = 15
	digits := strings.TrimPrefix(text, "-")
	if len(digits) == 0 || len(digits) > maxDigits || digits == "." || digits == "," {
		return 0, false
	}
	whole, scale := 0, 0
	for i := range len(digits) {
		switch c := digits[i]; {
		case c-'0' <= 9:
			whole, scale = whole*10+int(c-'0'), scale*10
		case scale == 0 && (c == '.' && n != commaMark && n != eitherMark || c == ',' && n == commaMark):
			scale = 1
		default:
			return 0, false
		}
	}
	if len(digits) < len(text) {
		whole = -whole
	}
	return float64(whole) / float64(max(scale, 1)), true
}

func parsePlain(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax), strings.ContainsAny(text, "xX_"): // Go's own spellings are codes to users
		return 0, errNotNumber
	case math.Abs(x) > MaxMagnitude:
		return 0, errOutOfRange
	}
	return x, nil
}

// ungroup rewrites a number that has the given decimal mark as JSON would.
func ungroup(text string, decimal rune) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == decimal:
			return '.'
		case r == '−':
			return '-'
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
	const longest = len("#N/A")
	if len(text) > longest {
		return false
	}
	switch strings.ToLower(text) {
	case "", "na", "n/a", "#n/a", "nan", "-nan", "null", "?":
		return true
	}
	return false
}
