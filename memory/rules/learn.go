package rules

import (
	"slices"

	"github.com/basindb/basin/row"
)

const (
	settled    float32 = 0.03 // a label whose residual is smaller is left as it is
	surprising float32 = 0.2  // a larger residual gives birth to clusters

	replaysPerSurprise = 2
	floorReach         = 32 // synapses of one bit
)

// nursery is the scratch space of learning.
type nursery struct {
	lesson   lesson
	answer   []labelID
	residual []float32 // by label: its outcome, 0 or 1, less its raw probability
	totals   []float32 // by label, all zeros
	live     []labelID // those that are not settled
	weights  []*weight
	search
}

// Learn implements memory.Memory.
func (m *Memory) Learn(schema *row.Schema, taught row.Row) (napDue bool) {
	r := m.borrow()
	defer m.release(r)
	n, known := &m.nursery, len(m.Labels.All)
	n.lesson.Labels = m.meet(schema, taught, n.lesson.Labels[:0])
	if !r.holds(m.model, taught) {
		r.read(m.model, schema, taught)
		r.consider(m.model, &r.Pattern, r.values)
	}
	n.answer = slices.DeleteFunc(r.chosen(m.model, n.answer[:0]), func(id labelID) bool { return int(id) >= known })
	m.grade(n.answer, n.lesson.Labels)
	m.Rows++
	m.version++
	for _, id := range n.lesson.Labels {
		m.Labels.count(id, m.Rows)
	}
	m.welcome(r)
	n.lesson.Pattern, n.lesson.Values, n.lesson.Number = r.Pattern, r.values, m.Rows
	n.lesson.Run = m.Drift.follow(n.lesson.Labels)
	if surprise := m.study(r, &n.lesson); n.lesson.Run == 0 {
		m.Drift.watch(surprise, m.Rows)
	}
	n.lesson.Pattern, n.lesson.Values = lesson{}.Pattern, nil
	return m.napDue()
}

// study learns a row that the reading has just considered, and returns its largest residual.
func (m *model) study(r *reading, l *lesson) (surprise float32) {
	inPlay := len(r.play)
	if surprise = m.compare(r, l.Labels); len(r.play) > inPlay {
		r.calibrate(m)
	}
	m.recalibrate(r)
	m.testClusters(r)
	if !m.target.several() {
		m.judgeVotes(r.votes)
		l.Hint = summarise(r.votes, m.nursery.totals)
		for _, id := range l.Bits {
			m.Dictionary.Bits[id].Record.note(l.Labels[0], surprise > 0.5)
		}
	}
	m.update(r, m.remember(l))
	if surprise > surprising {
		m.breed(r, l)
		for range replaysPerSurprise {
			m.replay(r, m.Random.IntN(len(m.Window.Rows)))
		}
	}
	return surprise
}

// compare sets the raw probabilities and the residuals, given a row's true labels, and returns the largest residual.
func (m *model) compare(r *reading, truth []labelID) (surprise float32) {
	n := &m.nursery
	if len(n.residual) < len(m.Labels.All) {
		n.residual, n.totals = make([]float32, len(r.raw)), make([]float32, len(r.raw))
	}
	for _, id := range truth {
		r.enter(m, id)
	}
	r.squash(m, r.raw, r.potential)
	for _, id := range r.play {
		n.residual[id] = -r.raw[id]
	}
	for _, id := range truth {
		n.residual[id]++
	}
	n.live = n.live[:0]
	for _, id := range r.play {
		if size := abs(n.residual[id]); size > settled {
			n.live, surprise = append(n.live, id), max(surprise, size)
		}
	}
	return surprise
}

// recollect sums the potentials on a row of the window.
func (r *reading) recollect(m *model, l *lesson) {
	r.votes = append(r.votes[:0], vote{label: l.Hint.Label, potential: l.Hint.Potential})
	if l.Hint.Potential == 0 {
		r.votes = r.votes[:0]
	}
	r.sum(m, &l.Pattern, l.Values)
}

// replay learns a row of the window again, which also refreshes its residuals.
func (m *model) replay(r *reading, slot int) (surprise float32) {
	l := &m.Window.Rows[slot]
	r.recollect(m, l)
	surprise = m.compare(r, l.Labels)
	m.update(r, slot)
	return surprise
}

// update stores a row's residuals, and moves every weight that bears on an unsettled label by a Kalman step.
func (m *model) update(r *reading, slot int) {
	n := &m.nursery
	m.Window.setResiduals(slot, r.play, n.residual)
	for _, id := range n.live {
		residual, p := n.residual[id], r.raw[id]
		weights := m.activeWeights(r, m.Window.Rows[slot].Bits, id)
		slopes := m.Labels.slopesOf(id, len(r.grades))
		grades := r.grades[:min(len(r.grades), len(slopes))]
		var variance float32
		for _, w := range weights {
			variance += w.Variance
		}
		for i, x := range grades {
			variance += float32(slopes[i].Variance * x * x)
		}
		// A confident error has hardly any curvature, so the squared residual stands in for it.
		curvature := max(p*(1-p), residual*residual)
		damping := 1 / (1 + float32(curvature*variance))
		c := correction{step: residual * damping, certainty: curvature * damping}
		for _, w := range weights {
			w.correct(c, 1)
		}
		for i, x := range grades {
			slopes[i].correct(c, x)
		}
	}
}

// activeWeights gathers a label's bias and its synapses from the row's bits and fired clusters. Bits that lack
// one grow it.
func (m *model) activeWeights(r *reading, bits []int32, id labelID) []*weight {
	n, d := &m.nursery, &m.Dictionary
	weights := append(n.weights[:0], &m.Labels.All[id].Bias)
	for _, at := range bits {
		b := &d.Bits[at]
		if i, found := b.Synapses.find(id); found {
			weights = append(weights, &b.Synapses[i].Weight)
			continue
		}
		variance, before := floorVariance[b.Form], len(b.Synapses)
		added := synapse{Label: id, Weight: weight{Variance: variance}}
		if w := b.Synapses.connect(added, variance*abs(n.residual[id]), floorReach); w != nil {
			weights = append(weights, w)
		}
		d.synapses += len(b.Synapses) - before
	}
	for _, at := range r.fired {
		s := m.Space.Clusters[at].Synapses
		for i := range s {
			if s[i].Label == id {
				weights = append(weights, &s[i].Weight)
			}
		}
	}
	n.weights = weights
	return weights
}
