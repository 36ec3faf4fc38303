package concepts

import (
	"math"
	"slices"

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

const (
	// Samples come from the newer half of the horizon, since a younger memory found everything odder. The horizon
	// is all rows, up to maxHorizon and so many half-lives.
	maxHorizon       = 1 << 15
	horizonHalfLives = 8
	// horizonSamples is about the number of rows in the horizon that are sampled.
	horizonSamples = 1024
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
	popularity := m.popularity(m.census.children.count(x))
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

// calibrate may sample a row that is about to be learned. A part of it stands for an unfinished cue.
func (m *Memory) calibrate(s *scratch, items []item, random *exact.Stream) {
	horizon := min(m.clock.Rows, maxHorizon)
	if m.halfLife > 0 {
		horizon = uint64(min(float64(horizon), m.halfLife*horizonHalfLives))
	}
	if uint64(random.IntN(int(horizon))) >= horizonSamples {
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
	m.samples = m.samples[slices.IndexFunc(m.samples, func(old sample) bool { return old.Row+horizon/2 >= m.clock.Rows }):]
}

// rank places an oddness among the same reading of the samples, from 0 to 1. A smooth curve of its standard score
// counts as one more sample, which keeps odder rows in order, even beyond all the samples.
func rank(odd oddness, samples []sample, reading func(*sample) *oddness) float64 {
	var sums, squares, scales [oddnessParts]float64
	for i := range samples {
		for k, part := range reading(&samples[i]) {
			sums[k] += float64(part)
			squares[k] += float64(float64(part) * float64(part))
		}
	}
	n, usual := float64(len(samples)), 0.0
	for k := range scales {
		mean := sums[k] / max(n, 1)
		deviation := math.Sqrt(max(0, squares[k]/max(n, 1)-float64(mean*mean)))
		scales[k] = 1 / (oddnessParts * (deviation + minSpread[k]))
		usual += float64(mean * scales[k])
	}
	score := func(o *oddness) float64 {
		return float64(float64(o[0])*scales[0]) + float64(float64(o[1])*scales[1]) + float64(float64(o[2])*scales[2])
	}
	own, below := score(&odd), 0.0
	if len(samples) == 0 {
		usual = own
	}
	for i := range samples {
		below += min(max(0.5+float64((own-score(reading(&samples[i])))*(0.5/tieBand)), 0), 1)
	}
	excess := own - usual
	return (below + 0.5 + excess/(2+float64(2*math.Abs(excess)))) / (n + 1)
}
