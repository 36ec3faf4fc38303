package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// Lesson is a request to learn.
type Lesson struct {
	Body     row.Body
	Key      string    // its idempotency key, if it has one
	Question *Question // asks what recall says of each row just before it is learned
}

// lesson is a Lesson on its way through the queue.
type lesson struct {
	Lesson
	receipt *receipt
	basis   *row.Schema // what batch or err was read against
	batch   *row.Batch
	err     error
	result  api.Learned
	answers Answers
}

func (l *lesson) read(schema *row.Schema) {
	l.basis = schema
	l.batch, l.err = schema.ReadLessons(l.Body)
}

// Learn learns all the rows of a request or none, and returns once they are on disk and in every answer.
func (m *Memory) Learn(request Lesson) (api.Learned, Answers, error) {
	schema, err := m.currentSchema()
	if err != nil {
		return api.Learned{}, nil, err
	}
	// Requests are read side by side, on the bet that those ahead in the queue bring no new field.
	l := &lesson{Lesson: request}
	l.read(schema)
	if request.Key != "" {
		l.receipt = newReceipt(request.Key, request.Body)
	}
	m.lessons.Do(l)
	return l.result, l.answers, l.err
}

func (m *Memory) currentSchema() (current *row.Schema, err error) {
	err = m.View(func(_ memory.Memory, schema *row.Schema) error {
		current = schema
		return nil
	})
	return current, err
}

// teach takes a group of requests through one commit.
func (m *Memory) teach(group []*lesson) {
	m.turn.Lock()
	defer m.turn.Unlock()
	err := m.writable()
	for err == nil && len(group) > 0 {
		err = m.guard(func() error {
			done, err := m.teachSome(group)
			group = group[done:]
			return err
		})
	}
	for _, l := range group {
		l.err = err
	}
	if err == nil && m.unsaved.due() {
		m.tryCheckpoint()
	}
}

// teachSome checks, journals and applies the first requests of a group, and returns how many have their outcome.
// It stops before the repeat of a key, which can be answered only when its first use is safe.
func (m *Memory) teachSome(group []*lesson) (done int, err error) {
	var accepted []int
	var entries [][]byte
	schema, empty := m.schema, m.rows == 0
	for i, l := range group {
		if l.receipt != nil && slices.ContainsFunc(accepted, func(a int) bool { return group[a].Key == l.Key }) {
			group = group[:i]
			break
		}
		if m.check(l, schema, empty) {
			e := entry{Op: opLearn, Receipt: l.receipt.bytes()}
			if l.batch.Schema != schema {
				e.Known = &l.batch.Schema.Known
			}
			accepted, entries = append(accepted, i), append(entries, slices.Concat(encode(e), l.batch.Bytes()))
			schema, empty = l.batch.Schema, empty && l.result.Learned == 0
		}
	}
	if entries != nil {
		if err := m.journal(entries...); err != nil {
			for _, i := range accepted {
				group[i].err = err
			}
			return len(group), err
		}
	}
	for _, i := range accepted {
		if err := m.learnAndAnswer(group[i]); err != nil {
			m.markDamaged(err)
			return i, m.damaged()
		}
		m.engine.Learned.Add(int64(group[i].result.Learned))
	}
	return len(group), nil
}

// check says whether a request is to be journalled, given the fields that those ahead of it will leave.
func (m *Memory) check(l *lesson, schema *row.Schema, empty bool) bool {
	if first, ok := m.receipts.find(l.receipt); ok {
		l.result, l.err = first.repeatedBy(l.receipt)
		return false
	}
	if l.basis != schema {
		l.read(schema)
	}
	if l.err != nil {
		return false
	}
	l.result = api.Learned{Learned: l.batch.Len() - l.batch.Skipped, Skipped: l.batch.Skipped, Ignored: l.batch.Omitted}
	if empty && l.result.Learned == 0 && l.result.Skipped > 0 {
		l.err = nothingToLearn(l.batch)
		return false
	}
	if l.receipt != nil {
		l.receipt.learned, l.receipt.skipped = uint32(l.result.Learned), uint32(l.result.Skipped)
	}
	return true
}

func nothingToLearn(batch *row.Batch) *api.Problem {
	problem := api.Errorf(api.CodeNothingToLearn, "no row has anything to learn: each needs %s", batch.Schema.Wanted())
	if batch.Names != nil {
		problem.Detail += "; check the spelling, the types and the separator of the fields that were sent: " + strings.Join(batch.Names, ", ")
	}
	return problem
}

func (m *Memory) learnAndAnswer(l *lesson) error {
	if l.Question == nil {
		return m.learn(l.batch, l.receipt.bytes(), nil)
	}
	var recaller memory.Recaller
	out, query := newAnswerWriter(*l.Question), l.Question.Query
	query.Following = true
	err := m.learn(l.batch, l.receipt.bytes(), func(i int, cue row.Row) {
		// The rows are on disk, so neither a failed answer nor too many of them may stop the learning.
		l.result.Truncated = l.result.Truncated || nil != m.guard(func() error {
			if recaller == nil {
				recaller = m.state.Recaller(m.schema, query)
			}
			return out.write(recaller, l.batch.ID(i), cue)
		})
	})
	l.answers, _ = out.take() // there are no more to refuse
	if !l.result.Truncated {
		out.release()
	}
	return err
}

// learn applies a learn entry, and calls before, if it is not nil, ahead of each row.
func (m *Memory) learn(batch *row.Batch, receipt []byte, before func(int, row.Row)) error {
	defer m.unsaved.clock(time.Now())
	var r row.Row
	for next := 0; next < batch.Len(); {
		napDue := false
		err := m.exclusively(func() {
			m.schema = batch.Schema
			for start := time.Now(); next < batch.Len() && !napDue; {
				var teaches bool
				if r, teaches = batch.Row(next, r); before != nil {
					before(next, r)
				}
				if next++; teaches {
					napDue = m.state.Learn(m.schema, r)
					m.rows++
				}
				if time.Since(start) > lockSlice {
					break
				}
			}
		})
		if err == nil && napDue {
			err = m.guard(func() error { return m.exclusively(m.state.Nap()) })
		}
		if err != nil {
			return err
		}
	}
	m.position++
	return m.exclusively(func() { m.receipts.add(receipt) })
}
