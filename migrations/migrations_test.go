package migrations

import (
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"testing"

	"github.com/basindb/basin/storage"
)

var quiet = slog.New(slog.DiscardHandler)

// create makes a directory of the given format.
func create(t *testing.T, format int) string {
	dir := t.TempDir()
	store, err := storage.Open(dir, format, quiet)
	if err == nil {
		err = store.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	dir := create(t, Current()+1)
	modified := func() map[string]int64 {
		times := map[string]int64{}
		err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
			info, err := fs.Stat(os.DirFS(dir), name)
			if err == nil {
				times[name] = info.ModTime().UnixNano()
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return times
	}
	before := modified()
	if _, err := Open(dir, quiet); !errors.Is(err, storage.ErrNewerFormat) || !maps.Equal(before, modified()) {
		t.Errorf("got %v, and files %v that were %v", err, modified(), before)
	}
}

func TestAStepRunsUntilItHasSucceededOnce(t *testing.T) {
	dir, runs, released := create(t, Current()), 0, steps
	defer func() { steps = released }()
	steps = append(steps, func(*storage.Store) error {
		if runs++; runs == 1 {
			return os.ErrInvalid
		}
		return nil
	})
	for try := range 3 {
		store, err := Open(dir, quiet)
		if err == nil {
			err = store.Close()
		}
		if (err != nil) != (try == 0) {
			t.Errorf("start %d: %v", try, err)
		}
	}
	if runs != 2 {
		t.Errorf("the step ran %d times", runs)
	}
}
