package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/migrations"
	"github.com/basindb/basin/row"
	"github.com/basindb/basin/storage"
)

func flipBitAt(t testing.TB, path string, offset int64) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	testbed.Check(t, err)
	defer file.Close()
	var one [1]byte
	_, err = file.ReadAt(one[:], offset)
	testbed.Check(t, err)
	one[0] ^= 1 << (offset % 8)
	_, err = file.WriteAt(one[:], offset)
	testbed.Check(t, err)
}

// image is the files of a data directory, each without the zeros that end it.
type image map[string]imageFile

type imageFile struct {
	data []byte
	size int64
}

func takeImage(t testing.TB, dir string) image {
	const enough = 1 << 20 // all that these tests write
	taken := image{}
	testbed.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "ballast" {
			return err
		}
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		defer file.Close()
		data, readErr := io.ReadAll(io.LimitReader(file, enough))
		size, err := file.Seek(0, io.SeekEnd)
		taken[name] = imageFile{bytes.TrimRight(data, "\x00"), size}
		return errors.Join(readErr, err)
	}))
	return taken
}

func (img image) lay(t testing.TB, dir string) {
	testbed.Check(t, os.RemoveAll(dir))
	for name, file := range img {
		path := filepath.Join(dir, name)
		testbed.Check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, file.data, 0o600), os.Truncate(path, file.size)))
	}
}

// killedDirectory returns what a kill leaves of three ledgers, and what they hold. Their entries and snapshots lie
// in tables, in value logs and in the memtables' logs.
func killedDirectory(t testing.TB) (image, map[string][]float64) {
	bed, held := testbed.Open(t, t.TempDir(), plainLedger), map[string][]float64{}
	for round := range 2 {
		for _, name := range []string{"a", "b", "c"} {
			bed.Create(name, ledgerSettings)
			for i, n := range []int{3, 200, 2, 150} {
				values := series(len(held[name]), n)
				bed.Learn(name, numbers(values...))
				if held[name] = append(held[name], values...); i == 1 && name <= []string{"b", "a"}[round] {
					bed.Sleep(name)
					held[name] = append(held[name], sleepMark)
				}
			}
		}
		if round == 0 {
			bed.Crash()
			bed.Start()
		}
	}
	// The journals' files are taken as they are now, and the catalog once it has marked where they end.
	img := takeImage(t, bed.Dir)
	bed.Crash()
	img["catalog.db"] = takeImage(t, bed.Dir)["catalog.db"]
	return img, held
}

// outcome opens a damaged directory, and fails the test if it gives other contents without saying so.
func outcome(t testing.TB, dir string, held map[string][]float64) string {
	store, err := migrations.Open(dir, testbed.Quiet)
	if err != nil {
		if !strings.Contains(err.Error(), dir) {
			t.Errorf("the error names no file: %v", err)
		}
		return "refused"
	}
	defer store.Close()
	e, err := engine.Open(store, []memory.Kind{plainLedger}, testbed.Quiet)
	testbed.Check(t, err)
	defer e.Close()
	damaged := 0
	for name, want := range held {
		m, err := e.Memory(name)
		testbed.Check(t, err)
		switch got, err := contents(m); {
		case err != nil && strings.Contains(err.Error(), dir) && strings.Contains(err.Error(), fmt.Sprintf("%q is damaged", name)):
			damaged++
		case err != nil || !slices.Equal(got, want):
			t.Errorf("%s holds %d numbers for %d, with the error %v", name, len(got), len(want), err)
		}
	}
	return []string{"harmless", "one-reported", "several-reported"}[min(damaged, 2)]
}

// damageEachFile flips a bit in, and cuts off, each file so many times, and counts the outcomes.
func damageEachFile(t testing.TB, times int) map[string]int {
	img, held := killedDirectory(t)
	dir, random, outcomes := filepath.Join(t.TempDir(), "data"), rand.New(rand.NewPCG(1, 2)), map[string]int{}
	if img.lay(t, dir); outcome(t, dir, held) != "harmless" {
		t.Fatal("the directory is damaged to begin with")
	}
	for _, name := range slices.Sorted(maps.Keys(img)) {
		if len(img[name].data) == 0 {
			continue
		}
		for i := range 2 * times {
			img.lay(t, dir)
			data := img[name].data
			offset := random.IntN(len(data))
			for i%2 == 0 && data[offset] == 0 && random.IntN(200) > 0 { // mostly where something is written
				offset = random.IntN(len(data))
			}
			if path := filepath.Join(dir, name); i%2 == 0 {
				flipBitAt(t, path, int64(offset))
			} else {
				testbed.Check(t, os.Truncate(path, int64(offset)))
			}
			result := outcome(t, dir, held)
			if result == "several-reported" && i%2 == 0 && filepath.Ext(name) == ".vlog" {
				t.Error("one damaged value harmed several memories")
			}
			if outcomes[result]++; t.Failed() {
				t.Fatalf("with %s damaged at %d (cut off: %v)", name, offset, i%2 == 1)
			}
		}
	}
	return outcomes
}

func TestDamageIsHarmlessOrReported(t *testing.T) {
	t.Parallel()
	if outcomes := damageEachFile(t, 3); len(outcomes) != 4 {
		t.Errorf("not every outcome came up: %v", outcomes)
	}
}

func BenchmarkDamage(b *testing.B) {
	for b.Loop() {
		for outcome, n := range damageEachFile(b, 60) {
			b.ReportMetric(float64(n), outcome)
		}
	}
}

func TestRepairKeepsWhatIsGood(t *testing.T) {
	img, held := killedDirectory(t)
	dir := t.TempDir()
	img.lay(t, dir)
	// The last entry of c, and the only snapshot of b.
	journal := slices.Max(slices.DeleteFunc(slices.Collect(maps.Keys(img)), func(name string) bool {
		return !strings.HasPrefix(name, "journal/0") || !strings.HasSuffix(name, ".vlog")
	}))
	for _, name := range []string{journal, "snapshots/000001.vlog"} {
		flipBitAt(t, filepath.Join(dir, name), int64(len(img[name].data)-100))
	}
	found := repair(t, dir, plainLedger)
	if a, b, c := found[0], found[1], found[2]; a.Damage != nil || !errors.Is(b.Damage, storage.ErrCorrupt) || b.Rows != 0 || c.End-c.Kept != 1 {
		t.Errorf("found %+v", found)
	}
	held["b"], held["c"] = nil, held["c"][:len(held["c"])-150]
	if got := outcome(t, dir, held); got != "harmless" {
		t.Errorf("after the repair: %s", got)
	}
}

// repair runs a repair with the given kind.
func repair(t *testing.T, dir string, kind memory.Kind) []engine.Finding {
	store, err := migrations.Open(dir, testbed.Quiet)
	testbed.Check(t, err)
	found, err := engine.Repair(store, []memory.Kind{kind})
	testbed.Check(t, errors.Join(err, store.Close()))
	return found
}

func TestRepairKeepsTheLatestSettings(t *testing.T) {
	bed := openLedgers(t, "m")
	bed.Learn("m", numbers(series(0, 500)...))
	testbed.Check(t, bed.Memory("m").Change(api.SettingsChange{Fields: map[string]api.FieldType{"secret": api.FieldTypeIgnore}}))
	bed.Stop()
	flipBitAt(t, bed.Dir+"/snapshots/000001.vlog", 1000)
	repair(t, bed.Dir, plainLedger)
	bed.Start()
	bed.Learn("m", memtest.JSON(`{"n":1,"secret":2}`))
	expectContents(t, bed.Memory("m"), 1)
}

func TestRepairLeavesSoundDataThatItCannotLoad(t *testing.T) {
	bed := openLedgers(t, "m")
	bed.Learn("m", numbers(1))
	bed.Stop()
	unable := plainLedger
	unable.New = func(api.Settings) memory.Memory { return &unrestorable{} }
	if found := repair(t, bed.Dir, unable); !found[0].Beyond {
		t.Errorf("found %+v", found)
	}
	bed.Start()
	expectContents(t, bed.Memory("m"), 1)
}

type unrestorable struct{ ledger }

func (*unrestorable) Restore(*row.Schema, []byte, pace.Pace) error { return testbed.ErrInjected }

func TestASleepKeepsTheJournalIfItsSnapshotDoesNotLoad(t *testing.T) {
	unable := plainLedger
	unable.New = func(api.Settings) memory.Memory { return &unrestorable{ledger{pause: func() {}}} }
	bed := testbed.Open(t, t.TempDir(), unable)
	m := bed.Create("m", ledgerSettings)
	bed.Learn("m", numbers(1))
	if m.Sleep(&api.SleepReport{}) == nil {
		t.Error("the sleep succeeded")
	}
	bed.Crash()
	expectContents(t, testbed.Open(t, bed.Dir, plainLedger).Memory("m"), 1, sleepMark)
}
