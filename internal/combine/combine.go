// Package combine lets concurrent callers share one run of a costly step, such as a sync.
package combine

import (
	"sync"
	"time"
)

// Callers who have just been served tend to come straight back, and would otherwise split into two groups that take
// turns. So after a slow step the next leader waits for them, for a small part of the time that the step took.
const (
	patienceShare = 4
	minPatience   = 250 * time.Microsecond // timers are no finer
	maxPatience   = 2 * time.Millisecond
)

// Queue serves items in groups, in order of arrival. It has no goroutine: the first caller of each group serves
// the others, so an idle queue costs nothing and a lone caller is never handed over.
type Queue[T any] struct {
	Serve func([]T) // runs one group at a time, and must not panic
	Limit int       // the largest group

	mu      sync.Mutex
	waiting []ticket[T]   // the first is the leader
	crowd   int           // the callers at hand when the last group ended
	until   time.Time     // how long it is worth waiting for as many
	crowded chan struct{} // closed when they have come, if the leader waits
}

type ticket[T any] struct {
	item T
	lead chan bool // true to lead the next group, false once served
}

// Do returns once item has been served.
func (q *Queue[T]) Do(item T) {
	lead := make(chan bool, 1)
	q.mu.Lock()
	q.waiting = append(q.waiting, ticket[T]{item, lead})
	if len(q.waiting) > 1 {
		if q.crowded != nil && len(q.waiting) >= q.crowd {
			close(q.crowded)
			q.crowded = nil
		}
		q.mu.Unlock()
		if !<-lead {
			return
		}
		q.mu.Lock()
	}
	q.gather()
	group := q.waiting[:min(len(q.waiting), q.Limit)]
	q.mu.Unlock()

	items := make([]T, len(group))
	for i, t := range group {
		items[i] = t.item
	}
	start := time.Now()
	q.Serve(items)
	end := time.Now()

	q.mu.Lock()
	defer q.mu.Unlock()
	q.crowd, q.until = min(len(q.waiting), q.Limit), end.Add(min(end.Sub(start)/patienceShare, maxPatience))
	for _, t := range group[1:] {
		t.lead <- false
	}
	clear(q.waiting[:len(group)]) // items may be large
	if q.waiting = q.waiting[len(group):]; len(q.waiting) > 0 {
		q.waiting[0].lead <- true
	}
}

// gather waits a little for the callers of the last group. It is called with mu held, and lets go of it meanwhile.
func (q *Queue[T]) gather() {
	patience := time.Until(q.until)
	if len(q.waiting) >= q.crowd || patience < minPatience {
		return
	}
	crowded := make(chan struct{})
	q.crowded = crowded
	q.mu.Unlock()
	select {
	case <-crowded:
	case <-time.After(patience):
	}
	q.mu.Lock()
	q.crowded = nil
}
