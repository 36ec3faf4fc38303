package landscape

import (
	"cmp"
	"slices"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/index"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// A guess at a late field is a mean over this many dents. Its weights fall smoothly to nothing at the farthest, since
// a step between the guesses of neighbours would look like the edge of a well.
const (
	guessDonors = 32
	taperDepth  = 0.999 // the farthest keeps a trace, in case all are equally far
)

// guessLateFields gives the dents whose rows came before some fields the values that the dents nearest to them
// have there. Otherwise old rows would form wells of their own, apart from new rows of the same kind.
func (d *draft) guessLateFields(s *scratch) {
	window := d.Space.Window
	if !slices.ContainsFunc(d.Pressed, func(t dent) bool { return t.Known != d.Pressed[0].Known }) {
		return
	}
	order := identity(len(d.Pressed))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(d.Pressed[b].Known, d.Pressed[a].Known) })
	donors, block := index.NewTable(d.Space.dimensions()), 0
	for _, i := range order {
		d.pace.Step()
		t := &d.Pressed[i]
		for d.Pressed[order[donors.Len()]].Known > t.Known {
			s.scaled = d.Space.scaled(d.Pressed[order[donors.Len()]].Centre, s.scaled)
			if donors.Len()%index.Lanes == 0 {
				block = donors.AddBlock(s.scaled, 0)
			}
			donors.Add(block, s.scaled, 0)
		}
		known := int(t.Known) * window
		s.cue = d.Space.cue(t.Centre[:known], s.cue)
		near, total := s.Nearest(donors, s.cue, guessDonors), 0.0
		if len(near) > 0 {
			t.Centre = slices.Clone(t.Centre)
		}
		for _, n := range near {
			taper := 1 - float64(closeness(n.Distance, near[len(near)-1].Distance)*taperDepth)
			weight := float64(taper * closeness(near[len(near)/4].Distance, n.Distance))
			total += weight
			for j, x := range d.Pressed[order[n.Row]].Centre[known:] {
				t.Centre[known+j] += float64(weight / total * (x - t.Centre[known+j]))
			}
		}
	}
	for i := range d.Probes {
		p := &d.Probes[i]
		if known := int(p.Known) * window; known < len(p.Point) {
			p.Point = slices.Concat(p.Point[:known], d.Pressed[p.Dent].Centre[known:])
		}
	}
}

// Configure implements memory.Memory.
func (m *Memory) Configure(settings api.Settings, schema *row.Schema) memory.Swap {
	d := m.draft(nil)
	d.growth = growth(settings.HalfLife)
	if ignored := func(f field) bool { return schema.Fields[f.Index].Type == row.Ignore }; slices.ContainsFunc(m.Space.Fields, ignored) {
		d.dropFields(ignored)
		d.consolidate(true)
	}
	return d.swapInto(m)
}

func (d *draft) dropFields(ignored func(field) bool) {
	old, window := d.Space, d.Space.Window
	var kept []int // axes
	d.Space = space{Window: window}
	for _, f := range old.Fields {
		if first := old.find(f.Index); !ignored(f) {
			d.Space.Fields = append(d.Space.Fields, f)
			for a := first; a < first+f.axes(); a++ {
				kept, d.Space.Axes = append(kept, a), append(d.Space.Axes, old.Axes[a])
			}
		}
	}
	d.Space.locate()
	if len(kept) == 0 {
		d.state = state{Rows: d.Rows, Unit: 1, Space: d.Space, Gauge: gauge{FirstRung: 1}, LastID: d.LastID, Tally: d.Tally}
		d.table = index.NewTable(0)
		return
	}

	project := func(point []float64) []float64 {
		projected := make([]float64, 0, len(kept)*window)
		for _, a := range kept {
			if a*window < len(point) { // a silent stream's window lacks the latest fields
				projected = append(projected, point[a*window:][:window]...)
			}
		}
		return projected
	}
	keptOf := func(axes int32) int32 {
		count, _ := slices.BinarySearch(kept, int(axes))
		return int32(count)
	}
	d.replacePoints(project)
	for i := range d.Pressed {
		d.Pressed[i].Known = keptOf(d.Pressed[i].Known)
	}
	for i := range d.Probes {
		d.Probes[i].Known = keptOf(d.Probes[i].Known)
	}
	heard := d.Streams
	d.Streams = make(streams, len(heard))
	for key, s := range heard {
		d.Streams[key] = &stream{Window: project(s.Window), Rows: s.Rows, Dent: s.Dent, Heard: s.Heard}
	}
	d.table = index.NewTable(d.Space.dimensions())
	d.stretch(float64(len(kept)) / float64(len(old.Axes)))
	d.mergeRepeats()
}

// mergeRepeats merges the dents that have the same centre.
func (d *draft) mergeRepeats() {
	order, into := identity(len(d.Pressed)), identity(len(d.Pressed))
	slices.SortStableFunc(order, func(a, b int32) int { return slices.Compare(d.Pressed[a].Centre, d.Pressed[b].Centre) })
	for rank, i := range order {
		d.Pressed[i].Down = none
		if first := into[order[max(0, rank-1)]]; first != i && slices.Equal(d.Pressed[first].Centre, d.Pressed[i].Centre) {
			d.merge(first, i, 0)
			into[i] = first
		}
	}
	d.compact(into)
}
