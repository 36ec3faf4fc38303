package storage

import (
	"errors"
	"maps"
	"time"

	"github.com/dgraph-io/badger/v4"
)

const (
	// MaxAppend is the most entries that one Append may have: so many always fit into one transaction.
	MaxAppend = 256
	// maxGroup is the most appends that share a sync.
	maxGroup = 256
	// readAhead is how much of a journal is read at once. No transaction stays open while entries are applied.
	readAhead = 4 << 20
	// markEvery is how often the catalog learns where the journals end. Badger loses a damaged log's tail unsaid, and
	// only entries up to the mark are missed if they go.
	markEvery = 500 * time.Millisecond
)

// commit is one Append on its way to the disk.
type commit struct {
	parts []*badger.Entry
	bytes int
	err   error
}

// Append adds entries, none of them empty, to a memory's journal, the first at the given position. Positions count from
// 1. After ErrFull none of the entries was written. After another error, a restart finds all of them or none.
func (s *Store) Append(id ID, first uint64, entries [][]byte) error {
	var c commit
	for i, entry := range entries {
		c.parts, c.bytes = append(c.parts, split(address{id, first + uint64(i)}, entry, nil)...), c.bytes+len(entry)
	}
	if s.commits.Do(&c); c.err == nil {
		s.reached(id, first+uint64(len(entries))-1)
		s.Appended.Add(int64(c.bytes))
	}
	return c.err
}

// commit writes a group in as few transactions as Badger allows, since each has a sync of its own.
func (s *Store) commit(group []*commit) {
	for len(group) > 0 {
		taken, bytes := len(group), 0
		for _, c := range group {
			bytes += c.bytes
		}
		err := s.disk.roomFor(bytes)
		if err == nil {
			err = s.journal.write(func(db *badger.DB) (err error) {
				for err = transact(db, group); errors.Is(err, badger.ErrTxnTooBig) && taken > 1; {
					taken /= 2
					err = transact(db, group[:taken])
				}
				s.Syncs.Add(1)
				return err
			})
		}
		for _, c := range group[:taken] {
			c.err = err
		}
		group = group[taken:]
	}
}

func transact(db *badger.DB, group []*commit) error {
	return db.Update(func(txn *badger.Txn) error {
		for _, c := range group {
			for _, part := range c.parts {
				if err := txn.SetEntry(part); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Read visits the entries of a memory's journal that follow a position, in order. An entry is the visitor's to keep.
// If any is damaged or missing, it visits those before it and returns ErrCorrupt.
func (s *Store) Read(id ID, after uint64, visit func(entry []byte) error) error {
	for {
		entries, damage := s.journal.read(address{id, after + 1}, readAhead)
		for _, entry := range entries {
			if err := visit(entry); err != nil {
				return err
			}
			after++
		}
		if damage != nil {
			return damage
		}
		if entries == nil {
			break
		}
	}
	if end := s.marked(id); after < end {
		return corrupt("%s ends at record %d, but had reached %d", s.disk.path(journalDir), after, end)
	}
	s.reached(id, after)
	return nil
}

// End returns the last position that a memory's journal is known to have reached, whatever has become of it.
func (s *Store) End(id ID) (uint64, error) {
	end := max(s.marked(id), s.manifest(id).position)
	err := s.journal.scan(address{id: id}, func(item *badger.Item) (bool, error) {
		end = max(end, addressOf(item.Key()).number)
		return true, nil
	})
	return end, err
}

// Trim deletes the entries of a memory's journal up to a position.
func (s *Store) Trim(id ID, through uint64) error {
	return s.journal.remove(id, func(at address) bool { return at.number <= through })
}

func (s *Store) reached(id ID, position uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unmarked[id] = position
}

func (s *Store) marked(id ID) uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return max(s.unmarked[id], decodeNumber(s.catalog.get(topicMark, id)))
}

func (s *Store) keepMarking() {
	for tick := time.Tick(markEvery); ; {
		select {
		case <-s.stop:
			return
		case <-tick:
			if err := s.mark(); err != nil {
				s.log.Error("marking the journals' ends", "error", err)
			}
		}
	}
}

// mark writes the journals' ends to the catalog.
func (s *Store) mark() error {
	s.mu.Lock()
	ends := maps.Clone(s.unmarked)
	s.mu.Unlock()
	changes := records{}
	for id, end := range ends {
		if end > decodeNumber(s.catalog.get(topicMark, id)) {
			changes[catalogKey{topicMark, id}] = encodeNumber(end)
		}
	}
	if err := s.catalog.update(func() records { return s.ofLiving(changes) }); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.unmarked, func(id ID, end uint64) bool { return end == ends[id] })
	return nil
}
