package storage

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/basindb/basin/internal/pace"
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
		snapshot, err = s.readSnapshot(address{id, current.generation}, func(read []byte) bool { return sha256.Sum256(read) == current.hash })
	}
	return snapshot, current.position, err
}

func (s *Store) readSnapshot(at address, intact func([]byte) bool) ([]byte, error) {
	blobs, err := s.snapshots.read(at, 0)
	if err != nil {
		return nil, err
	}
	if blobs == nil || !intact(blobs[0]) {
		return nil, corrupt("record %d in %s is missing or altered", at.number, s.disk.path(snapshotsDir))
	}
	return blobs[0], nil
}

func hashInSteps(data []byte, p pace.Pace) [sha256.Size]byte {
	const stepBytes = 32 << 10
	hash := sha256.New()
	for piece := range slices.Chunk(data, stepBytes) {
		p.Step()
		hash.Write(piece)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// SaveSnapshot writes a snapshot, reads it back, and only then makes it current, in one atomic write.
func (s *Store) SaveSnapshot(id ID, position uint64, snapshot []byte, p pace.Pace) error {
	// It may go below the floor for new data, since it lets the journal be trimmed.
	if err := s.disk.require(upkeepFloor + int64(len(snapshot))); err != nil {
		return err
	}
	current := s.manifest(id)
	next := manifest{current.generation + 1, position, hashInSteps(snapshot, p)}
	at := address{id, next.generation}
	parts := split(at, snapshot, p)
	// Parts of this generation may be left from a crash. These replace them, and the count in each ends the read.
	if err := writeBatch(s.snapshots, parts, (*badger.WriteBatch).SetEntry); err != nil {
		return err
	}
	p.Step()
	if _, err := s.readSnapshot(at, func(read []byte) bool { return bytes.Equal(read, snapshot) }); err != nil {
		return err
	}
	p.Step()
	if err := s.catalog.change(records{{topicManifest, id}: next.bytes()}); err != nil {
		return err
	}
	return s.snapshots.remove(id, func(other address) bool { return other != at })
}
