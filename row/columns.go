package row

import (
	"strings"

	"github.com/basindb/basin/api"
)

const (
	unlearned = -1 // the index of a column that is not among the schema's fields
	namesKept = 12 // enough for an error message to show what a body looked like
)

// column is what has been found out about one name.
type column struct {
	key      string // folded
	field    Field  // the learned field, or only its type if index is unlearned
	index    int32
	declared bool
	leftOut  Omission
	numeric  bool // a number in it is simply that: a value of a learned field of single numbers
	lastRow  int  // the last row that had it, by the count in columns

	// These hold for one body.
	body    int
	name    string // as first spelled, and trimmed
	omitted bool
}

// spelling is one way in which a column's name has been written.
type spelling struct {
	text   string
	column *column
}

// learned notes that the column is the field with the given index.
func (c *column) learned(index int32, f Field) {
	c.index, c.field = index, f
	c.numeric = (f.Type == Number || f.Type == Mixed) && f.Width == 0
}

// takesNumbers says whether a cell of the column may be read as a number.
func (c *column) takesNumbers() bool {
	t := c.field.Type
	return (t == Number || t == Mixed || t == Intensity || t == Vector) && (c.leftOut == "" || c.declared)
}

// columns interns the names in bodies, so that each is folded and looked up once.
type columns struct {
	schema     *Schema
	bySpelling map[string]spelling
	byKey      map[string]*column
	rows       int // read in all bodies

	body      int      // the number of the current one, from 1
	inherited int      // the spellings that earlier ones had
	names     []string // its first few
}

func newColumns(schema *Schema) *columns {
	return &columns{schema: schema, bySpelling: map[string]spelling{}, byKey: map[string]*column{}}
}

// begin starts on another body.
func (cs *columns) begin() {
	cs.body, cs.inherited, cs.names = cs.body+1, len(cs.bySpelling), make([]string, 0, min(namesKept, len(cs.byKey)))
}

func nameTooLong(name string) *api.Problem {
	return api.Errorf(api.CodeBadRow, "the field name %s is longer than the limit of %d bytes", brief(name), MaxNameBytes)
}

func (cs *columns) spelled(text string) (spelling, error) {
	if known, ok := cs.bySpelling[text]; ok {
		return known, nil
	}
	if len(text) > MaxNameBytes {
		return spelling{}, nameTooLong(text)
	}
	if len(cs.bySpelling) == cs.inherited+maxColumns {
		return spelling{}, api.Errorf(api.CodeBadRow, "the request has more than %d field names; names should not change from row to row", maxColumns)
	}
	text = strings.Clone(text) // a name outlives the body
	key := Fold(text)
	c, ok := cs.byKey[key]
	if !ok {
		c = &column{key: key, index: unlearned, leftOut: cs.schema.LeftOut[key]}
		c.field.Type, c.declared = cs.schema.rules.Declared[key]
		if i, learned := cs.schema.Index(key); learned {
			c.learned(i, cs.schema.Fields[i])
		} else if !c.declared {
			c.field.Type = undeclaredType(key, cs.schema.rules.Undeclared)
		}
		cs.byKey[key] = c
	}
	cs.bySpelling[text] = spelling{text, c}
	return spelling{text, c}, nil
}

// adopt takes up the spellings that another reader has met in the same body, unless they would pass the limit.
func (cs *columns) adopt(other *columns) bool {
	var fresh []string
	for text, s := range other.bySpelling {
		if _, known := cs.bySpelling[text]; !known && s.column.body == other.body {
			fresh = append(fresh, text)
		}
	}
	if len(cs.bySpelling)+len(fresh) > cs.inherited+maxColumns {
		return false
	}
	for _, text := range fresh {
		_, _ = cs.spelled(text) // it passed there, and there is room
	}
	return true
}

// use returns the column of a spelling that the current body has.
func (cs *columns) use(s spelling) *column {
	if s.column.body != cs.body {
		cs.useFirst(s)
	}
	return s.column
}

func (cs *columns) useFirst(s spelling) {
	c := s.column
	if c.body, c.name, c.omitted = cs.body, trim(s.text), false; len(cs.names) < namesKept {
		cs.names = append(cs.names, c.name)
	}
}

// undeclaredType sets bookkeeping and codes apart by their names.
func undeclaredType(key string, usual Type) Type {
	switch {
	case key == idKey || indexName.MatchString(key):
		return Ignore
	case !codeName.MatchString(key):
		return usual
	case usual == Mixed:
		return Code
	}
	return Ignore
}

// expects says whether the memory has learned or been told of a field by this name.
func (cs *columns) expects(name string) bool {
	key := Fold(name)
	_, learned := cs.schema.Index(key)
	_, declared := cs.schema.rules.Declared[key]
	return learned || declared
}
