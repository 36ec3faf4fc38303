// Package demo teaches one memory of each kind from generated, lifelike data, through the public interface.
package demo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
)

// mark is a field that no row has. Declaring it in a memory's settings tells the demo's own from a user's of the same
// name, and is stored in the same write that creates the memory.
const mark = "made_by_basin_demo"

// lessons is how many requests teach an exhibit. A sleep follows each, which gives the memory a history.
const lessons = 4

// The reasons for which Teach leaves a memory alone.
var (
	ErrNotOurs = errors.New("the demo did not make it")
	ErrDamaged = errors.New("it is damaged; see basin check")
)

// Exhibit is one of the demo's memories.
type Exhibit struct {
	Name, About string
	Settings    api.Settings
	Question    Question

	rowsPerLesson int
	// lesson generates the rows of one lesson, counted from 0.
	lesson func(random *rand.Rand, lesson, rows int) client.Rows
	// finish, if set, runs once every row is learned.
	finish func(context.Context, *client.Client, string) error
}

// Question is something worth asking an exhibit.
type Question struct {
	Text string
	Args []string // of basin recall
}

// Exhibits has one memory of each kind.
var Exhibits = []Exhibit{pump, bank, clicks, alerts}

// Teach creates the exhibit's memory and teaches it what it still lacks, so it may be interrupted and called again.
func (e Exhibit) Teach(ctx context.Context, c *client.Client) error {
	memory, settings := c.Memory(e.Name), e.Settings
	settings.Fields = client.Fields{mark: api.FieldTypeIgnore}
	described, err := memory.Create(ctx, settings)
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Code == api.CodeConflict {
		described, err = memory.Describe(ctx) // it may be the demo's own, with settings that a user has changed
	}
	switch {
	case err != nil:
		return err
	case described.Settings.Fields[mark] == "":
		return ErrNotOurs
	case described.State == api.StateDamaged:
		return ErrDamaged
	}
	latest, err := client.Collect(memory.Sleeps(ctx), 1)
	if err != nil {
		return err
	}
	for lesson := range lessons {
		// A lesson is learned whole or not at all, so the count of rows says whether it was. Its sleep completes it.
		rowsAfter := int64((lesson + 1) * e.rowsPerLesson)
		if len(latest) == 0 || latest[0].Rows < rowsAfter {
			if err := e.give(ctx, c, lesson, described.Rows >= rowsAfter); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e Exhibit) give(ctx context.Context, c *client.Client, lesson int, learned bool) error {
	memory := c.Memory(e.Name)
	if !learned {
		rows := e.lesson(rand.New(rand.NewPCG(1, uint64(lesson))), lesson, e.rowsPerLesson)
		if _, err := memory.Learn(ctx, rows, client.IdempotencyKey(fmt.Sprint("demo-", lesson))); err != nil {
			return err
		}
	}
	if lesson == lessons-1 && e.finish != nil {
		if err := e.finish(ctx, c, e.Name); err != nil {
			return err
		}
	}
	_, err := memory.Sleep(ctx)
	return err
}

// eachRow makes a lesson of rows that are drawn alike.
func eachRow[Row any](draw func(*rand.Rand) Row) func(*rand.Rand, int, int) client.Rows {
	return func(random *rand.Rand, _, count int) client.Rows {
		rows := make([]Row, count)
		for i := range rows {
			rows[i] = draw(random)
		}
		return client.Values(rows...)
	}
}

// pick draws one of the choices, in proportion to its weight.
func pick[Choice any](random *rand.Rand, choices []Choice, weight func(Choice) int) Choice {
	total := 0
	for _, c := range choices {
		total += weight(c)
	}
	at := 0
	for left := random.IntN(total); left >= weight(choices[at]); at++ {
		left -= weight(choices[at])
	}
	return choices[at]
}

// basket is a row of a concepts or a pathways memory.
type basket struct {
	Items []string `json:"items"`
}
