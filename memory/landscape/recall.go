package landscape

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// voters is the number of nearest dents that decide into which well a cue falls.
const voters = 5

type recaller struct {
	memory *Memory
	schema *row.Schema
	query  memory.Query

	// The cues continue copies of the learned streams, which hold while the memory has the same fields.
	streams streams
	fields  []field
	cues    int64

	answer  api.LandscapeAnswer
	id      int
	novelty float64
}

// Recaller implements memory.Memory.
func (m *Memory) Recaller(schema *row.Schema, query memory.Query) memory.Recaller {
	return &recaller{memory: m, schema: schema, query: query}
}

// Answer implements memory.Recaller.
func (r *recaller) Answer(out *jsontext.Encoder, id string, cue row.Row) error {
	s := borrowScratch()
	defer s.release()
	r.answer = api.LandscapeAnswer{ID: id}
	if point := r.stimulus(s, cue); point != nil && len(r.memory.Pressed) > 0 {
		r.recall(s, point)
	}
	return memory.WriteAnswer(out, &r.answer)
}

// stimulus returns the point that a cue stands for, or nil if it has none. It leaves the cue's values in s.
func (r *recaller) stimulus(s *scratch, cue row.Row) []float64 {
	space := &r.memory.Space
	s.values = resized(s.values, len(space.Axes))
	key, known := space.read(r.schema, cue, s.values)
	switch {
	case len(s.values) == 0 || space.Window == 1 && known == 0:
		return nil
	case space.Window == 1:
		s.point = append(s.point[:0], s.values...)
		return s.point
	}
	if r.query.Following || !slices.Equal(r.fields, space.Fields) {
		r.fields = append(r.fields[:0], space.Fields...)
		clear(r.streams)
	}
	continued := r.streams.open(key, space.dimensions(), &tally{})
	if learned := r.memory.Streams[key]; learned != nil && continued.Heard == 0 {
		continued.Window, continued.Rows = slices.Clone(learned.Window), learned.Rows
	}
	r.cues++
	continued.Heard = r.cues
	return continued.push(s.values, space.Window)
}

func (r *recaller) recall(s *scratch, point []float64) {
	m := r.memory
	s.matches = s.matches[:0]
	if s.cue = m.Space.cue(point, s.cue); len(s.cue) < len(point) {
		m.complete(s, point, krigingDents)
		s.cue = m.Space.cue(point, s.cue)
		r.fill(s.values, point)
	}
	near := m.shells(s, s.Nearest(m.table, s.cue, nearDents))
	energy := m.energy(s, near, nil)
	steady := m.Space.steadiest(s.values)
	r.novelty = (steady + m.Gauge.rank(energy)) / (steady + 1)
	r.answer.Novelty = &r.novelty

	var w *well
	start := m.fall(s, near)
	if start == none {
		s.noteMatch(near[0].dent)
	}
	if steady == 0 { // an axis that has never varied has no scale by which to tell rounding from change
		start = m.keepToMatches(s.matches, start)
	}
	switch {
	case start == none:
	case m.sigma > 0:
		w = m.roll(s, point, near)
	default: // downhill links never leave a well, so only an explanation has to walk them
		w = &m.Wells[m.Pressed[start].Well]
	}
	if w != nil {
		r.id = w.ID
		r.answer.Attractor, r.answer.Name, r.answer.Mass = &r.id, m.Names[w.Label], w.Mass/m.Unit
	}
	if r.query.Explain {
		r.answer.Energy, r.answer.Unusual = new(energy), r.unusual(s.values, point, near)
		if w != nil {
			r.trace(s, point, start, w)
		}
	}
}

// fill answers with the fields in which the cue's values had gaps.
func (r *recaller) fill(values, point []float64) {
	space := &r.memory.Space
	r.answer.Filled = api.Point{}
	for f, first := range space.spans(r.schema) {
		if slices.Contains(values[first:][:f.axes()], missing) {
			r.answer.Filled[r.schema.Fields[f.Index].Name] = space.coordinate(point, f, first, 1)
		}
	}
}

// fall returns the dent onto which a cue falls, or none if it is outside every well. That is the nearest dent of
// the well that its nearest dents favour.
func (m *Memory) fall(s *scratch, near []shell) int32 {
	if distance := s.Distance(near[0].dent); !m.holds(&m.Pressed[near[0].dent], distance) && (m.sigma == 0 || distance > sigmaHorizon) {
		return none
	}
	if near = near[:min(voters, len(near))]; m.unanimous(near) {
		return near[0].dent
	}
	best, most := near[0].dent, 0.0
	for _, candidate := range near {
		votes := 0.0
		for _, voter := range near {
			if m.Pressed[voter.dent].Well == m.Pressed[candidate.dent].Well {
				votes += closeness(near[0].distance, voter.distance)
			}
		}
		if votes > most {
			best, most = candidate.dent, votes
		}
	}
	return best
}

// keepToMatches returns the dent onto which a cue has fallen, unless its filled values have led it out of the wells
// of all the dents that it matches. Then it returns the heaviest of those.
func (m *Memory) keepToMatches(matches []int32, fallen int32) int32 {
	inWell := func(i int32) bool { return m.Pressed[i].Well == m.Pressed[fallen].Well }
	if len(matches) == 0 || fallen != none && slices.ContainsFunc(matches, inWell) {
		return fallen
	}
	return slices.MaxFunc(matches, func(a, b int32) int { return cmp.Compare(m.Pressed[a].Mass, m.Pressed[b].Mass) })
}

func (m *Memory) unanimous(near []shell) bool {
	return all(near[1:], func(sh shell) bool { return m.Pressed[sh.dent].Well == m.Pressed[near[0].dent].Well })
}

// closeness weighs a neighbour against the nearest, from 1 down to 0.
func closeness(nearest, distance float32) float64 {
	if distance <= nearest {
		return 1
	}
	ratio := float64(nearest) / float64(distance)
	return float64(ratio * ratio)
}
