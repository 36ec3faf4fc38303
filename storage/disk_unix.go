//go:build unix

package storage

import (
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

func syncOpenDir(dir *os.File) error { return dir.Sync() }
