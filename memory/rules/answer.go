package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// decimals rounds probabilities and precisions, whose later digits mean nothing.
const decimals = 1e6

type recaller struct {
	memory *Memory
	schema *row.Schema
	query  memory.Query

	ids    []labelID
	label  api.Label
	answer api.RulesAnswer
}

// Recaller implements memory.Memory.
func (m *Memory) Recaller(schema *row.Schema, query memory.Query) memory.Recaller {
	return &recaller{memory: m, schema: schema, query: query, answer: api.RulesAnswer{Candidates: []api.Candidate{}}}
}

// Answer implements memory.Recaller.
func (c *recaller) Answer(out *jsontext.Encoder, id string, cue row.Row) error {
	m, r := c.memory.model, c.memory.borrow()
	defer c.memory.release(r)
	r.read(m, c.schema, cue)
	r.consider(m, &r.Pattern, r.values)
	r.cue, r.model, r.version = append(r.cue[:0], cue...), m, m.version
	c.answer = api.RulesAnswer{ID: id, Candidates: c.answer.Candidates[:0]}
	if r.informed {
		c.fill(m, r)
	}
	return memory.WriteAnswer(out, &c.answer)
}

func (c *recaller) fill(m *model, r *reading) {
	// The next row's label may be one that no row has had.
	seen := 1.0
	if !m.target.several() {
		seen = float64(m.Rows) / float64(m.Rows+1)
	}
	c.ids = r.likeliest(c.ids[:0], c.query.Top)
	for _, id := range c.ids {
		probability := math.Floor(float64(r.reported[id])*seen*decimals) / decimals
		c.answer.Candidates = append(c.answer.Candidates, api.Candidate{Label: m.symbol(id), Probability: min(probability, 1-1/decimals)})
	}
	c.ids, c.answer.Label = r.chosen(m, c.ids[:0]), &c.label
	if m.target.several() {
		slices.SortStableFunc(c.ids, func(a, b labelID) int { return cmp.Compare(r.reported[b], r.reported[a]) })
		c.label.List = slices.Grow(c.label.List[:0], len(c.ids)+1)
		for _, id := range c.ids {
			c.label.List = append(c.label.List, m.symbol(id))
		}
		slices.SortStableFunc(c.label.List, func(a, b api.Symbol) int { return a.Number - b.Number })
	} else {
		c.label.Text = m.Labels.Spellings[c.ids[0]]
	}
	if c.query.Explain {
		c.answer.Because = m.explain(c.schema, r, c.ids)
	}
}
