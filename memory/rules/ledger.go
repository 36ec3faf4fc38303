package rules

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/pace"
)

const (
	maxRefit = 1  // change of a potential in one pass
	maxOdds  = 60 // in log units, so that odds stay within a float32
)

// ledger holds the exact probabilities on the window of the labels that clusters speak of, and keeps them current
// as clusters change.
type ledger struct {
	*model
	odds [][]float32 // by label, then by slot
	// total is what divides a row's odds to give probabilities, if it has one label.
	total []float64

	cover, wider, other bitset.BitSet
	slots               []uint
}

func newLedger(m *model, r *reading, p pace.Pace) *ledger {
	rows := m.Window.Rows
	l := &ledger{model: m, odds: make([][]float32, len(m.Labels.All)), total: make([]float64, len(rows))}
	var spoken []labelID
	for _, c := range m.Space.Clusters {
		for _, s := range c.Synapses {
			if l.odds[s.Label] == nil {
				l.odds[s.Label], spoken = make([]float32, len(rows)), append(spoken, s.Label)
			}
		}
	}
	for slot := range rows {
		p.Step()
		r.recollect(m, &rows[slot])
		var top float32
		if !m.target.several() {
			top = r.highest(m, r.potential)
		}
		odds := func(potential float32) float32 { return float32(exact.Exp(clamp(float64(potential-top), maxOdds))) }
		absent := odds(0)
		l.total[slot] = float64(float64(absent) * float64(len(m.Labels.All)-len(r.play)))
		if m.target.several() {
			absent = odds(lowestStart)
		}
		for _, id := range r.play {
			r.reported[id] = odds(r.potential[id])
			l.total[slot] += float64(r.reported[id])
		}
		for _, id := range spoken {
			if l.odds[id][slot] = absent; r.inPlay[id] {
				l.odds[id][slot] = r.reported[id]
			}
		}
	}
	return l
}

func (l *ledger) slotsOf(rows *bitset.BitSet) []uint {
	l.slots = rows.AppendTo(l.slots[:0])
	return l.slots
}

func (l *ledger) probability(slot uint, id labelID) float64 {
	odds := float64(l.odds[id][slot])
	if l.target.several() {
		return odds / (1 + odds)
	}
	return odds / max(odds, l.total[slot])
}

// add raises a label's potential on some rows.
func (l *ledger) add(slots []uint, id labelID, potential float32) {
	const least, most = 1e-30, 1e30
	factor, odds := exact.Exp(clamp(float64(potential), maxOdds)), l.odds[id]
	for _, slot := range slots {
		before := float64(odds[slot])
		odds[slot] = float32(max(least, min(before*factor, most)))
		l.total[slot] += float64(odds[slot]) - before
	}
}

// harm returns the log loss that adding (sign 1) or removing (-1) the synapses would cause on some rows.
func (l *ledger) harm(slots []uint, from synapses, sign float64) (loss float64) {
	const least, flushAbove = 1e-30, 1e50
	var growth [clusterReach]float64
	for i, s := range from {
		potential := clamp(sign*float64(s.Weight.Potential), -negligible)
		growth[i] = exact.Exp(potential) - 1
		on, labelled := 0, &l.Window.labels[s.Label].rows
		for _, slot := range slots {
			if labelled.Test(slot) {
				on++
			}
		}
		loss -= float64(float64(on) * potential)
	}
	product := 1.0 // of the rows' normalisers, to save logarithms
	for _, slot := range slots {
		normaliser := 1.0
		for i, s := range from {
			change := float64(l.probability(slot, s.Label) * growth[i])
			if l.target.several() {
				change = float64(change * normaliser)
			}
			normaliser += change
		}
		if product *= max(normaliser, least); product > flushAbove || product < 1/flushAbove {
			loss, product = loss+exact.Log(product), 1
		}
	}
	return loss + exact.Log(product)
}

// trim drops the receptor whose loss does the least harm, if that is below the allowance.
func (l *ledger) trim(c *cluster, allowance float64) bool {
	receptors := c.If.Receptors()
	if len(receptors) == 1 {
		return false
	}
	l.Window.index.Cover(&l.cover, receptors, &l.other)
	var trimmed []index.Receptor
	for i := range receptors {
		rest := slices.Delete(slices.Clone(receptors), i, i+1)
		if harm := l.harm(l.nearMisses(rest), c.Synapses, 1); harm < allowance {
			trimmed, allowance = rest, harm
		}
	}
	if trimmed == nil {
		return false
	}
	slots := l.nearMisses(trimmed)
	for _, s := range c.Synapses {
		l.add(slots, s.Label, s.Weight.Potential)
	}
	c.If = index.Conjoin(trimmed)
	return true
}

// nearMisses returns the rows beyond the cover on which the receptors are active.
func (l *ledger) nearMisses(receptors []index.Receptor) []uint {
	l.Window.index.Cover(&l.wider, receptors, &l.other)
	l.wider.InPlaceDifference(&l.cover)
	return l.slotsOf(&l.wider)
}

// refit moves each synapse by a Newton step on its rows, held back by its own variance.
func (l *ledger) refit(slots []uint, from synapses) {
	for i := range from {
		s := &from[i]
		slope, curvature, labelled := 0.0, 1/float64(s.Weight.Variance), &l.Window.labels[s.Label].rows
		for _, slot := range slots {
			p := l.probability(slot, s.Label)
			if slope -= p; labelled.Test(slot) {
				slope++
			}
			curvature += float64(p * (1 - p))
		}
		step := float32(clamp(slope/curvature, maxRefit))
		l.add(slots, s.Label, step)
		s.Weight.Potential += step
	}
}
