package concepts

import (
	"math"
	"slices"
)

const (
	// barred marks an item that may not be a candidate.
	barred = -1
	// unitOffers is the number of candidates that a firing unit puts forward.
	unitOffers = 4
)

// evidence holds the candidates for a cue, and what speaks for each.
type evidence struct {
	candidates []item // sorted
	features   []features
	// missed is the probability, by plain counts, that the answer is not a candidate.
	missed float64

	places     []int32 // the scratch space's
	units      []firing
	voted      []item
	popularity []float64
	priors     []float64 // by candidate: 1 over its expected count in companyPrior sightings
	company    []float64 // by input and candidate: the count
	sums       []float64
	hits       []hit
}

// firing is a unit that fires, with the indexes of its members among the inputs.
type firing struct {
	unit *tree
	a, b int
}

// hit is a candidate that a table holds, by its index in each.
type hit struct{ candidate, slot int32 }

func (e *evidence) release() { clear(e.units[:cap(e.units)]) }

// weigh gathers the evidence on a cue. Each source puts forward as many candidates as the width says.
func (m *Memory) weigh(s *scratch, c cue, width int) *evidence {
	e := &s.evidence
	e.candidates, e.places = e.candidates[:0], s.places
	e.places[vacant], e.places[rowEnd] = barred, barred
	var at context
	if m.ordered {
		at = m.paths.after(c.items)
		for _, n := range at.all()[1:] {
			nominate(e, m.paths.children(n), width)
		}
		for _, x := range c.recent {
			if int(x) < m.vocabulary.size() {
				e.nominate(x)
			}
		}
	} else {
		for _, x := range c.items {
			e.places[x] = barred
		}
	}
	nominate(e, m.census.children, width)
	m.nominateCompany(e, c.inputs, width)
	votes := m.vote(s, c.neighbours, width)

	slices.Sort(e.candidates)
	e.features = zeroed(e.features, len(e.candidates))
	for i, x := range e.candidates {
		e.places[x] = int32(i + 1)
		if vote := s.amounts[x]; vote > 0 {
			e.features[i][byGroups] = ln(1 + voteScale*float64(vote)/votes)
		}
	}
	m.weighPopularity(e, c)
	m.weighCompany(e, c.inputs)
	m.weighUnits(e, c.inputs)
	if m.ordered {
		m.weighPaths(e, at)
		m.weighRepeats(e, c.items[max(0, len(c.items)-cueMemory):])
		m.weighSequels(e, c.neighbours, votes)
	}

	for _, x := range e.voted {
		s.amounts[x] = 0
	}
	for _, x := range e.candidates {
		e.places[x] = 0
	}
	if !m.ordered {
		for _, x := range c.items {
			e.places[x] = 0
		}
	}
	return e
}

func (e *evidence) nominate(x item) {
	if e.places[x] == 0 {
		e.candidates = append(e.candidates, x)
		e.places[x] = int32(len(e.candidates))
	}
}

// nominate makes candidates of a table's n commonest children.
func nominate[More any](e *evidence, t table[More], n int) {
	var spare [unitOffers]slot[More]
	children := t.commonest(n, spare[:])
	for i := range children {
		e.nominate(children[i].item)
	}
}

func (m *Memory) nominateCompany(e *evidence, inputs []item, width int) {
	for _, a := range inputs {
		nominate(e, m.company.base(a).children, width)
	}
	e.units = e.units[:0]
	from, to := m.company.unitInputs(inputs)
	for a := from; a < to; a++ {
		for b := a + 1; b < to; b++ {
			if unit := m.company.units[m.company.pair(inputs[a], inputs[b])]; unit != nil && unit.count > 0 {
				e.units = append(e.units, firing{unit, a, b})
				nominate(e, unit.children, unitOffers)
			}
		}
	}
}

// voter returns a neighbour's group and the weight of its vote, which rises steeply with its likeness to the cue.
func (m *Memory) voter(neighbour scored) (*group, float32) {
	g, squared := &m.groups.list[neighbour.id()], neighbour.score()*neighbour.score()
	return g, float32(squared * squared * float32(math.Sqrt(g.count.times())))
}

// vote lets the neighbours vote for their parts, and makes candidates of the best. It returns the votes cast.
func (m *Memory) vote(s *scratch, neighbours []scored, width int) (votes float64) {
	e := &s.evidence
	e.voted = e.voted[:0]
	for _, neighbour := range neighbours {
		g, vote := m.voter(neighbour)
		votes += float64(vote)
		for _, p := range g.parts {
			if s.amounts[p.item] == 0 {
				e.voted = append(e.voted, p.item)
			}
			s.amounts[p.item] += vote
		}
	}
	s.ranking = s.ranking[:0]
	for _, x := range e.voted {
		if e.places[x] == 0 {
			s.ranking = append(s.ranking, scoredAs(s.amounts[x], uint32(x)))
		}
	}
	for _, entry := range highest(s.ranking, width) {
		e.nominate(item(entry.id()))
	}
	return votes
}
