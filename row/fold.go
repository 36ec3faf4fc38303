package row

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns the form in which names, categories and labels are compared: normalised, case-folded, and with white
// space only as single spaces between words.
func Fold(text string) string {
	unevenlySpaced := false
	for i := range len(text) {
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			return evenlySpaced(strings.Map(straighten, norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text)))))
		case c <= ' ' && (c != ' ' || i == 0 || i == len(text)-1 || text[i-1] == ' '):
			unevenlySpaced = true
		}
	}
	if unevenlySpaced {
		text = evenlySpaced(text)
	}
	return strings.ToLower(text)
}

func evenlySpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// straighten undoes what phones and word processors do to the quotes and dashes that people type.
func straighten(r rune) rune {
	switch r {
	case '‘', '’':
		return '\''
	case '“', '”':
		return '"'
	case '‐', '–', '—':
		return '-'
	}
	return r
}

// Words yields the runs of letters and digits in text, unfolded. A Han character is a word by itself, since
// that script has no spaces.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, alone := -1, false
		for i, r := range text {
			han := r >= utf8.RuneSelf && unicode.Is(unicode.Han, r)
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || start >= 0 && r >= utf8.RuneSelf && unicode.IsMark(r)
			if start >= 0 && (!inWord || han || alone) {
				if !yield(text[start:i]) {
					return
				}
				start = -1
			}
			if inWord && start < 0 {
				start, alone = i, han
			}
		}
		if start >= 0 {
			yield(text[start:])
		}
	}
}
