package row

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
)

// jsonSource reads objects, and arrays of objects, until the text ends.
type jsonSource struct {
	decoder *jsontext.Decoder
	text    string // what the decoder reads, so that a cell is a substring and costs no allocation
	columns *columns
	start   int // the offset at which the row began, give or take separators
	counted int // an offset before start
	lines   int // the line ends before that
	cells   []cell
	items   []string
	// keys holds the columns in the order in which the last row had them, which the next is likely to repeat.
	keys []*column
	key  int
}

func openJSON(data []byte, text string, columns *columns) *jsonSource {
	// Duplicates are caught later, once names are folded.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	return &jsonSource{decoder: decoder, text: text, columns: columns}
}

func (s *jsonSource) line() int {
	s.start = len(s.text) - len(strings.TrimLeft(s.text[s.start:], ", \t\r\n"))
	s.lines, s.counted = s.lines+strings.Count(s.text[s.counted:s.start], "\n"), s.start
	return s.lines + 1
}

func (s *jsonSource) record() Record {
	r := Record{Line: s.line(), Cells: make([]Cell, len(s.cells))}
	r.Text = s.text[s.start:s.decoder.InputOffset()]
	for i, c := range s.cells {
		r.Cells[i] = Cell{Name: c.column.name, Key: c.column.key, Text: c.text + strings.Join(c.items, "|")}
	}
	return r
}

func (s *jsonSource) next() ([]cell, error) {
	s.cells, s.items, s.key = s.cells[:0], s.items[:0], 0
	for {
		s.start = int(s.decoder.InputOffset())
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
		if err != nil {
			return err
		}
		if name = prefix + name; len(name) > MaxNameBytes {
			return nameTooLong(name)
		}
		if s.decoder.PeekKind() == '{' {
			if _, err = s.decoder.ReadToken(); err == nil {
				err = s.object(strings.TrimSpace(name)+".", depth+1)
			}
		} else {
			err = s.member(name)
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
		s.keys = append(s.keys, nil)
	}
	if s.keys[s.key] == nil || s.keys[s.key].spelling != name {
		if s.keys[s.key], err = s.columns.named(name); err != nil {
			return err
		}
	}
	c := cell{column: s.keys[s.key]}
	s.key++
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
	if ahead := s.text[s.decoder.InputOffset():]; isFlatList(ahead) {
		return s.flatList(items)
	}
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

// isFlatList says whether the array that comes next in text is plainly one of numbers and booleans, and not too long.
func isFlatList(text string) bool {
	_, text, _ = strings.Cut(text, "[")
	if first := strings.TrimLeft(text, " \r\n"); first == "" || first[0] != '-' && first[0]-'0' > 9 {
		return false
	}
	text, _, _ = strings.Cut(text, "]")
	for _, mark := range []byte(`"[{n`) {
		if strings.IndexByte(text, mark) >= 0 {
			return false
		}
	}
	return strings.Count(text, ",") < MaxListLength
}

// flatList splits such an array at its commas, which takes half the time of reading it token by token.
func (s *jsonSource) flatList(items []string) ([]string, shape, error) {
	value, err := s.decoder.ReadValue()
	if err != nil {
		return items, list, err
	}
	end := int(s.decoder.InputOffset())
	for item := range strings.SplitSeq(s.text[end-len(value)+1:end-1], ",") {
		items = append(items, trim(item))
	}
	return items, list, nil
}

// scalar reads a name, string, number or boolean as its text, and null as none.
func (s *jsonSource) scalar() (string, error) {
	value, err := s.decoder.ReadValue()
	if err != nil {
		return "", err
	}
	end := int(s.decoder.InputOffset())
	text := s.text[end-len(value) : end]
	switch {
	case text[0] == 'n':
		return "", nil
	case text[0] != '"':
		return text, nil
	case !strings.Contains(text, `\`):
		return text[1 : len(text)-1], nil
	}
	unquoted, err := jsontext.AppendUnquote(nil, value)
	return string(unquoted), err
}

// splitList reads a list that was written as text: a JSON array, or elements joined by "|".
func splitList(text string) ([]string, shape) {
	if text[0] == '[' && jsontext.Value(text).IsValid() {
		items, found, _ := openJSON([]byte(text), text, nil).list(nil) // valid, so it cannot fail
		return items, found
	}
	items := strings.SplitN(text, "|", MaxListLength+1)
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items, list
}
