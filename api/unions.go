package api

import (
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Symbol is a label or an item, which JSON holds as a string, or a bit or an attractor id, held as an integer.
type Symbol struct {
	Text     string
	Number   int
	IsNumber bool
}

// TextSymbol returns the symbol of a label or an item.
func TextSymbol(text string) Symbol { return Symbol{Text: text} }

// NumberSymbol returns the symbol of a bit or an attractor id.
func NumberSymbol(n int) Symbol { return Symbol{Number: n, IsNumber: true} }

// String spells the symbol.
func (s Symbol) String() string {
	if s.IsNumber {
		return strconv.Itoa(s.Number)
	}
	return s.Text
}

// MarshalJSON implements json.Marshaler.
func (s Symbol) MarshalJSON() ([]byte, error) {
	if s.IsNumber {
		return strconv.AppendInt(nil, int64(s.Number), 10), nil
	}
	return jsontext.AppendQuote(make([]byte, 0, len(s.Text)+2), s.Text)
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Symbol) UnmarshalJSON(data []byte) error {
	*s = Symbol{IsNumber: jsontext.Value(data).Kind() == '0'}
	if s.IsNumber {
		return json.Unmarshal(data, &s.Number)
	}
	return unmarshalText(data, &s.Text)
}

// unmarshalText reads a string without the cost of another decoder, which an answer would pay for each label.
func unmarshalText(data []byte, text *string) error {
	if jsontext.Value(data).Kind() != '"' {
		return json.Unmarshal(data, text)
	}
	unquoted, err := jsontext.AppendUnquote(nil, data)
	*text = string(unquoted)
	return err
}

// Label is what a rules memory answers: Text, or List (never nil) when its target is tags or bits.
type Label struct {
	Text string
	List []Symbol
}

// MarshalJSON implements json.Marshaler.
func (l Label) MarshalJSON() ([]byte, error) {
	if l.List != nil {
		return json.Marshal(l.List)
	}
	return TextSymbol(l.Text).MarshalJSON()
}

// UnmarshalJSON implements json.Unmarshaler.
func (l *Label) UnmarshalJSON(data []byte) error {
	*l = Label{}
	if jsontext.Value(data).Kind() == '[' {
		return json.Unmarshal(data, &l.List)
	}
	return unmarshalText(data, &l.Text)
}

// Coordinate is the value of one field of a landscape: Number, or List (never nil) for a list, a vector or a window.
type Coordinate struct {
	Number float64
	List   []float64
}

// MarshalJSON implements json.Marshaler.
func (c Coordinate) MarshalJSON() ([]byte, error) {
	if c.List != nil {
		return json.Marshal(c.List)
	}
	return json.Marshal(c.Number)
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Coordinate) UnmarshalJSON(data []byte) error {
	*c = Coordinate{}
	if jsontext.Value(data).Kind() == '[' {
		return json.Unmarshal(data, &c.List)
	}
	return json.Unmarshal(data, &c.Number)
}
