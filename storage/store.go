// Package storage keeps a data directory: the memories' journals in one Badger, their snapshots in another so that
// writing them does not slow commits, and a catalog in bbolt. It stores bytes and does not know what they mean.
//
// Whatever a method has written is on disk when it returns. Whatever it reads has passed our own checksums, since
// Badger and bbolt let most damage through in silence.
package storage

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/basindb/basin/internal/combine"
)

// ID identifies a memory. It is never used twice, so nothing left of a deleted memory can pass for another's.
type ID uint64

var (
	// ErrLocked means that another process has the directory open.
	ErrLocked = errors.New("another Basin process is using the data directory")
	// ErrNewerFormat means that a later version wrote the directory. Nothing in it was touched.
	ErrNewerFormat = errors.New("the data was written by a newer version of Basin")
	// ErrFull means that a write was refused, whole, for want of disk space.
	ErrFull = errors.New("the disk is nearly full")
	// ErrCorrupt means that stored bytes are missing or are not those that were written.
	ErrCorrupt = errors.New("damaged data")
)

// The entries of a data directory.
const (
	lockFile     = "LOCK"
	catalogFile  = "catalog.db"
	journalDir   = "journal"
	snapshotsDir = "snapshots"
	ballastFile  = "ballast"
)

// Store is an open data directory. Calls that concern one memory must not overlap.
type Store struct {
	disk      disk
	lock      *flock.Flock
	catalog   *catalog
	journal   *table
	snapshots *table
	commits   combine.Queue[*commit]
	failure   failure
	log       *slog.Logger

	// Syncs and Appended count the journal's transactions and their bytes.
	Syncs, Appended atomic.Int64

	mu       sync.Mutex
	unmarked map[ID]uint64 // journal ends that the catalog does not have yet
	stop     chan struct{}
	marker   sync.WaitGroup
}

// Open opens a data directory of at most the given format, or creates one in that format.
func Open(dir string, format int, log *slog.Logger) (*Store, error) {
	if disk(dir).has(unfinishedFile) {
		return nil, fmt.Errorf("a restore into %s is under way or was cut short; in that case empty the directory and restore again", dir)
	}
	return open(dir, format, log)
}

func open(dir string, format int, log *slog.Logger) (_ *Store, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &Store{disk: disk(dir), lock: flock.New(filepath.Join(dir, lockFile)), log: log, unmarked: map[ID]uint64{}, stop: make(chan struct{})}
	s.commits.Serve, s.commits.Limit = s.commit, maxGroup
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%w %s", ErrLocked, dir)
	}
	defer func() {
		if err != nil {
			_ = s.Close() // the first error is the cause
		}
	}()
	if s.catalog, err = openCatalog(s.disk, format); err != nil {
		return nil, err
	}
	if s.journal, err = openTable(s.disk, journalDir, &s.failure, log); err != nil {
		return nil, err
	}
	if s.snapshots, err = openTable(s.disk, snapshotsDir, &s.failure, log); err != nil {
		return nil, err
	}
	if err := errors.Join(syncDir(dir), syncDir(filepath.Dir(filepath.Clean(dir)))); err != nil {
		return nil, err
	}
	s.disk.layBallast()
	s.marker.Go(s.keepMarking)
	return s, nil
}

// Close closes the directory. No other call may be under way.
func (s *Store) Close() error {
	close(s.stop)
	s.marker.Wait()
	var errs []error
	for _, t := range []*table{s.journal, s.snapshots} {
		if t != nil {
			errs = append(errs, t.close(), t.dir.Close())
		}
	}
	if s.catalog != nil {
		errs = append(errs, s.mark(), s.catalog.db.Close())
	}
	return errors.Join(append(errs, s.lock.Unlock())...)
}

// Failure returns the failed write, if there has been one, after which the store writes nothing until it is reopened.
func (s *Store) Failure() error { return s.failure.get() }

// Allocated returns the bytes that the store takes on disk, ballast aside. Badger's files are sparse, so
// their lengths say little.
func (s *Store) Allocated() int64 {
	return s.disk.allocated(journalDir) + s.disk.allocated(snapshotsDir) + s.disk.allocated(catalogFile)
}

// Moved says in which Badgers a reclaim has rewritten files.
type Moved struct{ Journal, Snapshots bool }

// Reclaim gives the space of deleted data back, once there is enough to be worth it. After a Drop it always runs,
// and leaves no deleted byte in the Badgers' files. If live data was moved, the caller should read it back: Badger
// drops, unsaid, all that lies behind a damaged value in a file that it collects.
func (s *Store) Reclaim() (moved Moved, err error) {
	purged := records{}
	for id := range s.catalog.list(topicDropped) {
		if err := s.removeAll(id); err != nil { // in case a crash cut the Drop short
			return moved, err
		}
		purged[catalogKey{topicDropped, id}] = nil
	}
	movedJournal, journalErr := s.journal.reclaim(len(purged) > 0)
	movedSnapshots, snapshotsErr := s.snapshots.reclaim(len(purged) > 0)
	if err = errors.Join(journalErr, snapshotsErr); err == nil {
		err = s.catalog.change(purged)
	}
	s.disk.layBallast()
	return Moved{movedJournal, movedSnapshots}, err
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}
