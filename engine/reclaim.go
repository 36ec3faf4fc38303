package engine

import (
	"errors"
	"time"

	"github.com/basindb/basin/storage"
)

// sweepRetry is the wait after a reclaim that failed, as one does on a full disk.
const sweepRetry = 10 * time.Second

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

// Reclaim gives the disk space of trimmed journals, old snapshots and deleted memories back.
func (e *Engine) Reclaim() error {
	e.reclaiming.Lock()
	defer e.reclaiming.Unlock()
	moved, err := e.store.Reclaim()
	if moved {
		for _, m := range e.Memories() {
			err = errors.Join(err, m.scrub())
		}
	}
	return err
}

// scrub reads back what is stored of a memory, and writes it anew from RAM if it has come to harm.
func (m *Memory) scrub() error {
	m.turn.Lock()
	defer m.turn.Unlock()
	if m.writable() != nil {
		return nil //nolint:nilerr // there is nothing to save it from
	}
	_, position, err := m.engine.store.Snapshot(m.id)
	if err == nil {
		err = m.engine.store.Read(m.id, position, func([]byte) error { return nil })
	}
	if !errors.Is(err, storage.ErrCorrupt) {
		return err
	}
	m.engine.log.Error("stored data has come to harm, and is written anew", "memory", m.Name(), "cause", err)
	return m.checkpoint()
}
