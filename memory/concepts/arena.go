package concepts

import "math/bits"

const (
	// offsetBits of an address locate a table within its chunk; the rest name the chunk.
	offsetBits = 14
	// A new chunk adds this fraction of what is held, within the bounds below, so that little lies unused.
	chunkDivisor = 8
	minChunk     = 32
	maxChunk     = 1 << offsetBits
	// Tables longer than this get a chunk of their own, which the garbage collector takes when they outgrow it.
	maxShared = 1<<6 + leaders
)

// address locates a table in an arena.
type address uint32

// arena holds the tables of the path trees in chunks that never move. Nodes refer to their children by address,
// which is a sixth the size of a slice and gives the garbage collector nothing to scan.
type arena struct {
	chunks []table[branching]
	open   table[branching] // the unused end of the newest shared chunk
	next   address          // of open
	free   [8][]address     // outgrown tables, by the bit length of their size
	slots  int              // in tables that are in use
}

func (a *arena) table(at address, size int) table[branching] {
	return a.chunks[at>>offsetBits][at%maxChunk:][:size]
}

// allocate returns the address of an empty table.
func (a *arena) allocate(size int) address {
	a.slots += size
	if size > maxShared {
		return a.addChunk(size)
	}
	if free := &a.free[bits.Len(uint(size))]; len(*free) > 0 {
		at := (*free)[len(*free)-1]
		*free = (*free)[:len(*free)-1]
		clear(a.table(at, size))
		return at
	}
	if len(a.open) < size {
		a.next = a.addChunk(max(size, minChunk, min(a.slots/chunkDivisor, maxChunk)))
		a.open = a.chunks[len(a.chunks)-1]
	}
	at := a.next
	a.open, a.next = a.open[size:], at+address(size)
	return at
}

func (a *arena) addChunk(size int) address {
	a.chunks = append(a.chunks, make(table[branching], size))
	return address(len(a.chunks)-1) << offsetBits
}

// release takes back a table that has been outgrown.
func (a *arena) release(at address, size int) {
	a.slots -= size
	if size > maxShared {
		a.chunks[at>>offsetBits] = nil
	} else if size > 0 {
		class := bits.Len(uint(size))
		a.free[class] = append(a.free[class], at)
	}
}
