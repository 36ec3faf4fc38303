package engine

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/fxamacker/cbor/v2"

	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/migrations"
	"github.com/basindb/basin/storage"
)

// A backup is a gzipped run of CBOR values: a backupHead, then a backupMemory for each memory. The checksum and length
// at gzip's end show that it is whole.

const backupMagic = "basin backup"

type backupHead struct {
	Magic  string `cbor:"magic"`
	Format int    `cbor:"format"`
	Keys   []byte `cbor:"keys"`
}

type backupMemory struct {
	Definition []byte `cbor:"definition"`
	History    []byte `cbor:"history"`
	Snapshot   []byte `cbor:"snapshot"`
}

// Backup writes every memory as it is between two requests, with all that was acknowledged before the call. A slow
// writer holds no memory up. After an error, what was written does not pass for a backup. While a memory is damaged
// it writes nothing.
func (e *Engine) Backup(w io.Writer) error {
	memories, definitions := e.Memories(), e.store.Definitions()
	for _, m := range memories {
		if _, err := m.currentSchema(); err != nil {
			return err
		}
	}
	zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
	if err := memory.Encode(zipped, backupHead{backupMagic, migrations.Current(), e.store.Keys()}); err != nil {
		return err
	}
	for _, m := range memories {
		if definitions[m.id] == nil {
			continue // deleted meanwhile
		}
		snapshot, err := m.snapshotBetweenRequests()
		if err == nil {
			err = memory.Encode(zipped, backupMemory{definitions[m.id], e.store.History(m.id), snapshot})
		}
		if err != nil {
			return err
		}
	}
	return zipped.Close()
}

func (m *Memory) snapshotBetweenRequests() ([]byte, error) {
	m.turn.Lock()
	defer m.turn.Unlock()
	if m.damage != nil {
		return nil, m.damaged()
	}
	return m.snapshot(nil)
}

// ErrBadBackup means that a file is not a backup, or not the whole of one.
var ErrBadBackup = errors.New("not a whole Basin backup")

// readBackup visits the head of a backup and then its memories. They count only if it returns nil.
func readBackup(r io.Reader, begin func(backupHead) error, visit func(backupMemory) error) error {
	unzipped, err := gzip.NewReader(bufio.NewReader(r))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrBadBackup, err)
	}
	values := cbor.NewDecoder(unzipped)
	var head backupHead
	switch err := values.Decode(&head); {
	case err != nil || head.Magic != backupMagic || head.Format < 1:
		return ErrBadBackup
	case head.Format > migrations.Current():
		return fmt.Errorf("%w: the backup has format %d, and this version reads up to %d", storage.ErrNewerFormat, head.Format, migrations.Current())
	}
	for err = begin(head); err == nil; {
		var stored backupMemory
		if err := values.Decode(&stored); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%w: %w", ErrBadBackup, err)
		}
		err = visit(stored)
	}
	return err
}

// VerifyBackup reads a backup to its end, and returns the number of its memories.
func VerifyBackup(r io.Reader) (memories int, err error) {
	err = readBackup(r, func(backupHead) error { return nil }, func(backupMemory) error {
		memories++
		return nil
	})
	return memories, err
}

// Restore builds a data directory from a backup, in the backup's own format, which the first start upgrades. The
// directory must be empty or absent, and is left so on failure.
func Restore(backup io.Reader, dir string) (memories int, err error) {
	err = storage.Build(dir, migrations.Current(), func(store *storage.Store) error {
		begin := func(head backupHead) error {
			return errors.Join(store.SetFormat(head.Format), store.SetKeys(head.Keys))
		}
		return readBackup(backup, begin, func(stored backupMemory) error {
			id, err := store.Define(stored.Definition)
			if err == nil && len(stored.History) > 0 {
				err = store.SetHistory(id, stored.History)
			}
			if err == nil {
				err = store.SaveSnapshot(id, 0, stored.Snapshot, nil)
			}
			memories++
			return err
		})
	})
	return memories, err
}
