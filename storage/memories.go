package storage

import "errors"

// Format returns the number of the format that the directory is in.
func (s *Store) Format() int { return int(decodeNumber(s.catalog.get(topicFormat, 0))) }

// SetFormat records that the directory has been brought to a format.
func (s *Store) SetFormat(format int) error {
	return s.catalog.change(records{{topic: topicFormat}: encodeNumber(uint64(format))})
}

// Keys returns what SetKeys last stored, or nil. The caller must not change it.
func (s *Store) Keys() []byte { return s.catalog.get(topicKeys, 0) }

// SetKeys stores the record of who may call the server.
func (s *Store) SetKeys(keys []byte) error {
	if err := s.disk.roomForUpkeep(); err != nil {
		return err
	}
	return s.catalog.change(records{{topic: topicKeys}: keys})
}

// Definitions returns the definition of each memory. The caller must not change them.
func (s *Store) Definitions() map[ID][]byte { return s.catalog.list(topicDefinition) }

// Define adds a memory with an empty journal and no snapshot.
func (s *Store) Define(definition []byte) (id ID, err error) {
	if err := s.disk.roomFor(len(definition)); err != nil {
		return 0, err
	}
	err = s.catalog.update(func() records {
		id = ID(decodeNumber(s.catalog.get(topicLastID, 0)) + 1)
		return records{{topic: topicLastID}: encodeNumber(uint64(id)), {topicDefinition, id}: definition}
	})
	return id, err
}

// Redefine replaces a memory's definition.
func (s *Store) Redefine(id ID, definition []byte) error {
	return s.catalog.change(records{{topicDefinition, id}: definition})
}

// History returns what SetHistory last stored for a memory, or nil. The caller must not change it.
func (s *Store) History(id ID) []byte { return s.catalog.get(topicHistory, id) }

// SetHistory stores the record of a memory's sleeps, unless the memory has been dropped.
func (s *Store) SetHistory(id ID, history []byte) error {
	return s.catalog.update(func() records { return s.ofLiving(records{{topicHistory, id}: history}) })
}

// ofLiving leaves out the records of memories that no longer exist.
func (s *Store) ofLiving(changes records) records {
	for key := range changes {
		if s.catalog.get(topicDefinition, key.id) == nil {
			delete(changes, key)
		}
	}
	return changes
}

// Drop deletes a memory, even on a full disk. No transaction spans the catalog and the Badgers, so the catalog
// notes the memory as dropped until a Reclaim has rid them of it.
func (s *Store) Drop(id ID) error {
	if err := s.disk.roomForUpkeep(); err != nil {
		return err
	}
	changes := records{{topicDropped, id}: encodeNumber(0)}
	for _, t := range []topic{topicDefinition, topicManifest, topicMark, topicHistory} {
		changes[catalogKey{t, id}] = nil
	}
	if err := s.catalog.change(changes); err != nil {
		return err
	}
	return s.removeAll(id)
}

func (s *Store) removeAll(id ID) error {
	if err := s.disk.roomForUpkeep(); err != nil {
		return err
	}
	all := func(address) bool { return true }
	return errors.Join(s.journal.remove(id, all), s.snapshots.remove(id, all))
}
