package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Badger writes through mapped files, so a full disk kills the process with SIGBUS. Room is therefore checked first.
const (
	// writeFloor is the free space below which new data is refused. It leaves room for upkeep.
	writeFloor = 96 << 20
	// upkeepFloor is what Badger may need to open, close, flush or collect a file.
	upkeepFloor = 32 << 20
	// ballastBytes are held back, to be given up when something else has filled the disk.
	ballastBytes = 2 * upkeepFloor
)

// disk is the path of a data directory.
type disk string

func (d disk) path(name string) string { return filepath.Join(string(d), name) }

func (d disk) has(name string) bool {
	_, err := os.Stat(d.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

func (d disk) require(bytes int64) error {
	free, err := freeSpace(string(d))
	if err == nil && free < bytes {
		err = fmt.Errorf("%w: %d MiB are free and %d are needed", ErrFull, free>>20, bytes>>20)
	}
	return err
}

// roomFor returns ErrFull unless so many bytes of new data may be written.
func (d disk) roomFor(bytes int) error { return d.require(writeFloor + int64(bytes)) }

// roomForUpkeep is for work that frees space or must be done anyway. It gives up the ballast if need be.
func (d disk) roomForUpkeep() error {
	if d.require(upkeepFloor) == nil {
		return nil
	}
	_ = os.Remove(d.path(ballastFile)) // it may be gone already
	return d.require(upkeepFloor)
}

// layBallast makes the ballast file if it is missing and there is room. The store works without it.
func (d disk) layBallast() {
	if d.allocated(ballastFile) >= ballastBytes || d.roomFor(2*ballastBytes) != nil {
		return
	}
	if file, err := os.OpenFile(d.path(ballastFile), os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		reserve(file, ballastBytes)
		_ = file.Close()
	}
}

// allocated sums the blocks of an entry's files. One that vanishes meanwhile counts nothing.
func (d disk) allocated(name string) (bytes int64) {
	_ = filepath.Walk(d.path(name), func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += blockBytes(info)
		}
		return nil
	})
	return bytes
}

// syncDir makes the names in a directory durable.
func syncDir(path string) error {
	dir, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil // the parent of a directory that was made for us
	} else if err != nil {
		return err
	}
	return errors.Join(syncOpenDir(dir), dir.Close())
}
