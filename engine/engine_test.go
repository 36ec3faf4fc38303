package engine_test

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/storage"
)

func TestARequestIsLearnedWholeOrNotAtAll(t *testing.T) {
	bed := openLedgers(t, "m")
	bed.Learn("m", numbers(1))
	_, err := teach(bed.Memory("m"), "", memtest.JSON(`{"n":2} {"n":3,"new":4} {"n":"x"}`))
	expectCode(t, err, api.CodeBadRow)
	bed.Crash()
	bed.Start()
	expectContents(t, bed.Memory("m"), 1)
	if fields := bed.Memory("m").Describe().Fields; len(fields) != 1 {
		t.Errorf("the refused request left fields: %v", fields)
	}
}

func TestOnlyAnEmptyMemoryRefusesRowsThatTeachNothing(t *testing.T) {
	bed := openLedgers(t, "m")
	_, err := teach(bed.Memory("m"), "", memtest.JSON(`{"note":"x"}`))
	expectCode(t, err, api.CodeNothingToLearn)
	bed.Learn("m", numbers(1))
	if got := bed.Learn("m", memtest.JSON(`{"note":"x"} {}`)); got.Learned != 0 || got.Skipped != 2 || !slices.Equal(got.Ignored, []string{"note"}) {
		t.Errorf("got %+v", got)
	}
}

func TestAKeyIsHonouredAcrossRestarts(t *testing.T) {
	bed := openLedgers(t, "m")
	body := memtest.JSON(`{"n":1} {} {"n":2}`)
	for i, restart := range []func(){bed.Crash, bed.Stop, bed.Crash} {
		got, err := teach(bed.Memory("m"), "k", body)
		if err != nil || got.Learned != 2 || got.Skipped != 1 || got.Replayed != (i > 0) {
			t.Errorf("try %d: %+v, %v", i, got, err)
		}
		_, err = teach(bed.Memory("m"), "k", numbers(3))
		expectCode(t, err, api.CodeKeyReused)
		restart()
		bed.Start()
	}
	expectContents(t, bed.Memory("m"), 1, 2)
}

// Whichever requests share a commit, each key counts once, and each is checked against the fields of those before it.
func TestConcurrentRequestsAgreeWithTheirReplay(t *testing.T) {
	const clients, rounds = 16, 20
	bed := openLedgers(t, "m")
	var firsts, commits atomic.Int64
	bed.Faults.Set(func(method string, call func() error) error {
		if method == "Append" {
			commits.Add(1)
		}
		return call()
	})
	m := bed.Memory("m")
	var texts, figures [rounds]atomic.Bool
	var running sync.WaitGroup
	for client := range clients {
		running.Go(func() {
			for round := range rounds {
				if got, err := teach(m, strconv.Itoa(round), numbers(float64(round))); err != nil {
					t.Error(err)
				} else if !got.Replayed {
					firsts.Add(1)
				}
				value, accepted := `"text"`, &texts[round]
				if client%2 == 0 {
					value, accepted = "1", &figures[round]
				}
				if _, err := teach(m, "", memtest.JSON(fmt.Sprintf(`{"n":0,"f%d":%s}`, round, value))); err == nil {
					accepted.Store(true)
				}
			}
		})
	}
	running.Wait()
	for round := range rounds {
		if texts[round].Load() == figures[round].Load() {
			t.Errorf("field f%d took both text and numbers, or neither", round)
		}
	}
	if journalled := int64(rounds + rounds*clients/2); firsts.Load() != rounds || commits.Load() >= journalled {
		t.Errorf("%d first uses of %d keys; %d commits for %d requests", firsts.Load(), rounds, commits.Load(), journalled)
	}
	live := bed.Digest("m")
	bed.Crash()
	bed.Start()
	if bed.Digest("m") != live {
		t.Error("the replay differs")
	}
}

func TestNothingShowsBeforeItsCommit(t *testing.T) {
	bed := openLedgers(t, "m")
	m, committed := bed.Memory("m"), false
	bed.Faults.Set(func(method string, call func() error) error {
		if method == "Append" {
			expectContents(t, m)
			committed = true
		}
		return call()
	})
	if bed.Learn("m", numbers(1)); !committed {
		t.Error("the reply came before the commit")
	}
}

func TestRecallsAndOtherMemoriesGoOnDuringNapsAndSleeps(t *testing.T) {
	var bed *testbed.Bed
	pauses := 0
	bed = testbed.Open(t, t.TempDir(), ledgerKind(func() {
		pauses++
		if got := bed.Recall("m", numbers(0)); got != strconv.Itoa(pauses)+"," { // it would deadlock if it had to wait
			t.Errorf("recall in pause %d said %s", pauses, got)
		}
		bed.Learn("other", numbers(1))
	}))
	bed.Create("m", ledgerSettings)
	bed.Create("other", ledgerSettings)
	bed.Learn("m", numbers(napper, 2))
	bed.Sleep("m")
	expectContents(t, bed.Memory("other"), 1, 1)
}

// slowSleeper works for 10 ms of synctest's clock in a sleep.
type slowSleeper struct{ ledger }

const sleepSteps, sleepStep = 100, 100 * time.Microsecond

func (*slowSleeper) Sleep(p pace.Pace) (memory.Swap, memory.Counts) {
	for range sleepSteps {
		time.Sleep(sleepStep)
		p.Step()
	}
	return func() {}, nil
}

func TestASleepTakesItsTimeOnceAnyMemoryIsAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := plainLedger
		slow.New = func(api.Settings) memory.Memory { return &slowSleeper{} }
		bed := testbed.Open(t, t.TempDir(), slow)
		bed.Create("m", ledgerSettings)
		bed.Create("other", ledgerSettings)
		expectSleep := func(want time.Duration) {
			start := time.Now()
			if bed.Sleep("m"); time.Since(start) != want {
				t.Errorf("the sleep took %v, want %v", time.Since(start), want)
			}
		}
		expectSleep(sleepSteps * sleepStep)
		bed.Recall("other", numbers(0))
		expectSleep(4 * sleepSteps * sleepStep)
	})
}

func TestAnswersComeInOrderAndPrecedeTheirRows(t *testing.T) {
	bed := openLedgers(t, "m")
	_, answers, err := bed.Memory("m").Learn(engine.Lesson{Body: memtest.JSON(`{"n":1} {} {"n":2} {"n":3}`), Question: &engine.Question{}})
	if got := string(slices.Concat(answers...)); err != nil || got != "0,1,1,2," {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAPanicHarmsOnlyItsOwn(t *testing.T) {
	bed := openLedgers(t, "m", "other")
	bed.Learn("m", numbers(1))
	if _, _, err := bed.Memory("m").Recall(t.Context(), numbers(append(series(0, 500), poison)...), engine.Question{}); err == nil {
		t.Error("a recall that panicked gave no error")
	}
	bed.Learn("m", numbers(2))
	_, err := teach(bed.Memory("m"), "", numbers(3, poison))
	for range 2 {
		expectCode(t, err, api.CodeDamaged)
		if state := bed.Memory("m").Describe().State; state != api.StateDamaged {
			t.Errorf("the state is %s", state)
		}
		bed.Learn("other", numbers(1))
		bed.Stop()
		bed.Start()
		_, err = contents(bed.Memory("m"))
	}
	bed.Stop()

	store, err := storage.Open(bed.Dir, 1, testbed.Quiet)
	testbed.Check(t, err)
	for _, examine := range []func(*storage.Store, []memory.Kind) ([]engine.Finding, error){engine.Check, engine.Repair} {
		found, err := examine(store, []memory.Kind{plainLedger})
		if err != nil || found[0].Damage == nil || found[0].Rows != 2 || found[0].Kept != 2 || found[0].End != 3 || found[1].Damage != nil {
			t.Errorf("found %+v, %v", found, err)
		}
	}
	testbed.Check(t, store.Close())
	bed.Start()
	bed.Learn("m", numbers(4))
	bed.Crash()
	bed.Start()
	expectContents(t, bed.Memory("m"), 1, 2, 4)
}

func TestSettingsChangeAndLast(t *testing.T) {
	bed := openLedgers(t)
	created := api.Settings{Kind: "ledger", Ordered: new(false), Fields: map[string]api.FieldType{"N": api.FieldTypeNumber}}
	bed.Create("m", created)
	bed.Learn("m", memtest.JSON(`{"n":1,"x":2}`))
	testbed.Check(t, bed.Memory("m").Change(api.SettingsChange{HalfLife: new(5.0), Sleep: "off", Fields: map[string]api.FieldType{"X": api.FieldTypeIgnore}}))
	expectCode(t, bed.Memory("m").Change(api.SettingsChange{Fields: map[string]api.FieldType{"x": api.FieldTypeNumber}}), api.CodeConflict)
	for _, restart := range []func(){bed.Crash, bed.Stop} {
		restart()
		bed.Start()
		bed.Learn("m", memtest.JSON(`{"n":3,"x":"no longer read"}`))
		if got := bed.Memory("m").Status().Settings; got.HalfLife != 5 || got.Sleep != "off" || got.Ordered == nil || *got.Ordered {
			t.Errorf("the settings are %+v", got)
		}
	}
	expectContents(t, bed.Memory("m"), 1, 2, 3, 3)

	created.Fields = map[string]api.FieldType{"n": api.FieldTypeNumber}
	if _, isNew, err := bed.Engine.Create("m", created); isNew || err != nil {
		t.Errorf("creating it again: %v, %v", isNew, err)
	}
	created.HalfLife = 6
	_, _, err := bed.Engine.Create("m", created)
	expectCode(t, err, api.CodeConflict)
}

func TestADeletedNameStartsAfresh(t *testing.T) {
	bed := openLedgers(t, "m")
	old := bed.Memory("m")
	bed.Learn("m", numbers(1))
	testbed.Check(t, bed.Engine.Delete("m"))
	_, err := teach(old, "", numbers(2))
	expectCode(t, err, api.CodeNotFound)
	bed.Create("m", ledgerSettings)
	bed.Crash()
	bed.Start()
	expectContents(t, bed.Memory("m"))
}

func TestALongJournalIsTrimmedWithoutASleep(t *testing.T) {
	bed := openLedgers(t, "m")
	wide := memtest.Rows(slices.Repeat([]map[string][]float64{{"n": slices.Repeat([]float64{0.5}, 10_000)}}, 100)...)
	for range 4 { // 9 MB of journal each
		bed.Learn("m", wide)
	}
	id := bed.Memory("m").ID()
	if _, position, err := bed.Store.Snapshot(id); err != nil || position == 0 {
		t.Errorf("no snapshot: %v", err)
	}
	if bed.Store.Read(id, 0, func([]byte) error { return nil }) == nil {
		t.Error("the journal still starts at its first entry")
	}
}
