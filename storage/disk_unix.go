//go:build unix

package storage

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

func freeSpace(dir string) (int64, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(dir, &stat)
	return int64(stat.Bavail) * int64(stat.Bsize), err //nolint:unconvert // the types differ by system
}

func blockBytes(info fs.FileInfo) int64 {
	const statBlock = 512
	return info.Sys().(*syscall.Stat_t).Blocks * statBlock
}

// syncDir makes the names in a directory durable, which Badger leaves undone for the files that it adds.
func syncDir(dir string) error {
	file, err := os.Open(dir)
	if errors.Is(err, fs.ErrPermission) {
		return nil // the parent of a directory that was made for us
	} else if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
