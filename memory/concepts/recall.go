package concepts

import (
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

type recaller struct {
	*Memory
	schema *row.Schema
	query  memory.Query
}

// Recaller implements memory.Memory.
func (m *Memory) Recaller(schema *row.Schema, query memory.Query) memory.Recaller {
	return &recaller{Memory: m, schema: schema, query: query}
}

// Answer implements memory.Recaller.
func (r *recaller) Answer(out *jsontext.Encoder, id string, values row.Row) error {
	answer := api.ConceptsAnswer{ID: id, Next: []api.NextItem{}}
	if len(values) > 0 && r.census.count > 0 {
		s := r.read(r.schema, values)
		r.answer(s, &answer)
		s.release()
	}
	return memory.WriteAnswer(out, &answer)
}

func (r *recaller) answer(s *scratch, answer *api.ConceptsAnswer) {
	c := r.perceive(s, r.itemsOf(s))
	answer.Next = r.next(s, c)
	odd := r.appraise(s, c)
	whole, soFar := r.gauges.of(r.samples)
	answer.Surprise, answer.SurpriseSoFar = new(whole.rank(odd.whole)), new(soFar.rank(odd.soFar))
	if !r.query.Explain {
		return
	}
	answer.Concepts = r.fired(s, bagOf(s, c.items), r.query.Top)
	if r.ordered {
		answer.Completions = r.complete(c.items, r.query.Top)
	}
	answer.MostSurprising = r.showSpot(s, c, odd.worst)
}

// next returns the likeliest candidates. Of equals, the item that was met first comes first.
func (r *recaller) next(s *scratch, c cue) []api.NextItem {
	e := r.weigh(s, c, max(leaders, r.query.Top))
	v := r.readout.judge(e)
	s.ranking = s.ranking[:0]
	for i, p := range v.probabilities {
		s.ranking = append(s.ranking, scoredAs(float32(p), math.MaxUint32-uint32(i)))
	}
	best := highest(s.ranking, r.query.Top)
	slices.Sort(best)
	next := make([]api.NextItem, 0, len(best))
	for _, entry := range slices.Backward(best) {
		x := e.candidates[math.MaxUint32-entry.id()]
		next = append(next, api.NextItem{Item: r.vocabulary.spell(x), Probability: (1 - v.doubt) * float64(entry.score())})
	}
	return next
}

func (r *recaller) showSpot(s *scratch, c cue, worst spot) *api.Position {
	shown := &api.Position{Position: worst.position, Probability: worst.probability}
	switch {
	case worst.position < len(c.items):
		x := c.items[worst.position]
		shown.Item = new(r.vocabulary.spellRead(&s.reading, x))
		if !r.ordered {
			shown.Position = slices.Index(s.reading.items, x) // the cue as sent may hold repeats
		}
	case !r.ordered:
		return nil // an empty set has no positions
	}
	return shown
}
