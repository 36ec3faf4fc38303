package storage

import (
	"bytes"
	"errors"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/dgraph-io/badger/v4"
)

var quiet = slog.New(slog.DiscardHandler)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a store with one memory.
type fixture struct {
	*Store
	t   *testing.T
	dir string
	id  ID
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, dir: t.TempDir()}
	f.open()
	t.Cleanup(func() { _ = f.Close() })
	f.id = f.define()
	return f
}

func (f *fixture) open() {
	var err error
	f.Store, err = Open(f.dir, 1, quiet)
	check(f.t, err)
}

func (f *fixture) define() ID {
	id, err := f.Define([]byte("a memory"))
	check(f.t, err)
	return id
}

func (f *fixture) entries(id ID, after uint64) (entries [][]byte, err error) {
	err = f.Read(id, after, func(entry []byte) error {
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

func (f *fixture) expect(id ID, after uint64, want [][]byte) {
	f.t.Helper()
	if got, err := f.entries(id, after); err != nil || !slices.EqualFunc(got, want, bytes.Equal) {
		f.t.Errorf("read %d entries for %d, %v", len(got), len(want), err)
	}
}

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n), byte(n >> 8)}).Read(data)
	return data
}

func TestEntriesOfAnySizeComeBack(t *testing.T) {
	f := newFixture(t)
	entries := [][]byte{noise(1), noise(partBytes), noise(partBytes + 1), noise(20 << 20), noise(300)}
	check(t, errors.Join(f.Append(f.id, 1, entries), f.Trim(f.id, 1), f.Close()))
	f.open()
	f.expect(f.id, 1, entries[1:])
	check(t, f.journal.scan(address{id: f.id}, func(item *badger.Item) (bool, error) {
		if item.ValueSize() >= 1<<20 {
			t.Errorf("a record has %d bytes", item.ValueSize())
		}
		return true, nil
	}))
}

// Values just under the threshold count in full towards the limit of a transaction.
func TestAGroupTooLargeForOneTransactionIsSplit(t *testing.T) {
	f, entries := newFixture(t), slices.Repeat([][]byte{noise(1010)}, MaxAppend)
	group := make([]*commit, 20)
	for i := range group {
		group[i] = &commit{}
		for position, entry := range entries {
			group[i].parts = append(group[i].parts, split(address{ID(100 + i), uint64(position + 1)}, entry, nil)...)
		}
	}
	f.commit(group)
	for i, c := range group {
		check(t, c.err)
		f.expect(ID(100+i), 0, entries)
	}
}

func TestWritesGoOnThroughReclaims(t *testing.T) {
	f, entries := newFixture(t), slices.Repeat([][]byte{noise(2000)}, 100)
	var writers sync.WaitGroup
	ids := []ID{f.id, f.define(), f.define(), f.define()}
	for _, id := range ids {
		writers.Go(func() {
			for i := range entries {
				if err := f.Append(id, uint64(i+1), entries[i:i+1]); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range 5 {
		doomed := f.define()
		check(t, errors.Join(f.Append(doomed, 1, entries), f.Drop(doomed)))
		_, err := f.Reclaim()
		check(t, err)
	}
	writers.Wait()
	for _, id := range ids {
		f.expect(id, 0, entries)
	}
}

func TestSpaceComesBack(t *testing.T) {
	f, block := newFixture(t), noise(6<<20)
	for cycle := range uint64(4) {
		check(t, errors.Join(f.Append(f.id, cycle+1, [][]byte{block}), f.SaveSnapshot(f.id, cycle+1, block, nil), f.Trim(f.id, cycle+1)))
		_, err := f.Reclaim()
		if check(t, err); f.Allocated() > 7<<20 {
			t.Fatalf("cycle %d: %d bytes on disk for %d", cycle, f.Allocated(), len(block))
		}
	}
	if snapshot, position, err := f.Snapshot(f.id); err != nil || position != 4 || !bytes.Equal(snapshot, block) {
		t.Errorf("the snapshot at %d is not the same: %v", position, err)
	}
}

func TestADroppedMemoryLeavesNoBytesEvenAfterARestart(t *testing.T) {
	f, secret := newFixture(t), []byte("0123-secret-4567")
	kept, large := f.define(), slices.Concat(secret, noise(2000))
	check(t, errors.Join(f.Append(kept, 1, [][]byte{noise(1 << 20)}), f.Append(f.id, 1, [][]byte{secret, large}), f.SaveSnapshot(f.id, 2, large, nil)))
	check(t, errors.Join(f.Drop(f.id), f.Close()))
	f.open()
	_, err := f.Reclaim()
	check(t, errors.Join(err, f.Close()))
	check(t, filepath.WalkDir(f.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == ballastFile {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, secret) {
			t.Errorf("%s still holds the rows", path)
		}
		return err
	}))
	f.open()
	f.expect(kept, 0, [][]byte{noise(1 << 20)})
}

func TestMissingEntriesAreMissed(t *testing.T) {
	for lost := range uint64(3) {
		f := newFixture(t)
		check(t, f.Append(f.id, 1, [][]byte{{1}, {2}, {3}}))
		check(t, errors.Join(f.journal.remove(f.id, func(at address) bool { return at.number == lost+1 }), f.Close()))
		f.open()
		if got, err := f.entries(f.id, 0); !errors.Is(err, ErrCorrupt) || len(got) != int(lost) {
			t.Errorf("without entry %d: %v, %v", lost+1, got, err)
		}
	}
}

func TestAFailedSyncEndsWrites(t *testing.T) {
	f := newFixture(t)
	check(t, f.Append(f.id, 1, [][]byte{{1}}))
	// A sync cannot be made to fail, so this takes the message from Badger's own source.
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/dgraph-io/badger/v4").Output()
	check(t, err)
	source, err := os.ReadFile(filepath.Join(string(bytes.TrimSpace(dir)), "value.go"))
	check(t, err)
	message := regexp.MustCompile(`curlf.Sync\(\); err != nil {\s*vlog.opt.Errorf\("(.*)", err\)`).FindSubmatch(source)[1]
	f.snapshots.db.Opts().Logger.Errorf(string(message), os.ErrInvalid)
	if f.Append(f.id, 2, [][]byte{{2}}) == nil || f.Failure() == nil {
		t.Error("a write was acknowledged")
	}
	f.expect(f.id, 0, [][]byte{{1}})
}

func TestEmptyFilesFromAKillAreCleared(t *testing.T) {
	f := newFixture(t)
	check(t, errors.Join(f.Append(f.id, 1, [][]byte{noise(2000)}), f.Close()))
	for _, name := range []string{"00009.mem", "000009.vlog", "000009.sst"} {
		check(t, os.WriteFile(filepath.Join(f.dir, journalDir, name), nil, 0o600))
	}
	f.open()
	f.expect(f.id, 0, [][]byte{noise(2000)})
}

func TestOneProcessAtATime(t *testing.T) {
	if _, err := Open(newFixture(t).dir, 1, quiet); !errors.Is(err, ErrLocked) {
		t.Errorf("got %v", err)
	}
}

func TestTheCatalogSurvivesTheLossOfEitherMetaPage(t *testing.T) {
	for page := range 2 {
		f := newFixture(t)
		check(t, f.Close())
		path := filepath.Join(f.dir, catalogFile)
		content, err := os.ReadFile(path)
		check(t, err)
		content[page*os.Getpagesize()+40] ^= 1
		check(t, os.WriteFile(path, content, 0o600))
		if f.open(); f.Definitions()[f.id] == nil {
			t.Errorf("without meta page %d the memory is gone", page)
		}
	}
}

func TestALostCatalogIsNotStartedAfresh(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(dir, 1, quiet)
	check(t, err)
	check(t, errors.Join(s.Close(), os.Remove(filepath.Join(dir, catalogFile))))
	if _, err := Open(dir, 1, quiet); !errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func TestAnUnfinishedBuildDoesNotOpen(t *testing.T) {
	dir, copied := t.TempDir(), t.TempDir()
	check(t, Build(dir, 1, func(s *Store) error {
		for _, name := range []string{catalogFile, unfinishedFile} { // as a kill would leave them
			check(t, os.Link(s.disk.path(name), filepath.Join(copied, name)))
		}
		return nil
	}))
	if s, err := Open(copied, 1, quiet); err == nil {
		t.Errorf("it opened, and closed with %v", s.Close())
	}
}
