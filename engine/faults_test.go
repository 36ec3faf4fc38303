package engine_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/storage"
)

// errands is what a client does. It may repeat any step that fails.
func errands() []func(*engine.Engine) error {
	on := func(name string, do func(*engine.Memory) error) func(*engine.Engine) error {
		return func(e *engine.Engine) error {
			m, err := e.Memory(name)
			if err != nil {
				return err
			}
			return do(m)
		}
	}
	create := func(name string) func(*engine.Engine) error {
		return func(e *engine.Engine) error {
			_, _, err := e.Create(name, ledgerSettings)
			return err
		}
	}
	learn := func(name string, values ...float64) func(*engine.Engine) error {
		return on(name, func(m *engine.Memory) error {
			_, err := teach(m, fmt.Sprint(values), numbers(values...))
			return err
		})
	}
	sleep := on("m", func(m *engine.Memory) error {
		if m.Status().Rested {
			return nil
		}
		return m.Sleep(&api.SleepReport{})
	})
	drop := func(e *engine.Engine) error {
		if len(e.Memories()) == 1 {
			return nil
		}
		return e.Delete("doomed")
	}
	return []func(*engine.Engine) error{
		create("m"), create("doomed"), learn("m", 1, 2), learn("doomed", 9), sleep, learn("m", 3, 4), drop,
		(*engine.Engine).Reclaim, learn("m", 5), sleep, learn("m", 6),
	}
}

// Each write fails in turn, before and after it takes effect. The client tries again, and restarts the server if it must.
func TestAFailureAtAnyWriteLosesNothing(t *testing.T) {
	for _, late := range []bool{false, true} {
		t.Run(fmt.Sprint("after taking effect: ", late), func(t *testing.T) {
			t.Parallel()
			for victim := int64(1); survives(t, victim, late); victim++ {
				if t.Failed() {
					t.Fatalf("with write %d failing", victim)
				}
			}
		})
	}
}

// survives runs the errands with one write failing, and says whether there were so many writes.
func survives(t *testing.T, victim int64, late bool) bool {
	bed := openLedgers(t)
	defer bed.Crash()
	var writes atomic.Int64
	bed.Faults.Set(func(_ string, call func() error) error {
		if writes.Add(1) != victim {
			return call()
		}
		if late {
			_ = call()
		}
		return testbed.ErrInjected
	})
	for _, errand := range errands() {
		for try := 0; errand(bed.Engine) != nil; try++ {
			switch try {
			case 1:
				bed.Crash()
				bed.Start()
			case 2:
				t.Fatalf("with write %d failing, a step fails even after a restart", victim)
			}
		}
	}
	bed.Crash()
	bed.Start()
	expectContents(t, bed.Memory("m"), 1, 2, sleepMark, 3, 4, 5, sleepMark, 6)
	if victim == 1 && writes.Load() == 0 {
		t.Error("no write was intercepted")
	}
	if doomed, err := bed.Engine.Memory("doomed"); err == nil {
		t.Errorf("%s is back", doomed.Name())
	}
	return writes.Load() >= victim
}

func TestWritesResumeAfterAFullDisk(t *testing.T) {
	bed := openLedgers(t, "m")
	bed.Learn("m", numbers(1))
	bed.Faults.Set(func(string, func() error) error { return storage.ErrFull })
	_, err := teach(bed.Memory("m"), "k", numbers(2))
	expectCode(t, err, api.CodeDiskFull)
	expectCode(t, bed.Memory("m").Sleep(&api.SleepReport{}), api.CodeDiskFull)
	expectContents(t, bed.Memory("m"), 1)
	bed.Faults.Set(func(_ string, call func() error) error { return call() })
	_, err = teach(bed.Memory("m"), "k", numbers(2))
	testbed.Check(t, err)
	expectContents(t, bed.Memory("m"), 1, 2)
}

func TestReclaimingRewritesWhatItFindsHarmed(t *testing.T) {
	bed := openLedgers(t, "m", "doomed")
	kept := series(0, 1000)
	bed.Learn("doomed", numbers(series(5000, 1000)...))
	bed.Learn("m", numbers(kept...))
	// Badger's collector stops at the damaged value, and deletes the file with the live one behind it.
	flipBitAt(t, bed.Dir+"/journal/000001.vlog", 2000)
	testbed.Check(t, bed.Engine.Delete("doomed"))
	testbed.Check(t, bed.Engine.Reclaim())
	bed.Crash()
	bed.Start()
	expectContents(t, bed.Memory("m"), kept...)
}

func TestReclaimingWaitsForNoMemory(t *testing.T) {
	var bed *testbed.Bed
	bed = testbed.Open(t, t.TempDir(), ledgerKind(func() { // it would deadlock if it waited for the one that naps
		testbed.Check(t, errors.Join(bed.Engine.Delete("doomed"), bed.Engine.Reclaim()))
	}))
	for _, name := range []string{"m", "doomed"} {
		bed.Create(name, ledgerSettings)
		bed.Learn(name, numbers(series(0, 1000)...))
	}
	bed.Learn("m", numbers(napper))
}

func TestAFullDiskSetsOffSnapshotsOfLongJournals(t *testing.T) {
	bed, saved := openLedgers(t, "m"), make(chan struct{})
	m := bed.Memory("m")
	bed.Learn("m", numbers(series(0, 200_000)...))
	bed.Faults.Set(func(method string, call func() error) error {
		switch method {
		case "Define":
			return storage.ErrFull
		case "Trim":
			defer close(saved)
		}
		return call()
	})
	_, _, err := bed.Engine.Create("another", ledgerSettings)
	expectCode(t, err, api.CodeDiskFull)
	<-saved
	if _, position, err := bed.Store.Snapshot(m.ID()); err != nil || position != 1 {
		t.Errorf("the snapshot covers %d entries: %v", position, err)
	}
}
