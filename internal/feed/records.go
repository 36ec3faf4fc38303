package feed

import (
	"fmt"
	"iter"

	"github.com/basindb/basin/row"
)

// Entry is a record, and the part whose header and dialect it goes with.
type Entry struct {
	row.Record
	In *row.Part
}

// Entries yields the records of the parts one by one.
func Entries(schema *row.Schema, parts Parts) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for part, err := range parts {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for record, err := range schema.Records(part) {
				if !yield(Entry{record, &part}, err) || err != nil {
					return
				}
			}
		}
	}
}

// Assemble gathers entries into parts.
func Assemble(entries iter.Seq2[Entry, error]) Parts {
	return func(yield func(row.Part, error) bool) {
		var part row.Part
		for entry, err := range entries {
			if err != nil {
				yield(row.Part{}, err)
				return
			}
			if part.IsEmpty() && entry.In != nil {
				part = entry.In.Emptied()
			}
			if part.Append(entry.Record); len(part.Data) >= partBytes {
				if !yield(part, nil) {
					return
				}
				part = row.Part{}
			}
		}
		if !part.IsEmpty() {
			yield(part, nil)
		}
	}
}

// Skip leaves out the first n rows.
func Skip(schema *row.Schema, parts Parts, n int) Parts {
	return func(yield func(row.Part, error) bool) {
		left := n
		for part, err := range parts {
			if err == nil && left > 0 {
				part, left, err = skipIn(schema, part, left)
			}
			if (err != nil || !part.IsEmpty()) && !yield(part, err) || err != nil {
				return
			}
		}
		if left > 0 {
			yield(row.Part{}, fmt.Errorf("it has only %d rows, so %d cannot be skipped", n-left, n))
		}
	}
}

func skipIn(schema *row.Schema, part row.Part, n int) (rest row.Part, left int, err error) {
	rest = part.Emptied()
	for record, err := range schema.Records(part) {
		switch {
		case err != nil:
			return rest, n, err
		case n > 0:
			n--
		default:
			rest.Append(record)
		}
	}
	return rest, n, nil
}

// Count returns the number of rows in a part, up to any that is malformed.
func Count(schema *row.Schema, part row.Part) (n int) {
	for _, err := range schema.Records(part) {
		if err == nil {
			n++
		}
	}
	return n
}

// Only is the pass that has one part.
func Only(part row.Part) Parts { return func(yield func(row.Part, error) bool) { yield(part, nil) } }
