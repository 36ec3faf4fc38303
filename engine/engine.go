// Package engine keeps the open memories. Every change takes one way in:
//
//	parse -> check -> journal (group commit, synced) -> apply -> reply
//
// The journal is the truth: a memory is its snapshot plus the entries after it, and replay applies an entry with
// the same code as a live request. The engine knows no kind of memory but through package memory.
//
// An error that the user can act on is an *api.Problem.
package engine

import (
	"cmp"
	"errors"
	"log/slog"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/storage"
)

// MaxMemories bounds the memories of one server.
const MaxMemories = 10_000

// ValidName says whether a memory may have the name.
var ValidName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`).MatchString

// Journal is the ordered log of each memory's entries. Package storage describes its methods.
type Journal interface {
	Append(id storage.ID, first uint64, entries [][]byte) error
	Read(id storage.ID, after uint64, visit func(entry []byte) error) error
	Trim(id storage.ID, through uint64) error
}

// Store is all that the engine keeps on disk.
type Store interface {
	Journal
	Definitions() map[storage.ID][]byte
	Define(definition []byte) (storage.ID, error)
	Redefine(id storage.ID, definition []byte) error
	Drop(storage.ID) error
	Snapshot(storage.ID) (snapshot []byte, position uint64, err error)
	SaveSnapshot(id storage.ID, position uint64, snapshot []byte, p pace.Pace) error
	History(storage.ID) []byte
	Keys() []byte
	Reclaim() (storage.Moved, error)
}

// Engine holds the memories of one store. It is safe for concurrent use.
type Engine struct {
	// Learned and Recalled count the rows of requests since the start.
	Learned, Recalled atomic.Int64

	epoch      time.Time    // some time before the start, so that a lastRecall of zero is long past
	lastRecall atomic.Int64 // in nanoseconds from epoch, which a change of the clock does not upset

	store Store
	kinds []memory.Kind
	log   *slog.Logger

	naming   sync.Mutex // held to create or delete, so that a name has one memory on disk
	mu       sync.RWMutex
	memories map[string]*Memory

	reclaiming sync.Mutex
	litter     chan struct{} // says that there may be space to reclaim
	cramped    atomic.Bool   // a write has been refused for want of space
	stop       chan struct{}
	sweeper    sync.WaitGroup
}

// definition is what the catalog holds of a memory. Later changes of its settings are journal entries.
type definition struct {
	Name      string       `cbor:"name"`
	Settings  api.Settings `cbor:"settings"`
	CreatedAt time.Time    `cbor:"created_at"`
	// Latest are the settings as last changed, with which a memory that has lost everything else starts again.
	Latest *api.Settings `cbor:"latest,omitempty"`
}

// Open brings back every memory of the store. One that cannot be brought back is marked as damaged.
func Open(store Store, kinds []memory.Kind, log *slog.Logger) (*Engine, error) {
	e, err := load(store, kinds, log)
	if err != nil {
		return nil, err
	}
	e.sweeper.Go(e.sweep)
	e.noteLitter()
	return e, nil
}

func load(store Store, kinds []memory.Kind, log *slog.Logger) (*Engine, error) {
	e := &Engine{
		epoch: time.Now().Add(-yieldAfterRecall), store: store, kinds: kinds, log: log,
		memories: map[string]*Memory{}, litter: make(chan struct{}, 1), stop: make(chan struct{}),
	}
	for id, stored := range store.Definitions() {
		var d definition
		if _, err := memory.Decode(stored, &d); err != nil {
			return nil, err
		}
		e.memories[d.Name] = e.newMemory(id, d)
	}
	return e, e.forEach(func(m *Memory) error {
		if err := m.restore(nil); err != nil {
			m.markDamaged(err)
		}
		return nil
	})
}

// forEach visits the memories on all cores, and joins the errors.
func (e *Engine) forEach(visit func(*Memory) error) error {
	memories := e.Memories()
	errs := make([]error, len(memories))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, m := range memories {
		group.Go(func() error {
			errs[i] = visit(m)
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(errs...))
}

// Close takes a snapshot of each memory that has changed, so that the next start replays nothing, and refuses
// writes from then on. The caller closes the store.
func (e *Engine) Close() error {
	close(e.stop)
	e.sweeper.Wait()
	return e.forEach((*Memory).close)
}

// Memories returns the memories in order of name.
func (e *Engine) Memories() []*Memory {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return slices.SortedFunc(maps.Values(e.memories), func(a, b *Memory) int { return cmp.Compare(a.Name(), b.Name()) })
}

// Memory returns the memory with the given name.
func (e *Engine) Memory(name string) (*Memory, error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if m, ok := e.memories[name]; ok {
		return m, nil
	}
	return nil, noSuchMemory(name)
}

func noSuchMemory(name string) *api.Problem {
	return api.Errorf(api.CodeNotFound, "there is no memory named %.130q; create it with PUT /v1/memories/{name}", name)
}

// Create makes a memory, or returns the one of that name if it has the given settings.
func (e *Engine) Create(name string, settings api.Settings) (m *Memory, created bool, err error) {
	if !ValidName(name) {
		return nil, false, api.Errorf(api.CodeBadRequest, "a memory's name has up to 128 letters, digits, dots, dashes and underscores, and starts with a letter or digit")
	}
	_, plan, err := e.plan(settings)
	if err != nil {
		return nil, false, err
	}
	e.naming.Lock()
	defer e.naming.Unlock()
	if m, err := e.Memory(name); err == nil {
		return m, false, checkSame(name, settings, m.Status().Settings)
	}
	if len(e.memories) >= MaxMemories {
		return nil, false, api.Errorf(api.CodeConflict, "the server holds its limit of %d memories; delete one first", MaxMemories)
	}
	d := definition{Name: name, Settings: plan.Settings, CreatedAt: time.Now().UTC()}
	id, err := e.store.Define(encode(d))
	if err != nil && e.store.Definitions()[id] == nil { // a write may fail after it has taken effect
		return nil, false, e.storeProblem(err)
	}
	m = e.newMemory(id, d)
	if err := m.restore(nil); err != nil {
		m.markDamaged(err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.memories[name] = m
	return m, true, nil
}

// Delete removes a memory, damaged or not. Its disk space comes back soon after.
func (e *Engine) Delete(name string) error {
	m, err := e.Memory(name)
	if err != nil {
		return err
	}
	m.turn.Lock()
	defer m.turn.Unlock()
	e.naming.Lock()
	defer e.naming.Unlock()
	if e.memories[name] != m {
		return noSuchMemory(name)
	}
	if err := e.store.Drop(m.id); err != nil && e.store.Definitions()[m.id] != nil {
		return e.storeProblem(err)
	}
	m.refusal = noSuchMemory(name)
	e.noteLitter()
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.memories, name)
	return nil
}

// storeProblem logs a failure of the store, and words it for the user without its inner details.
func (e *Engine) storeProblem(err error) *api.Problem {
	if errors.Is(err, storage.ErrFull) {
		e.cramped.Store(true)
		e.noteLitter()
		return api.Errorf(api.CodeDiskFull, "%v; free some space or delete a memory, and send the request again", err)
	}
	e.log.Error("storage failed", "error", err)
	return api.Errorf(api.CodeUnavailable, "the server could not write to its disk; see its log, restart it, and send the request again under the same Idempotency-Key")
}
