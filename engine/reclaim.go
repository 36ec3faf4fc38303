package engine

import (
	"time"

	"github.com/basindb/basin/storage"
)

const (
	// sweepRetry is the wait after a reclaim that failed, as one does on a full disk.
	sweepRetry = 10 * time.Second
	// worthShedding is the least journal that is traded for a snapshot to make room.
	worthShedding = 1 << 20
)

func (e *Engine) noteLitter() {
	select {
	case e.litter <- struct{}{}:
	default:
	}
}

// sweep reclaims space in the background after snapshots and deletes.
func (e *Engine) sweep() {
	for {
		select {
		case <-e.stop:
			return
		case <-e.litter:
		}
		start := time.Now()
		if e.cramped.Swap(false) {
			e.shed()
		}
		err := e.Reclaim()
		rest := time.Since(start) // so that a run of deletes shares a few reclaims
		if err != nil {
			e.log.Error("reclaiming disk space", "error", err)
			rest = sweepRetry
			e.noteLitter()
		}
		select {
		case <-e.stop:
			return
		case <-time.After(rest):
		}
	}
}

// shed trades the long journals for snapshots, in case it is they that fill the disk.
func (e *Engine) shed() {
	for _, m := range e.Memories() {
		if m.turn.TryLock() {
			if m.writable() == nil && m.unsaved.bytes > max(worthShedding, m.Describe().Size.Bytes) {
				_ = m.checkpoint() // there may be no room even for that
			}
			m.turn.Unlock()
		}
	}
}

// Reclaim gives the disk space of trimmed journals, old snapshots and deleted memories back. It waits for no memory.
func (e *Engine) Reclaim() error {
	e.reclaiming.Lock()
	defer e.reclaiming.Unlock()
	moved, err := e.store.Reclaim()
	if moved == (storage.Moved{}) {
		return err
	}
	for _, m := range e.Memories() {
		if m.turn.TryLock() {
			m.scrub(moved)
			m.turn.Unlock()
		} else if m.scrubOwed.CompareAndSwap(false, true) {
			go func() {
				m.turn.lockPatiently()
				defer m.turn.Unlock()
				m.scrubOwed.Store(false)
				m.scrub(storage.Moved{Journal: true, Snapshots: true})
			}()
		}
	}
	return err
}

// scrub reads back what has been moved of a memory, and writes it anew from RAM if it has come to harm. The caller
// has the turn.
func (m *Memory) scrub(moved storage.Moved) {
	if m.writable() != nil {
		return
	}
	var err error
	if moved.Snapshots {
		_, _, err = m.engine.store.Snapshot(m.id)
	}
	if moved.Journal && err == nil {
		err = m.engine.store.Read(m.id, m.saved, func([]byte) error { return nil })
	}
	if err != nil {
		m.engine.log.Error("stored data has come to harm, and is written anew", "memory", m.Name(), "cause", err)
		m.tryCheckpoint()
	}
}
