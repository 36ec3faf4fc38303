package storage

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

func freeSpace(dir string) (int64, error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	return int64(free), err
}

func blockBytes(info fs.FileInfo) int64 { return info.Size() }

// syncOpenDir does nothing, as Windows cannot sync a directory.
func syncOpenDir(*os.File) error { return nil }
