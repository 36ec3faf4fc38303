package storage

import (
	"encoding/binary"
	"hash/crc32"
	"runtime/debug"
)

const checksumBytes = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// seal returns the parts of a value behind a checksum. That covers the key too, so a value cannot pass for another.
func seal(key []byte, parts ...[]byte) []byte {
	size := checksumBytes
	for _, part := range parts {
		size += len(part)
	}
	sealed := make([]byte, checksumBytes, size)
	for _, part := range parts {
		sealed = append(sealed, part...)
	}
	binary.BigEndian.PutUint32(sealed, checksum(key, sealed[checksumBytes:]))
	return sealed
}

func unseal(key, sealed []byte) (value []byte, ok bool) {
	if len(sealed) < checksumBytes {
		return nil, false
	}
	value = sealed[checksumBytes:]
	return value, binary.BigEndian.Uint32(sealed) == checksum(key, value)
}

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

// distrusting runs a read of the file at path. Badger and bbolt trust the offsets in their files, so damage can
// make them panic or touch unmapped memory; either becomes ErrCorrupt.
func distrusting(path string, read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = corrupt("%s cannot be read: %.200v", path, cause)
		}
	}()
	return read()
}
