package row

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var errSyntax = errors.New("its syntax is wrong")

// lexer reads the values of JSON as substrings of valid UTF-8, at over twice the speed of a jsontext.Decoder. It
// leaves what is rare to that package: escapes, and lists within lists.
type lexer struct {
	text string
	at   int
}

// peek moves past white space, and returns the byte that follows, or 0 at the end.
func (l *lexer) peek() byte {
	for ; l.at < len(l.text); l.at++ {
		if c := l.text[l.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// take moves past c if that comes next.
func (l *lexer) take(c byte) bool {
	found := l.peek() == c
	if found {
		l.at++
	}
	return found
}

func (l *lexer) expect(c byte) error {
	if !l.take(c) {
		return errSyntax
	}
	return nil
}

// scalar reads a string, a number or a boolean as its text, and null as none.
func (l *lexer) scalar() (string, error) {
	var word, meaning string
	switch l.peek() {
	case '"':
		return l.quoted()
	case 't':
		word, meaning = "true", "true"
	case 'f':
		word, meaning = "false", "false"
	case 'n':
		word = "null"
	default:
		return l.number()
	}
	if !strings.HasPrefix(l.text[l.at:], word) {
		return "", errSyntax
	}
	l.at += len(word)
	return meaning, nil
}

func (l *lexer) quoted() (string, error) {
	if l.peek() != '"' {
		return "", errSyntax
	}
	text, escaped := l.text[l.at:], false
	for i := 1; i < len(text) && text[i] >= ' '; i++ {
		switch text[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			if l.at += i + 1; !escaped {
				return text[1:i], nil
			}
			unquoted, err := jsontext.AppendUnquote(nil, text[:i+1])
			if err != nil {
				return "", errSyntax
			}
			return string(unquoted), nil
		}
	}
	return "", errSyntax
}

func (l *lexer) number() (string, error) {
	text, from := l.text[l.at:], 0
	if strings.HasPrefix(text, "-") {
		from = 1
	}
	end := afterDigits(text, from)
	valid := end == from+1 || end > from && text[from] != '0'
	if end < len(text) && text[end] == '.' {
		from, end = end+1, afterDigits(text, end+1)
		valid = valid && end > from
	}
	if end < len(text) && (text[end] == 'e' || text[end] == 'E') {
		if from = end + 1; from < len(text) && (text[from] == '-' || text[from] == '+') {
			from++
		}
		end = afterDigits(text, from)
		valid = valid && end > from
	}
	if l.at += end; !valid {
		return "", errSyntax
	}
	return text[:end], nil
}

func afterDigits(text string, at int) int {
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	return at
}

// list appends the elements of the array that comes next. It stops keeping them once there are too many to accept.
func (l *lexer) list(items []string) ([]string, shape, error) {
	start, full := l.at, len(items)+MaxListLength
	if l.at++; l.take(']') {
		return items, list, nil
	}
	for {
		if c := l.peek(); c == '[' || c == '{' {
			return items, nested, l.skipFrom(start)
		}
		item, err := l.scalar()
		if err != nil {
			return items, list, err
		}
		if len(items) <= full {
			items = append(items, item)
		}
		if !l.take(',') {
			return items, list, l.expect(']')
		}
	}
}

// skipFrom moves past the value that starts at an offset.
func (l *lexer) skipFrom(start int) error {
	value, err := jsontext.NewDecoder(strings.NewReader(l.text[start:]), jsontext.AllowDuplicateNames(true)).ReadValue()
	if l.at = start + len(value); err != nil {
		return errSyntax
	}
	return nil
}
