// Package grouping divides the dents of a landscape into wells: groups that a jittering particle seldom leaves.
// It needs neither a bandwidth nor a count of groups, and gives the same bits on every processor.
//
//  1. Each dent shares its mass among its nearest others. That gives a web of flows, and a density at each dent.
//  2. Dents gather into fragments of about ten, each dent joining the one that it has the most flow with.
//  3. Parts merge, the most tightly linked first. Where the flow between two is not plainly wide, a judge weighs
//     the evidence: how narrow the neck is against the parts' own waists, how far the density dips at the border,
//     and how the rows lie along the line between the centres. A refusal stands until the parts have grown.
//  4. Dents at a border move to the well that they have the most flow with.
//
// No one threshold serves blobs, thin curves and many dimensions, so the judge is a small fixed network.
// Its weights in judge.json are fitted offline, to tell pairs of one class from pairs of two, on the tuning
// families of internal/shapes and on public labelled tables. They hold for steps 1 and 2 and the clues as they are:
// after a change to those, BenchmarkFit fits new ones. docs/figures.md names the tables, and says how fits vary.
package grouping

import (
	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/pace"
)

// Neighbours is how many nearest others Dents.Graph lists for a dent, where there are that many.
const Neighbours = 24

const (
	leastEvidence = 8 // rows below which nothing is grouped
	// equidistant bounds the ratio of a dent's farthest listed distance to its nearest, where none is really nearer.
	equidistant = 2
	exactSpread = 1e-3 // of the distance to the nearest dent
	patternRows = 4    // mean rows per dent from which a few dents are exact patterns, not a sample
)

// Dents is a table of weighted points. All distances are squared.
type Dents struct {
	Mass       []float64 // in units of the newest row
	Spread     []float32 // mean distance of a dent's rows from its centre
	Centres    []float32 // row-major, scaled
	Dimensions int
	// Graph lists each dent's nearest others, ascending by the distance of the centres plus half of both spreads.
	Graph [][]index.Neighbour
}

// Wells is a grouping of dents.
type Wells struct {
	Of      []int32 // each dent's well, numbered from 0 in order of first appearance
	Count   int
	Density []float64 // each dent's log density, up to a constant
	Reach   []float32 // the distance at which a dent's neighbourhood ends
	Gap     float32   // a distance that is long for this landscape
}

// Group divides dents into wells. It keeps and changes nothing of its argument.
func Group(dents Dents, p pace.Pace) Wells {
	if n := len(dents.Mass); arePatterns(dents) {
		return Wells{Of: identity(n), Count: n, Density: make([]float64, n), Reach: make([]float32, n)}
	}
	web := weave(dents, p)
	parts := newPartition(web)
	parts.mergeJudged(func(_, _ *part, e *evidence) bool { return fitted.verdict(e) > 0 })
	of := parts.labels()
	web.settle(of, polishSweeps, 0)
	return Wells{Of: of, Count: renumber(of), Density: web.density, Reach: web.reach, Gap: web.gap}
}

// arePatterns says whether each dent is a well of its own: when there are too few rows to group, or when the rows
// repeat patterns that are few, or that are exact and all about equally far apart.
func arePatterns(dents Dents) bool {
	n, total := len(dents.Mass), 0.0
	for _, mass := range dents.Mass {
		total += mass
	}
	if total < leastEvidence || n < 3 {
		return true
	}
	if total < patternRows*float64(n) {
		return false
	}
	if n <= Neighbours {
		return true
	}
	for i, near := range dents.Graph {
		if dents.Spread[i] > exactSpread*near[0].Distance || near[len(near)-1].Distance >= equidistant*near[0].Distance {
			return false
		}
	}
	return true
}

func identity(n int) []int32 {
	labels := make([]int32, n)
	for i := range labels {
		labels[i] = int32(i)
	}
	return labels
}

// renumber makes labels dense, in order of first appearance, and returns how many there are.
func renumber(labels []int32) int {
	numbers, count := make([]int32, len(labels)), int32(0)
	for i, label := range labels {
		if numbers[label] == 0 {
			count++
			numbers[label] = count
		}
		labels[i] = numbers[label] - 1
	}
	return int(count)
}
