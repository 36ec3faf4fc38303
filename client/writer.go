package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/basindb/basin/api"
)

// batchBytes is the size at which Write waits for the server: enough to make a request's own cost negligible.
const batchBytes = 1 << 20

// Writer teaches a memory a stream of rows, in the order in which they are written. It sends a row at once when it is
// idle, and gathers those that come while a request is under way, so batches grow with the rate and nothing lingers.
//
// The first failure ends it: later rows are not sent, and every later call returns that error. The line of an
// [*api.Problem] counts all the rows written, from 1.
type Writer struct {
	learn func(Rows) (api.Learned, error)

	mu      sync.Mutex
	changed sync.Cond
	waiting []byte // NDJSON
	written int    // rows
	sending bool
	total   api.Learned
	err     error
}

// Writer returns a writer whose requests end with ctx. Call Flush before dropping it.
func (m Memory) Writer(ctx context.Context) *Writer {
	w := &Writer{learn: func(rows Rows) (api.Learned, error) { return m.Learn(ctx, rows) }}
	w.changed.L = &w.mu
	return w
}

// Write queues a struct or a map as one row. It waits only while a full batch is queued already.
func (w *Writer) Write(row any) error {
	line, err := json.Marshal(row)
	if err != nil {
		return err
	}
	if line[0] != '{' {
		return fmt.Errorf("a row must be a struct or a map, not %T", row)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.err == nil && len(w.waiting) >= batchBytes {
		w.changed.Wait()
	}
	if w.err != nil {
		return w.err
	}
	w.waiting = append(append(w.waiting, line...), '\n')
	if w.written++; !w.sending {
		w.sending = true
		go w.send()
	}
	return nil
}

// Flush waits until the rows written so far are on disk, and returns the counts since the writer was made.
// After a failure, Learned plus Skipped is the number of rows, from the first, that the memory is known to have taken.
func (w *Writer) Flush() (api.Learned, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for goal := w.written; w.err == nil && w.taken() < goal; {
		w.changed.Wait()
	}
	total := w.total
	total.Ignored = slices.Clone(total.Ignored)
	return total, w.err
}

func (w *Writer) taken() int { return w.total.Learned + w.total.Skipped }

// send sends batches until none is waiting.
func (w *Writer) send() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.err == nil && len(w.waiting) > 0 {
		batch := w.waiting
		w.waiting = make([]byte, 0, len(batch))
		w.changed.Broadcast()
		w.mu.Unlock()
		learned, err := w.learn(JSON(batch))
		w.mu.Lock()
		w.record(learned, err)
	}
	w.sending = false
	w.changed.Broadcast()
}

func (w *Writer) record(learned api.Learned, err error) {
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Line > 0 {
		problem.Line += w.taken()
	}
	if err != nil {
		w.err = fmt.Errorf("after %d rows: %w", w.taken(), err)
		return
	}
	w.total.Learned += learned.Learned
	w.total.Skipped += learned.Skipped
	for _, name := range learned.Ignored {
		if !slices.Contains(w.total.Ignored, name) {
			w.total.Ignored = append(w.total.Ignored, name)
		}
	}
}
