// Package grouping divides the dents of a landscape into wells: groups that a jittering particle seldom leaves.
package grouping

import "github.com/basindb/basin/index"

// Neighbours is how many nearest others Dents.Graph lists for a dent, where there are that many.
const Neighbours = 24

const (
	leastEvidence = 8 // rows below which nothing is grouped
	patternRows   = 4 // mean rows per dent from which a few dents are exact patterns, not a sample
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
func Group(dents Dents) Wells {
	n, total := len(dents.Mass), 0.0
	for _, mass := range dents.Mass {
		total += mass
	}
	if total < leastEvidence || n < 3 || n <= Neighbours && total >= patternRows*float64(n) {
		return Wells{Of: identity(n), Count: n, Density: make([]float64, n), Reach: make([]float32, n)}
	}
	wells := cut(dents, total)
	wells.Count = renumber(wells.Of)
	return wells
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
