package row

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
)

// jsonSource reads objects, and arrays of objects, until the text ends.
type jsonSource struct {
	lexer
	columns *columns
	inArray bool
	start   int // the offset at which the row began
	counted int // an offset before that
	lines   int // the line ends before counted
	cells   []cell
	items   []string
	// keys holds the spellings in the order in which the last row had them, which the next is likely to repeat.
	keys []spelling
	key  int
}

// reset points the source at a body, and keeps its scratch space.
func (s *jsonSource) reset(text string, columns *columns) {
	*s = jsonSource{lexer: lexer{text: text}, columns: columns, cells: s.cells, items: s.items, keys: s.keys}
}

func (s *jsonSource) line() int {
	s.lines, s.counted = s.lines+strings.Count(s.text[s.counted:s.start], "\n"), s.start
	return s.lines + 1
}

func (s *jsonSource) record() Record {
	r := Record{Line: s.line(), Text: s.text[s.start:s.at], Cells: make([]Cell, len(s.cells))}
	for i, c := range s.cells {
		r.Cells[i] = Cell{Name: c.column.name, Key: c.column.key, Text: c.text + strings.Join(c.items, "|")}
	}
	return r
}

func (s *jsonSource) next() ([]cell, error) {
	s.cells, s.items, s.key = s.cells[:0], s.items[:0], 0
	if s.inArray && !s.take(',') {
		if s.start, s.inArray = s.at, false; !s.take(']') {
			return nil, api.Errorf(api.CodeBadRow, "the row is not valid JSON: in an array, a comma or the closing bracket must follow each object")
		}
	}
	for !s.inArray && s.take('[') {
		s.inArray = !s.take(']')
	}
	first := s.peek()
	if s.start = s.at; s.at == len(s.text) && !s.inArray {
		return nil, io.EOF
	} else if first != '{' {
		return nil, api.Errorf(api.CodeBadRow, `a row must be a JSON object, such as {"x": 1}`)
	}
	if err := s.object("", 1); err != nil {
		return nil, s.explain(err)
	}
	return s.cells, nil
}

// explain passes a problem on, and has a full decoder word what is wrong with the row's syntax.
func (s *jsonSource) explain(err error) error {
	if !errors.Is(err, errSyntax) {
		return err
	}
	_, found := jsontext.NewDecoder(strings.NewReader(s.text[s.start:]), jsontext.AllowDuplicateNames(true)).ReadValue()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](found); ok {
		err = syntax.Err
	}
	return api.Errorf(api.CodeBadRow, "the row is not valid JSON: %v", err)
}

// object reads the object that comes next, flattening those within it.
func (s *jsonSource) object(prefix string, depth int) error {
	if depth > MaxDepth {
		return api.Errorf(api.CodeBadRow, "objects nest deeper than the limit of %d", MaxDepth)
	}
	if s.at++; s.take('}') {
		return nil
	}
	for {
		name, err := s.quoted()
		if err != nil || !s.take(':') {
			return errSyntax
		}
		if prefix != "" {
			name = prefix + name
		}
		switch {
		case len(name) > MaxNameBytes:
			return nameTooLong(name)
		case s.peek() == '{':
			err = s.object(strings.TrimSpace(name)+".", depth+1)
		default:
			err = s.member(name)
		}
		if err != nil {
			return err
		} else if !s.take(',') {
			return s.expect('}')
		}
	}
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
	if s.peek() == '[' {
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

// splitList reads a list that was written as text: a JSON array, or elements joined by "|".
func splitList(text string) ([]string, shape) {
	if array := (lexer{text: text}); text[0] == '[' {
		if items, found, err := array.list(nil); err == nil && array.at == len(text) {
			return items, found
		}
	}
	items := strings.SplitN(text, "|", MaxListLength+1)
	for i, item := range items {
		items[i] = trim(item)
	}
	return items, list
}
