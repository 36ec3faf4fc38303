package storage

import (
	"os"
	"syscall"
)

// reserve allocates blocks to a file without writing them, where the filesystem can.
func reserve(file *os.File, bytes int64) { _ = syscall.Fallocate(int(file.Fd()), 0, 0, bytes) }
