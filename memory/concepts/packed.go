package concepts

import (
	"encoding/binary"
	"math"
)

// packed is a list of numbers as unsigned varints. Most take one byte, so a snapshot of millions needs little
// room beside the memory while it is written or read.
type packed []byte

func (p *packed) put(numbers ...uint32) {
	for _, n := range numbers {
		*p = binary.AppendUvarint(*p, uint64(n))
	}
}

// unpacker reads a packed list. Once it has failed it returns only zeros.
type unpacker struct {
	rest   packed
	failed bool
}

// upTo takes a number, and fails if there is none or it passes the limit.
func (u *unpacker) upTo(limit uint32) uint32 {
	n, length := binary.Uvarint(u.rest)
	if length <= 0 || n > uint64(limit) {
		u.rest, u.failed = nil, true
		return 0
	}
	u.rest = u.rest[length:]
	return uint32(n)
}

func (u *unpacker) weight() weight { return weight(u.upTo(math.MaxUint32)) }

// size takes the length of a list that follows, which cannot be more than the bytes that are left.
func (u *unpacker) size() uint32 { return u.upTo(uint32(min(uint64(len(u.rest)), math.MaxUint32))) }

// itemAfter takes an item that is stored as its distance from the last, and fails unless it is above that and
// below the bound.
func (u *unpacker) itemAfter(last item, bound int) item {
	step := item(u.upTo(uint32(bound-1) - uint32(last)))
	u.require(step > 0)
	return last + step
}

func (u *unpacker) require(condition bool) {
	if !condition {
		u.rest, u.failed = nil, true
	}
}

// finished says whether the list was sound and has been read to its end.
func (u *unpacker) finished() bool { return !u.failed && len(u.rest) == 0 }
