package landscape

import (
	"math"
	"slices"

	"github.com/basindb/basin/index"
)

const (
	partners     = 4            // the nearest dents with which a dent may merge
	shrinkMerges = MaxDents / 4 // in one shrink
	heavyPenalty = 16           // on the cost of a merge that makes a dent too heavy
	// A row merges at once if that costs less than this share of the dearest merge in the last shrink.
	cheapShare = 0.25
)

// mergeCost is how much a merge adds to the summed distances of rows from their centres.
func mergeCost(a, b float64, distance float32) float64 { return a * b / (a + b) * float64(distance) }

// shrink makes room by merging the cheapest pairs of neighbours, each dent at most once.
func (d *draft) shrink(graph [][]index.Neighbour, centres [][]float32) {
	// A candidate has the bits of its cost above the numbers of its dents, so integers sort them.
	const costShift, dentShift, dentMask = 32, 16, 1<<16 - 1
	candidates, heaviest := make([]uint64, 0, len(graph)*partners), d.heaviest()
	for i, neighbours := range graph {
		for _, n := range neighbours[:partners] {
			a, b := &d.Pressed[i], &d.Pressed[n.Row]
			cost := mergeCost(a.Mass, b.Mass, max(0, n.Distance-a.bias()-b.bias())) / heaviest
			if a.Mass+b.Mass > heaviest {
				cost *= heavyPenalty
			}
			bits := math.Float32bits(float32(min(cost, math.MaxFloat32)))
			candidates = append(candidates, uint64(bits)<<costShift|uint64(i)<<dentShift|uint64(n.Row))
		}
	}
	slices.Sort(candidates)

	into, taken, depth := identity(len(d.Pressed)), make([]bool, len(d.Pressed)), d.linksToGo()
	merges := 0
	merge := func(a, b int32) {
		if taken[a] || taken[b] {
			return
		}
		if depth[b] < depth[a] { // the one nearer its attractor stays, so that links still lead there
			a, b = b, a
		}
		d.merge(a, b, index.SquaredDistance(centres[a], centres[b]))
		into[b], taken[a], taken[b] = a, true, true
		merges++
	}
	for _, c := range candidates {
		if merges < shrinkMerges {
			merge(int32(c>>dentShift&dentMask), int32(c&dentMask))
			d.Cheap = cheapShare * heaviest * float64(math.Float32frombits(uint32(c>>costShift)))
		}
	}
	// If all dents have the same few neighbours, as among many sparse fields, pair them off within regions.
	free := slices.DeleteFunc(d.table.Rows(), func(i int32) bool { return taken[i] })
	for ; merges < shrinkMerges/2; free = free[2:] {
		merge(free[0], free[1])
	}
	d.Tally.MergedDents += merges
	d.compact(into)
}

// merge has dent a absorb dent b. The heavier one's well stays.
func (d *draft) merge(a, b int32, distance float32) {
	stays, goes := &d.Pressed[a], &d.Pressed[b]
	if goes.Mass > stays.Mass {
		stays.Well, goes.Well = goes.Well, stays.Well
		stays.Label, stays.Reach, stays.Pitch = goes.Label, goes.Reach, goes.Pitch
	}
	stays.Centre = slices.Clone(stays.Centre)
	stays.absorb(goes, distance, d.Space.Window)
}

// linksToGo returns for each dent the number of downhill links between it and its attractor.
func (m *Memory) linksToGo() []int {
	counts := make([]int, len(m.Pressed))
	for i := range counts {
		for at := m.Pressed[i].Down; at != none && counts[i] <= len(counts); at = m.Pressed[at].Down {
			counts[i]++
		}
	}
	return counts
}
