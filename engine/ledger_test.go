package engine_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// ledger is a kind that keeps every number it is taught, so that a test can see exactly what the engine applied.
// A sleep leaves a mark in it.
type ledger struct {
	numbers []float64
	pause   func() // called in each nap and sleep
}

const (
	sleepMark = -1
	poison    = 13e13 // panics when learned or recalled
	napper    = 7e7   // asks for a nap
)

var ledgerSettings = api.Settings{Kind: "ledger"}

func ledgerKind(pause func()) memory.Kind {
	return memory.Kind{
		Name: "ledger", Settings: []string{"half_life", "ordered"},
		Plan: func(s api.Settings) (memory.Plan, error) {
			rules := row.Rules{Undeclared: row.Number, Declared: row.Declare(s.Fields, row.Number), Wanted: "a number"}
			return memory.Plan{Settings: s, Rules: rules}, nil
		},
		New: func(api.Settings) memory.Memory { return &ledger{pause: pause} },
	}
}

func (l *ledger) Learn(_ *row.Schema, r row.Row) bool {
	for _, v := range r {
		if l.numbers = append(l.numbers, v.Number); v.Number == poison {
			panic("poisoned")
		}
	}
	return r[0].Number == napper
}

func (l *ledger) Nap() memory.Swap {
	l.pause()
	return func() {}
}

func (l *ledger) Sleep(pace.Pace) (memory.Swap, memory.Counts) {
	l.pause()
	return func() { l.numbers = append(l.numbers, sleepMark) }, nil
}

func (l *ledger) Answer(out *jsontext.Encoder, _ string, cue row.Row) error {
	if len(cue) > 0 && cue[0].Number == poison {
		panic("poisoned")
	}
	return out.WriteToken(jsontext.Int(int64(len(l.numbers))))
}

func (l *ledger) Restore(_ *row.Schema, snapshot []byte, _ pace.Pace) error {
	_, err := memory.Decode(snapshot, &l.numbers)
	return err
}

func (l *ledger) Configure(api.Settings, *row.Schema) memory.Swap    { return func() {} }
func (l *ledger) Recaller(*row.Schema, memory.Query) memory.Recaller { return l }
func (l *ledger) Describe() memory.Description                       { return memory.Description{} }
func (l *ledger) Snapshot(w io.Writer, _ pace.Pace) error            { return memory.Encode(w, l.numbers) }
func (l *ledger) Digest(w io.Writer) error                           { return l.Snapshot(w, nil) }

var plainLedger = ledgerKind(func() {})

func openLedgers(t *testing.T, names ...string) *testbed.Bed {
	bed := testbed.Open(t, t.TempDir(), plainLedger)
	for _, name := range names {
		bed.Create(name, ledgerSettings)
	}
	return bed
}

func numbers(values ...float64) row.Body {
	var text strings.Builder
	for _, v := range values {
		fmt.Fprintf(&text, "{\"n\":%v}\n", v)
	}
	return memtest.JSON(text.String())
}

// series returns n numbers with a fraction, which take their full size in the journal.
func series(from, n int) (values []float64) {
	for i := range n {
		values = append(values, float64(from+i)+0.5)
	}
	return values
}

func contents(m *engine.Memory) (held []float64, err error) {
	err = m.View(func(state memory.Memory, _ *row.Schema) error {
		held = slices.Clone(state.(*ledger).numbers)
		return nil
	})
	return held, err
}

func expectContents(t *testing.T, m *engine.Memory, want ...float64) {
	t.Helper()
	if got, err := contents(m); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s holds %.200s, %v; want %.200s", m.Name(), fmt.Sprint(got), err, fmt.Sprint(want))
	}
}

func expectCode(t *testing.T, err error, code api.Code) {
	t.Helper()
	if problem, ok := errors.AsType[*api.Problem](err); !ok || problem.Code != code {
		t.Errorf("got error %v, want %s", err, code)
	}
}

func teach(m *engine.Memory, key string, body row.Body) (api.Learned, error) {
	learned, _, err := m.Learn(engine.Lesson{Body: body, Key: key})
	return learned, err
}
