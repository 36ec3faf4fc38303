package engine

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
	"github.com/basindb/basin/storage"
)

type op string

const (
	opLearn   op = "learn"
	opSleep   op = "sleep"
	opChange  op = "change"
	opCommand op = "command"
)

// entry is the head of a journal entry. In a learn, the rows follow it in their binary form.
type entry struct {
	Op       op            `cbor:"op"`
	Known    *row.Known    `cbor:"known,omitempty"`    // learn: the fields, if the rows changed them
	Receipt  []byte        `cbor:"receipt,omitempty"`  // learn: if it had an idempotency key
	Settings *api.Settings `cbor:"settings,omitempty"` // change
	At       time.Time     `cbor:"at,omitzero"`        // change
	Command  []byte        `cbor:"command,omitempty"`
}

// encode returns the CBOR of one of the engine's own types, none of which can fail to have one.
func encode[T any](value T) []byte {
	var encoded bytes.Buffer
	if err := memory.Encode(&encoded, value); err != nil {
		panic(err)
	}
	return encoded.Bytes()
}

// journal puts entries on disk. The caller has the turn, and applies them next.
func (m *Memory) journal(entries ...[]byte) error {
	if err := m.engine.store.Append(m.id, m.position+1, entries); err != nil {
		problem := m.engine.storeProblem(err)
		if !errors.Is(err, storage.ErrFull) {
			m.refusal = problem // the entries may be on disk after all, and only a replay can tell
		}
		return problem
	}
	for _, e := range entries {
		m.unsaved.bytes += len(e)
	}
	return nil
}

// prepare works out what an entry other than a learn does, while recalls go on.
func (m *Memory) prepare(e entry, p pace.Pace) (swap memory.Swap, counts memory.Counts, err error) {
	defer m.unsaved.clock(time.Now())
	err = m.guard(func() (err error) {
		commander, takesCommands := m.state.(memory.Commander)
		switch {
		case e.Op == opSleep:
			var wake memory.Swap
			wake, counts = m.state.Sleep(p)
			swap = func() {
				wake()
				m.rowsSlept = m.rows
			}
		case e.Op == opChange:
			swap, err = m.prepareChange(e)
		case e.Op == opCommand && takesCommands:
			swap, err = commander.Command(e.Command)
		default:
			err = fmt.Errorf("a %s memory has no operation %q", m.Kind(), e.Op)
		}
		return err
	})
	return swap, counts, err
}

// enact prepares an entry, journals it once that has succeeded, and swaps it in. The caller has the turn.
func (m *Memory) enact(e entry, p pace.Pace) (memory.Counts, error) {
	if err := m.writable(); err != nil {
		return nil, err
	}
	swap, counts, err := m.prepare(e, p)
	if err != nil {
		return nil, err
	}
	if err := m.journal(encode(e)); err != nil {
		return nil, err
	}
	if m.exclusively(swap) != nil {
		return nil, m.damaged()
	}
	m.position++
	return counts, nil
}

// replay applies an entry that was read from the journal.
func (m *Memory) replay(data []byte) error {
	var e entry
	rows, err := memory.Decode(data, &e)
	if err != nil {
		return err
	}
	m.unsaved.bytes += len(data)
	if e.Op == opLearn {
		schema := m.schema
		if e.Known != nil {
			schema = schema.With(*e.Known)
		}
		batch, err := row.DecodeBatch(schema, rows)
		if err != nil {
			return err
		}
		return m.learn(batch, e.Receipt, nil)
	}
	swap, _, err := m.prepare(e, nil)
	if _, refused := errors.AsType[*api.Problem](err); refused && e.Op == opCommand {
		swap, err = func() {}, nil // a later version may have no attractor by the id that an earlier one named
	}
	if err == nil {
		err = m.exclusively(swap)
	}
	if err == nil {
		m.position++
	}
	return err
}

// Command journals and carries out a command that only the memory's kind understands.
func (m *Memory) Command(command []byte) error {
	m.turn.Lock()
	defer m.turn.Unlock()
	if _, err := m.enact(entry{Op: opCommand, Command: command}, nil); err != nil {
		return err
	}
	m.tryCheckpoint() // so that what a user has named never depends on a replay
	return nil
}

// Sleep consolidates the memory, takes a snapshot and trims the journal. It fills in what the report says of the
// memory itself. It gives way to recalls, and only this memory's writes wait for it.
func (m *Memory) Sleep(report *api.SleepReport) (err error) {
	m.turn.Lock()
	defer m.turn.Unlock()
	before, p := m.Describe(), pace.GivingWay(m.manner)
	report.Rows, report.Before, report.After = before.Rows, before.Size, before.Size
	if report.Changes, err = m.enact(entry{Op: opSleep}, p); err != nil {
		return err
	}
	report.After = m.Describe().Size
	if err := m.checkpointIf(m.loads, p); err != nil {
		return m.engine.storeProblem(err)
	}
	return nil
}
