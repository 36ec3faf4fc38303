package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
)

// unfinishedFile marks a directory that Build has not completed, so that a kill cannot leave one that opens with
// memories missing. The directory may be a mount point, which rules out building beside it and renaming.
const unfinishedFile = "UNFINISHED"

// Build makes a data directory with the content that fill gives it. The directory must be empty or absent, and is left so
// on failure.
func Build(dir string, format int, fill func(*Store) error) (err error) {
	d := disk(dir)
	present, err := os.ReadDir(dir)
	absent := errors.Is(err, fs.ErrNotExist)
	if err != nil && !absent {
		return err
	}
	for _, entry := range present {
		if entry.Name() != "lost+found" {
			return fmt.Errorf("%s is not empty; name a new directory", dir)
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	marker, err := os.OpenFile(d.path(unfinishedFile), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	err = errors.Join(marker.Close(), syncDir(dir))
	var store *Store
	if err == nil {
		store, err = open(dir, format, slog.New(slog.DiscardHandler))
	}
	if err == nil {
		err = errors.Join(fill(store), store.Close())
	}
	if err == nil {
		return errors.Join(os.Remove(d.path(unfinishedFile)), syncDir(dir))
	}
	for _, name := range []string{journalDir, snapshotsDir, catalogFile, ballastFile, lockFile, unfinishedFile} {
		err = errors.Join(err, os.RemoveAll(d.path(name)))
	}
	if absent {
		err = errors.Join(err, os.Remove(dir))
	}
	return err
}

// Exists says whether dir is a data directory, sound or not.
func Exists(dir string) bool { return disk(dir).has(catalogFile) || disk(dir).has(journalDir) }
