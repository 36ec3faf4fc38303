// Package display writes what a memory has learned, which can be any text, so that it is safe in a terminal or a spreadsheet.
package display

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// isControl says whether a terminal would act on r, or reorder the text around it.
func isControl(r rune) bool {
	return unicode.IsControl(r) || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// escaped spells out each control character but those that are kept.
func escaped(text, kept string, spell func(rune) string) string {
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] <= '~' {
		plain++
	}
	if plain == len(text) {
		return text
	}
	var out strings.Builder
	out.WriteString(text[:plain])
	for _, r := range text[plain:] { // which turns what is not UTF-8 into U+FFFD
		if isControl(r) && !strings.ContainsRune(kept, r) {
			out.WriteString(spell(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func asInGo(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") }

// Line returns text as one line, with its control characters spelled out.
func Line(text string) string { return escaped(text, "", asInGo) }

// Lines is Line for a message that has line ends of its own.
func Lines(text string) string { return escaped(text, "\n", asInGo) }

// signedNumber is what a spreadsheet takes for a number, and runs nothing for, though it starts with a sign.
var signedNumber = regexp.MustCompile(`^[-+]\p{Sc}?[\d.,' ]*([eE][-+]?\d+)?[%\p{Sc}]?$`)

func isNumber(text string) bool {
	return strings.Trim(text[1:], "0123456789.") == "" || signedNumber.MatchString(text)
}

// Cell returns text for CSV. What a spreadsheet would run as a formula gets a leading apostrophe.
func Cell(text string) string {
	text = escaped(text, "\n\t", asInGo)
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
	if strings.ContainsRune("=@＝＠＋－", first) || (first == '-' || first == '+') && !isNumber(text) {
		return "'" + text
	}
	return text
}

// JSON writes a value on one line.
func JSON[T any](w io.Writer, value T) error {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err == nil {
		_, err = fmt.Fprintln(w, JSONLine(string(text)))
	}
	return err
}

// JSONLine escapes the control characters that compact JSON lets through.
func JSONLine(text string) string {
	return escaped(text, "", func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}

// Number spells x for a reader: four digits, or all those before the point.
func Number(x float64) string {
	const digits, fourDigits, longest = 4, 1e3, 1e12
	if magnitude := max(x, -x); magnitude >= fourDigits && magnitude < longest {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

// List joins up to limit names, and counts the rest.
func List(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}
