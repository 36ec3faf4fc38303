// Package pace lets a long job give way to short, urgent ones.
//
// Go lets a goroutine run for 10 ms before another has its turn, and Linux may queue a woken thread behind a busy one
// for 4 ms, even while a core idles and whatever their priorities. So the job itself has to step aside.
package pace

import (
	"runtime"
	"time"
)

const (
	// stint is how long a job works before it gives way. It is about what a one-row request takes.
	stint = 100 * time.Microsecond
	// Rest is saved up until it is worth a timer. One long step is not made up for by a long rest.
	leastRest, mostRest = 500 * time.Microsecond, 2 * time.Millisecond
	// timerSlack is how late an idle Go program wakes. A job that has paused longer than was due, by more than that,
	// has lost its core to some other busy program, and stops giving way until it has caught up.
	timerSlack = time.Millisecond
)

// Pace is told of each step of one job. A nil Pace lets the job run flat out.
type Pace func()

// Step may pause. A job calls it between steps of some microseconds, and never under a lock that the others need.
func (p Pace) Step() {
	if p != nil {
		p()
	}
}

// Manner is how far a job gives way. Its value is the most that the job pauses, as a multiple of the time that it works.
type Manner int

const (
	// FlatOut never pauses.
	FlatOut Manner = 0
	// Yielding lets waiting threads go first. With only one core it rests instead, or no request would be read.
	Yielding Manner = 1
	// Resting yields, and leaves its core idle too.
	Resting Manner = 3
)

// GivingWay returns a pace that asks after each stint how far to give way.
func GivingWay(manner func() Manner) Pace {
	return givingWay(manner, runtime.GOMAXPROCS(0), yieldCore)
}

func givingWay(manner func() Manner, cores int, yield func()) Pace {
	resumed := time.Now()
	var due time.Duration // of rest
	return func() {
		worked := time.Since(resumed)
		if worked < stint {
			return
		}
		way := manner()
		switch due = min(due+time.Duration(way)*worked, mostRest); {
		case way == FlatOut:
			due = 0
		case due >= leastRest && (way == Resting || cores == 1):
			time.Sleep(due)
		case due > -timerSlack:
			yield()
		}
		paused := resumed.Add(worked)
		resumed = time.Now()
		due -= resumed.Sub(paused)
	}
}
