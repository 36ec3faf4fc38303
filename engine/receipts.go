package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/row"
)

// RememberedKeys is how many idempotency keys a memory keeps: half a minute's worth at the most requests that a
// server takes, and years' worth at usual rates.
const RememberedKeys = 1 << 19

type (
	keyHash  [16]byte
	bodyHash [8]byte
)

// receiptBytes is the size of a stored receipt: the two hashes, then the two counts in big-endian.
const receiptBytes = len(keyHash{}) + len(bodyHash{}) + 4 + 4

// receipt records that a request with an idempotency key was learned.
type receipt struct {
	key              keyHash
	body             bodyHash
	learned, skipped uint32
}

func newReceipt(key string, body row.Body) *receipt {
	ofKey, ofBody := sha256.Sum256([]byte(key)), sha256.New()
	ofBody.Write([]byte{byte(body.Format), byte(body.Delimiter), byte(body.Decimal)})
	ofBody.Write(body.Data)
	return &receipt{key: keyHash(ofKey[:]), body: bodyHash(ofBody.Sum(nil))}
}

// bytes returns nil for a request that had no key.
func (r *receipt) bytes() []byte {
	if r == nil {
		return nil
	}
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(slices.Concat(r.key[:], r.body[:]), r.learned), r.skipped)
}

func decodeReceipt(stored []byte) receipt {
	body := stored[len(keyHash{}):]
	counts := body[len(bodyHash{}):]
	return receipt{keyHash(stored), bodyHash(body), binary.BigEndian.Uint32(counts), binary.BigEndian.Uint32(counts[4:])}
}

// repeatedBy answers a later request under the same key.
func (r receipt) repeatedBy(repeat *receipt) (api.Learned, error) {
	if repeat.body != r.body {
		return api.Learned{}, api.Errorf(api.CodeKeyReused, "this Idempotency-Key was used with another body; give each batch of rows a key of its own")
	}
	return api.Learned{Learned: int(r.learned), Skipped: int(r.skipped), Replayed: true}, nil
}

// receipts is a ring of the latest receipts, in their stored form.
type receipts struct {
	ring   []byte
	oldest int // the offset that is overwritten next, once the ring is full
	at     map[keyHash]int32
}

func (rs *receipts) find(r *receipt) (receipt, bool) {
	if r != nil {
		if at, ok := rs.at[r.key]; ok {
			return decodeReceipt(rs.ring[at:]), true
		}
	}
	return receipt{}, false
}

// add takes any number of stored receipts, oldest first.
func (rs *receipts) add(stored []byte) {
	for one := range slices.Chunk(stored, receiptBytes) {
		if rs.at == nil {
			rs.at = map[keyHash]int32{}
		}
		at := len(rs.ring)
		if at < RememberedKeys*receiptBytes {
			rs.ring = append(rs.ring, one...)
		} else {
			at, rs.oldest = rs.oldest, (rs.oldest+receiptBytes)%len(rs.ring)
			delete(rs.at, keyHash(rs.ring[at:]))
			copy(rs.ring[at:], one)
		}
		rs.at[keyHash(one)] = int32(at)
	}
}

// bytes returns the stored receipts, oldest first.
func (rs *receipts) bytes() []byte { return slices.Concat(rs.ring[rs.oldest:], rs.ring[:rs.oldest]) }

// heapBytes counts the map as about as large as the ring.
func (rs *receipts) heapBytes() int { return 2 * len(rs.ring) }
