package row

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns the form in which names, categories and labels are compared: trimmed, normalised and case-folded.
func Fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return strings.TrimSpace(strings.Map(straighten, norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text)))))
		}
	}
	return strings.ToLower(strings.TrimSpace(text))
}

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
