package rules

import (
	"slices"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/exact"
)

const (
	// negligible is the potential, relative to the highest or to even odds, below which a probability counts as zero.
	negligible = -10
	// nominating is the potential above which a synapse brings its label into play.
	nominating float32 = 0.5
)

// prediction is what the memory expects of a row. A label out of play has a raw probability of 0.
type prediction struct {
	fired  []int32    // clusters
	active []*synapse // theirs
	votes  []vote     // by the row's bits
	play   []labelID  // the labels in play

	inPlay    []bool
	potential []float32
	raw       []float32 // the probability from which the memory learns
	reported  []float32 // the calibrated probability

	matcher index.Matcher
}

// consider predicts the labels of a new row, once it has been read.
func (r *reading) consider(m *model, pattern *index.Pattern, values []float64) {
	r.votes = r.votes[:0]
	if !m.target.several() {
		r.votes = m.appendVotes(r.votes, pattern.Bits)
	}
	r.sum(m, pattern, values)
	r.calibrate(m)
}

// sum adds up the potentials: from the floor, the votes and the clusters that fire.
func (r *reading) sum(m *model, pattern *index.Pattern, values []float64) {
	r.grades = m.Numbers.appendGrades(r.grades[:0], values)
	r.fired = m.Space.index.Match(r.fired[:0], pattern, &r.matcher)
	r.reset(len(m.Labels.All))
	for _, id := range m.Labels.Regulars {
		r.enter(m, id)
	}
	for _, v := range r.votes {
		r.enter(m, v.label)
		r.potential[v.label] += v.potential
	}
	potential, active, someAbsent := r.potential, r.active[:0], len(r.play) < len(m.Labels.All)
	for _, id := range pattern.Bits {
		for _, s := range m.Dictionary.Bits[id].Synapses {
			if someAbsent && s.Weight.Potential > nominating {
				r.enter(m, s.Label)
			}
			potential[s.Label] += s.Weight.Potential
		}
	}
	for _, id := range r.fired {
		from := m.Space.Clusters[id].Synapses
		for i := range from {
			active = append(active, &from[i])
		}
	}
	for _, s := range active {
		if someAbsent && s.Weight.Potential > nominating {
			r.enter(m, s.Label)
		}
		potential[s.Label] += s.Weight.Potential
	}
	r.active = active
}

func (p *prediction) reset(labels int) {
	for _, id := range p.play {
		p.inPlay[id], p.raw[id] = false, 0
	}
	clear(p.potential[:min(labels, len(p.potential))])
	p.play = p.play[:0]
	if len(p.inPlay) < labels {
		room := labels + labels/2
		p.inPlay, p.potential = make([]bool, room), make([]float32, room)
		p.raw, p.reported = make([]float32, room), make([]float32, room)
	}
}

// enter brings a label into play, at the potential that its bias and the numbers give it.
func (r *reading) enter(m *model, id labelID) {
	if r.inPlay[id] {
		return
	}
	l := &m.Labels.All[id]
	potential, slopes := r.potential[id]+l.Bias.Potential, l.Slopes[:min(len(l.Slopes), len(r.grades))]
	grades := r.grades[:len(slopes)]
	for i := range slopes {
		potential += float32(slopes[i].Potential * grades[i])
	}
	r.play, r.inPlay[id], r.potential[id] = append(r.play, id), true, potential
}

// squash turns the potentials of the labels in play into probabilities: one sigmoid each if a row has several
// labels, and otherwise a softmax in which every label out of play has a potential of zero.
func (p *prediction) squash(m *model, probability, potential []float32) {
	if m.target.several() {
		for _, id := range p.play {
			odds := oddsOf(min(potential[id], -negligible))
			probability[id] = odds / (1 + odds)
		}
		return
	}
	var total float32
	top := p.highest(m, potential)
	if absent := len(m.Labels.All) - len(p.play); absent > 0 {
		total = float32(float32(absent) * oddsOf(-top))
	}
	for _, id := range p.play {
		probability[id] = oddsOf(potential[id] - top)
		total += probability[id]
	}
	share := 1 / total
	for _, id := range p.play {
		probability[id] *= share
	}
}

// highest returns the highest potential of any label, in play or not.
func (p *prediction) highest(m *model, potential []float32) (top float32) {
	absent := len(m.Labels.All) - len(p.play)
	for i, id := range p.play {
		if potential[id] > top || i+absent == 0 {
			top = potential[id]
		}
	}
	return top
}

func oddsOf(potential float32) float32 {
	switch {
	case potential < negligible:
		return 0
	case potential == 0:
		return 1
	}
	return float32(exact.Exp(float64(potential)))
}

// likeliest appends the n labels with the highest reported probability, in order.
func (p *prediction) likeliest(top []labelID, n int) []labelID {
	for _, id := range p.play {
		at := len(top)
		for at > 0 && p.reported[id] > p.reported[top[at-1]] {
			at--
		}
		if at < n {
			top = slices.Insert(top[:min(len(top), n-1)], at, id)
		}
	}
	return top
}

// chosen appends the labels that the memory answers: the likeliest, or all of several that are likelier than not.
func (p *prediction) chosen(m *model, chosen []labelID) []labelID {
	if !m.target.several() {
		return p.likeliest(chosen, 1)
	}
	for _, id := range p.play {
		if p.reported[id] > 0.5 {
			chosen = append(chosen, id)
		}
	}
	return chosen
}
