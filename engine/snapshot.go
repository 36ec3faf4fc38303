package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

const (
	// maxReplay is the most work that a restart does again for one memory. Reading the journal brings it to about 2 s.
	maxReplay = 1400 * time.Millisecond
	// maxJournalBytes bounds a memory's journal, whether or not it ever sleeps.
	maxJournalBytes = 32 << 20
	// A snapshot is given room for one part in so many more than the last, since outgrowing that copies it.
	snapshotSlack = 8
)

// backlog is what a replay would have to go through.
type backlog struct {
	bytes int
	work  time.Duration
}

func (b *backlog) clock(start time.Time) { b.work += time.Since(start) }

func (b *backlog) due() bool { return b.bytes >= maxJournalBytes || b.work >= maxReplay }

// snapshotHead is the engine's part of a snapshot. The kind's part follows it.
type snapshotHead struct {
	Settings    api.Settings `cbor:"settings"`
	ScheduledAt time.Time    `cbor:"scheduled_at"`
	Known       row.Known    `cbor:"known"`
	Rows        int64        `cbor:"rows"`
	RowsSlept   int64        `cbor:"rows_slept"`
	Receipts    []byte       `cbor:"receipts"`
}

// snapshot encodes the memory. The caller has the turn, so recalls go on.
func (m *Memory) snapshot(p pace.Pace) ([]byte, error) {
	snapshot := bytes.NewBuffer(encode(snapshotHead{m.settings, m.scheduledAt, m.schema.Known, m.rows, m.rowsSlept, m.receipts.bytes()}))
	snapshot.Grow(m.snapshotBytes + m.snapshotBytes/snapshotSlack)
	err := m.guard(func() error { return m.state.Snapshot(snapshot, p) })
	m.snapshotBytes = snapshot.Len()
	return snapshot.Bytes(), err
}

// checkpoint saves a snapshot and trims the journal that it covers. The caller has the turn.
func (m *Memory) checkpoint() error {
	return m.checkpointIf(func([]byte, pace.Pace) error { return nil }, nil)
}

// loads says whether a snapshot can be made a memory again. That takes too long to ask of every one.
func (m *Memory) loads(snapshot []byte, p pace.Pace) error {
	return m.engine.newMemory(m.id, m.definition).adopt(snapshot, p)
}

func (m *Memory) checkpointIf(sound func(snapshot []byte, p pace.Pace) error, p pace.Pace) error {
	snapshot, err := m.snapshot(p)
	if err == nil {
		err = sound(snapshot, p)
	}
	if err == nil {
		err = m.engine.store.SaveSnapshot(m.id, m.position, snapshot, p)
	}
	if err == nil {
		m.saved, m.unsaved = m.position, backlog{}
		err = m.engine.store.Trim(m.id, m.position)
		m.engine.noteLitter()
	}
	if err != nil {
		return fmt.Errorf("saving a snapshot of %q: %w", m.Name(), err)
	}
	return nil
}

// tryCheckpoint is for a request that has succeeded, and that the journal keeps safe if the snapshot fails.
func (m *Memory) tryCheckpoint() {
	if err := m.checkpoint(); err != nil {
		m.engine.log.Error("a snapshot failed", "error", err)
		m.unsaved = backlog{bytes: 1} // still unsaved, but not to be tried again at every request
	}
}

// errFarEnough ends a replay early.
var errFarEnough = errors.New("far enough")

// restore loads the memory's snapshot and replays its journal: all of it, or if last is not nil, up to that
// position. After an error, position is that of the last entry that was applied whole.
func (m *Memory) restore(last *uint64) error {
	snapshot, position, err := m.engine.store.Snapshot(m.id)
	if err == nil {
		err = m.adopt(snapshot, nil)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errSnapshotLost, err)
	}
	m.position, m.saved = position, position
	err = m.engine.store.Read(m.id, position, func(entry []byte) error {
		if last != nil && m.position == *last {
			return errFarEnough
		}
		return m.replay(entry)
	})
	if err != nil && (last == nil || m.position != *last) {
		return fmt.Errorf("replaying journal entry %d: %w", m.position+1, err)
	}
	return nil
}

var errSnapshotLost = errors.New("reading the snapshot")

// adopt makes the memory what a snapshot holds, or empty if that is nil. Nobody else uses the memory yet.
func (m *Memory) adopt(snapshot []byte, p pace.Pace) (err error) {
	head := snapshotHead{Settings: m.definition.Settings}
	var content []byte
	if snapshot != nil {
		head.Settings = api.Settings{}
		if content, err = memory.Decode(snapshot, &head); err != nil {
			return err
		}
	}
	kind, plan, err := m.engine.plan(head.Settings)
	if err != nil {
		return err
	}
	m.settings, m.sequential, m.schema = plan.Settings, plan.Sequential, row.NewSchema(plan.Rules, head.Known)
	m.scheduledAt, m.rows, m.rowsSlept = cmp.Or(head.ScheduledAt, m.definition.CreatedAt), head.Rows, head.RowsSlept
	m.receipts.add(head.Receipts)
	m.snapshotBytes = len(snapshot)
	return m.guard(func() error {
		if m.state = kind.New(plan.Settings); snapshot == nil {
			return nil
		}
		return m.state.Restore(m.schema, content, p)
	})
}
