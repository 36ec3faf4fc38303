package rules

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/basindb/basin/index"
)

const (
	pointsPerEffort float32 = 1.5
	maxSurprises            = 4  // of a row with several labels, that each get their points
	viewDraws               = 24 // receptors that a point draws from the row
	edgeDraws               = 4  // of which the nearest to the row's number becomes its threshold
	seededPercent           = 30 // of the points start from a cluster that fired
	hebbOdds                = 8  // one point in so many trims by the Hebb filter

	maxGrown                = 5    // receptors that trimming by gain keeps
	receptorCost    float32 = 0.25 // of each after the first, in bars
	birthPotential  float32 = 0.25 // of a newborn whose rows all agree
	clusterVariance float32 = 0.1  // times the zeal of the space
	// Residual mass that is added to that of any set of rows, so that a few rows count for little.
	scepticism float32 = 0.5
)

// search is the scratch space of births.
type search struct {
	surprises []labelID
	view      []sight
	focus     index.Focus
	cover     bitset.BitSet
	other     bitset.BitSet
}

// sight is a receptor in a point's view, and the rows of the window on which it is active.
type sight struct {
	receptor index.Receptor
	rows     *bitset.BitSet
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
		points = float32(points * float32(min(len(n.surprises), maxSurprises)))
	}
	for range m.times(points) {
		c := claim{n.surprises[m.Random.IntN(len(n.surprises))], 1}
		if n.residual[c.label] < 0 {
			c.sign = -1
		}
		trim := m.trimByGain
		if m.Random.IntN(hebbOdds) == 0 {
			trim = m.trimByHebb
		}
		view := m.look(r, l)
		if len(view) == 0 {
			continue
		}
		if kept, score := trim(view, c); score > s.Bar {
			m.admit(m.shed(kept, c, score), c, l)
		}
	}
}

// look draws a point's view of a row.
func (m *model) look(r *reading, l *lesson) []sight {
	n := &m.nursery
	n.view = n.view[:0]
	if len(r.fired) > 0 && m.Random.IntN(100) < seededPercent {
		for _, receptor := range m.Space.Clusters[r.fired[m.Random.IntN(len(r.fired))]].If.Receptors() {
			m.see(receptor)
		}
	}
	for range viewDraws {
		switch i := m.Random.IntN(len(l.Bits) + len(l.Bins)); {
		case i < len(l.Bits):
			if m.Dictionary.Bits[l.Bits[i]].Seen > 1 {
				m.see(index.BitReceptor(l.Bits[i]))
			}
		case l.Bin(i-len(l.Bits)) != index.NoBin:
			m.seeNumber(i-len(l.Bits), int(l.Bins[i-len(l.Bits)]))
		}
	}
	return n.view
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
	up, down := s.focus.Sum(rows)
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

// trimByGain adds the best receptor while that pays.
func (m *model) trimByGain(view []sight, c claim) (kept []sight, score float32) {
	s := &m.nursery.search
	s.focus.Reset(&m.Window.labels[c.label].residuals)
	for depth := 0; depth < min(maxGrown, len(view)) && depth < len(kept)+2; depth++ {
		pick, top := depth, s.gain(c, view[depth].rows)
		for i := depth + 1; i < len(view); i++ {
			if gain := s.gain(c, view[i].rows); gain > top {
				pick, top = i, gain
			}
		}
		view[depth], view[pick] = view[pick], view[depth]
		s.focus.Narrow(view[depth].rows)
		if top -= m.Space.cost(depth + 1); top > score || depth == 0 {
			kept, score = view[:depth+1], top
		}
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
		added := synapse{Label: id, Weight: weight{Potential: float32(birthPotential * share), Variance: clusterVariance * m.Space.zeal()}}
		if (id == c.label || net*share >= m.Space.Bar) && born.connect(added) {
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
