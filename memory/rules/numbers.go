package rules

import (
	"math"
	"slices"

	"github.com/basindb/basin/index"
)

const (
	// missing stands for an absent number. It lies beyond any that a row may hold.
	missing = math.MaxFloat64

	maxEdges  = 1 << 14 // of all columns together, so that very wide rows are cut more coarsely
	cutSample = 512     // rows from which the edges are taken
	firstCut  = 4       // rows before the first cut
	cutGrowth = 2       // each wait is so many times the last, up to a window's length
	// A new column waits for its first cut until this part of the window has been replaced, because a cut
	// reindexes all of it.
	cutDelay = 16
	// One value in so many, at either end, is pulled in before the scale is taken, or a single wild one would set it.
	outlierOdds = 200
	maxGrade    = 3 // standard deviations
)

// column is a field's number, or one element of its list of numbers.
type column struct {
	Field int32     `cbor:"field"`
	Edges []float64 `cbor:"edges"` // quantiles, ascending; bin b starts at edge b-1
	Mean  float64   `cbor:"mean"`
	Scale float64   `cbor:"scale"` // one over the standard deviation
}

type numbers struct {
	Columns []column `cbor:"columns"`
	NextCut int64    `cbor:"next_cut"` // the row after which the edges are cut again
	Wait    int64    `cbor:"wait"`     // rows from that cut to the next
}

// addColumns registers the columns of a field, and returns the first.
func (m *model) addColumns(field int32, width int) int32 {
	n := &m.Numbers
	soon := max(firstCut, int64(len(m.Window.Rows)/cutDelay))
	if len(n.Columns) == 0 || m.Rows+soon < n.NextCut {
		n.NextCut = m.Rows + soon
	}
	n.Wait = soon * (cutGrowth - 1)
	n.Columns = append(n.Columns, slices.Repeat([]column{{Field: field}}, width)...)
	return int32(len(n.Columns) - width)
}

func (n *numbers) bins(column int) int { return len(n.Columns[column].Edges) + 1 }

func (n *numbers) cutDue(rows int64) bool { return len(n.Columns) > 0 && rows >= n.NextCut }

// appendBins appends the bin of each value.
func (n *numbers) appendBins(bins []uint8, values []float64) []uint8 {
	for i, x := range values {
		bins = append(bins, n.Columns[i].bin(x))
	}
	return bins
}

// bin counts the edges that x has reached.
func (c *column) bin(x float64) uint8 {
	if x == missing {
		return index.NoBin
	}
	// The search has no branch on x, which could not be predicted.
	bin := 0
	for left := len(c.Edges); left > 0; left /= 2 {
		reached := 0
		if x >= c.Edges[bin+left/2] {
			reached = 1
		}
		bin += (left + 1) / 2 & -reached
	}
	return uint8(bin)
}

// appendGrades appends each value as a clipped z-score. A missing one counts as the mean.
func (n *numbers) appendGrades(grades []float32, values []float64) []float32 {
	for i, x := range values {
		c := &n.Columns[i]
		if x == missing {
			x = c.Mean
		}
		grades = append(grades, float32(clamp((x-c.Mean)*c.Scale, maxGrade)))
	}
	return grades
}

// cut returns the columns with edges and scales taken afresh from the window.
func (m *model) cut() []column {
	columns, rows := slices.Clone(m.Numbers.Columns), m.Window.Rows
	bins := min(index.MaxBins, maxEdges/len(columns)+1)
	sample := make([]float64, 0, cutSample)
	for i := range columns {
		sample = sample[:0]
		for slot := 0; slot < len(rows); slot++ {
			if values := rows[slot].Values; i < len(values) && values[i] != missing {
				sample = append(sample, values[i])
				slot += (len(rows) - 1) / cutSample
			}
		}
		slices.Sort(sample)
		if edges := quantiles(sample, bins); len(edges) > 0 {
			columns[i].Edges = edges
			columns[i].standardise(sample)
		}
	}
	return columns
}

// quantiles returns the edges that cut sorted values into equal bins. A run of ties takes just one bin.
func quantiles(sorted []float64, bins int) (edges []float64) {
	for at := 0; bins > 1; bins-- {
		at += max(1, (len(sorted)-at)/bins)
		for at < len(sorted) && sorted[at] == sorted[at-1] {
			at++
		}
		if at >= len(sorted) {
			break
		}
		edges = append(edges, sorted[at])
	}
	return edges
}

func (c *column) standardise(sorted []float64) {
	const leastVariance = 1e-200 // keeps the scale, and its product with any number, finite
	outliers := len(sorted) / outlierOdds
	if low, high := sorted[outliers], sorted[len(sorted)-1-outliers]; low < high {
		for i := range outliers {
			sorted[i], sorted[len(sorted)-1-i] = low, high
		}
	}
	var sum, squares float64
	for _, x := range sorted {
		sum += x
	}
	c.Mean = sum / float64(len(sorted))
	for _, x := range sorted {
		squares += float64((x - c.Mean) * (x - c.Mean))
	}
	c.Scale = 1 / math.Sqrt(max(squares/float64(len(sorted)), leastVariance))
}

// recut takes up new columns, and moves each cluster's thresholds to the nearest new edges.
func (m *model) recut(columns []column) {
	n := &m.Numbers
	for i := range m.Space.Clusters {
		receptors := m.Space.Clusters[i].If.Receptors()
		for j, r := range receptors {
			if !r.IsBit() {
				at, bin, below := r.Threshold()
				receptors[j] = index.ThresholdReceptor(at, columns[at].nearestBin(n.Columns[at].Edges[bin-1]), below)
			}
		}
		m.Space.Clusters[i].If = index.Conjoin(receptors)
	}
	n.Columns, n.NextCut, n.Wait = columns, m.Rows+n.Wait, min(n.Wait*cutGrowth, windowRows)
	for i := range m.Window.Rows {
		r := &m.Window.Rows[i]
		r.Bins = n.appendBins(r.Bins[:0], r.Values)
	}
}

// nearestBin returns the bin that starts nearest to x.
func (c *column) nearestBin(x float64) int {
	at, _ := slices.BinarySearch(c.Edges, x)
	if at == len(c.Edges) || at > 0 && x-c.Edges[at-1] < c.Edges[at]-x {
		return at
	}
	return at + 1
}
