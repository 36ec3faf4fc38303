package engine

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// shareRows is how many cues a core takes at a time: few enough to even out the work, enough to be worth a goroutine.
const shareRows = 64

// recall is one request's cues, being answered share by share.
type recall struct {
	memory   *Memory
	cues     *row.Batch
	question Question
	shares   []Answers
	taken    atomic.Int64 // shares
}

// Recall answers the rows of a body on all cores, and lists the fields in it that the memory does not know.
func (m *Memory) Recall(ctx context.Context, body row.Body, question Question) (answers Answers, unknown []string, err error) {
	schema, err := m.currentSchema()
	if err != nil {
		return nil, nil, err
	}
	cues, err := schema.ReadCues(body)
	if err != nil {
		return nil, nil, err
	}
	m.engine.noteRecall(cues.Len())
	r := &recall{memory: m, cues: cues, question: question, shares: make([]Answers, (cues.Len()+shareRows-1)/shareRows)}
	if len(r.shares) <= 1 || m.sequential {
		err = r.work(ctx)
	} else {
		workers, ctx := errgroup.WithContext(ctx)
		for range min(len(r.shares), runtime.GOMAXPROCS(0)) {
			workers.Go(func() error { return r.work(ctx) })
		}
		err = workers.Wait()
	}
	return slices.Concat(r.shares...), cues.Omitted, err
}

// work answers shares until none is left.
func (r *recall) work(ctx context.Context) (err error) {
	var (
		recaller memory.Recaller
		seen     row.Schema // the recaller's, kept in step with the memory's
		cue      row.Row
		next     int
		end      int
	)
	out := newAnswerWriter(r.question)
	answerSome := func(state memory.Memory, schema *row.Schema) error {
		if seen = *schema; recaller == nil {
			recaller = state.Recaller(&seen, r.question.Query)
		}
		for start := time.Now(); next < end; {
			cue, _ = r.cues.Row(next, cue)
			if err := out.write(recaller, r.cues.ID(next), cue); err != nil {
				return err
			}
			if next++; time.Since(start) > lockSlice {
				break
			}
		}
		return ctx.Err()
	}
	for share := int(r.taken.Add(1)) - 1; share < len(r.shares); share = int(r.taken.Add(1)) - 1 {
		for next, end = share*shareRows, min((share+1)*shareRows, r.cues.Len()); next < end; {
			if err := r.memory.View(answerSome); err != nil {
				return err
			}
		}
		if r.shares[share], err = out.take(); err != nil {
			return err
		}
	}
	out.release()
	return nil
}
