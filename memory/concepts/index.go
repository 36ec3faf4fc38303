package concepts

import (
	"hash/maphash"
	"math/bits"
)

// keySeed differs between processes, so that nobody can choose keys that collide. It decides only where in an
// index an item lies, on which nothing depends.
var keySeed = maphash.MakeSeed()

// keyIndex finds items by key: an open-addressed hash table whose size is a power of two, at most half full. It
// holds no keys, so it is a fraction of the size of a map, which counts twice while a nap builds the next.
type keyIndex []item

// newKeyIndex returns an index of the keys, which are those of the items from firstItem, with room for n in all.
func newKeyIndex(keys []string, n int) keyIndex {
	index := make(keyIndex, 2<<bits.Len(uint(n)))
	for i, key := range keys {
		*index.slot(keys, key) = firstItem + item(i)
	}
	return index
}

// slot returns where the key's item is, or else the vacant place where it belongs.
func (index keyIndex) slot(keys []string, key string) *item {
	for at := maphash.String(keySeed, key); ; at++ {
		if x := &index[at&uint64(len(index)-1)]; *x == vacant || keys[*x-firstItem] == key {
			return x
		}
	}
}
