package concepts

import (
	"math"
	"slices"

	"github.com/basindb/basin/internal/exact"
)

const (
	// The weights move by AdaGrad, whose sums of squares leak so that learning never stops.
	learningRate = 0.05
	squaresKept  = 0.9999

	// Practice costs far more than counting, and a dozen weights settle quickly. So one item in minLessonGap is
	// practised at first, and the gap widens by one every lessonsPerStep lessons.
	minLessonGap   = 4
	maxLessonGap   = 128
	lessonsPerStep = 64
	// maxRowLessons keeps a long row from outweighing many short ones.
	maxRowLessons = 4

	// minDoubt keeps every probability off 0 and 1.
	minDoubt = 1e-9
)

// dial is a number that is learned.
type dial struct {
	Value   float64 `cbor:"value"`
	Squares float64 `cbor:"squares"`
}

func (d *dial) turn(gradient float64) {
	d.Squares = float64(squaresKept*d.Squares) + float64(gradient*gradient)
	d.Value += learningRate * gradient / math.Sqrt(d.Squares+1)
}

// readout learns how far to trust each source of evidence, by predicting items of a row before it is stored.
type readout struct {
	Weights [featureCount]dial `cbor:"weights"`
	// Doubt corrects the log odds that the answer is not among the candidates.
	Doubt   dial   `cbor:"doubt"`
	Lessons uint64 `cbor:"lessons"`
}

// newReadout trusts only the one source that is a probability by itself.
func newReadout(ordered bool) (r readout) {
	if ordered {
		r.Weights[byPath].Value = 1
	} else {
		r.Weights[byMeanLift].Value = 1
	}
	return r
}

// judge returns each candidate's probability, given that the answer is one of them.
func (r *readout) judge(e *evidence) []float64 {
	e.probabilities = e.probabilities[:0]
	best := math.Inf(-1)
	for i := range e.features {
		score := 0.0
		for k, value := range &e.features[i] {
			score += float64(r.Weights[k].Value * value)
		}
		e.probabilities, best = append(e.probabilities, score), max(best, score)
	}
	sum := 0.0
	for i, score := range e.probabilities {
		e.probabilities[i] = exact.Exp(score - best)
		sum += e.probabilities[i]
	}
	for i := range e.probabilities {
		e.probabilities[i] /= sum
	}
	return e.probabilities
}

// doubt returns the probability that the answer is not a candidate.
func (r *readout) doubt(e *evidence) float64 {
	missed := min(max(e.missed, minDoubt), 1-minDoubt)
	return max(minDoubt, 1/(1+float64(exact.Exp(-r.Doubt.Value)*((1-missed)/missed))))
}

// learn moves the weights towards giving the answer.
func (r *readout) learn(e *evidence, answer item) {
	r.Lessons++
	at, found := slices.BinarySearch(e.candidates, answer)
	if !found {
		r.Doubt.turn(1 - r.doubt(e))
		return
	}
	r.Doubt.turn(-r.doubt(e))
	gradient := e.features[at]
	for i, p := range r.judge(e) {
		for k, value := range &e.features[i] {
			gradient[k] -= float64(p * value)
		}
	}
	for k := range r.Weights {
		r.Weights[k].turn(gradient[k])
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
