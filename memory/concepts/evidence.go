package concepts

import (
	"math"
	"slices"
)

// The features of a candidate. Terms that are the same for all candidates are left out, since they cancel.
const (
	byPath       = iota // ln of its probability in the path trees
	byLastItem          // the same, from the last item alone
	byPopularity        // ln of its frequency
	byMeanLift          // ln of its mean probability in the company of the inputs
	byJointLift         // the summed ln of how much each input raises it
	byBestLift          // sets: ln of the most that one input raises it
	byUnits             // what the firing units add to their members
	byGroups            // its share of the neighbours' vote
	byPresence          // sequences: it is in the cue
	byRecency           // sequences: it is near the cue's end
	byRepetition        // sequences: it has followed the cue's last item in the cue
	featureCount
)

type features [featureCount]float64

const (
	// barred marks an item that may not be a candidate.
	barred = -1
	// unitOffers is the number of candidates that a firing unit puts forward.
	unitOffers = 4
	// companyPrior is the number of sightings at which a company tree counts as much as plain popularity.
	companyPrior = 50
	// inputFade is the weight of an input of a sequence against the next newer one.
	inputFade = 0.7
	// voteScale is 1 over the share of the neighbours' vote at which it starts to matter.
	voteScale = 50
	// cueMemory is the number of a sequence's last items that are searched for repeats.
	cueMemory = 128
	// recentItems is the number of a sequence's last distinct items that are candidates, and find its neighbours.
	recentItems = 16
	// flag is the value of a feature that is either there or not. It is about the spread of the others.
	flag = 3
	// scannedPerLookUp is how many slots of a table can be read in the time that it takes to find one.
	scannedPerLookUp = 4
	// unseenCount is the count, in sightings, that stands in for an item that has never been seen.
	unseenCount = 0.5
)

// cue is a row, or the start or a part of one, with what it brings to mind. Its slices lie in the scratch space.
type cue struct {
	items      []item // those of a set are distinct
	inputs     []item // newest or rarest first
	recent     []item // newest first
	neighbours []scored
}

func (m *Memory) perceive(s *scratch, items []item) cue {
	if !m.ordered {
		inputs := m.rarest(s, items, setInputs)
		return cue{items: items, inputs: inputs, neighbours: m.groups.nearest(s, inputs, &m.census, setNeighbours)}
	}
	s.inputs = appendNewest(s.inputs[:0], items, sequenceInputs, sequenceInputs)
	s.recent = appendNewest(s.recent[:0], items, cueMemory, recentItems)
	return cue{items, s.inputs, s.recent, m.groups.nearest(s, s.recent, &m.census, sequenceNeighbours)}
}

// appendNewest fills an empty list with at most n distinct items from the last span of a sequence, newest first.
func appendNewest(list, items []item, span, n int) []item {
	for i := len(items) - 1; i >= max(0, len(items)-span) && len(list) < n; i-- {
		if !slices.Contains(list, items[i]) {
			list = append(list, items[i])
		}
	}
	return list
}

// rarest returns the n rarest items of a set, rarest first, in the scratch space.
func (m *Memory) rarest(s *scratch, items []item, n int) []item {
	s.ranking, s.inputs = s.ranking[:0], s.inputs[:0]
	for _, x := range items {
		s.ranking = append(s.ranking, scoredAs(float32(m.census.children.count(x)), uint32(x)))
	}
	slices.Sort(s.ranking)
	for _, entry := range s.ranking[:min(n, len(items))] {
		s.inputs = append(s.inputs, item(entry.id()))
	}
	return s.inputs
}

// popularity returns an item's share of the items of sequences, or the share of sets that hold it.
func (m *Memory) popularity(count weight) float64 {
	all := m.rows
	if m.ordered {
		all = m.census.count
	}
	return max(count.times(), unseenCount) / (all.times() + unseenCount)
}

// prior returns the probability of an item before any is heard: one of those known, the end, or a new one.
func (m *Memory) prior() float64 { return 1 / float64(m.vocabulary.size()) }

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
		e.weighRepeats(c.items[max(0, len(c.items)-cueMemory):])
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

// vote lets the neighbours vote for their parts, and makes candidates of the best. It returns the votes cast.
func (m *Memory) vote(s *scratch, neighbours []scored, width int) (votes float64) {
	e := &s.evidence
	e.voted = e.voted[:0]
	for _, neighbour := range neighbours {
		g, squared := &m.groups.list[neighbour.id()], neighbour.score()*neighbour.score()
		vote := float32(squared * squared * float32(math.Sqrt(g.count.times())))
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

// held returns the candidates that a table holds, in no set order. It goes through whichever is quicker.
func held[More any](e *evidence, t table[More]) []hit {
	hits := e.hits[:0]
	if slots := t.hashed(); len(slots) <= scannedPerLookUp*len(e.candidates) {
		for i := range slots {
			if place := e.places[slots[i].item]; place > 0 {
				hits = append(hits, hit{place - 1, int32(i)})
			}
		}
	} else {
		for i, x := range e.candidates {
			if at := t.index(x); at >= 0 && t[at].item == x {
				hits = append(hits, hit{int32(i), int32(at)})
			}
		}
	}
	e.hits = hits
	return hits
}

func (m *Memory) weighPopularity(e *evidence, c cue) {
	e.popularity, e.priors = e.popularity[:0], e.priors[:0]
	var covered weight
	for i, x := range e.candidates {
		count := m.census.children.count(x)
		popularity := m.popularity(count)
		e.features[i][byPopularity] = ln(popularity)
		e.popularity, e.priors = append(e.popularity, popularity), append(e.priors, 1/(companyPrior*popularity))
		covered += count
	}
	if !m.ordered {
		possible := m.census.count.times() + 1
		for _, x := range c.items {
			possible -= m.census.children.count(x).times()
		}
		e.missed = 1 - covered.times()/max(possible, 1)
	}
}

// weighCompany estimates a candidate's probability beside each input as (count + prior·popularity) / (input's count + prior).
func (m *Memory) weighCompany(e *evidence, inputs []item) {
	n := len(e.candidates)
	e.company, e.sums = zeroed(e.company, len(inputs)*n), zeroed(e.sums, n)
	var say, allSay, popularSay float64 = 1, 0, 0
	for k, a := range inputs {
		if base := m.company.base(a); base.count > 0 {
			scale := 1 / (base.count.times() + companyPrior)
			unlifted := ln(companyPrior * scale)
			for _, h := range held(e, base.children) {
				count, f := base.children[h.slot].count.times(), &e.features[h.candidate]
				lift := ln(1 + float64(count*e.priors[h.candidate]))
				e.company[k*n+int(h.candidate)] = count
				e.sums[h.candidate] += float64(say * scale * count)
				f[byJointLift] += float64(say * lift)
				if !m.ordered {
					f[byBestLift] = max(f[byBestLift], lift+unlifted)
				}
			}
			allSay, popularSay = allSay+say, popularSay+float64(say*scale*companyPrior)
		}
		if m.ordered {
			say = float64(say * inputFade)
		}
	}
	if allSay == 0 {
		allSay, popularSay = 1, 1
	}
	spread := 1 / math.Sqrt(allSay)
	for i := range e.features {
		e.features[i][byMeanLift] = ln(e.sums[i] + float64(popularSay*e.popularity[i]))
		e.features[i][byJointLift] *= spread
	}
}

// weighUnits compares a candidate's count under each firing unit with what the likelier of its members expects.
func (m *Memory) weighUnits(e *evidence, inputs []item) {
	n, spread := len(e.candidates), 1/math.Sqrt(float64(len(e.units)))
	for _, f := range e.units {
		scaleA := companyPrior / (m.company.base(inputs[f.a]).count.times() + companyPrior)
		scaleB := companyPrior / (m.company.base(inputs[f.b]).count.times() + companyPrior)
		for _, h := range held(e, f.unit.children) {
			i := int(h.candidate)
			prior := float64(companyPrior * e.popularity[i])
			expected := max((e.company[f.a*n+i]+prior)*scaleA, (e.company[f.b*n+i]+prior)*scaleB)
			e.features[i][byUnits] += float64(spread * ln(1+f.unit.children[h.slot].count.times()/expected))
		}
	}
}

func (m *Memory) weighPaths(e *evidence, at context) {
	probabilities := e.sums
	for i := range probabilities {
		probabilities[i] = m.prior()
	}
	for depth, n := range at.all() {
		scale, rest := smoothing(n)
		for i := range probabilities {
			probabilities[i] *= rest
		}
		children := m.paths.children(n)
		for _, h := range held(e, children) {
			probabilities[h.candidate] += ownPart(&children[h.slot], scale)
		}
		if depth == min(1, at.depth) {
			for i, p := range probabilities {
				e.features[i][byLastItem] = ln(p)
			}
		}
	}
	covered := 0.0
	for i, p := range probabilities {
		e.features[i][byPath] = ln(p)
		covered += p
	}
	e.missed = 1 - covered/max(covered, 1-m.paths.step(&at, rowEnd, m.prior()))
}

func (e *evidence) weighRepeats(items []item) {
	for i, x := range items {
		if place := e.places[x]; place > 0 {
			f := &e.features[place-1]
			f[byPresence], f[byRecency] = flag, flag/float64(len(items)-i)
			if i > 0 && items[i-1] == items[len(items)-1] {
				f[byRepetition] = flag
			}
		}
	}
}
