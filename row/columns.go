package row

import (
	"strings"

	"github.com/basindb/basin/api"
)

const (
	unlearned = -1 // the index of a column that is not among the schema's fields
	namesKept = 12 // enough for an error message to show what a body looked like
)

// column is what one request has found out about one name.
type column struct {
	spelling  string // as the body first had it
	name, key string // trimmed, and folded
	field     Field  // the learned field, or only its type if index is unlearned
	index     int32
	declared  bool
	leftOut   Omission
	lastRow   int // the last row that had it, from 1
	omitted   bool
}

// takesNumbers says whether a cell of the column may be read as a number.
func (c *column) takesNumbers() bool {
	t := c.field.Type
	return (t == Number || t == Mixed || t == Intensity || t == Vector) && (c.leftOut == "" || c.declared)
}

// columns interns the names in a body, so that each is folded and looked up once.
type columns struct {
	schema     *Schema
	bySpelling map[string]*column
	byKey      map[string]*column
	names      []string // the first few
}

func newColumns(schema *Schema) *columns {
	return &columns{schema: schema, bySpelling: make(map[string]*column, len(schema.Fields)), byKey: make(map[string]*column, len(schema.Fields))}
}

func nameTooLong(name string) *api.Problem {
	return api.Errorf(api.CodeBadRow, "the field name %s is longer than the limit of %d bytes", brief(name), MaxNameBytes)
}

func (cs *columns) named(spelling string) (*column, error) {
	if c, ok := cs.bySpelling[spelling]; ok {
		return c, nil
	}
	if len(spelling) > MaxNameBytes {
		return nil, nameTooLong(spelling)
	}
	if len(cs.bySpelling) == maxColumns {
		return nil, api.Errorf(api.CodeBadRow, "the request has more than %d field names; names should not change from row to row", maxColumns)
	}
	spelling = strings.Clone(spelling) // a name outlives the body
	key := Fold(spelling)
	c, ok := cs.byKey[key]
	if !ok {
		c = &column{spelling: spelling, name: strings.TrimSpace(spelling), key: key, index: unlearned, leftOut: cs.schema.LeftOut[key]}
		c.field.Type, c.declared = cs.schema.rules.Declared[key]
		if i, learned := cs.schema.Index(key); learned {
			c.index, c.field = i, cs.schema.Fields[i]
		} else if !c.declared {
			c.field.Type = undeclaredType(key, cs.schema.rules.Undeclared)
		}
		if cs.byKey[key] = c; len(cs.names) < namesKept {
			cs.names = append(cs.names, c.name)
		}
	}
	cs.bySpelling[spelling] = c
	return c, nil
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
