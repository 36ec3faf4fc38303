package storage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

// topic is the first byte of a catalog key. A memory's id follows it, or 0 for what concerns the whole store.
type topic byte

const (
	topicFormat     topic = 'f' // the format number; no format may move or respell this record
	topicSum        topic = 's' // the sum of the other records' checksums, which shows that none is missing
	topicLastID     topic = 'i'
	topicKeys       topic = 'k'
	topicDefinition topic = 'd'
	topicManifest   topic = 'm'
	topicMark       topic = 'e' // an entry that the journal is known to have reached
	topicHistory    topic = 'h'
	topicDropped    topic = 'x' // the memory is deleted, but the Badgers may still hold some of it
)

var catalogBucket = []byte("catalog")

type catalogKey struct {
	topic topic
	id    ID
}

func (k catalogKey) bytes() []byte {
	return binary.BigEndian.AppendUint64([]byte{byte(k.topic)}, uint64(k.id))
}

// records are values by key. In a change, nil deletes.
type records map[catalogKey][]byte

func encodeNumber(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

func decodeNumber(value []byte) uint64 {
	if len(value) == 0 {
		return 0
	}
	return binary.BigEndian.Uint64(value)
}

// catalog is a small bbolt file, checked whole when it is opened and then read from RAM.
type catalog struct {
	db      *bolt.DB
	writing sync.Mutex
	mu      sync.RWMutex
	records records
}

func openCatalog(d disk, format int) (*catalog, error) {
	path := d.path(catalogFile)
	if !d.has(catalogFile) {
		if err := createCatalog(d, format); err != nil {
			return nil, err
		}
	}
	c := &catalog{records: records{}}
	err := distrusting(path, func() error { return c.load(path, format) })
	if err == nil {
		err = d.roomForUpkeep()
	}
	if err == nil {
		c.db, err = openBolt(path, false)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// openBolt keeps no list of free pages on disk: nothing would show that it was damaged before it was too late.
// The directory's lock has been taken, so the timeout only guards against waiting for ever on a stray tool.
func openBolt(path string, readOnly bool) (*bolt.DB, error) {
	return bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second, ReadOnly: readOnly, NoFreelistSync: true})
}

// createCatalog builds the catalog under another name, so that one that exists is always whole.
func createCatalog(d disk, format int) error {
	if d.has(journalDir) {
		return corrupt("%s is missing, though there is a journal beside it", d.path(catalogFile))
	}
	draft := d.path(catalogFile + ".new")
	if err := errors.Join(d.roomForUpkeep(), os.RemoveAll(draft)); err != nil {
		return err
	}
	db, err := openBolt(draft, false)
	if err != nil {
		return err
	}
	c := catalog{db: db, records: records{}}
	if err := errors.Join(c.change(records{{topic: topicFormat}: encodeNumber(uint64(format))}), db.Close()); err != nil {
		return err
	}
	return errors.Join(os.Rename(draft, d.path(catalogFile)), syncDir(string(d)))
}

// load reads and checks every record without writing to the file.
func (c *catalog) load(path string, format int) error {
	db, err := openBolt(path, true)
	if errors.Is(err, fs.ErrPermission) {
		return err
	} else if err != nil {
		return corrupt("%s: %v", path, err)
	}
	defer db.Close()
	return db.View(func(tx *bolt.Tx) error {
		bucket, formatKey := tx.Bucket(catalogBucket), catalogKey{topic: topicFormat}.bytes()
		if value, ok := unseal(formatKey, bucket.Get(formatKey)); ok && decodeNumber(value) > uint64(format) {
			return fmt.Errorf("%w: it has format %d, and this version reads up to %d", ErrNewerFormat, decodeNumber(value), format)
		}
		var sum uint64
		err := bucket.ForEach(func(k, sealed []byte) error {
			value, ok := unseal(k, sealed)
			if !ok || !bytes.Equal(bucket.Get(k), sealed) { // a lookup takes the branches, which a scan does not
				return corrupt("a record in %s fails its checksum", path)
			}
			key := catalogKey{topic(k[0]), ID(decodeNumber(k[1:]))}
			if c.records[key] = bytes.Clone(value); key.topic != topicSum {
				sum += uint64(checksum(k, value))
			}
			return nil
		})
		if err == nil && (sum == 0 || sum != decodeNumber(c.records[catalogKey{topic: topicSum}])) {
			err = corrupt("records are missing from %s", path)
		}
		return err
	})
}

func (c *catalog) get(t topic, id ID) []byte {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.records[catalogKey{t, id}]
}

func (c *catalog) list(t topic) map[ID][]byte {
	c.mu.RLock()
	defer c.mu.RUnlock()
	found := map[ID][]byte{}
	for key, value := range c.records {
		if key.topic == t {
			found[key.id] = value
		}
	}
	return found
}

// change applies all the changes or none.
func (c *catalog) change(changes records) error {
	return c.update(func() records { return changes })
}

// update applies the changes that plan returns, with no other change in between.
func (c *catalog) update(plan func() records) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	changes := plan()
	if len(changes) == 0 {
		return nil
	}
	sumKey := catalogKey{topic: topicSum}
	sum := decodeNumber(c.records[sumKey])
	for key, value := range changes {
		if old, ok := c.records[key]; ok {
			sum -= uint64(checksum(key.bytes(), old))
		}
		if value != nil {
			sum += uint64(checksum(key.bytes(), value))
		}
	}
	changes[sumKey] = encodeNumber(sum)
	err := c.db.Update(func(tx *bolt.Tx) error { return write(tx, changes) })
	if err == nil {
		// When its newer meta page is damaged, bbolt falls back to the older one unsaid. An empty commit makes them agree.
		err = c.db.Update(func(*bolt.Tx) error { return nil })
	}
	// A commit that failed may have taken effect all the same, so RAM follows the file.
	if err = errors.Join(err, c.db.View(func(tx *bolt.Tx) error { return c.reread(tx, changes) })); err != nil {
		return fmt.Errorf("writing the catalog: %w", err)
	}
	return nil
}

func (c *catalog) reread(tx *bolt.Tx, changes records) error {
	bucket := tx.Bucket(catalogBucket)
	if bucket == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for key := range changes {
		if sealed := bucket.Get(key.bytes()); sealed != nil {
			c.records[key] = bytes.Clone(sealed[checksumBytes:])
		} else {
			delete(c.records, key)
		}
	}
	return nil
}

func write(tx *bolt.Tx, changes records) error {
	bucket, err := tx.CreateBucketIfNotExists(catalogBucket)
	for key, value := range changes {
		switch k := key.bytes(); {
		case err != nil:
		case value == nil:
			err = bucket.Delete(k)
		default:
			err = bucket.Put(k, seal(k, value))
		}
	}
	return err
}
