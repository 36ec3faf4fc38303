package storage

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
	sst "github.com/dgraph-io/badger/v4/table"
)

// What Badger's files are like.
const (
	valueLogName     = "%06d.vlog"
	valueLogHeader   = 20      // bytes, of which all may be zero
	valueLogChecksum = 4       // bytes at the end of each value
	discardFileBytes = 1 << 20 // the least size of its statistics on garbage
)

// prepareFiles deals with the files on which Badger's Open would fail, crash or do harm.
func prepareFiles(opts badger.Options) error {
	files, err := os.ReadDir(opts.Dir)
	if err != nil {
		return err
	}
	listed, err := listedTables(opts)
	if err != nil {
		return err
	}
	newestLog := 0
	for _, file := range files {
		path := filepath.Join(opts.Dir, file.Name())
		id, isTable := sst.ParseFileID(path)
		var number int
		switch _, live := listed[id]; {
		case isTable && live:
			err = distrusting(path, func() error { return verifyTable(path, id) })
		case file.Name() == "DISCARD":
			_, err = removeIfShort(path, discardFileBytes)
		case filepath.Ext(path) == ".mem":
			_, err = removeIfShort(path, 1) // left by a kill between creating a file and sizing it
		case filepath.Ext(path) == ".vlog":
			if _, err = fmt.Sscanf(file.Name(), "%d.vlog", &number); err == nil {
				newestLog, err = max(newestLog, number), trimValueLog(path)
			}
		}
		if err != nil {
			return err
		}
	}
	if newestLog == 0 {
		return nil
	}
	// Open cuts the newest value log off at its first damaged value, with all that lies behind. So let an empty one be newest.
	return os.WriteFile(filepath.Join(opts.Dir, fmt.Sprintf(valueLogName, newestLog+1)), make([]byte, valueLogHeader), 0o600)
}

// listedTables reads the manifest, since a table that is not in it may be half written.
func listedTables(opts badger.Options) (map[uint64]badger.TableManifest, error) {
	path := filepath.Join(opts.Dir, badger.ManifestFilename)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	manifest, _, err := badger.ReplayManifestFile(file, 0, opts)
	if err != nil {
		return nil, corrupt("%s: %v", path, err)
	}
	return manifest.Tables, nil
}

// verifyTable reads a table here, where a panic can be caught. Badger does it on goroutines of its own. The file is
// not mapped, since OpenTable unmaps it after some errors and not after others.
func verifyTable(path string, id uint64) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	table, err := sst.OpenInMemoryTable(data, id, &sst.Options{})
	if err == nil {
		err = table.VerifyChecksum()
	}
	if err != nil {
		return corrupt("%s: %.200v", path, err)
	}
	return nil
}

// removeIfShort returns the size of the file, or 0 if it is gone.
func removeIfShort(path string, least int64) (size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	if info.Size() < least {
		return 0, os.Remove(path)
	}
	return info.Size(), nil
}

// trimValueLog drops the unwritten end that a kill leaves on a value log, which would hide how much of it is garbage.
func trimValueLog(path string) error {
	size, err := removeIfShort(path, valueLogHeader)
	if size == 0 {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	const blockBytes = 64 << 10
	block, zeros, end := make([]byte, blockBytes), make([]byte, blockBytes), size
	for end > 0 {
		tail := block[:min(end, blockBytes)]
		if _, err := file.ReadAt(tail, end-int64(len(tail))); err != nil {
			return err
		}
		if end -= int64(len(tail)); !bytes.Equal(tail, zeros[:len(tail)]) {
			end += int64(len(bytes.TrimRight(tail, "\x00")))
			break
		}
	}
	if end > valueLogHeader {
		end += valueLogChecksum // the last of which may be zeros
	}
	if end = max(end, valueLogHeader); end < size {
		return os.Truncate(path, end)
	}
	return nil
}
