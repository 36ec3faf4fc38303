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
	cutGrowth = 4       // each wait is so many times the last, up to a window's length
	// An unplanned cut waits for one row in so many of the window, since it goes over all of them.
	cutDelay = 16
	// One value in so many, at either end, is pulled in before the scale is taken, or a single wild one would set it.
	outlierOdds = 200
	maxGrade    = 3 // standard deviations
)

// column is a field's number, or one element of its list of numbers.
type column struct {
	Field int32     `cbor:"field"`
	Edges []float64 `cbor:"edges"` // ascending; bin b starts at edge b-1
	Mean  float64   `cbor:"mean"`  // without edges, the one value that it has held
	Scale float64   `cbor:"scale"` // one over the standard deviation

	ladder *[index.MaxBins]float64 // the edges, padded with a value that no number reaches
}

type numbers struct {
	Columns []column `cbor:"columns"`
	NextCut int64    `cbor:"next_cut"` // the row after which the edges are cut again
	Wait    int64    `cbor:"wait"`     // rows from that cut to the next
}

// addColumns registers the columns of a field, and returns the first.
func (m *model) addColumns(field int32, width int) int32 {
	n := &m.Numbers
	n.Columns = append(n.Columns, slices.Repeat([]column{{Field: field, ladder: noEdges}}, width)...)
	m.cutSoon()
	return int32(len(n.Columns) - width)
}

// cutSoon brings the next cut forward, and starts the waits between cuts afresh.
func (m *model) cutSoon() {
	n, soon := &m.Numbers, max(firstCut, int64(len(m.Window.Rows)/cutDelay))
	if n.NextCut < m.Rows || n.NextCut == 0 || m.Rows+soon < n.NextCut {
		n.NextCut = m.Rows + soon
	}
	n.Wait = soon * (cutGrowth - 1)
}

// noticeChange cuts soon if a row has a new value in a column that had been constant. In a short window the next
// cut is near anyway.
func (m *model) noticeChange(values []float64) {
	for i, x := range values {
		if c := &m.Numbers.Columns[i]; len(c.Edges) == 0 && x != c.Mean && x != missing && len(m.Window.Rows) > cutSample {
			m.cutSoon()
		}
	}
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
	// The search takes six steps and no branch, since neither x nor the number of edges could be predicted.
	reached := func(edge uint8) (step uint8) {
		if x >= c.ladder[edge%index.MaxBins] {
			step = 1
		}
		return step
	}
	bin := reached(31) * 32
	bin += reached(bin+15) * 16
	bin += reached(bin+7) * 8
	bin += reached(bin+3) * 4
	bin += reached(bin+1) * 2
	return bin + reached(bin)
}

// noEdges is the ladder of a column that has yet to be cut.
var noEdges = ladderOf(nil)

func ladderOf(edges []float64) *[index.MaxBins]float64 {
	var ladder [index.MaxBins]float64
	for i := copy(ladder[:], edges); i < len(ladder); i++ {
		ladder[i] = missing
	}
	return &ladder
}

func (n *numbers) reindex() {
	for i := range n.Columns {
		n.Columns[i].ladder = ladderOf(n.Columns[i].Edges)
	}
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

// recutting is a column with its edges and scale taken afresh.
type recutting struct {
	at int
	column
}

// cut returns the columns whose edges or scale no longer fit the window.
func (m *model) cut() (changed []recutting) {
	rows, bins := m.Window.Rows, min(index.MaxBins, maxEdges/max(1, len(m.Numbers.Columns))+1)
	sample := make([]float64, 0, cutSample)
	for at, old := range m.Numbers.Columns {
		sample = sample[:0]
		for slot := 0; slot < len(rows); slot++ {
			if values := rows[slot].Values; at < len(values) && values[at] != missing {
				sample = append(sample, values[at])
				slot += (len(rows) - 1) / cutSample
			}
		}
		slices.Sort(sample)
		c := column{Field: old.Field, Edges: edgesOf(sample, bins), ladder: noEdges}
		if len(c.Edges) > 0 {
			if c.standardise(sample); !old.resembles(&c) {
				c.ladder = ladderOf(c.Edges)
				changed = append(changed, recutting{at, c})
			}
		} else if len(old.Edges) == 0 && len(sample) > 0 && sample[0] != old.Mean {
			c.Mean = sample[0]
			changed = append(changed, recutting{at, c})
		}
	}
	return changed
}

// resembles says whether two cuts of a column differ by no more than two samples of it might.
func (c *column) resembles(other *column) bool {
	const scaleTolerance, edgeTolerance = 2, 8 // a factor, and one part in so many of the bins
	for i, edge := range other.Edges {
		if moved := int(c.bin(edge)) - (i + 1); max(moved, -moved)*edgeTolerance > len(other.Edges) {
			return false
		}
	}
	return max(c.Scale, other.Scale) <= scaleTolerance*min(c.Scale, other.Scale)
}

// edgesOf cuts sorted values into bins of about equal size. Each edge falls in the widest gap near its quantile,
// so that groups which lie apart are parted cleanly, and a run of ties takes just one bin.
func edgesOf(sorted []float64, bins int) (edges []float64) {
	gap := func(at int) float64 { return sorted[at] - sorted[at-1] }
	for from := 1 + len(sorted)/bins/2; bins > 1; bins-- {
		for from < len(sorted) && gap(from) == 0 {
			from++
		}
		if from >= len(sorted) {
			break
		}
		widest, to := from, min(from+max(1, (len(sorted)-from)/bins), len(sorted))
		for ; from < to; from++ {
			if gap(from) > gap(widest) {
				widest = from
			}
		}
		if widest+1 < len(sorted) && gap(widest+1) == 0 { // a value that recurs, such as a count, reads best as it is
			edges = append(edges, sorted[widest])
		} else {
			edges = append(edges, roundBetween(sorted[widest-1], sorted[widest]))
		}
	}
	return edges
}

// roundBetween returns a number with few digits near the middle of a gap: above low, and at most high.
func roundBetween(low, high float64) float64 {
	const exactPowers = 22 // of ten, in a float64
	_, exponent := math.Frexp(high - low)
	digits, middle := -int(math.Floor(float64(exponent-1)*math.Ln2/math.Ln10)), float64((low+high)/2)
	if digits < -exactPowers || digits > exactPowers {
		return high
	}
	up, down := math.Pow10(max(digits, 0)), math.Pow10(max(-digits, 0))
	switch round := math.Round(middle*up/down) * down / up; {
	case round <= low || round > high:
		return high
	case round == 0:
		return 0 // and not negative zero
	default:
		return round
	}
}

func (c *column) standardise(sorted []float64) {
	const leastVariance = 1e-200 // keeps the scale, and its product with any number, finite
	outliers := (len(sorted) + outlierOdds - firstCut) / outlierOdds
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

// recut takes up changed columns, and moves each cluster's thresholds to the nearest new edges. The space must be
// reindexed.
func (m *model) recut(changed []recutting) {
	n, w := &m.Numbers, &m.Window
	old := slices.Clone(n.Columns)
	for _, c := range changed {
		n.Columns[c.at] = c.column
	}
	for slot := range w.Rows {
		l := &w.Rows[slot]
		for i := 0; i < len(changed) && changed[i].at < len(l.Values); i++ {
			c := &changed[i]
			if bin := c.bin(l.Values[c.at]); bin != l.Bins[c.at] {
				w.index.Move(slot, c.at, l.Bins[c.at], bin)
				l.Bins[c.at] = bin
			}
		}
	}
	m.Space.rewire(func(r index.Receptor) index.Receptor {
		if r.IsBit() {
			return r
		}
		at, bin, below := r.Threshold()
		return index.ThresholdReceptor(at, n.Columns[at].nearestBin(old[at].Edges[bin-1]), below)
	})
	n.NextCut, n.Wait = m.Rows+n.Wait, min(n.Wait*cutGrowth, windowRows)
}

// nearestBin returns the bin that starts nearest to x.
func (c *column) nearestBin(x float64) int {
	at, _ := slices.BinarySearch(c.Edges, x)
	if at == len(c.Edges) || at > 0 && x-c.Edges[at-1] < c.Edges[at]-x {
		return at
	}
	return at + 1
}
