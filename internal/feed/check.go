package feed

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/basindb/basin/row"
)

// maxCheckers bounds the parts that are read at once, and with them the RAM.
const maxCheckers = 4

// Survey is what a check found.
type Survey struct {
	Rows, Skipped int
	Names         []string // the first names in the input
	// Runs holds the lengths of the stretches of one label, if the rows are sorted by their target.
	Runs []int
}

// reading is a part being read, on the bet that those before it bring no new field.
type reading struct {
	part   row.Part
	basis  *row.Schema
	result func() (*row.Batch, error)
}

// Check reads the parts as the server will, on several cores, and calls progress after each. Target may be empty.
func Check(ctx context.Context, schema *row.Schema, parts Parts, target string, progress func()) (survey Survey, err error) {
	var latest atomic.Pointer[row.Schema]
	latest.Store(schema)
	start := func(yield func(reading, error) bool) {
		for part, err := range parts {
			basis := latest.Load()
			result := sync.OnceValues(func() (*row.Batch, error) { return basis.ReadPart(part) })
			if err == nil {
				go result() //nolint:errcheck // the second call has it
			}
			if !yield(reading{part, basis, result}, err) {
				return
			}
		}
	}
	order := labelOrder{target: row.Fold(target), rowsOf: map[uint64]int{}}
	for r, err := range Ahead(ctx, start, min(runtime.GOMAXPROCS(0), maxCheckers)-1) {
		if err != nil {
			return survey, err
		}
		batch, err := r.result()
		if r.basis != schema {
			batch, err = schema.ReadPart(r.part)
		}
		if err != nil {
			return survey, err
		}
		schema = batch.Schema
		latest.Store(schema)
		if survey.Rows, survey.Skipped = survey.Rows+batch.Len(), survey.Skipped+batch.Skipped; survey.Names == nil {
			survey.Names = batch.Names
		}
		order.add(batch)
		progress()
	}
	if order.isSorted() {
		survey.Runs = order.runs
	}
	return survey, nil
}
