//go:build !linux

package storage

import "os"

// reserve does nothing: only Linux gets a ballast.
func reserve(*os.File, int64) {}
