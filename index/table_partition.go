package index

import (
	"math"
	"slices"

	"github.com/basindb/basin/internal/pace"
)

const (
	// MaxPartBlocks bounds how many of a partition's blocks are not full, beyond the last.
	MaxPartBlocks = 32
	// A cut follows a gap that is this many times the mean step between rows, though it leaves a block part empty.
	markedGap = 12
	// So many rows suffice to find a direction in which their part is long.
	sampleSize = 16
)

// Partition shares points among compact blocks of up to Lanes rows, and returns the rows of each.
func Partition(points [][]float32, pacing pace.Pace) [][]int32 {
	if len(points) == 0 {
		return nil
	}
	p := partition{points: points, pace: pacing, spare: MaxPartBlocks, beyond: make([]float32, len(points[0])), order: make([]uint64, len(points))}
	rows := make([]int32, len(points))
	for i := range rows {
		rows[i] = int32(i)
	}
	p.split(rows)
	return p.blocks
}

type partition struct {
	points [][]float32
	pace   pace.Pace
	blocks [][]int32
	spare  int // cuts that may still leave a block part empty
	beyond []float32
	order  []uint64 // a row's distance from beyond in the high half, and its number in the low
}

func (p *partition) split(rows []int32) {
	if len(rows) <= Lanes {
		p.blocks = append(p.blocks, rows)
		return
	}
	p.pace.Step()
	// The distance from a point beyond one end orders the rows nearly as a projection would, and is never negative.
	end := p.end(rows)
	order := p.order[:len(rows)]
	for i, row := range rows {
		order[i] = uint64(math.Float32bits(root(SquaredDistance(p.points[row], end))))<<32 | uint64(row)
	}
	slices.Sort(order)
	for i, entry := range order {
		rows[i] = int32(uint32(entry))
	}
	cut := widestCut(order)
	gap, span := position(order[cut])-position(order[cut-1]), position(order[len(order)-1])-position(order[0])
	if p.spare > 0 && gap*float64(len(rows)) > markedGap*span {
		p.spare--
	} else {
		cut = min(max(1, (cut+Lanes/2)/Lanes), (len(rows)-1)/Lanes) * Lanes
	}
	p.split(rows[:cut])
	p.split(rows[cut:])
}

// end returns a point well beyond one end of the rows, on the line between the two halves of a sample.
func (p *partition) end(rows []int32) []float32 {
	var sample [sampleSize][]float32
	for i := range sample {
		sample[i] = p.points[rows[i*(len(rows)-1)/(sampleSize-1)]]
	}
	a, _ := farthest(&sample, sample[sampleSize/2])
	b, fromA := farthest(&sample, a)
	var nearA, nearB [][]float32
	for i, point := range sample {
		if fromA[i] < SquaredDistance(point, b) {
			nearA = append(nearA, point)
		} else {
			nearB = append(nearB, point)
		}
	}
	if nearA == nil {
		return a
	}
	const lengths = 4 // of that line
	clear(p.beyond)
	addMean(p.beyond, nearA, 1+lengths)
	addMean(p.beyond, nearB, -lengths)
	return p.beyond
}

func farthest(sample *[sampleSize][]float32, from []float32) (point []float32, distances [sampleSize]float32) {
	best := 0
	for i := range sample {
		if distances[i] = SquaredDistance(sample[i], from); distances[i] > distances[best] {
			best = i
		}
	}
	return sample[best], distances
}

func addMean(sum []float32, points [][]float32, times float32) {
	weight := times / float32(len(points))
	for _, point := range points {
		for i, value := range point[:len(sum)] {
			sum[i] += float32(weight * value)
		}
	}
}

func position(entry uint64) float64 { return float64(math.Float32frombits(uint32(entry >> 32))) }

// widestCut returns the cut that leaves the most variance between its two sides.
func widestCut(order []uint64) int {
	mean := 0.0
	for _, entry := range order {
		mean += position(entry)
	}
	mean /= float64(len(order))
	best, most, below := len(order)/2, 0.0, 0.0
	for cut := 1; cut < len(order); cut++ {
		below += position(order[cut-1]) - mean
		if between := below * below / float64(cut*(len(order)-cut)); between > most {
			best, most = cut, between
		}
	}
	return best
}
