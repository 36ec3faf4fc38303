package landscape

import (
	"cmp"
	"math"
	"slices"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/memory/landscape/grouping"
)

// groupByFlow groups the dents of a landscape without sigma, and links each downhill to its attractor.
func (d *draft) groupByFlow(s *scratch, centres []float32, graph [][]index.Neighbour) {
	dents := grouping.Dents{Centres: centres, Dimensions: d.Space.dimensions(), Graph: graph}
	dents.Mass, dents.Spread = make([]float64, len(d.Pressed)), make([]float32, len(d.Pressed))
	for i := range d.Pressed {
		dents.Mass[i], dents.Spread[i] = d.Pressed[i].Mass, d.Pressed[i].Spread
	}
	wells := grouping.Group(dents)
	attractors := make([][]float64, wells.Count)
	for group, bottom := range d.link(dents, wells) {
		attractor := d.Pressed[bottom]
		attractor.Centre = slices.Clone(attractor.Centre)
		for _, n := range graph[bottom] {
			if int(wells.Of[n.Row]) == group {
				attractor.absorb(&d.Pressed[n.Row], 0, d.Space.Window)
			}
		}
		attractors[group] = attractor.Centre
	}
	d.regroup(wells.Of, attractors)
	d.setReach(s, wells, graph)
}

// link points each dent to the nearest deeper one in its well, and returns the deepest dent of each.
func (d *draft) link(dents grouping.Dents, wells grouping.Wells) []int32 {
	order := func(a, b int32) int {
		return cmp.Or(cmp.Compare(wells.Density[b], wells.Density[a]), cmp.Compare(a, b))
	}
	hollows := make([][]int32, wells.Count) // the dents with no deeper neighbour
	for i, neighbours := range dents.Graph {
		group := wells.Of[i]
		d.Pressed[i].Down = none
		if at := slices.IndexFunc(neighbours, func(n index.Neighbour) bool { return wells.Of[n.Row] == group && order(n.Row, int32(i)) < 0 }); at >= 0 {
			d.Pressed[i].Down = neighbours[at].Row
		} else {
			hollows[group] = append(hollows[group], int32(i))
		}
	}
	centre := func(i int32) []float32 { return dents.Centres[int(i)*dents.Dimensions:][:dents.Dimensions] }
	bottoms := make([]int32, wells.Count)
	for group, list := range hollows {
		slices.SortFunc(list, order)
		bottoms[group] = list[0]
		for rank, i := range list {
			least := float32(math.MaxFloat32)
			for _, deeper := range list[:rank] {
				if distance := index.SquaredDistance(centre(i), centre(deeper)); distance < least {
					least, d.Pressed[i].Down = distance, deeper
				}
			}
		}
	}
	return bottoms
}

const (
	pitchNeighbours = 3    // over which a dent's pitch is taken
	fenceProbes     = 32   // the fewest that can place a fence
	fenceQuantile   = 0.95 // the fence lies twice as far beyond this, in logarithms, as this lies beyond the median
	leastFence      = 1.15 // rows on a lattice are all equally far apart, and a fence must leave some room
)

// setReach says how far from each dent its well extends.
//
// In few dimensions the grouping's reach is right. In many, all distances are much alike, and a cue only a little
// farther than usual is of a kind never seen. So the reach also ends at a fence, which is some multiple of the
// pitch of the rows around the dent. The probes show what multiple ordinary rows stay within.
func (d *draft) setReach(s *scratch, wells grouping.Wells, graph [][]index.Neighbour) {
	pitches := make([]float64, len(d.Pressed))
	for i := range pitches {
		pitches[i] = d.pitch(i, graph[i])
	}
	typical := slices.Sorted(slices.Values(pitches))[len(pitches)/2]
	fence := math.Inf(1)
	if len(d.Probes) >= fenceProbes && typical > 0 && wells.Gap > 0 {
		ratios := make([]float64, len(d.Probes))
		for i := range d.Probes {
			nearest := d.shellsWithout(s, &d.Probes[i], 1)[0]
			ratios[i] = float64(nearest.distance+nearest.bias) / max(pitches[nearest.dent], typical)
		}
		slices.Sort(ratios)
		if median, high := ratios[len(ratios)/2], ratios[int(fenceQuantile*float64(len(ratios)))]; median > 0 {
			fence = max(leastFence, high*(high/median)*(high/median))
		}
	}
	within := func(reach float32, pitch float64, spread float32) float32 {
		if math.IsInf(fence, 1) {
			return reach
		}
		return float32(min(float64(reach), float64(fence*pitch)-float64(spread)))
	}
	d.Gap = within(wells.Gap, typical, 0)
	for i := range d.Pressed {
		d.Pressed[i].Reach = within(max(wells.Gap, wells.Reach[i]), max(pitches[i], typical), d.Pressed[i].Spread)
	}
}

// pitch returns the mean distance between a dent's rows and those of its nearest neighbours in the well, or 0.
func (d *draft) pitch(i int, neighbours []index.Neighbour) float64 {
	t, sum, count := &d.Pressed[i], 0.0, 0
	for _, n := range neighbours {
		if other := &d.Pressed[n.Row]; other.Well == t.Well && count < pitchNeighbours {
			sum += float64(n.Distance + t.bias() + other.bias())
			count++
		}
	}
	return sum / float64(max(1, count))
}
