package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	sst "github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/ristretto/v2/z"
)

const (
	// minGarbage is the least that is worth a reclaim, which holds writes up for some milliseconds.
	minGarbage = 4 << 20
	// garbageShare makes a large table wait until one part in so many is garbage, so that the cost per byte stays level.
	garbageShare = 8

	// The share of garbage at which a value-log file is rewritten.
	reclaimRatio = 0.3
	purgeRatio   = 1e-9

	// discardFileBytes is the size at which Badger makes its file of statistics.
	discardFileBytes = 1 << 20
)

func (t *table) options() badger.Options {
	return badger.DefaultOptions(t.disk.path(t.name)).WithLogger(badgerLog{t}).
		WithSyncWrites(true).WithDetectConflicts(false).WithMetricsEnabled(false).
		// Small tables and files keep an idle store small. Values above the threshold stay out of the heap.
		WithMemTableSize(8 << 20).WithNumMemtables(2).WithValueThreshold(1 << 10).WithValueLogFileSize(16 << 20).
		WithCompression(options.None).WithBlockCacheSize(0).
		// Compacting early, and at a close, is what lets Badger know of garbage.
		WithNumCompactors(2).WithNumLevelZeroTables(1).WithNumLevelZeroTablesStall(8).WithCompactL0OnClose(true).
		// Never OnBlockRead, under which a compaction drops a damaged block's keys and then verifies clean.
		WithChecksumVerificationMode(options.OnTableRead)
}

func openTable(d disk, name string, log *slog.Logger) (*table, error) {
	t := &table{disk: d, name: name, log: log}
	if err := t.inspectFiles(); err != nil {
		return nil, err
	}
	if err := t.open(); err != nil {
		return nil, err
	}
	t.garbage.Store(d.allocated(name)) // for all we know
	return t, nil
}

func (t *table) open() error {
	dir := t.disk.path(t.name)
	return distrusting(dir, func() (err error) {
		if t.db, err = badger.Open(t.options()); err != nil {
			return fmt.Errorf("opening %s: %w", dir, err)
		}
		return syncDir(dir)
	})
}

// inspectFiles deals with the files on which Badger's own Open would fail or crash.
func (t *table) inspectFiles() error {
	dir := t.disk.path(t.name)
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var listed map[uint64]badger.TableManifest
	if err == nil {
		listed, err = t.listedTables()
	}
	for _, file := range files {
		if err != nil {
			break
		}
		path := filepath.Join(dir, file.Name())
		id, isTable := sst.ParseFileID(path)
		switch _, live := listed[id]; {
		case isTable && live:
			err = distrusting(path, func() error { return verifyTable(path) })
		case filepath.Ext(path) == ".vlog" || filepath.Ext(path) == ".mem":
			err = removeIfShort(path, 1) // left by a kill between creating a file and sizing it
		case file.Name() == "DISCARD":
			err = removeIfShort(path, discardFileBytes) // it only counts garbage
		}
	}
	return err
}

// listedTables reads the manifest, since a table that is not in it may be half written.
func (t *table) listedTables() (map[uint64]badger.TableManifest, error) {
	path := filepath.Join(t.disk.path(t.name), badger.ManifestFilename)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	manifest, _, err := badger.ReplayManifestFile(file, 0, t.options())
	if err != nil {
		return nil, corrupt("%s: %v", path, err)
	}
	return manifest.Tables, nil
}

// verifyTable reads a table here, where a panic can be caught. Badger does it on goroutines of its own.
func verifyTable(path string) error {
	file, err := z.OpenMmapFile(path, os.O_RDONLY, 0)
	if err != nil {
		return corrupt("%s: %v", path, err)
	}
	defer file.Close(-1) //nolint:errcheck // it was only read
	if _, err := sst.OpenTable(file, sst.Options{ChkMode: options.OnTableRead, BlockSize: 1}); err != nil {
		return corrupt("%s: %.200v", path, err)
	}
	return nil
}

func removeIfShort(path string, least int64) error {
	info, err := os.Stat(path)
	if err != nil || info.Size() >= least {
		return err
	}
	return os.Remove(path)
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
			err = distrusting(t.disk.path(t.name), func() error { return t.db.RunValueLogGC(ratio) })
		}
	}
	if errors.Is(err, badger.ErrNoRewrite) {
		err = syncDir(t.disk.path(t.name))
	}
	return moved, err
}

func (t *table) reopen() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := errors.Join(t.failed(), t.disk.roomForUpkeep()); err != nil {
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
