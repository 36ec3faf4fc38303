package pace

import (
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, so a time.Sleep stands for work and all times are exact.

const step, work = 10 * time.Microsecond, 100 * time.Millisecond

// run does the work in steps. It returns how long that took, and the most that was done between two rests.
func run(p Pace) (took, longestStretch time.Duration) {
	start, rested := time.Now(), time.Now()
	for range work / step {
		time.Sleep(step)
		paused := time.Now()
		longestStretch = max(longestStretch, paused.Sub(rested))
		if p.Step(); time.Since(paused) > 0 {
			rested = time.Now()
		}
	}
	return time.Since(start), longestStretch
}

func TestAJobRestsOftenForThreeQuartersOfItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if took, stretch := run(GivingWay(func() bool { return true })); took != 4*work || stretch > 2*stint {
			t.Errorf("it took %v, and worked for %v on end", took, stretch)
		}
	})
}

func TestAJobThatMayNotRestLosesNoTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, p := range []Pace{nil, GivingWay(func() bool { return false })} {
			if took, _ := run(p); took != work {
				t.Errorf("it took %v", took)
			}
		}
	})
}

func TestAJobThatIsKeptWaitingCatchesUp(t *testing.T) {
	const wait = 10 * time.Millisecond
	synctest.Test(t, func(t *testing.T) {
		took, _ := run(GivingWay(func() bool {
			time.Sleep(wait)
			return true
		}))
		if took > 4*work+wait {
			t.Errorf("it took %v", took)
		}
	})
}

func TestALongStepEarnsOnlyAShortRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := GivingWay(func() bool { return true })
		time.Sleep(time.Second)
		start := time.Now()
		if p.Step(); time.Since(start) != mostRest {
			t.Errorf("it rested for %v", time.Since(start))
		}
	})
}
