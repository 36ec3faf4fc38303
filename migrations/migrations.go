// Package migrations brings a data directory to the format that this version writes.
//
// Formats only move forward. Each has a data directory and a backup in testdata, which every later version must open whole.
package migrations

import (
	"fmt"
	"log/slog"

	"github.com/basindb/basin/storage"
)

// step turns one format into the next. A crash may cut it short, so it must be safe to repeat.
type step func(*storage.Store) error

// steps[i] leads from format i+1 to format i+2.
var steps []step

// Current returns the format that this version writes.
func Current() int { return len(steps) + 1 }

// Open opens or creates a data directory and brings it to the current format. A newer one is refused untouched.
func Open(dir string, log *slog.Logger) (*storage.Store, error) {
	store, err := storage.Open(dir, Current(), log)
	if err != nil {
		return nil, err
	}
	for format := store.Format(); format < Current(); format++ {
		log.Info("upgrading the data directory", "from", format, "to", format+1)
		if err = steps[format-1](store); err == nil {
			err = store.SetFormat(format + 1)
		}
		if err != nil {
			_ = store.Close() // the first error is the cause
			return nil, fmt.Errorf("upgrading from format %d: %w", format, err)
		}
	}
	return store, nil
}
