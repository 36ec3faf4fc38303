package row

import (
	"maps"
	"slices"
	"sync"

	"github.com/basindb/basin/api"
)

// Type says how the cells of a field are read.
type Type string

// The types that users declare.
const (
	Number   Type = "number"   // a number or a boolean, or a list of numbers of fixed length
	Category Type = "category" // FormText, to be folded
	Code     Type = "code"     // FormText, to be kept exact
	Text     Type = "text"     // a FormItem for each word, to be folded
	Tags     Type = "tags"     // a FormItem for each element, to be folded
	Bits     Type = "bits"     // a FormNumber for each bit
	Vector   Type = "vector"   // a whole list of numbers of fixed length, not all zero
	Ignore   Type = "ignore"
)

// The types that only kinds choose.
const (
	Mixed     Type = "mixed"     // cell by cell a FormNumber, a FormText, or a FormItem for each element of a list
	Items     Type = "items"     // a FormItem for each element, to be kept exact
	Intensity Type = "intensity" // a number from 0 to 1, or a boolean
)

// Rules say how one memory reads its rows. Names in them are folded.
type Rules struct {
	Declared map[string]Type
	// Undeclared is the type of the other fields, bookkeeping aside. Under Number and Intensity, a field whose
	// first value is text is left out.
	Undeclared Type
	// Required names the field without which a row teaches nothing. If it is empty, any value will do
	// but that of the Auxiliary field.
	Required, Auxiliary string
	// Wanted tells the user what a row must hold to teach something, as in `a value for the target "label"`.
	Wanted string
	// MaxNumbers bounds the summed widths of the Number and Vector fields. Zero sets no bound.
	MaxNumbers int
	// MaxList bounds the length of a list or text more tightly than MaxListLength, unless it is zero.
	MaxList int
}

// Declare returns the user's declarations by folded name. A type that the kind does not learn becomes Ignore.
func Declare(fields map[string]api.FieldType, learned ...Type) map[string]Type {
	declared := make(map[string]Type, len(fields))
	for name, fieldType := range fields {
		declared[Fold(name)] = Ignore
		if slices.Contains(learned, Type(fieldType)) {
			declared[Fold(name)] = Type(fieldType)
		}
	}
	return declared
}

// Field is a field that a memory has learned. Its type becomes Ignore when the user drops it.
type Field struct {
	Name    string `cbor:"name"` // as first spelled
	Key     string `cbor:"key"`  // folded
	Type    Type   `cbor:"type"`
	Width   int    `cbor:"width,omitempty"`   // the length of a list of numbers; 0 for one number
	Textual bool   `cbor:"textual,omitempty"` // a Mixed field whose first value was text, so that NA is a category in it
}

// Omission is the reason why an undeclared field is left out for good.
type Omission string

const (
	holdsText  Omission = "text"
	holdsTimes Omission = "time"
)

// Known is the part of a schema that rows have taught, and that is stored.
type Known struct {
	Fields  []Field             `cbor:"fields"`
	LeftOut map[string]Omission `cbor:"left_out,omitempty"`
}

// Schema is what a memory knows of its fields. It is immutable: rows that bring new fields give a new one, in
// which the old fields keep their indexes.
type Schema struct {
	Known
	rules Rules
	index map[string]int32
	// readers have read small bodies, and know the names that the next is likely to have.
	readers *sync.Pool
}

// NewSchema returns the schema that reads by the rules and has met the known fields.
func NewSchema(rules Rules, known Known) *Schema {
	s := &Schema{Known: known, rules: rules, index: make(map[string]int32, len(known.Fields)), readers: &sync.Pool{}}
	for i, f := range known.Fields {
		s.index[f.Key] = int32(i)
	}
	return s
}

// With returns a schema of the same rules that has met the known fields.
func (s *Schema) With(known Known) *Schema { return NewSchema(s.rules, known) }

// Index returns the index of the field with the given folded name.
func (s *Schema) Index(key string) (int32, bool) {
	i, ok := s.index[key]
	return i, ok
}

// Wanted says what a row must hold to teach something.
func (s *Schema) Wanted() string { return s.rules.Wanted }

// Redeclare returns the schema under new rules. A field that has been learned may only become Ignore.
func (s *Schema) Redeclare(rules Rules) (*Schema, error) {
	known := s.clone()
	for i, f := range known.Fields {
		switch declared, ok := rules.Declared[f.Key]; {
		case declared == Ignore:
			known.Fields[i].Type = Ignore
		case ok && declared != f.Type:
			return nil, api.Errorf(api.CodeConflict,
				"field %q has been learned, so it can only be ignored from now on; to read it as %s, learn the rows into a new memory",
				f.Name, declared).In(f.Name)
		}
	}
	return NewSchema(rules, known), nil
}

func (k Known) clone() Known {
	leftOut := make(map[string]Omission, len(k.LeftOut))
	maps.Copy(leftOut, k.LeftOut)
	return Known{Fields: slices.Clone(k.Fields), LeftOut: leftOut}
}

// numbers sums the widths of the numeric fields.
func (k Known) numbers() (n int) {
	for _, f := range k.Fields {
		n += f.numbers()
	}
	return n
}

func (f Field) numbers() int {
	if f.Type == Number || f.Type == Vector {
		return max(1, f.Width)
	}
	return 0
}
