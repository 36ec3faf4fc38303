package landscape

import (
	"math"

	"github.com/basindb/basin/index"
)

const (
	krigingDents = 64
	// A sparse row has thousands of gaps and says little about them, so it is learned with guesses from fewer dents.
	sparseDents = 8
	// Likeness falls to a half at this many times the neighbours' mean distance from the cue.
	krigingRange = 10
	// A row is this much unlike itself, for its noise; a dent of many rows less so.
	krigingNoise = 0.02
	// When this many rows match a cue exactly, as they do in discrete data, other rows have nothing to add.
	enoughMatches = 8
	// leastPivot keeps the Cholesky factor of nearly equal dents finite.
	leastPivot = 1e-6
)

// kriging is the working space for one completion.
type kriging struct {
	factor     []float64 // the lower Cholesky factor of the dents' likenesses, row after row
	toCue, one [krigingDents]float64
	inverse    [krigingDents]float64 // of the factor's diagonal
	gaps       []gap
}

// gap is a missing dimension, and what the dents have there.
type gap struct {
	dimension            int
	base, sum, low, high float64
}

// complete fills in the missing values of a point, whose known ones are in s.cue, by ordinary kriging: it takes
// the mean of the nearest dents under the weights that would best predict any smooth field.
func (m *Memory) complete(s *scratch, point []float64, dents int) {
	var near []index.Neighbour
	if len(s.cue) > 0 {
		near = s.NearestUnbiased(m.table, s.cue, dents)
	}
	s.matches = s.matches[:0]
	for _, n := range near {
		s.noteMatch(n.Row)
	}
	near = m.preferMatches(near)
	gaps := s.kriging.gaps[:0]
	for i, x := range point {
		if x != missing {
			continue
		}
		if point[i] = m.Space.Axes[i/m.Space.Window].Origin; len(near) > 0 {
			base := m.Pressed[near[0].Row].Centre[i]
			gaps = append(gaps, gap{i, base, 0, base, base})
		}
	}
	if s.kriging.gaps = gaps; len(near) == 0 {
		return
	}
	for i, weight := range m.krigingWeights(s, near) {
		centre := m.Pressed[near[i].Row].Centre
		for j := range gaps {
			g := &gaps[j]
			x := centre[g.dimension]
			if g.sum += float64(weight * (x - g.base)); x < g.low {
				g.low = x
			} else if x > g.high {
				g.high = x
			}
		}
	}
	for _, g := range gaps {
		if point[g.dimension] = g.base; !math.IsNaN(g.sum) {
			point[g.dimension] = min(max(g.base+g.sum, g.low), g.high)
		}
	}
}

// noteMatch adds a dent that the last search found to the matches, if only rounding parts it from the cue.
func (s *scratch) noteMatch(dent int32) {
	if s.Distance(dent) < repeatError {
		s.matches = append(s.matches, dent)
	}
}

func (m *Memory) preferMatches(near []index.Neighbour) []index.Neighbour {
	matches, mass := 0, 0.0
	for ; matches < len(near) && near[matches].Distance == 0; matches++ {
		mass += m.Pressed[near[matches].Row].Mass
	}
	if mass >= enoughMatches*m.Unit {
		return near[:matches]
	}
	return near
}

func (m *Memory) krigingWeights(s *scratch, near []index.Neighbour) []float64 {
	k, n := &s.kriging, len(near)
	mean := math.SmallestNonzeroFloat32
	for _, neighbour := range near {
		mean += float64(neighbour.Distance) / float64(n)
	}
	span := float64(krigingRange * mean)
	likeness := func(distance float32) float64 { return span / (span + float64(distance)) }

	// Factor the matrix of likenesses, and substitute forward for two right-hand sides as its rows come.
	k.factor = resized(k.factor, n*n)
	s.Among(m.table, near, s.cue, func(i int, distances []float32) {
		line := k.factor[i*n:][:i]
		for j := range line {
			line[j] = (likeness(distances[j]) - dot(line[:j], k.factor[j*n:])) * k.inverse[j]
		}
		noise := krigingNoise * m.Unit / m.Pressed[near[i].Row].Mass
		k.inverse[i] = 1 / math.Sqrt(max(1+noise-dot(line, line), leastPivot))
		k.toCue[i] = (likeness(near[i].Distance) - dot(line, k.toCue[:])) * k.inverse[i]
		k.one[i] = (1 - dot(line, k.one[:])) * k.inverse[i]
	})

	// Add as much of the second solution to the first as makes the weights sum to 1, and substitute back.
	weights, one := k.toCue[:n], k.one[:n]
	lack := (1 - dot(one, weights)) / dot(one, one)
	for i := range weights {
		weights[i] += float64(lack * one[i])
	}
	for i := n - 1; i >= 0; i-- {
		weights[i] *= k.inverse[i]
		for j, entry := range k.factor[i*n:][:i] {
			weights[j] -= float64(entry * weights[i])
		}
	}
	return weights
}

// dot returns the inner product of a with the start of b.
func dot(a, b []float64) float64 {
	var s0, s1, s2, s3 float64
	b = b[:len(a)]
	i := 0
	for ; i < len(a)-3; i += 4 {
		s0, s1, s2, s3 = s0+float64(a[i]*b[i]), s1+float64(a[i+1]*b[i+1]), s2+float64(a[i+2]*b[i+2]), s3+float64(a[i+3]*b[i+3])
	}
	for ; i < len(a); i++ {
		s0 += float64(a[i] * b[i])
	}
	return (s0 + s1) + (s2 + s3)
}
