package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/feed"
	"github.com/basindb/basin/row"
)

// interruptGrace is how long the request under way may still take after an interrupt, so that its outcome is known.
const interruptGrace = 5 * time.Second

// position is how far a run of learn has come: the value of --skip.
type position struct {
	rows int
	// So many rows after those were sent under this idempotency key, and no reply said what became of them.
	doubtful int
	key      string
}

var positionPattern = regexp.MustCompile(`^(\d{1,18})(?:\+(\d{1,9})@(\w+))?$`)

func (p *position) Type() string { return "ROWS" }

func (p *position) String() string {
	if p.doubtful > 0 {
		return fmt.Sprintf("%d+%d@%s", p.rows, p.doubtful, p.key)
	}
	return strconv.Itoa(p.rows)
}

func (p *position) Set(text string) error {
	match := positionPattern.FindStringSubmatch(text)
	if match == nil {
		return errors.New("it takes a number of rows, or what the interrupted run printed")
	}
	p.rows, _ = strconv.Atoi(match[1])
	p.doubtful, _ = strconv.Atoi(match[2])
	p.key = match[3]
	return nil
}

// sender teaches a memory part by part, and keeps exact count.
type sender struct {
	memory  client.Memory
	schema  *row.Schema
	checked bool // some row of the input is known to teach
	at      position
	total   api.Learned
	decimal rune // of the last part
}

// resolveDoubt finds out whether the doubtful rows were learned, by sending no rows under their key. If they were, the
// server refuses that. If not, it now refuses them, should their request still be on its way.
func (s *sender) resolveDoubt(ctx context.Context) error {
	if s.at.doubtful == 0 {
		return nil
	}
	switch _, err := s.memory.Learn(ctx, client.JSON([]byte("[]")), client.IdempotencyKey(s.at.key)); {
	case codeOf(err) == api.CodeKeyReused:
		s.at = position{rows: s.at.rows + s.at.doubtful}
	case err != nil:
		return err
	default:
		s.at = position{rows: s.at.rows}
	}
	return nil
}

func (s *sender) send(ctx context.Context, part row.Part) error {
	patient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(interruptGrace, giveUp) })()

	key := rand.Text()
	learned, err := s.memory.Learn(patient, rowsOf(part), client.IdempotencyKey(key))
	switch {
	case errors.Is(err, client.ErrOutcomeUnknown):
		s.at.doubtful, s.at.key = feed.Count(s.schema, part), key
		return err
	case codeOf(err) == api.CodeNothingToLearn && s.checked: // an empty memory refuses a start that has nothing for it
		learned.Skipped = feed.Count(s.schema, part)
	case err != nil:
		return part.Locate(err)
	}
	s.decimal = part.Decimal
	s.at.rows += learned.Learned + learned.Skipped
	s.total.Learned += learned.Learned
	s.total.Skipped += learned.Skipped
	s.total.Ignored = withNames(s.total.Ignored, learned.Ignored)
	return nil
}

// withNames adds to a list the names that it lacks, up to as many as a memory can have.
func withNames(list, names []string) []string {
	for _, name := range names {
		if len(list) < row.MaxFields && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}
