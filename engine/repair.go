package engine

import (
	"cmp"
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
	// Beyond says that the stored data is sound but this version cannot load it, so a repair leaves it alone.
	Beyond bool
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
			var good *Memory
			if good, finding.Beyond = m.remains(); good != nil {
				// A snapshot that claims to cover the whole journal leaves the bad entries behind.
				finding.Rows, good.position = good.rows, finding.End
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

// remains returns a damaged memory as of its last good entry, or says that it is beyond repair.
func (m *Memory) remains() (good *Memory, beyond bool) {
	var err error
	switch good = m.engine.newMemory(m.id, m.definition); {
	case !errors.Is(m.damage, errSnapshotLost):
		err = good.restore(&m.position) // the bad entry may have been half applied, so start again and stop short of it
	case errors.Is(m.damage, storage.ErrCorrupt):
		good.definition.Settings = *cmp.Or(m.definition.Latest, &m.definition.Settings)
		err = good.adopt(nil, nil)
	default:
		err = m.damage
	}
	if err != nil {
		return nil, true
	}
	return good, false
}
