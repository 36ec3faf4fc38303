package client

import (
	"context"
	"errors"

	"github.com/basindb/basin/api"
)

// The errors of LearnAndAnswer that come with a result: every row was learned, and must not be sent again.
var (
	// ErrAnswersLost says that the rows had been learned under this idempotency key, as after a lost reply.
	// A memory does not keep the answers that it gave then.
	ErrAnswersLost = errors.New("the rows were learned by an earlier attempt, whose answers are lost")
	// ErrAnswersTruncated says that only the first rows have answers, since a reply's size is bounded.
	ErrAnswersTruncated = errors.New("every row was learned, but the answers stop early; send fewer rows at a time")
)

// Typed is a memory whose kind is known, and with it the type of an answer.
type Typed[Answer any] struct {
	Memory
	kind api.Kind
}

// Recalled is the result of a recall.
type Recalled[Answer any] struct {
	Answers []Answer `json:"answers"` // one a row, in order
	Unknown []string `json:"unknown"` // fields of the cues that the memory has not learned
}

// Answered is the result of learning with answers.
type Answered[Answer any] struct {
	Learned int      `json:"learned"`
	Skipped int      `json:"skipped"` // rows with nothing to learn
	Ignored []string `json:"ignored"` // fields that were left out
	Answers []Answer `json:"answers"` // one a row, in order
}

// Recall answers each row, and changes nothing.
func (t Typed[Answer]) Recall(ctx context.Context, cues Rows, options ...RowsOption) (Recalled[Answer], error) {
	reply, err := call[struct {
		Recalled[Answer]
		Kind api.Kind `json:"kind"`
	}](ctx, t.client, cues.post(t.path("/recall"), options))
	if err == nil && reply.Kind != t.kind {
		err = api.Errorf(api.CodeWrongKind, "%q is a %s memory, not a %s memory", t.name, reply.Kind, t.kind)
	}
	if err != nil {
		return Recalled[Answer]{}, err
	}
	return reply.Recalled, nil
}

// LearnAndAnswer is Learn that also returns what recall said of each row just before it was learned.
// If an answer is missing, it returns the counts with [ErrAnswersLost] or [ErrAnswersTruncated].
func (t Typed[Answer]) LearnAndAnswer(ctx context.Context, rows Rows, options ...RowsOption) (Answered[Answer], error) {
	r := t.lesson(rows, options)
	r.query.Set("answers", "true")
	reply, err := call[struct {
		Answered[Answer]
		Replayed  bool `json:"replayed"`
		Truncated bool `json:"truncated"`
	}](ctx, t.client, r)
	switch {
	case reply.Replayed:
		err = ErrAnswersLost
	case reply.Truncated:
		err = ErrAnswersTruncated
	}
	return reply.Answered, err
}
