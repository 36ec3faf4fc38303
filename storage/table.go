package storage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dgraph-io/badger/v4"

	"github.com/basindb/basin/internal/pace"
)

// partBytes is the most that one record holds. It keeps records under the 1 MiB that a message broker would carry.
const partBytes = 512 << 10

// address names a blob: a journal entry by its position, or a snapshot by its generation.
type address struct {
	id     ID
	number uint64
}

const (
	idBytes      = 8
	addressBytes = idBytes + 8
	countBytes   = 4 // of the part number that ends a key, and of the count of parts that begins a value
)

func (a address) key(part int) []byte {
	key := binary.BigEndian.AppendUint64(make([]byte, 0, addressBytes+countBytes), uint64(a.id))
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(key, a.number), uint32(part))
}

func addressOf(key []byte) address {
	return address{ID(binary.BigEndian.Uint64(key)), binary.BigEndian.Uint64(key[idBytes:])}
}

// split cuts a blob into sealed records.
func split(at address, blob []byte, p pace.Pace) (parts []*badger.Entry) {
	count := binary.BigEndian.AppendUint32(nil, uint32((len(blob)+partBytes-1)/partBytes))
	for part := range slices.Chunk(blob, partBytes) {
		key := at.key(len(parts))
		parts = append(parts, badger.NewEntry(key, seal(key, count, part)))
		p.Step()
	}
	return parts
}

// failure is the first write that failed. What is on disk is in doubt from then on, and nothing more is written.
type failure struct{ first atomic.Pointer[error] }

func (f *failure) get() error {
	if err := f.first.Load(); err != nil {
		return *err
	}
	return nil
}

// table is one Badger that holds blobs.
type table struct {
	disk    disk
	name    string
	failure *failure
	log     *slog.Logger

	dir         *os.File     // kept open, so that a sync needs no free descriptor
	namesSynced atomic.Int64 // when it was last synced, in Unix nanoseconds

	mu sync.RWMutex // held exclusively only to reopen db
	db *badger.DB

	reclaiming sync.Mutex
	garbage    atomic.Int64 // bytes deleted since the last reclaim
}

func (t *table) fail(err error) error {
	err = fmt.Errorf("writing to %s: %w", t.dir.Name(), err)
	t.failure.first.CompareAndSwap(nil, &err)
	return err
}

// write runs a write, and returns nil only if it is on disk.
func (t *table) write(write func(*badger.DB) error) error {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if err := t.failure.get(); err != nil {
		return err
	}
	if err := errors.Join(write(t.db), t.syncNames()); err != nil {
		return t.fail(err)
	}
	return t.failure.get() // the logger may have heard of a failed sync
}

// scan visits a memory's records from a blob on, until visit returns false or an error.
func (t *table) scan(from address, visit func(*badger.Item) (bool, error)) error {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if t.db == nil {
		return t.failure.get()
	}
	return distrusting(t.dir.Name(), func() error {
		return t.db.View(func(txn *badger.Txn) error {
			start := from.key(0)
			records := txn.NewIterator(badger.IteratorOptions{Prefix: start[:idBytes]})
			defer records.Close()
			for records.Seek(start); records.Valid(); records.Next() {
				if more, err := visit(records.Item()); err != nil || !more {
					return err
				}
			}
			return nil
		})
	})
}

// read returns the blobs from the given one on, as far as there are any or until they hold enough bytes. On damage,
// a gap included, it returns those before it and ErrCorrupt.
func (t *table) read(from address, enough int) (blobs [][]byte, err error) {
	var blob []byte
	next, part := from, 0
	damage := func(what string) error { return corrupt("record %d in %s %s", next.number, t.dir.Name(), what) }
	err = t.scan(from, func(item *badger.Item) (bool, error) {
		key := next.key(part)
		if !slices.Equal(item.Key(), key) {
			return false, damage("is missing")
		}
		err := item.Value(func(sealed []byte) error {
			value, ok := unseal(key, sealed)
			if !ok {
				return damage("fails its checksum")
			}
			count, content := int(binary.BigEndian.Uint32(value)), value[countBytes:]
			if part++; part == 1 {
				blob = make([]byte, 0, count*len(content))
			}
			if blob = append(blob, content...); part == count {
				blobs, enough, part = append(blobs, blob), enough-len(blob), 0
				next.number++
			}
			return nil
		})
		return part > 0 || enough > 0, err
	})
	if err == nil && part > 0 {
		err = damage("is cut short")
	}
	return blobs, err
}

// remove deletes those of a memory's blobs that are doomed. It is not atomic, and may be repeated.
func (t *table) remove(id ID, doomed func(address) bool) error {
	var keys [][]byte
	var bytes int64
	err := t.scan(address{id: id}, func(item *badger.Item) (bool, error) {
		if doomed(addressOf(item.Key())) {
			keys, bytes = append(keys, item.KeyCopy(nil)), bytes+item.EstimatedSize()
		}
		return true, nil
	})
	if err != nil || keys == nil {
		return err
	}
	defer t.garbage.Add(bytes)
	return writeBatch(t, keys, (*badger.WriteBatch).Delete)
}

// writeBatch makes many changes that need not be atomic.
func writeBatch[Change any](t *table, changes []Change, add func(*badger.WriteBatch, Change) error) error {
	return t.write(func(db *badger.DB) error {
		batch := db.NewWriteBatch()
		defer batch.Cancel()
		for _, change := range changes {
			if err := add(batch, change); err != nil {
				return err
			}
		}
		return batch.Flush()
	})
}
