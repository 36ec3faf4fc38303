package rules

import (
	"math"
	"slices"
)

const (
	moodScales = 3

	sharpnessRate  float32 = 0.1
	leastSharpness float32 = 0.1 // keeps the order of the labels
	moodRate       float32 = 0.3

	accuracySpan = 1000 // rows
)

// moodDecay sets how long each running mean of a label's residual remembers: one row, a few, and a few dozen.
var moodDecay = [moodScales]float32{1, 0.25, 0.03}

// dial is a coefficient that is learned by AdaGrad, with slow forgetting.
type dial struct {
	_       struct{} `cbor:",toarray"`
	Value   float32
	Squares float32
}

func (d *dial) turn(gradient, rate float32) {
	const memory, damping = 0.9999, 4
	d.Squares = float32(d.Squares*memory) + float32(gradient*gradient)
	d.Value += rate * gradient / float32(math.Sqrt(float64(d.Squares+damping)))
}

// calibration turns potentials into honest probabilities. It scales them, and adds each label's recent errors as
// far as those have proved to persist.
type calibration struct {
	Sharpness dial             `cbor:"sharpness"`
	Moods     [moodScales]dial `cbor:"moods"`
}

func newCalibration() calibration { return calibration{Sharpness: dial{Value: 1}} }

// calibrate sets the reported probabilities.
func (p *prediction) calibrate(m *model) {
	c := &m.Calibration
	for _, id := range p.play {
		mood := &m.Labels.All[id].Mood
		p.reported[id] = float32(c.Sharpness.Value*p.potential[id]) +
			float32(c.Moods[0].Value*mood[0]) + float32(c.Moods[1].Value*mood[1]) + float32(c.Moods[2].Value*mood[2])
	}
	p.squash(m, p.reported, p.reported)
}

// recalibrate learns from the outcome of a new row.
func (m *model) recalibrate(r *reading) {
	var sharpness float32
	var moods [moodScales]float32
	residual := m.nursery.residual
	for _, id := range r.play {
		miss, mood := residual[id]+r.raw[id]-r.reported[id], &m.Labels.All[id].Mood
		sharpness += float32(miss * r.potential[id])
		for i := range moods {
			moods[i] += float32(miss * mood[i])
		}
	}
	const faint = 1e-9 // holds a mood clear of subnormal numbers, which are slow
	for _, id := range m.Labels.Regulars {
		mood := &m.Labels.All[id].Mood
		for i := range mood {
			mood[i] += float32(moodDecay[i] * (residual[id] + faint - mood[i]))
		}
	}
	c := &m.Calibration
	c.Sharpness.turn(sharpness, sharpnessRate)
	c.Sharpness.Value = max(c.Sharpness.Value, leastSharpness)
	for i, gradient := range moods {
		c.Moods[i].turn(gradient, moodRate)
	}
}

// accuracy holds running means of how right the memory was about rows that it had yet to learn.
type accuracy struct {
	Running  float64 `cbor:"running"`
	Baseline float64 `cbor:"baseline"`
}

// grade scores the answer to a new row, beside always answering the commonest label.
func (m *model) grade(answer, truth []labelID) {
	a, rate := &m.Accuracy, 1/float64(min(m.Rows+1, accuracySpan))
	commonest := []labelID{m.Labels.Commonest}
	if m.Rows == 0 {
		answer, commonest = nil, nil
	}
	a.Running += float64(rate * (overlap(answer, truth) - a.Running))
	a.Baseline += float64(rate * (overlap(commonest, truth) - a.Baseline))
}

// overlap is the share of the labels in either list that are in both. The truth is sorted.
func overlap(answer, truth []labelID) float64 {
	both := 0
	for _, id := range answer {
		if _, found := slices.BinarySearch(truth, id); found {
			both++
		}
	}
	if either := len(answer) + len(truth) - both; either > 0 {
		return float64(both) / float64(either)
	}
	return 1
}
