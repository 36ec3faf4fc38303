package rules

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/basindb/basin/index"
)

const (
	pointsPerEffort float32 = 1
	// On a row with several labels, up to so many surprises each get their points.
	maxSurprises float32 = 3
)

// How a point comes by its view.
const (
	viewDraws      = 32 // from the row's bits and numbers
	drawsPerSource = 6  // at most, since more thresholds on one number add little
	edgeDraws      = 4  // of which the nearest to the row's number becomes its threshold

	seededShare    = 0.5  // of the points start from a cluster that fired
	inheritedShare = 0.7  // of its receptors
	hebbShare      = 0.05 // of the points trim by the Hebb filter, and the rest by gain
)

// How it trims that by gain.
const (
	maxGrown  = 5 // receptors
	patience  = 2 // additions that may fail to pay, since some receptors matter only together
	finalists = 8 // that stay in the running, however weak
)

// What makes a hypothesis good, and how strong it starts.
const (
	receptorCost float32 = 0.3 // of each after the first, in bars
	// Residual mass that is added to that of any set of rows, so that a few rows count for little.
	scepticism float32 = 0.5

	// A newborn whose rows all agree starts at least with birthPotential. It adds 1 for a vast gain, and half of
	// that for sureGain.
	birthPotential  float32 = 0.25
	sureGain        float32 = 50
	clusterVariance float32 = 0.1 // and more while the space is zealous
)

// search is the scratch space of births.
type search struct {
	surprises []labelID
	view      []sight
	sources   []int
	focus     index.Focus
	cover     bitset.BitSet
	other     bitset.BitSet
}

// sight is a receptor in a point's view, and the rows of the window on which it is active.
type sight struct {
	receptor index.Receptor
	rows     *bitset.BitSet
	gain     float32 // with those that have been chosen
}

// claim is what a hypothesis is to explain: that a label is on more often (sign 1) or less often (-1) than expected.
type claim struct {
	label labelID
	sign  float32
}

// breed lets a few points of the combinatorial space look at a surprising row. Each sees a random part of it, and
// trims that to a hypothesis which the window bears out.
func (m *model) breed(r *reading, l *lesson, effort float32) {
	n, s := &m.nursery, &m.Space
	n.surprises = n.surprises[:0]
	for _, id := range n.live {
		if abs(n.residual[id]) > surprising {
			n.surprises = append(n.surprises, id)
		}
	}
	s.Bar += float32(barRelax * (startBar - s.Bar))
	points := float32(pointsPerEffort * effort)
	if m.target.several() {
		points = float32(points * min(float32(len(n.surprises)), maxSurprises))
	}
	for range m.times(points) {
		c := claim{n.surprises[m.Random.IntN(len(n.surprises))], 1}
		if n.residual[c.label] < 0 {
			c.sign = -1
		}
		view, seeded := m.look(r, l)
		if len(view) == seeded {
			continue
		}
		var kept []sight
		var score float32
		if m.Random.Float64() < hebbShare {
			kept, score = m.trimByHebb(view, c)
		} else {
			kept, score = m.trimByGain(view, seeded, c)
		}
		if score > s.Bar {
			m.admit(m.shed(kept, c, score), c, l)
		}
	}
}

// look draws a point's view of a row. Its first so many receptors are seeded from a cluster that fired.
func (m *model) look(r *reading, l *lesson) (view []sight, seeded int) {
	n := &m.nursery
	n.view = n.view[:0]
	if len(r.fired) > 0 && m.Random.Float64() < seededShare {
		receptors := m.Space.Clusters[r.fired[m.Random.IntN(len(r.fired))]].If.Receptors()
		for _, receptor := range receptors {
			if len(n.view) < maxGrown-1 && m.Random.Float64() < inheritedShare {
				m.see(receptor)
			}
		}
	}
	seeded = len(n.view)
	n.sources = n.sources[:0]
	for i := range len(l.Bits) + len(l.Bins) {
		if i < len(l.Bits) && m.Dictionary.Bits[l.Bits[i]].Seen > 1 || i >= len(l.Bits) && l.Bins[i-len(l.Bits)] != index.NoBin {
			n.sources = append(n.sources, i)
		}
	}
	// Each source is drawn once before any is drawn again.
	for draw := range min(viewDraws, drawsPerSource*len(n.sources)) {
		rest := n.sources[draw%len(n.sources):]
		pick := m.Random.IntN(len(rest))
		rest[0], rest[pick] = rest[pick], rest[0]
		if column := rest[0] - len(l.Bits); column >= 0 {
			m.seeNumber(column, int(l.Bins[column]))
		} else if draw < len(n.sources) {
			m.see(index.BitReceptor(l.Bits[rest[0]]))
		}
	}
	return n.view, seeded
}

// seeNumber draws a threshold near the row's bin, and sees the row's side of it.
func (m *model) seeNumber(column, bin int) {
	edges := len(m.Numbers.Columns[column].Edges)
	if edges == 0 {
		return
	}
	nearest, least := 0, 2*index.MaxBins
	for range edgeDraws {
		start := 1 + m.Random.IntN(edges)
		if distance := max(start-bin, bin+1-start); distance < least {
			nearest, least = start, distance
		}
	}
	m.see(index.ThresholdReceptor(column, nearest, bin < nearest))
}

func (m *model) see(receptor index.Receptor) {
	n := &m.nursery
	if slices.ContainsFunc(n.view, func(s sight) bool { return s.receptor == receptor }) {
		return
	}
	n.view = slices.Grow(n.view, 1)[:len(n.view)+1]
	s := &n.view[len(n.view)-1]
	if s.rows == nil {
		s.rows = new(bitset.BitSet)
	}
	s.receptor = receptor
	m.Window.index.Active(s.rows, receptor)
}

// lean returns the net residual of the rows in focus that lie within rows, and the share of their mass that it is.
// Their product is the gain: about twice the log loss that a synapse on those rows would save.
func (s *search) lean(rows *bitset.BitSet) (net, share float32) {
	return leaning(s.focus.Sum(rows))
}

func leaning(up, down int) (net, share float32) {
	return float32(up-down) / index.MaxLevel, float32(up-down) / (float32(up+down) + float32(scepticism*index.MaxLevel))
}

// gain is negative if the rows lean against the claim.
func (s *search) gain(c claim, rows *bitset.BitSet) float32 {
	net, share := s.lean(rows)
	return float32(c.sign * net * abs(share))
}

// intersect returns the rows on which all of the view is active, leaving out one place (or none, if it is -1).
func (s *search) intersect(view []sight, without int) *bitset.BitSet {
	first := true
	for i, seen := range view {
		switch {
		case i == without:
		case first:
			seen.rows.CopyFull(&s.cover)
			first = false
		default:
			s.cover.InPlaceIntersection(seen.rows)
		}
	}
	return &s.cover
}

// trimByGain starts from the seeded receptors, and adds the best of the others while that pays. At each step the
// weaker half of them drops out.
func (m *model) trimByGain(view []sight, seeded int, c claim) (kept []sight, score float32) {
	s := &m.nursery.search
	s.focus.Reset(&m.Window.labels[c.label].residuals)
	if seeded > 0 {
		s.focus.Narrow(s.intersect(view[:seeded], -1))
	}
	for depth := seeded; depth < min(maxGrown, len(view)) && depth < max(seeded, len(kept))+patience; depth++ {
		for i := depth; i < len(view); {
			up, down := s.focus.Sum(view[i].rows)
			if c.sign < 0 {
				up, down = down, up
			}
			// No part of these rows can gain more than their mass on the claimed side.
			if float32(up)/index.MaxLevel < max(score, m.Space.Bar)+m.Space.cost(depth+1) {
				last := len(view) - 1
				view[i], view[last] = view[last], view[i]
				view = view[:last]
				continue
			}
			net, share := leaning(up, down)
			view[i].gain = net * abs(share)
			for j := i; j > depth && view[j].gain > view[j-1].gain; j-- {
				view[j], view[j-1] = view[j-1], view[j]
			}
			i++
		}
		if depth == len(view) {
			break
		}
		if top := view[depth].gain - m.Space.cost(depth+1); top > score {
			kept, score = view[:depth+1], top
		}
		s.focus.Narrow(view[depth].rows)
		view = view[:min(len(view), depth+1+max(finalists, (len(view)-depth)/2))]
	}
	return kept, score
}

// shed drops the receptors of a hypothesis that the others make needless.
func (m *model) shed(kept []sight, c claim, score float32) []sight {
	s := &m.nursery.search
	s.focus.Reset(&m.Window.labels[c.label].residuals)
	for i := 0; i < len(kept) && len(kept) > 1; i++ {
		last := len(kept) - 1
		if shorter := s.gain(c, s.intersect(kept, i)) - m.Space.cost(last); shorter >= score {
			kept[i], kept[last] = kept[last], kept[i]
			kept, score = kept[:last], shorter
			i--
		}
	}
	return kept
}

// cost is what is taken from the gain of a hypothesis with so many receptors, to give its score.
func (s *space) cost(receptors int) float32 {
	return float32(receptorCost * s.Bar * float32(receptors-1))
}

// admit makes a cluster of a hypothesis. It connects the claimed label, and any other that is surprising or on and
// whose gain reaches the bar.
func (m *model) admit(kept []sight, c claim, l *lesson) {
	n := &m.nursery
	var room [index.MaxReceptors]index.Receptor
	receptors := room[:0]
	for _, seen := range kept {
		receptors = append(receptors, seen.receptor)
	}
	born := m.Space.add(cluster{If: index.Conjoin(receptors), Trial: trial{Label: c.label, Sign: int8(c.sign), Rows: trialRows}}, &m.Numbers)
	cover := n.intersect(kept, -1)
	connect := func(id labelID) {
		n.focus.Reset(&m.Window.labels[id].residuals)
		net, share := n.lean(cover)
		gain := float32(net * share)
		added := synapse{Label: id, Weight: weight{
			Potential: float32((birthPotential + gain/(gain+sureGain)) * share),
			Variance:  clusterVariance * max(1, m.Space.zeal()),
		}}
		if (id == c.label || gain >= m.Space.Bar) && born.connect(added) {
			// The residuals must allow for the new synapse, or the same hypothesis would be born again and again.
			n.focus.Narrow(cover)
			factor := oddsOf(added.Weight.Potential)
			for slot := range n.focus.Slots() {
				m.Window.discount(slot, id, factor)
			}
		}
	}
	for _, id := range n.surprises {
		connect(id)
	}
	for _, id := range l.Labels {
		if m.target.several() && n.residual[id] <= surprising {
			connect(id)
		}
	}
}
