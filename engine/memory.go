package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/combine"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
	"github.com/basindb/basin/storage"
)

// lockSlice is how long a long learn or recall holds the state before it lets the others in.
const lockSlice = time.Millisecond

// Memory is an open memory. It is safe for concurrent use.
type Memory struct {
	engine     *Engine
	id         storage.ID
	definition definition
	lessons    combine.Queue[*lesson]
	scrubOwed  atomic.Bool

	// turn is held by the one goroutine that may change the memory, from its check to its last swap.
	turn          turn
	position      uint64 // of the last entry applied
	saved         uint64 // the position that the snapshot covers
	snapshotBytes int    // of the last one made or read
	unsaved       backlog
	refusal       *api.Problem // why writes are over: deleted, closed, or in doubt after a failed commit

	// mu is held, besides turn, for the moments in which these change. Either lock allows reading them.
	mu          sync.RWMutex
	state       memory.Memory
	schema      *row.Schema
	settings    api.Settings
	sequential  bool
	scheduledAt time.Time // when the schedule was set
	rows        int64
	rowsSlept   int64 // rows at the last sleep
	receipts    receipts
	damage      error
}

func (e *Engine) newMemory(id storage.ID, d definition) *Memory {
	m := &Memory{engine: e, id: id, definition: d, settings: d.Settings, scheduledAt: d.CreatedAt}
	m.lessons.Serve, m.lessons.Limit = m.teach, storage.MaxAppend
	return m
}

// ID returns the memory's id in the store.
func (m *Memory) ID() storage.ID { return m.id }

// Name returns the memory's name.
func (m *Memory) Name() string { return m.definition.Name }

// Kind returns the memory's kind.
func (m *Memory) Kind() api.Kind { return m.definition.Settings.Kind }

// Status is what a scheduler needs to know of a memory.
type Status struct {
	Settings    api.Settings
	ScheduledAt time.Time // when Settings.Sleep was set
	Rows        int64
	Rested      bool // no row has come since its last sleep
}

// Status returns the memory's status, even if it is damaged.
func (m *Memory) Status() Status {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return Status{m.settings, m.scheduledAt, m.rows, m.rows == m.rowsSlept}
}

// Describe sums the memory up, even if it is damaged.
func (m *Memory) Describe() api.Memory {
	status := m.Status()
	described := api.Memory{Name: m.Name(), Kind: m.Kind(), State: api.StateReady, Rows: status.Rows, Settings: status.Settings, CreatedAt: m.definition.CreatedAt}
	err := m.View(func(state memory.Memory, schema *row.Schema) error {
		d := state.Describe()
		described.Size, described.Counts, described.Accuracy = d.Size, d.Counts, d.Accuracy
		described.Size.Bytes += m.receipts.heapBytes()
		for _, f := range schema.Fields {
			described.Fields = append(described.Fields, api.Field{Name: f.Name, Type: string(f.Type), Width: f.Width})
		}
		return nil
	})
	if err != nil {
		described.State, described.Damage = api.StateDamaged, err.Error()
	}
	return described
}

// View lets look read the memory, which holds still meanwhile. A panic in it fails only this call.
func (m *Memory) View(look func(memory.Memory, *row.Schema) error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.damage != nil {
		return m.damaged()
	}
	return m.guard(func() error { return look(m.state, m.schema) })
}

// Digest hashes the learned state, as it is between two requests.
func (m *Memory) Digest() (string, error) {
	m.turn.Lock()
	defer m.turn.Unlock()
	hash := sha256.New()
	err := m.View(func(state memory.Memory, schema *row.Schema) error {
		for _, f := range schema.Fields {
			f.Name = ""
			hash.Write(encode(f))
		}
		return state.Digest(hash)
	})
	return hex.EncodeToString(hash.Sum(nil)), err
}

// errPanic marks a fault in a kind's code.
var errPanic = errors.New("panic")

// guard turns a panic into an error, so that it does not reach the other memories.
func (m *Memory) guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errPanic, cause)
			m.engine.log.Error("a memory panicked", "memory", m.Name(), "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	return run()
}

// exclusively makes a change that readers must not see half done. If it panics they never see it.
func (m *Memory) exclusively(change func()) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := m.guard(func() error {
		change()
		return nil
	})
	if err != nil {
		m.damage = err
	}
	return err
}

func (m *Memory) markDamaged(cause error) {
	m.engine.log.Error("a memory is damaged", "memory", m.Name(), "cause", cause)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.damage = cause
}

func (m *Memory) damaged() *api.Problem {
	return api.Errorf(api.CodeDamaged, "memory %q is damaged (%v); stop the server and run basin repair, restore a backup, or delete it", m.Name(), m.damage)
}

// writable says why the memory takes no more entries. The caller has the turn.
func (m *Memory) writable() error {
	switch {
	case m.refusal != nil:
		return m.refusal
	case m.damage != nil:
		return m.damaged()
	}
	return nil
}

func (m *Memory) close() (err error) {
	m.turn.Lock()
	defer m.turn.Unlock()
	if m.writable() == nil && m.unsaved.bytes > 0 {
		err = m.checkpoint()
	}
	m.refusal = api.Errorf(api.CodeUnavailable, "the server is stopping; send the request again when it is back")
	return err
}
