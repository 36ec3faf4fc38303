package rules

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/basindb/basin/index"
)

const (
	// On a row with several labels, up to so many surprises each get the full effort.
	maxSurprises = 3
	// The share of points that trim by the Hebb filter rather than by gain, where a row has one label and where it
	// has several. The filter finds whole codes, where gain stops at a part that may coincide with others.
	hebbShare, wideHebbShare = 0.05, 0.3

	// A newborn whose rows all agree starts with birthPotential, and up to 1 more as its gain passes sureGain.
	birthPotential, sureGain float32 = 0.25, 50
	clusterVariance          float32 = 0.1 // and more while the space is zealous
)

// search is the scratch space of births.
type search struct {
	surprises []labelID
	view      []sight
	sources   []int // places in the row's bits, followed by its columns
	focus     index.Focus
	cover     bitset.BitSet
	other     bitset.BitSet
}

// claim is what a hypothesis is to explain: that a label is on more often (sign 1) or less often (-1) than expected.
type claim struct {
	label labelID
	sign  float32
}

// breed lets some points of the combinatorial space look at a surprising row. Each sees a random part of it, and
// trims that to a hypothesis which the window bears out.
func (m *model) breed(r *reading, l *lesson, points float32) {
	n, s := &m.nursery, &m.Space
	n.surprises = n.surprises[:0]
	for _, id := range n.live {
		if abs(n.residual[id]) > surprising {
			n.surprises = append(n.surprises, id)
		}
	}
	s.Bar += float32(barRelax * (startBar - s.Bar))
	hebb := hebbShare
	if m.target.several() {
		points, hebb = float32(points*min(float32(len(n.surprises)), maxSurprises)), wideHebbShare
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
		if m.Random.Float64() < hebb {
			kept, score = m.trimByHebb(view, c)
		} else {
			kept, score = m.trimByGain(view, seeded, c)
		}
		if score > s.Bar {
			m.admit(m.shed(kept, c, score), c, l)
		}
	}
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
		net, share := lean(n.focus.Sum(cover))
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
