// Package row turns JSON, NDJSON and CSV into typed rows, and gives those a binary form for the journal.
//
// A Schema holds the fields that a memory has met. Reading a Body against it gives a Batch, whose rows do not
// depend on the format, the order of keys, the spelling of names or how the stream was cut into requests.
package row

// Limits on what a memory reads.
const (
	MaxFields     = 4096    // learned by one memory; as many again may be left out
	MaxNameBytes  = 256     // in a field's flattened name
	MaxDepth      = 32      // of objects within objects
	MaxTextBytes  = 1 << 16 // in one label, item or cell of text that is learned
	MaxListLength = 1 << 14 // elements of a list, or words of a text
	MaxBit        = 1<<16 - 1
	MaxMagnitude  = 1e100 // sums of squares of such numbers stay finite

	maxColumns = 4 * MaxFields // distinct names in one request
)

// Form says what a Value holds.
type Form uint8

// The forms of a value.
const (
	FormNumber Form = iota // Number: a number, one element of a list of numbers, or a bit
	FormText               // Text: a whole cell, trimmed but not folded
	FormItem               // Text: one tag, item or word, not folded
	FormBlank              // a missing element in a list of numbers, or a declared list that is empty
)

// Value is one cell of a row, or one element of a list.
type Value struct {
	Field  int32 // index in the schema's Fields
	Form   Form
	Number float64
	Text   string
}

// Row holds the values that are present, in order of field. A list repeats its field, in the list's own order.
type Row []Value
