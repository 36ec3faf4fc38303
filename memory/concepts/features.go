package concepts

import "math"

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
	bySelfLift          // sequences: if it is in the cue, ln of how much it raises itself
	bySequels           // sequences: its share of the vote of the neighbours that hold it soon after the cue's end
	featureCount
)

type features [featureCount]float64

const (
	// The company prior of sets rises by one for every itemsPerPrior items that they hold, within these bounds.
	minCompanyPrior = 0.5
	maxCompanyPrior = 50
	itemsPerPrior   = 20
	// inputFade is the weight of an input of a sequence against the next newer one.
	inputFade = 0.7
	// voteScale is 1 over the share of the neighbours' vote at which it starts to matter.
	voteScale = 50
	// flag is the value of a feature that is either there or not. It is about the spread of the others.
	flag = 3
	// scannedPerLookUp is how many slots of a table can be read in the time that it takes to find one.
	scannedPerLookUp = 2
)

// held returns the candidates that a table holds, in no set order. It goes through whichever is quicker.
// Its loops write every hit and count only the true ones, which needs no branch.
func held[More any](e *evidence, t table[More]) []hit {
	e.hits = reaching(e.hits, len(e.candidates))
	hits, places, found := e.hits, e.places, 0
	if slots := t.hashed(); len(slots) <= max(leaders, scannedPerLookUp*len(e.candidates)) {
		for i := range slots {
			place := places[slots[i].item]
			if hits[found] = (hit{place - 1, int32(i)}); place > 0 {
				found++
			}
		}
		return hits[:found]
	}
	for i, x := range e.candidates {
		at := t.index(x) // a table this long is never full
		if hits[found] = (hit{int32(i), int32(at)}); t[at].item == x {
			found++
		}
	}
	return hits[:found]
}

// companyPrior returns the number of sightings at which a company tree counts as much as plain popularity. Among
// a few sets popularity is no better known than company, and must not drown it. Sequences have their paths to go by.
func (m *Memory) companyPrior() float64 {
	if m.ordered {
		return maxCompanyPrior
	}
	return min(max(m.census.count.times()/itemsPerPrior, minCompanyPrior), maxCompanyPrior)
}

func (m *Memory) weighPopularity(e *evidence, c cue) {
	companyPrior := m.companyPrior()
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
	companyPrior := m.companyPrior()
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
	companyPrior := m.companyPrior()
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

// weighRepeats weighs the candidates that the cue holds already. Some items recur within a row, and others never do.
func (m *Memory) weighRepeats(e *evidence, items []item) {
	companyPrior := m.companyPrior()
	for i, x := range items {
		place := e.places[x] - 1
		if place < 0 {
			continue
		}
		f, base := &e.features[place], m.company.base(x)
		f[byPresence], f[byRecency] = flag, flag/float64(len(items)-i)
		if i > 0 && items[i-1] == items[len(items)-1] {
			f[byRepetition] = flag
		}
		f[bySelfLift] = ln((base.children.count(x).times()/e.popularity[place] + companyPrior) / (base.count.times() + companyPrior))
	}
}

// weighSequels lines each neighbour up with the cue, at the newest item that they share, and lets it vote for what
// it holds soon after that. The cue's items must have their recency already.
func (m *Memory) weighSequels(e *evidence, neighbours []scored, votes float64) {
	clear(e.sums)
	for _, neighbour := range neighbours {
		g, vote := m.voter(neighbour)
		recency, anchor := 0.0, 0
		for _, p := range g.parts {
			if at := e.places[p.item]; at > 0 && e.features[at-1][byRecency] > recency {
				recency, anchor = e.features[at-1][byRecency], int(p.place)
			}
		}
		for _, p := range g.parts {
			if at, gap := e.places[p.item], int(p.place)-anchor; at > 0 && gap > 0 {
				e.sums[at-1] += float64(vote) * recency / float64(flag*gap*gap)
			}
		}
	}
	for i, sum := range e.sums {
		if sum > 0 {
			e.features[i][bySequels] = ln(1 + voteScale*sum/votes)
		}
	}
}
