package pace

import (
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, so a time.Sleep stands for work and all times are exact.

const step, work = 10 * time.Microsecond, 100 * time.Millisecond

func always(m Manner) func() Manner { return func() Manner { return m } }

// run does the work in steps. It returns how long that took, and the most that was done between two pauses.
func run(p Pace) (took, longestStretch time.Duration) {
	start, resumed := time.Now(), time.Now()
	for range work / step {
		time.Sleep(step)
		paused := time.Now()
		longestStretch = max(longestStretch, paused.Sub(resumed))
		if p.Step(); time.Since(paused) > 0 {
			resumed = time.Now()
		}
	}
	return time.Since(start), longestStretch
}

func TestAJobGivesWayAsFarAsItsMannerSays(t *testing.T) {
	type outcome struct {
		took, longestStretch time.Duration
		yields               int
	}
	const stints = int(work / stint)
	for _, c := range []struct {
		manner Manner
		cores  int
		want   outcome
	}{
		{FlatOut, 1, outcome{work, work, 0}},
		{Yielding, 2, outcome{work, work, stints}},
		{Yielding, 1, outcome{2 * work, 5 * stint, stints * 4 / 5}},
		{Resting, 2, outcome{4 * work, 2 * stint, stints / 2}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var got outcome
			if got.took, got.longestStretch = run(givingWay(always(c.manner), c.cores, func() { got.yields++ })); got != c.want {
				t.Errorf("manner %d on %d cores: got %+v, want %+v", c.manner, c.cores, got, c.want)
			}
		})
	}
}

func TestAJobKeepsItsShareBesideABusyProgram(t *testing.T) {
	const theirTurn = 4 * time.Millisecond
	for manner, most := range map[Manner]time.Duration{Yielding: 2 * work, Resting: 4 * work} {
		synctest.Test(t, func(t *testing.T) {
			if took, _ := run(givingWay(always(manner), 2, func() { time.Sleep(theirTurn) })); took > most+timerSlack+theirTurn {
				t.Errorf("manner %d took %v", manner, took)
			}
		})
	}
}

func TestALongStepEarnsOnlyAShortRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := GivingWay(always(Resting))
		time.Sleep(time.Second)
		start := time.Now()
		if p.Step(); time.Since(start) != mostRest {
			t.Errorf("it rested for %v", time.Since(start))
		}
	})
}
