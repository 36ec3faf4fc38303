package storage

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

const (
	// minGarbage is the least that is worth a reclaim, which holds writes up for some milliseconds.
	minGarbage = 4 << 20
	// garbageShare makes a large table wait until one part in so many is garbage, so that the cost per byte stays level.
	garbageShare = 8

	// The share of garbage at which a value-log file is rewritten.
	reclaimRatio = 0.3
	purgeRatio   = 1e-9

	// mtimeSlack is more than the tick by which Linux dates a change to a directory.
	mtimeSlack = 20 * time.Millisecond
)

func (t *table) options() badger.Options {
	return badger.DefaultOptions(t.dir.Name()).WithLogger(badgerLog{t}).
		WithSyncWrites(true).WithDetectConflicts(false).WithMetricsEnabled(false).
		// Small tables and files keep an idle store small. Values above the threshold stay out of the heap.
		WithMemTableSize(2 << 20).WithNumMemtables(2).WithValueThreshold(1 << 10).WithValueLogFileSize(16 << 20).
		WithCompression(options.None).WithBlockCacheSize(0).
		// Compacting early, and at a close, is what lets Badger know of garbage.
		WithNumCompactors(2).WithNumLevelZeroTables(1).WithNumLevelZeroTablesStall(8).WithCompactL0OnClose(true).
		// Never OnBlockRead, under which a compaction drops a damaged block's keys and then verifies clean.
		WithChecksumVerificationMode(options.OnTableRead)
}

func openTable(d disk, name string, failure *failure, log *slog.Logger) (*table, error) {
	if err := os.MkdirAll(d.path(name), 0o700); err != nil {
		return nil, err
	}
	dir, err := os.Open(d.path(name))
	if err != nil {
		return nil, err
	}
	t := &table{disk: d, name: name, dir: dir, failure: failure, log: log}
	if err := t.open(); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	t.garbage.Store(d.allocated(name)) // for all we know
	return t, nil
}

func (t *table) open() error {
	if err := prepareFiles(t.options()); err != nil {
		return err
	}
	return distrusting(t.dir.Name(), func() (err error) {
		if t.db, err = badger.Open(t.options()); err != nil {
			return fmt.Errorf("opening %s: %w", t.dir.Name(), err)
		}
		return t.syncNames()
	})
}

// syncNames syncs the directory if Badger may have added a file since the last time, as Badger itself does not.
func (t *table) syncNames() error {
	info, err := t.dir.Stat()
	if err != nil || info.ModTime().Add(mtimeSlack).UnixNano() < t.namesSynced.Load() {
		return err
	}
	now := time.Now()
	if err = syncOpenDir(t.dir); err == nil {
		t.namesSynced.Store(now.UnixNano())
	}
	return err
}

func (t *table) close() error {
	if t.db == nil {
		return nil
	}
	// Closing flushes. With no room for that, the files are left as after a kill, from which Open recovers.
	if err := t.disk.roomForUpkeep(); err != nil {
		return err
	}
	// A compaction keeps whatever the latest finished read might have seen, so finish one now.
	_ = t.db.View(func(*badger.Txn) error { return nil })
	db := t.db
	t.db = nil
	return db.Close()
}

// reclaim frees the space of deleted blobs, and says whether it moved any that are live.
//
// Badger collects only garbage that a compaction has counted, and never in the file that it is writing. Closing and
// reopening it flushes, compacts and starts a new file. DropPrefix would flush too, but can deadlock with a commit.
func (t *table) reclaim(purge bool) (moved bool, err error) {
	t.reclaiming.Lock()
	defer t.reclaiming.Unlock()
	garbage, ratio := t.garbage.Load(), purgeRatio
	if !purge {
		if garbage < minGarbage || garbage < t.disk.allocated(t.name)/garbageShare {
			return false, nil
		}
		ratio = reclaimRatio
	}
	if err := t.reopen(); err != nil {
		return false, err
	}
	t.garbage.Add(-garbage)
	// Only a reclaim replaces db, so it can be used here without the lock.
	for err = t.db.Flatten(1); err == nil; moved = moved || err == nil {
		if err = t.disk.roomForUpkeep(); err == nil {
			err = distrusting(t.dir.Name(), func() error { return t.db.RunValueLogGC(ratio) })
		}
	}
	if errors.Is(err, badger.ErrNoRewrite) {
		err = t.syncNames()
	}
	return moved, err
}

func (t *table) reopen() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := errors.Join(t.failure.get(), t.disk.roomForUpkeep()); err != nil {
		return err
	}
	err := t.close()
	if err == nil {
		err = t.open()
	}
	if err != nil {
		return t.fail(err)
	}
	return nil
}

// badgerLog passes Badger's errors on, and drops its chatter.
type badgerLog struct{ table *table }

// failedSync begins the message that is all that Badger does about a value log that could not be synced.
const failedSync = "Error while curlf sync"

func (l badgerLog) Errorf(format string, args ...any) {
	message := strings.TrimSpace(fmt.Sprintf(format, args...))
	if strings.HasPrefix(message, failedSync) {
		_ = l.table.fail(errors.New(message))
	}
	l.table.log.Error("badger", "in", l.table.name, "message", message)
}

func (badgerLog) Warningf(string, ...any) {}
func (badgerLog) Infof(string, ...any)    {}
func (badgerLog) Debugf(string, ...any)   {}
