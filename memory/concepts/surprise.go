package concepts

import (
	"math"
	"slices"
	"sync"

	"github.com/basindb/basin/internal/exact"
)

// The ways in which a row can be odd. Which of them tells most depends on the stream, so all count alike.
const (
	meanBits  = iota // to encode an item
	worstBits        // to encode the least likely item
	distance         // from the nearest event group
	oddnessParts
)

type oddness [oddnessParts]float32

// minSpread is added to the standard deviation of each part, so that in a very regular stream a trifle stays one.
var minSpread = [oddnessParts]float64{meanBits: 0.05, worstBits: 0.5, distance: 0.01}

// firstGuess stands in for the usual oddness until there is a sample.
var firstGuess = oddness{meanBits: 2, worstBits: 2}

const (
	// Samples come from a window of recent rows. A younger memory found everything odder, so the window is only one
	// in windowOneIn of all rows, and at most maxWindow rows and windowHalfLives.
	windowOneIn     = 3
	maxWindow       = 10_000
	windowHalfLives = 4
	// windowSamples is about the number of rows in a long window that are sampled.
	windowSamples = 400
	// tieBand is the difference in standard score within which two rows are equally odd. Learning and sleep
	// move the score of one and the same row a little.
	tieBand = 0.1
)

// sample is how odd a row was just before it was learned, whole and in part.
type sample struct {
	Row   uint64  `cbor:"row"`
	Whole oddness `cbor:"whole"`
	SoFar oddness `cbor:"so_far"`
}

// spot is the least likely place in a row.
type spot struct {
	position    int
	probability float64
}

// appraisal is how odd a cue is.
type appraisal struct {
	whole, soFar oddness
	worst        spot
}

// tab sums the bits that a row's items take.
type tab struct {
	nats  float64
	items int
	worst spot
}

func (t *tab) add(position int, probability float64) {
	if t.items == 0 || probability < t.worst.probability {
		t.worst = spot{position, probability}
	}
	t.nats, t.items = t.nats-ln(probability), t.items+1
}

func (t *tab) oddness(fromGroups float64) oddness {
	if t.items == 0 {
		return oddness{}
	}
	return oddness{
		meanBits:  float32(t.nats * math.Log2E / float64(t.items)),
		worstBits: float32(-ln(t.worst.probability) * math.Log2E),
		distance:  float32(fromGroups),
	}
}

func (m *Memory) appraise(s *scratch, c cue) appraisal {
	var soFar, whole tab
	if m.ordered {
		at := m.paths.start()
		for i, x := range c.items {
			soFar.add(i, m.paths.step(&at, x, m.prior()))
		}
		whole = soFar
		whole.add(len(c.items), m.paths.step(&at, rowEnd, m.prior()))
	} else {
		for i, x := range c.items {
			soFar.add(i, m.belonging(x, c.inputs))
		}
		whole = soFar
	}
	apart, beyond := m.groups.distance(s, bagOf(s, c.items), c.neighbours)
	return appraisal{whole.oddness(apart), soFar.oddness(beyond), whole.worst}
}

// belonging returns the mean probability of x in the company of each other input of a set.
func (m *Memory) belonging(x item, inputs []item) float64 {
	popularity, companyPrior := m.popularity(m.census.children.count(x)), m.companyPrior()
	sum, others := 0.0, 0.0
	for _, a := range inputs {
		if base := m.company.base(a); a != x {
			sum += (base.children.count(x).times() + float64(companyPrior*popularity)) / (base.count.times() + companyPrior)
			others++
		}
	}
	if others == 0 {
		return popularity
	}
	return sum / others
}

// takeSample may sample a row that is about to be learned. A part of it stands for an unfinished cue.
func (m *Memory) takeSample(s *scratch, items []item, random *exact.Stream) {
	window := min(m.clock.Rows/windowOneIn+1, maxWindow)
	if m.halfLife > 0 {
		window = uint64(min(float64(window), m.halfLife*windowHalfLives))
	}
	if random.IntN(int(window)) >= windowSamples {
		return
	}
	whole := m.appraise(s, m.perceive(s, items))
	soFar := whole.soFar
	if length := 1 + random.IntN(len(items)); length < len(items) {
		s.rest = append(s.rest[:0], items...)
		for i := 0; !m.ordered && i < length; i++ {
			j := i + random.IntN(len(items)-i)
			s.rest[i], s.rest[j] = s.rest[j], s.rest[i]
		}
		soFar = m.appraise(s, m.perceive(s, s.rest[:length])).soFar
	}
	m.samples = append(m.samples, sample{m.clock.Rows, whole.whole, soFar})
	m.samples = m.samples[slices.IndexFunc(m.samples, func(old sample) bool { return old.Row+window >= m.clock.Rows }):]
	m.gauges = &gauges{}
}

// gauges are calibrated by the first recall that needs them, so learning alone does not pay for that.
type gauges struct {
	calibrated   sync.Once
	whole, soFar gauge
}

func (g *gauges) of(samples []sample) (whole, soFar *gauge) {
	g.calibrated.Do(func() {
		g.whole.calibrate(samples, func(s *sample) *oddness { return &s.Whole })
		g.soFar.calibrate(samples, func(s *sample) *oddness { return &s.SoFar })
	})
	return &g.whole, &g.soFar
}

// gauge ranks one reading of oddness, whole or so far, among the samples.
type gauge struct {
	scales oddness   // turn the parts into their mean standard score, but for an offset
	scores []float32 // of the samples
	usual  float64   // their mean
}

// calibrate sets the gauge by one reading of each sample.
func (g *gauge) calibrate(samples []sample, reading func(*sample) *oddness) {
	var sums, squares [oddnessParts]float64
	for i := range samples {
		for k, part := range reading(&samples[i]) {
			sums[k] += float64(part)
			squares[k] += float64(float64(part) * float64(part))
		}
	}
	n := float64(max(len(samples), 1))
	g.scores = make([]float32, 0, len(samples))
	for k := range g.scales {
		mean := sums[k] / n
		deviation := math.Sqrt(max(0, squares[k]/n-float64(mean*mean)))
		g.scales[k] = float32(1 / (oddnessParts * (deviation + minSpread[k])))
		g.usual += float64(mean * float64(g.scales[k]))
	}
	if len(samples) == 0 {
		g.usual = float64(g.score(&firstGuess))
	}
	for i := range samples {
		g.scores = append(g.scores, g.score(reading(&samples[i])))
	}
}

func (g *gauge) score(odd *oddness) (score float32) {
	for k, part := range odd {
		score += float32(part * g.scales[k])
	}
	return score
}

// rank returns the share of the samples that are less odd, with ties counting half. A smooth curve of the standard
// score counts as one more sample, which keeps odder rows in order, even beyond all the samples.
func (g *gauge) rank(odd oddness) float64 {
	own, halves := g.score(&odd), 0
	low, high := own-tieBand, own+tieBand
	for _, score := range g.scores {
		if score < low {
			halves++
		}
		if score < high {
			halves++
		}
	}
	excess := float64(own) - g.usual
	return (float64(halves) + 1 + excess/(1+math.Abs(excess))) / float64(2*len(g.scores)+2)
}
