// Package testbed sets up real parts for tests: a store with its engine, a server over HTTP, and the built binary.
package testbed

import (
	"log/slog"
	"os"
	"slices"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/migrations"
	"github.com/basindb/basin/row"
	"github.com/basindb/basin/storage"
)

// Quiet is a log that nobody reads.
var Quiet = slog.New(slog.DiscardHandler)

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// Bed is an engine on a data directory, which can be stopped and opened again. Any error ends the test.
type Bed struct {
	Dir    string
	Store  *storage.Store
	Faults *Faults // between the engine and the store
	Engine *engine.Engine

	t     testing.TB
	kinds []memory.Kind
}

// Open opens an engine on dir, until the test ends.
func Open(t testing.TB, dir string, kinds ...memory.Kind) *Bed {
	t.Helper()
	b := &Bed{Dir: dir, t: t, kinds: kinds}
	b.Start()
	t.Cleanup(b.Crash)
	return b
}

// Start opens the directory after a Stop or a Crash.
func (b *Bed) Start() {
	b.t.Helper()
	var err error
	b.Store, err = migrations.Open(b.Dir, Quiet)
	Check(b.t, err)
	b.Faults = &Faults{Store: b.Store}
	b.Engine, err = engine.Open(b.Faults, b.kinds, Quiet)
	Check(b.t, err)
}

// Stop closes the directory cleanly.
func (b *Bed) Stop() {
	b.t.Helper()
	Check(b.t, b.Engine.Close())
	Check(b.t, b.Store.Close())
	b.Engine = nil
}

// Crash closes the directory without the last snapshots, so that the next start replays the journals.
func (b *Bed) Crash() {
	b.t.Helper()
	if b.Engine != nil {
		b.Faults.Set(func(_ string, _ func() error) error { return ErrInjected })
		_ = b.Engine.Close()
		Check(b.t, b.Store.Close())
		b.Engine = nil
	}
}

// Create makes a memory.
func (b *Bed) Create(name string, settings api.Settings) *engine.Memory {
	b.t.Helper()
	m, _, err := b.Engine.Create(name, settings)
	Check(b.t, err)
	return m
}

// Memory finds a memory.
func (b *Bed) Memory(name string) *engine.Memory {
	b.t.Helper()
	m, err := b.Engine.Memory(name)
	Check(b.t, err)
	return m
}

// Learn teaches a memory.
func (b *Bed) Learn(name string, body row.Body) api.Learned {
	b.t.Helper()
	learned, _, err := b.Memory(name).Learn(engine.Lesson{Body: body})
	Check(b.t, err)
	return learned
}

// Recall returns a memory's explained answers, as text.
func (b *Bed) Recall(name string, body row.Body) string {
	b.t.Helper()
	answers, _, err := b.Memory(name).Recall(b.t.Context(), body, engine.Question{Query: memory.Query{Top: 3, Explain: true}})
	Check(b.t, err)
	return string(slices.Concat(answers...))
}

// Sleep consolidates a memory.
func (b *Bed) Sleep(name string) {
	b.t.Helper()
	Check(b.t, b.Memory(name).Sleep(&api.SleepReport{}))
}

// Digest hashes a memory.
func (b *Bed) Digest(name string) string {
	b.t.Helper()
	digest, err := b.Memory(name).Digest()
	Check(b.t, err)
	return digest
}

// Lacking skips a test for want of something on this machine, or fails it where BASIN_TEST_ALL says that none may skip.
func Lacking(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("BASIN_TEST_ALL") != "" {
		t.Fatal("this test needs " + what)
	}
	t.Skip("this test needs " + what)
}
