package concepts

import (
	"math"
	"slices"

	"github.com/basindb/basin/internal/exact"
)

const (
	// firstVariance says how far a weight may be from where it starts.
	firstVariance = 0.05
	// drift is the variance that a weight regains with each lesson, so that the newest few thousand count most.
	drift = 1e-7

	// Practice costs far more than counting, and so few weights settle quickly. So one item in minLessonGap is
	// practised at first, and the gap widens by one every lessonsPerStep lessons.
	minLessonGap   = 2
	maxLessonGap   = 128
	lessonsPerStep = 32
	// maxRowLessons keeps a long row from outweighing many short ones.
	maxRowLessons = 4

	// minDoubt keeps every probability off 0 and 1.
	minDoubt = 1e-9
	// minRivalry is the odds against the best candidate below which it gets no clearer.
	minRivalry = 1e-3
)

// These weights follow those of the features. They give the log odds that the answer is not a candidate.
const (
	doubtAlways   = featureCount + iota
	doubtByCounts // the same log odds, by plain counts
	doubtByBest   // the best candidate's log odds against the rest: a clear favourite is seldom missed altogether
	weightCount
)

type weights [weightCount]float64

// readout learns how far to trust each source of evidence, by predicting items of a row before it is stored.
type readout struct {
	Weights    weights              `cbor:"weights"`
	Covariance [weightCount]weights `cbor:"covariance"`
	Lessons    uint64               `cbor:"lessons"`
}

// newReadout trusts only the one source that is a probability by itself.
func newReadout(ordered bool) (r readout) {
	if ordered {
		r.Weights[byPath] = 1
	} else {
		r.Weights[byMeanLift] = 1
	}
	r.Weights[doubtByCounts] = 1
	for k := range r.Covariance {
		r.Covariance[k][k] = firstVariance
	}
	return r
}

// verdict is what the read-out makes of the evidence.
type verdict struct {
	probabilities []float64 // by candidate, given that the answer is one of them
	doubt         float64   // the probability that it is not
	grounds       weights   // for the doubt
}

func (r *readout) judge(e *evidence) verdict {
	v := verdict{probabilities: e.sums[:0]}
	best := math.Inf(-1)
	for i := range e.features {
		score := 0.0
		for k, value := range &e.features[i] {
			score += float64(r.Weights[k] * value)
		}
		v.probabilities, best = append(v.probabilities, score), max(best, score)
	}
	sum := 0.0
	for i, score := range v.probabilities {
		v.probabilities[i] = exact.Exp(score - best)
		sum += v.probabilities[i]
	}
	for i := range v.probabilities {
		v.probabilities[i] /= sum
	}

	missed := min(max(e.missed, minDoubt), 1-minDoubt)
	v.grounds = weights{doubtAlways: 1, doubtByCounts: ln(missed / (1 - missed)), doubtByBest: -ln(max(sum-1, minRivalry))}
	logOdds := 0.0
	for k := doubtAlways; k < weightCount; k++ {
		logOdds += float64(r.Weights[k] * v.grounds[k])
	}
	v.doubt = max(minDoubt, 1/(1+exact.Exp(-logOdds)))
	return v
}

// learn moves the weights towards giving the answer.
func (r *readout) learn(e *evidence, answer item) {
	var gradient weights
	v, missed := r.judge(e), 1.0
	if at, found := slices.BinarySearch(e.candidates, answer); found {
		missed = 0
		copy(gradient[:], e.features[at][:])
		for i, p := range v.probabilities {
			for k, value := range &e.features[i] {
				gradient[k] -= float64(p * value)
			}
		}
	}
	for k := doubtAlways; k < weightCount; k++ {
		gradient[k] = (missed - v.doubt) * v.grounds[k]
	}
	r.step(&gradient)
	r.Lessons++
}

// step is an online Newton step. The sources largely repeat each other, so plain gradient steps would take many
// times the lessons to tell them apart.
func (r *readout) step(gradient *weights) {
	var direction weights
	curvature := 1.0
	for j := range direction {
		for k, g := range gradient {
			direction[j] += float64(r.Covariance[j][k] * g)
		}
		curvature += float64(direction[j] * gradient[j])
	}
	for j, along := range direction {
		r.Weights[j] += along / curvature
		for k, across := range direction {
			r.Covariance[j][k] -= along * across / curvature
		}
		if r.Covariance[j][j] < firstVariance {
			r.Covariance[j][j] += drift
		}
	}
}

// practise predicts a few items of a row: in a sequence from those before, in a set from the others.
func (m *Memory) practise(s *scratch, items []item, random *exact.Stream) {
	gap := int(min(max(m.readout.Lessons/lessonsPerStep, minLessonGap), maxLessonGap))
	for range min((len(items)-1+random.IntN(gap))/gap, maxRowLessons) {
		at := 1 + random.IntN(len(items)-1)
		given := items[:at]
		if !m.ordered {
			at = random.IntN(len(items))
			s.rest = append(append(s.rest[:0], items[:at]...), items[at+1:]...)
			given = s.rest
		}
		m.readout.learn(m.weigh(s, m.perceive(s, given), leaders), items[at])
	}
}
