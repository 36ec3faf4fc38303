package engine

import (
	"errors"
	"log/slog"

	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/storage"
)

// Finding is the state of one memory on disk.
type Finding struct {
	Name   string
	Damage error // nil if the memory is sound
	Rows   int64 // that it holds, or that a repair keeps
	// Kept and End are the last journal entry that is good, and the last that was written. Each is one request.
	Kept, End uint64
}

// Check reads and replays every memory of a store that no engine has open, and changes none.
func Check(store *storage.Store, kinds []memory.Kind) ([]Finding, error) {
	return examine(store, kinds, func(*Memory) error { return nil })
}

// Repair is Check, but takes each damaged memory back to its last good entry. If its snapshot is lost, so is all that
// it has learned, and it starts again empty.
func Repair(store *storage.Store, kinds []memory.Kind) ([]Finding, error) {
	return examine(store, kinds, (*Memory).checkpoint)
}

// examine calls mend with what is left of each damaged memory.
func examine(store *storage.Store, kinds []memory.Kind, mend func(*Memory) error) (findings []Finding, err error) {
	e, err := load(store, kinds, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	for _, m := range e.Memories() {
		finding := Finding{Name: m.Name(), Damage: m.damage, Rows: m.rows, Kept: m.position}
		if finding.End, err = store.End(m.id); err == nil && m.damage != nil {
			// The bad entry may have been half applied, so start again and stop short of it.
			good := e.newMemory(m.id, m.definition)
			if errors.Is(m.damage, errSnapshotLost) {
				err = good.adopt(nil)
			} else {
				err = good.restore(&m.position)
			}
			// A snapshot that claims to cover the whole journal leaves the bad entries behind.
			if finding.Rows, good.position = good.rows, finding.End; err == nil {
				err = mend(good)
			}
		}
		if err != nil {
			return findings, err
		}
		findings = append(findings, finding)
	}
	return findings, nil
}
