// Package memory is the contract between the engine and the kinds of memory.
//
// A memory is a deterministic state machine. It sees no disk, network, clock, map order or global random source,
// and does its arithmetic as package exact prescribes. Its state is a function of its settings and of the calls to
// Learn and to swaps, in order; a memory restored from a snapshot goes on exactly as the original would.
//
// The engine's duties are these:
//  1. It calls Learn and swaps alone, under a write lock, so they must be brief. It calls Restore before all else.
//  2. It may run all other methods, and any number of recallers, at the same time, so these change nothing.
//  3. It makes no change between a call that returns a Swap and that swap. It may drop any swap but a nap's.
//  4. When Learn reports that a nap is due, it naps before the next row.
//
// A method that is given a Pace tells it of each step of its long loops. That never changes its result.
package memory

import (
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/row"
)

// Kind makes memories of one kind.
type Kind struct {
	Name api.Kind
	// Settings names those that the kind takes besides kind, fields and sleep.
	Settings []string
	// Plan checks the values of the settings. Its error is an *api.Problem. Stored settings pass through it too, so it
	// must go on taking whatever a released version took.
	Plan func(api.Settings) (Plan, error)
	// New returns an empty memory, which costs almost nothing, for the settings of a Plan.
	New func(api.Settings) Memory
}

// Plan is what follows from a memory's settings.
type Plan struct {
	Settings api.Settings // with defaults filled in
	Rules    row.Rules
	// Sequential says that the answer to a cue depends on the cues before it, so one recaller must see them all.
	Sequential bool
}

// Memory is the learned state of one memory.
//
// A schema that it is given may have more fields than it has met so far. Those must have no effect until a
// learned row holds them, or the state would depend on how rows were batched.
type Memory interface {
	// Learn takes in a row that teaches something. It never refuses one, and does not keep the slice.
	Learn(*row.Schema, row.Row) (napDue bool)
	// Nap does the upkeep that Learn asked for.
	Nap() Swap
	// Sleep consolidates, and counts what it pruned, trimmed and merged.
	Sleep(pace.Pace) (Swap, Counts)
	// Configure takes up a changed half-life, and drops the fields whose type has become row.Ignore.
	Configure(api.Settings, *row.Schema) Swap

	// Recaller returns scratch space for answering cues on one goroutine.
	Recaller(*row.Schema, Query) Recaller
	// Describe sums the memory up, quickly.
	Describe() Description

	// Snapshot writes the content, but not the indexes over it, with EncodeWithLists and under a version number.
	Snapshot(io.Writer, pace.Pace) error
	// Restore fills a new memory from a snapshot. It does not keep the slice.
	Restore(*row.Schema, []byte, pace.Pace) error
	// Digest writes the learned state, leaving out spellings and names, for the engine to hash.
	Digest(io.Writer) error
}

// Commander is a memory with commands of its own, which the engine journals without understanding them.
type Commander interface {
	// Command checks and prepares a command. Its error is an *api.Problem.
	Command([]byte) (Swap, error)
}

// Recaller answers the cues of one request. Between any two of them its memory may learn, nap and sleep, and the
// schema that it was given then grows in step.
type Recaller interface {
	// Answer writes one JSON object with WriteAnswer. The id is the cue's own, to be echoed.
	Answer(out *jsontext.Encoder, id string, cue row.Row) error
}

// Swap puts a prepared change in place.
type Swap func()

// Counts are a kind's own tallies, by a name in snake case.
type Counts map[string]int

// Query says how much an answer holds.
type Query struct {
	Top     int
	Explain bool
	// Following says that each cue is learned right after its answer, so a recaller carries nothing from cue to cue.
	Following bool
}

// Description sums a memory up.
type Description struct {
	Size     api.Size
	Counts   Counts
	Accuracy *api.Accuracy
}

// Page picks a part of a long list.
type Page struct{ Offset, Limit int }

// Cut returns the page of the list.
func Cut[T any](list []T, page Page) []T {
	list = list[min(page.Offset, len(list)):]
	return list[:min(page.Limit, len(list))]
}
