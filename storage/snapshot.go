package storage

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/dgraph-io/badger/v4"
)

// manifest says which snapshot of a memory is current. Generation 0 means that there is none.
type manifest struct {
	generation uint64
	position   uint64 // of the last journal entry that it covers
	hash       [sha256.Size]byte
}

func (m manifest) bytes() []byte {
	return slices.Concat(encodeNumber(m.generation), encodeNumber(m.position), m.hash[:])
}

func (s *Store) manifest(id ID) manifest {
	value := s.catalog.get(topicManifest, id)
	if value == nil {
		return manifest{}
	}
	return manifest{binary.BigEndian.Uint64(value), binary.BigEndian.Uint64(value[8:]), [sha256.Size]byte(value[16:])}
}

// Snapshot returns a memory's current snapshot, or nil, and the journal position that it covers.
func (s *Store) Snapshot(id ID) (snapshot []byte, position uint64, err error) {
	current := s.manifest(id)
	if current.generation > 0 {
		snapshot, err = s.readSnapshot(id, current)
	}
	return snapshot, current.position, err
}

func (s *Store) readSnapshot(id ID, m manifest) ([]byte, error) {
	blobs, err := s.snapshots.read(address{id, m.generation}, 0)
	if err != nil {
		return nil, err
	}
	if blobs == nil || sha256.Sum256(blobs[0]) != m.hash {
		return nil, corrupt("record %d in %s is missing or altered", m.generation, s.disk.path(snapshotsDir))
	}
	return blobs[0], nil
}

// SaveSnapshot writes a snapshot, reads it back, and only then makes it current, in one atomic write.
func (s *Store) SaveSnapshot(id ID, position uint64, snapshot []byte) error {
	// It may go below the floor for new data, since it lets the journal be trimmed.
	if err := s.disk.require(upkeepFloor + int64(len(snapshot))); err != nil {
		return err
	}
	current := s.manifest(id)
	next := manifest{current.generation + 1, position, sha256.Sum256(snapshot)}
	// Parts of this generation may be left from a crash. These replace them, and the count in each ends the read.
	if err := writeBatch(s.snapshots, split(address{id, next.generation}, snapshot), (*badger.WriteBatch).SetEntry); err != nil {
		return err
	}
	if _, err := s.readSnapshot(id, next); err != nil {
		return err
	}
	if err := s.catalog.change(records{{topicManifest, id}: next.bytes()}); err != nil {
		return err
	}
	return s.snapshots.remove(id, func(at address) bool { return at.number != next.generation })
}
