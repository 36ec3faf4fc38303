package row

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
)

// jsonSource reads objects, and arrays of objects, until the text ends.
type jsonSource struct {
	text    string // of which a cell is a substring, and so costs no allocation
	input   strings.Reader
	decoder jsontext.Decoder
	columns *columns
	skipped int // the offset in text of the decoder's input
	start   int // the offset at which the row began
	counted int // an offset before that
	lines   int // the line ends before counted
	cells   []cell
	items   []string
	// keys holds the spellings in the order in which the last row had them, which the next is likely to repeat.
	keys []spelling
	key  int
}

// Duplicates are caught later, once names are folded.
var anyNames = jsontext.AllowDuplicateNames(true)

// reset points the source at a body, and keeps its scratch space.
func (s *jsonSource) reset(text string, columns *columns) {
	s.text, s.columns, s.skipped, s.start, s.counted, s.lines = text, columns, 0, 0, 0, 0
	s.input.Reset(text)
	s.decoder.Reset(&s.input, anyNames)
}

func (s *jsonSource) offset() int { return s.skipped + int(s.decoder.InputOffset()) }

func (s *jsonSource) length() int { return len(s.text) }

func (s *jsonSource) place() place { return place{s.offset(), s.decoder.StackDepth() > 0} }

// betweenObjects matches what may be the end of one row and the start of the next.
var betweenObjects = regexp.MustCompile(`\}[ \t\r\n]*(,?)[ \t\r\n]*\{`)

func (s *jsonSource) guess(offset int) place {
	match := betweenObjects.FindStringSubmatchIndex(s.text[min(offset, len(s.text)):])
	if match == nil {
		return place{offset: len(s.text)}
	}
	return place{offset + match[0] + 1, match[3] > match[2]}
}

func (s *jsonSource) fork(columns *columns) source {
	return &jsonSource{text: s.text, columns: columns}
}

func (s *jsonSource) resume(p place) {
	opening := ""
	if p.inArray {
		opening = "[{}" // stands for the rows before
	}
	s.skipped = p.offset - len(opening)
	s.decoder.Reset(io.MultiReader(strings.NewReader(opening), strings.NewReader(s.text[p.offset:])), anyNames)
	for range opening {
		_, _ = s.decoder.ReadToken() // each character is one
	}
}

func (s *jsonSource) line() int {
	s.lines, s.counted = s.lines+strings.Count(s.text[s.counted:s.start], "\n"), s.start
	return s.lines + 1
}

func (s *jsonSource) record() Record {
	r := Record{Line: s.line(), Text: s.text[s.start:s.offset()], Cells: make([]Cell, len(s.cells))}
	for i, c := range s.cells {
		r.Cells[i] = Cell{Name: c.column.name, Key: c.column.key, Text: c.text + strings.Join(c.items, "|")}
	}
	return r
}

func (s *jsonSource) next() ([]cell, error) {
	s.cells, s.items, s.key = s.cells[:0], s.items[:0], 0
	for {
		s.start = len(s.text) - len(strings.TrimLeft(s.text[s.offset():], ", \t\r\n"))
		token, err := s.decoder.ReadToken()
		switch kind := token.Kind(); {
		case errors.Is(err, io.EOF):
			return nil, io.EOF
		case err != nil:
			return nil, syntaxProblem(err)
		case kind == '{':
			if err := s.object("", 1); err != nil {
				return nil, syntaxProblem(err)
			}
			return s.cells, nil
		case kind != ']' && (kind != '[' || s.decoder.StackDepth() > 1):
			return nil, api.Errorf(api.CodeBadRow, `a row must be a JSON object, such as {"x": 1}`)
		}
	}
}

// syntaxProblem passes a problem on, and words a decoder's error for the user.
func syntaxProblem(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return api.Errorf(api.CodeBadRow, "the row is not valid JSON: %v", syntax.Err)
	}
	return err
}

// object reads the members of an object whose brace has been read, flattening those within it.
func (s *jsonSource) object(prefix string, depth int) error {
	if depth > MaxDepth {
		return api.Errorf(api.CodeBadRow, "objects nest deeper than the limit of %d", MaxDepth)
	}
	for s.decoder.PeekKind() != '}' {
		name, err := s.scalar()
		if prefix != "" {
			name = prefix + name
		}
		switch {
		case err != nil:
		case len(name) > MaxNameBytes:
			err = nameTooLong(name)
		case s.decoder.PeekKind() != '{':
			err = s.member(name)
		default:
			if _, err = s.decoder.ReadToken(); err == nil {
				err = s.object(strings.TrimSpace(name)+".", depth+1)
			}
		}
		if err != nil {
			return err
		}
	}
	_, err := s.decoder.ReadToken()
	return err
}

func (s *jsonSource) member(name string) (err error) {
	if s.key == len(s.keys) {
		s.keys = append(s.keys, spelling{})
	}
	key := &s.keys[s.key]
	if s.key++; key.column == nil || key.text != name {
		if *key, err = s.columns.spelled(name); err != nil {
			return err
		}
	}
	c := cell{column: s.columns.use(*key)}
	if s.decoder.PeekKind() == '[' {
		first := len(s.items)
		s.items, c.shape, err = s.list(s.items)
		c.items = s.items[first:]
	} else {
		c.text, err = s.scalar()
		c.text = trim(c.text)
	}
	if c.shape != scalar || c.text != "" {
		s.cells = append(s.cells, c)
	}
	return err
}

// list appends the elements of the array that comes next. It stops keeping them once there are too many to accept.
func (s *jsonSource) list(items []string) ([]string, shape, error) {
	_, err := s.decoder.ReadToken()
	found, full := list, len(items)+MaxListLength
	for err == nil {
		switch kind := s.decoder.PeekKind(); {
		case kind == ']':
			_, err = s.decoder.ReadToken()
			return items, found, err
		case kind == '[' || kind == '{':
			found, err = nested, s.decoder.SkipValue()
		case len(items) > full:
			err = s.decoder.SkipValue()
		default:
			var item string
			item, err = s.scalar()
			items = append(items, item)
		}
	}
	return items, found, err
}

// scalar reads a name, string, number or boolean as its text, and null as none.
func (s *jsonSource) scalar() (string, error) {
	value, err := s.decoder.ReadValue()
	if err != nil {
		return "", err
	}
	switch text := s.text[s.offset()-len(value) : s.offset()]; {
	case text[0] == 'n':
		return "", nil
	case text[0] != '"':
		return text, nil
	case strings.IndexByte(text, '\\') < 0:
		return text[1 : len(text)-1], nil
	}
	unquoted, err := jsontext.AppendUnquote(nil, value)
	return string(unquoted), err
}

// splitList reads a list that was written as text: a JSON array, or elements joined by "|".
func splitList(text string) ([]string, shape) {
	if text[0] == '[' {
		var array jsonSource
		array.reset(text, nil)
		if items, found, err := array.list(nil); err == nil && array.offset() == len(text) {
			return items, found
		}
	}
	items := strings.SplitN(text, "|", min(strings.Count(text, "|"), MaxListLength)+1) // it allocates for the most
	for i, item := range items {
		items[i] = trim(item)
	}
	return items, list
}
