// Package pace lets a long job give way to short, urgent ones.
//
// Go lets a goroutine run for 10 ms before another has its turn, and Linux may queue a woken thread behind a busy one
// for 4 ms, even while a core idles and whatever their priorities. So the job itself has to step aside.
package pace

import "time"

const (
	// stint is how long a job works before it gives way. It is about what a one-row request takes.
	stint = 100 * time.Microsecond
	// restPerWork leaves a job a quarter of the time, however much else there is to do.
	restPerWork = 3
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

// GivingWay returns a pace that lets waiting threads go first after each stint, and rests whenever it may.
func GivingWay(mayRest func() bool) Pace {
	resumed := time.Now()
	var due time.Duration // of rest
	return func() {
		worked := time.Since(resumed)
		if worked < stint {
			return
		}
		switch due = min(due+restPerWork*worked, mostRest); {
		case due >= leastRest && mayRest():
			time.Sleep(due)
		case due > -timerSlack:
			yieldCore()
		}
		paused := resumed.Add(worked)
		resumed = time.Now()
		due -= resumed.Sub(paused)
	}
}
