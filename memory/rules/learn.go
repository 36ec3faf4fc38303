package rules

import (
	"slices"

	"github.com/basindb/basin/row"
)

const (
	settled    float32 = 0.05 // a label whose residual is smaller is left as it is
	surprising float32 = 0.2  // a larger residual gives birth to clusters
	mistaken   float32 = 0.5  // a larger one means that the true label was not expected

	// The part of the usual effort that is spent on a surprise which a new value may explain.
	strangerEffort   float32 = 0.1
	replaysPerEffort float32 = 0.5 // of random rows

	// The synapses of one bit, where a row has one label and where it has several.
	floorReach, wideFloorReach = 32, 256
	// A bit that fewer rows have had may well not come again, and grows synapses to surprising labels only.
	familiar = 4
)

// nursery is the scratch space of learning.
type nursery struct {
	lesson   lesson
	answer   []labelID
	residual []float32    // by label: its outcome, 0 or 1, less its raw probability
	totals   []float32    // by label, all zeros
	live     []labelID    // those that are not settled
	worst    labelID      // the one of them with the largest residual
	steps    []correction // by label; zero unless it is live
	variance []float32    // by label: of its potential on the row
	search
}

// Learn implements memory.Memory.
func (m *Memory) Learn(schema *row.Schema, taught row.Row) (napDue bool) {
	r := m.ownReading()
	defer m.latest.Store(r)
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
	m.Drift.Mixed = m.Drift.Mixed || m.target.several() || m.returns(&n.lesson)
	surprise := m.study(r, &n.lesson)
	if n.lesson.Run == 0 {
		m.Drift.watch(surprise, m.Rows)
	}
	if surprise > mistaken {
		m.noticeChange(n.lesson.Values)
	}
	return m.napDue()
}

// study learns a row that the reading has just considered, and returns its largest residual.
func (m *model) study(r *reading, l *lesson) (surprise float32) {
	inPlay := len(r.play)
	if surprise = m.compare(r, l.Labels); len(r.play) > inPlay {
		r.calibrate(m)
	}
	if !m.inOrder() { // in a sorted file every guess that repeats the last label comes true, which proves nothing
		m.recalibrate(r)
	}
	if surprise > 0 {
		m.testClusters(r)
	}
	if !m.target.several() {
		if l.Hint = (hint{}); !m.inOrder() {
			m.judgeVotes(r.votes)
			l.Hint = summarise(r.votes, m.nursery.totals)
		}
		for _, id := range l.Bits {
			m.Dictionary.Bits[id].Record.note(l.Labels[0], surprise > mistaken)
		}
	}
	slot := m.remember(l)
	m.update(r, slot)
	if surprise > surprising {
		effort := m.effort()
		if m.unacquainted(r, l) {
			effort *= strangerEffort
		}
		if m.breed(r, l, effort); m.target.several() {
			return surprise // nearly every such row has a surprise, and so many replays would learn the window by heart
		}
		for range m.times(replaysPerEffort * effort) {
			m.replay(r, m.Random.IntN(len(m.Window.Rows)))
		}
	}
	if m.inOrder() && len(m.Labels.All) > 1 {
		m.counterweigh(r, slot)
	}
	return surprise
}

// unacquainted says whether the memory expected no label at all of a row that brought it a new value. That value,
// such as a new payee, is then likelier to explain the label than any cluster.
func (m *model) unacquainted(r *reading, l *lesson) bool {
	return every(r.play, func(id labelID) bool { return r.raw[id] < surprising }) &&
		slices.ContainsFunc(l.Bits, func(id int32) bool { return m.Dictionary.Bits[id].Seen == 1 })
}

// compare sets the raw probabilities and the residuals, given a row's true labels, and returns the largest residual.
func (m *model) compare(r *reading, truth []labelID) (surprise float32) {
	n := &m.nursery
	if len(n.residual) < len(m.Labels.All) {
		room := len(r.raw)
		n.residual, n.totals, n.variance = make([]float32, room), make([]float32, room), make([]float32, room)
		n.steps = make([]correction, room)
	}
	for _, id := range truth {
		r.enter(m, id)
	}
	r.squash(m, r.raw, r.potential)
	clear(n.residual)
	for _, id := range r.play {
		n.residual[id] = -r.raw[id]
	}
	for _, id := range truth {
		n.residual[id]++
	}
	n.live = n.live[:0]
	for _, id := range m.taught(r) {
		if size := abs(n.residual[id]); size > settled {
			if n.live = append(n.live, id); size > surprise {
				n.worst, surprise = id, size
			}
		}
	}
	return surprise
}

// binary says whether each row has one of just two labels.
func (m *model) binary() bool { return len(m.Labels.All) == 2 && !m.target.several() }

// taught returns the labels in play that learn. Of two rivals the second alone does, which says as much for half
// the work.
func (m *model) taught(r *reading) []labelID {
	if m.binary() {
		return r.play[1:]
	}
	return r.play
}

// times rounds x up or down at random, so that it is right on average.
func (m *model) times(x float32) int { return int(float64(x) + m.Random.Float64()) }

// recollect sums the potentials on a row of the window.
func (r *reading) recollect(m *model, l *lesson) {
	if r.votes = r.votes[:0]; l.Hint.Potential != 0 {
		r.votes = append(r.votes, vote{label: l.Hint.Label, potential: l.Hint.Potential})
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
	if m.Window.setResiduals(slot, m.taught(r), n.residual); len(n.live) == 0 {
		return
	}
	for _, id := range n.live {
		n.variance[id] = 0
	}
	for _, id := range m.Window.Rows[slot].Bits {
		b := &m.Dictionary.Bits[id]
		if len(b.Synapses) < len(m.taught(r)) || len(r.play) < len(m.Labels.All) {
			m.grow(b)
		}
		for i := range b.Synapses {
			r.active = append(r.active, &b.Synapses[i])
		}
	}
	for _, s := range r.active {
		n.variance[s.Label] += s.Weight.Variance
	}
	for _, id := range n.live {
		n.steps[id] = m.correctLabel(r, id)
	}
	for _, s := range r.active {
		s.Weight.correct(n.steps[s.Label], 1)
	}
	for _, id := range n.live {
		n.steps[id] = correction{}
	}
}

// grow gives a bit synapses to the live labels. Once it is full, only the most surprising may displace one.
func (m *model) grow(b *bit) {
	n, reach, before := &m.nursery, floorReach, len(b.Synapses)
	if m.target.several() {
		reach = wideFloorReach
	}
	fresh := weight{Variance: floorVariance[b.Form]}
	for i := 0; i < len(n.live) && len(b.Synapses) < reach; i++ {
		if id := n.live[i]; b.Seen >= familiar || abs(n.residual[id]) > surprising {
			b.Synapses.connect(synapse{Label: id, Weight: fresh}, 0, reach)
		}
	}
	if size := abs(n.residual[n.worst]); len(b.Synapses) >= reach && size > surprising {
		b.Synapses.connect(synapse{Label: n.worst, Weight: fresh}, fresh.Variance*size, reach)
	}
	m.Dictionary.synapses += len(b.Synapses) - before
}

// correctLabel works out a label's step, and applies it to the bias and the slopes.
func (m *model) correctLabel(r *reading, id labelID) correction {
	bias, slopes := &m.Labels.All[id].Bias, m.Labels.slopesOf(id, len(r.grades))
	grades := r.grades[:min(len(r.grades), len(slopes))]
	variance := m.nursery.variance[id] + bias.Variance
	for i, x := range grades {
		variance += float32(slopes[i].Variance * x * x)
	}
	// A confident error has hardly any curvature, so the squared residual stands in for it.
	residual, p := m.nursery.residual[id], r.raw[id]
	curvature := max(p*(1-p), residual*residual)
	damping := 1 / (1 + float32(curvature*variance))
	c := correction{step: residual * damping, certainty: curvature * damping}
	bias.correct(c, 1)
	for i, x := range grades {
		slopes[i].correct(c, x)
	}
	return c
}
