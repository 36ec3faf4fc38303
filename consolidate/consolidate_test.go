package consolidate

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/memory/landscape"
	"github.com/basindb/basin/storage"
)

func TestADailyScheduleIsDueOnceEveryDay(t *testing.T) {
	// Clocks change at 2, at 3 and at midnight, and on Lord Howe Island by half an hour.
	for _, name := range []string{"America/New_York", "Europe/Oslo", "America/Santiago", "Australia/Lord_Howe", "UTC"} {
		zone, err := time.LoadLocation(name)
		testbed.Check(t, err)
		for hour := range 4 {
			line, due := fmt.Sprintf("CRON_TZ=%s 15 %d * * *", name, hour), time.Date(2026, 12, 31, 12, 0, 0, 0, zone)
			for day := 1; day <= 365; day++ {
				due = next(line, due.Add(time.Minute)).In(zone)
				if late := due.Hour()*60 + due.Minute() - hour*60 - 15; due.YearDay() != day || late < 0 || late > 60 {
					t.Fatalf("%s: run %d is at %v", line, day, due)
				}
			}
		}
	}
}

func TestADayMatchesByDateOrWeekday(t *testing.T) {
	saturday := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	if got := next("CRON_TZ=UTC 0 3 15 * 1", saturday); got.Day() != 4 {
		t.Errorf("got %v", got)
	}
}

func TestSchedulesAreChecked(t *testing.T) {
	for _, line := range []string{"", Off, "0 3 * * *", "CRON_TZ=Asia/Tokyo */5 * * * *", "@daily", "@every 2h", "0 0 29 2 *"} {
		if err := CheckSchedule(line); err != nil {
			t.Errorf("%q: %v", line, err)
		}
	}
	for _, line := range []string{"nightly", " ", "TZ=UTC", "CRON_TZ=Mars/Olympus 0 3 * * *", "0 3 * *", "61 * * * *", "0 0 30 2 *"} {
		if CheckSchedule(line) == nil {
			t.Errorf("%q passes", line)
		}
	}
}

func openLandscapes(t *testing.T, schedules map[string]string) (*testbed.Bed, *Sleeper) {
	bed := testbed.Open(t, t.TempDir(), landscape.Kind)
	for name, line := range schedules {
		bed.Create(name, api.Settings{Kind: api.KindLandscape, Sleep: line})
		bed.Learn(name, memtest.CSV("x\n1\n2\n3"))
	}
	return bed, New(bed.Engine, bed.Store, testbed.Quiet)
}

func TestSchedulesAreKeptAcrossRestarts(t *testing.T) {
	bed, sleeper := openLandscapes(t, map[string]string{"nightly": "", "never": Off})
	var known agenda
	now := time.Now()
	expectAfter := func(wait time.Duration, what string, runs int) {
		t.Helper()
		now = now.Add(wait)
		known = sleeper.serveDue(t.Context(), known, func() time.Time { return now })
		if got := sleeper.Reports(bed.Memory("nightly")); len(got) != runs || runs > 0 && (!got[0].Scheduled || got[0].Error != "") {
			t.Fatalf("%s: %+v, want %d runs", what, got, runs)
		}
	}
	restart := func() {
		bed.Crash()
		bed.Start()
		sleeper, known = New(bed.Engine, bed.Store, testbed.Quiet), nil
	}
	const day = 25 * time.Hour // long enough on any date
	expectAfter(-time.Minute, "not yet due", 0)
	expectAfter(day+time.Minute, "due", 1)
	expectAfter(day, "no new rows", 1)
	bed.Learn("nightly", memtest.CSV("x\n4"))
	restart()
	expectAfter(0, "a skipped run is not owed", 1)
	restart()
	expectAfter(5*day, "several runs were missed", 2)
	expectAfter(0, "one makes up for them", 2)
	if got := sleeper.Reports(bed.Memory("never")); got != nil {
		t.Errorf("a memory with sleep off slept: %+v", got)
	}
}

func TestANewScheduleOwesNothing(t *testing.T) {
	bed, sleeper := openLandscapes(t, map[string]string{"m": Off})
	changed := time.Now()
	testbed.Check(t, bed.Memory("m").Change(api.SettingsChange{Sleep: "@every 1h"}))
	if _, due := sleeper.Times(bed.Memory("m")); due.Before(changed.Add(time.Hour).Truncate(time.Second)) {
		t.Errorf("due at %v, after a change at %v", due, changed)
	}
}

func TestRunsGoOneAtATime(t *testing.T) {
	bed, sleeper := openLandscapes(t, map[string]string{"a": "", "b": "", "c": "", "d": ""})
	var asleep atomic.Int32
	bed.Faults.Set(func(method string, call func() error) error {
		if method == "SaveSnapshot" {
			defer asleep.Add(-1)
			if asleep.Add(1) > 1 {
				t.Error("two memories sleep at once")
			}
		}
		return call()
	})
	var requests sync.WaitGroup
	for _, m := range bed.Engine.Memories() {
		requests.Go(func() {
			if _, err := sleeper.Sleep(t.Context(), m); err != nil {
				t.Error(err)
			}
		})
	}
	requests.Wait()
}

func TestTheHistoryIsBoundedAndHoldsFailures(t *testing.T) {
	bed, sleeper := openLandscapes(t, map[string]string{"m": Off})
	m := bed.Memory("m")
	first, err := sleeper.Sleep(t.Context(), m)
	if err != nil || first.Rows != 3 || first.Before.Elements != 3 || first.Seconds <= 0 || first.DiskAfter <= 0 {
		t.Fatalf("got %+v, %v", first, err)
	}
	bed.Faults.Set(func(string, func() error) error { return storage.ErrFull })
	for range MaxHistory {
		if _, err = sleeper.Sleep(t.Context(), m); err == nil {
			t.Fatal("a sleep succeeded on a full disk")
		}
	}
	problem, _ := errors.AsType[*api.Problem](err)
	if reports := sleeper.Reports(m); len(reports) != MaxHistory || reports[MaxHistory-1].Error != problem.Detail {
		t.Errorf("%d reports, the oldest %+v", len(reports), reports[len(reports)-1])
	}
}
