package landscape

import (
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
	wells := grouping.Group(dents, d.pace)
	attractors := make([][]float64, wells.Count)
	for group, bottom := range d.link(s, wells, graph) {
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
	d.Gap = wells.Gap
	for i, reach := range wells.Reach {
		d.Pressed[i].Reach = max(reach, wells.Gap)
	}
}

// link points each dent to the nearest deeper one in its well, and returns the deepest dent of each.
func (d *draft) link(s *scratch, wells grouping.Wells, graph [][]index.Neighbour) []int32 {
	deeper := func(a, b int32) bool {
		return wells.Of[a] == wells.Of[b] && (wells.Density[a] > wells.Density[b] || wells.Density[a] == wells.Density[b] && a < b)
	}
	bottoms := padded(nil, wells.Count, int32(none))
	for i, group := range wells.Of {
		if bottoms[group] == none || deeper(int32(i), bottoms[group]) {
			bottoms[group] = int32(i)
		}
	}
	for i := range int32(len(graph)) {
		t := &d.Pressed[i]
		if t.Down = none; i == bottoms[wells.Of[i]] {
			continue
		}
		if at := slices.IndexFunc(graph[i], func(n index.Neighbour) bool { return deeper(n.Row, i) }); at >= 0 {
			t.Down = graph[i][at].Row
			continue
		}
		d.pace.Step()
		s.cue = d.Space.cue(t.Centre, s.cue) // a hollow in the well's side, which the graph does not lead out of
		s.All(d.table, s.cue)
		for other := range int32(len(graph)) {
			if deeper(other, i) && (t.Down == none || s.Distance(other) < s.Distance(t.Down)) {
				t.Down = other
			}
		}
	}
	return bottoms
}
