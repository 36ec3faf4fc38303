// Package combine lets concurrent callers share one run of a costly step, such as a sync.
package combine

import "sync"

// Queue serves items in groups, in order of arrival. It has no goroutine: the first caller of each group serves
// the others, so an idle queue costs nothing and a lone caller is never handed over.
type Queue[T any] struct {
	Serve func([]T) // runs one group at a time, and must not panic
	Limit int       // the largest group

	mu      sync.Mutex
	waiting []ticket[T] // the first is the leader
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
		q.mu.Unlock()
		if !<-lead {
			return
		}
		q.mu.Lock()
	}
	group := q.waiting[:min(len(q.waiting), q.Limit)]
	q.mu.Unlock()

	items := make([]T, len(group))
	for i, t := range group {
		items[i] = t.item
	}
	q.Serve(items)

	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range group[1:] {
		t.lead <- false
	}
	clear(q.waiting[:len(group)]) // items may be large
	if q.waiting = q.waiting[len(group):]; len(q.waiting) > 0 {
		q.waiting[0].lead <- true
	}
}
