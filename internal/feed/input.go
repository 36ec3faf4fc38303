package feed

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"regexp"

	"github.com/basindb/basin/row"
)

// Parts is a pass over the rows. No part is empty, and an error is the last thing that it yields.
type Parts = iter.Seq2[row.Part, error]

// Form is what an input holds.
type Form string

// The forms. Without one, the start of the input decides.
const (
	CSV   Form = "csv"
	JSON  Form = "json"  // objects, or arrays of them
	Lines Form = "lines" // a sequence or a basket of items on each line
	Text  Form = "text"  // a sentence on each line
)

// Layout is what is known of an input. What is left out is worked out.
type Layout struct {
	Form               Form
	Delimiter, Decimal rune
	// GroupBy and Item name the columns of an event log.
	GroupBy, Item string
}

// Input is a source read for one memory.
type Input struct {
	*Source
	Layout
	Schema *row.Schema
	// TakesLines says that the memory learns sequences, so text with no header is a list of them.
	TakesLines bool
	// ClosedEarly counts the groups of the last pass that were ended to save RAM.
	ClosedEarly int
}

// splitter cuts blocks into parts.
type splitter interface {
	Add(block []byte, last bool) (row.Part, error)
}

var jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*[\]{\[]|\[\s*$)`)

// Settle reads as much of a file as it takes to know its dialect, so that every part is read alike. A stream's
// decimal mark is instead settled by the first number that shows it.
func (in *Input) Settle(ctx context.Context) error {
	if !in.IsFile() {
		return nil
	}
	var dialect row.Body
	err := in.split(ctx, func(_ row.Part, by splitter) bool {
		rows, ok := by.(*row.Splitter)
		settled := true
		if ok {
			dialect, settled = rows.Dialect()
		}
		return !settled
	})
	if in.Form == CSV {
		in.Delimiter, in.Decimal = dialect.Delimiter, dialect.Decimal
	}
	return err
}

// Parts starts a pass.
func (in *Input) Parts(ctx context.Context) Parts {
	parts := func(yield func(row.Part, error) bool) {
		if err := in.split(ctx, func(part row.Part, _ splitter) bool { return yield(part, nil) }); err != nil {
			yield(row.Part{}, err)
		}
	}
	if in.GroupBy != "" {
		return Assemble(in.groups(parts))
	}
	return parts
}

// split calls take with each part until that returns false.
func (in *Input) split(ctx context.Context, take func(row.Part, splitter) bool) error {
	var by splitter
	var start []byte
	for block, err := range in.blocks(ctx) {
		if err == nil && by == nil {
			start = append(start, block.text...)
			if !block.last && len(start) < partBytes && !bytes.ContainsAny(bytes.TrimLeft(start, " \r\n"), "\r\n}") {
				continue
			}
			by, err = in.splitterOf(start, block.last)
			block.text, start = start, nil
		}
		if err != nil {
			return err
		}
		part, err := by.Add(block.text, block.last)
		if err != nil || !part.IsEmpty() && !take(part, by) {
			return err
		}
	}
	return nil
}

func (in *Input) splitterOf(start []byte, whole bool) (splitter, error) {
	sample := start
	if !whole {
		sample = start[:bytes.LastIndexAny(start, "\r\n")+1]
	}
	switch {
	case in.Form != "":
	case jsonStart.Match(start):
		in.Form = JSON
	case !in.TakesLines || in.GroupBy != "" || in.Schema.NamesKnownField(sample, in.Delimiter):
		in.Form = CSV
	case looksLikeTable(sample):
		return nil, errors.New("it looks like a table, but no column is called items or text. For a log of events, add --group-by COLUMN --item COLUMN; " +
			"to read one column, --field COLUMN=text or COLUMN=tags; if each line is a sequence or a basket, --input lines")
	default:
		in.Form = Lines
	}
	switch in.Form {
	case JSON:
		return in.Schema.Splitter(row.Body{}), nil
	case CSV:
		return in.Schema.Splitter(row.Body{Format: row.CSV, Delimiter: in.Delimiter, Decimal: in.Decimal}), nil
	}
	if in.Form == Lines && in.Delimiter == 0 {
		in.Delimiter = separatorOf(sample)
	}
	return &lineSplitter{separator: in.Delimiter, words: in.Form == Text}, nil
}
