package landscape

import (
	"slices"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/memory/landscape/grouping"
)

const (
	// The dents are grouped afresh when the mass has grown by a third, or, as it passes matureMass, by ever nearer
	// its whole, but after maxInterval rows at the latest. A mass that fading keeps small waits for minInterval
	// rows, and for half as many as there are dents, so that naps cost each row little.
	napDivisor  = 3
	matureMass  = MaxDents
	minInterval = 128
	maxInterval = 1 << 15

	// They are grouped sooner when rows change the landscape, by changesPerDent points for each dent. A steady
	// stream makes few new dents, and hardly any strays, which are rows outside every well of the last grouping.
	changesPerDent = 2
	newDentChange  = 1
	strayChange    = 6

	// After a new field, each interval is this many times the rows since it came.
	newFieldGrowth = 3

	fadedMass = 0.01  // of a row; a lighter dent is forgotten
	maxUnit   = 1e100 // a nap brings the unit back long before it overflows
)

// schedule says when the dents are next grouped.
type schedule struct {
	Due      int64 `cbor:"due"`       // in rows
	Changes  int   `cbor:"changes"`   // since the last grouping
	LastID   int   `cbor:"last_id"`   // at the last grouping
	NewField int64 `cbor:"new_field"` // the rows before the latest new field that hastened the naps
	// PassedField is the rows before the latest new field that did not.
	PassedField int64 `cbor:"passed_field,omitempty"`
}

// meetField brings naps forward for a new field, if it is the first for a while. That while grows, as the cost of a
// nap does, with the points that the memory holds. Fields that keep coming, as among sparse rows, wait for the usual naps.
func (s *schedule) meetField(rows int64, points int, sparse bool) {
	if !sparse && rows-max(s.NewField, s.PassedField) >= int64(points/4) {
		s.NewField, s.Due = rows, rows+2
	} else {
		s.PassedField = rows
	}
}

func (m *Memory) groupingDue() bool {
	return m.Rows >= m.Schedule.Due || m.Schedule.Changes >= changesPerDent*len(m.Pressed)+strayChange
}

func (m *Memory) napDue() bool {
	return m.groupingDue() || len(m.Pressed) >= MaxDents || m.Unit > maxUnit
}

func (m *Memory) reschedule() {
	interval := max(int64(min(max(m.Total/napDivisor, m.Total-matureMass), maxInterval)), min(m.Rows/napDivisor, int64(max(minInterval, len(m.Pressed)/2))))
	interval = max(1, min(interval, newFieldGrowth*(m.Rows-m.Schedule.NewField)))
	m.Schedule.Due, m.Schedule.Changes, m.Schedule.LastID = m.Rows+interval, 0, m.LastID
}

// Nap implements memory.Memory.
func (m *Memory) Nap() memory.Swap {
	d := m.draft(nil)
	d.consolidate(m.groupingDue())
	return d.swapInto(m)
}

// Sleep implements memory.Memory. It is a nap that always groups the dents afresh.
func (m *Memory) Sleep(p pace.Pace) (memory.Swap, memory.Counts) {
	d := m.draft(p)
	d.consolidate(true)
	opened := d.LastID - m.LastID
	return d.swapInto(m), memory.Counts{
		"pruned_dents":      len(m.Pressed) - len(d.Pressed),
		"new_attractors":    opened,
		"merged_attractors": len(m.Wells) + opened - len(d.Wells),
	}
}

// draft is the next state of a memory, in the making. It shares points, names and streams with the memory, so it
// replaces those that it changes and never writes into them.
type draft struct {
	Memory
	fate []int32 // where each of the memory's dents is now, or none
	pace pace.Pace
}

func (m *Memory) draft(p pace.Pace) *draft {
	d := &draft{Memory: *m, fate: identity(len(m.Pressed)), pace: p}
	d.Pressed, d.Wells, d.Heirs = slices.Clone(m.Pressed), slices.Clone(m.Wells), slices.Clone(m.Heirs)
	d.Probes, d.Moves, d.Space.Axes = slices.Clone(m.Probes), slices.Clone(m.Moves), slices.Clone(m.Space.Axes)
	return d
}

func (d *draft) swapInto(m *Memory) memory.Swap {
	return func() {
		for _, s := range d.Streams {
			s.Dent = follow(d.fate, s.Dent)
		}
		*m = d.Memory
	}
}

// consolidate forgets what has faded, groups the dents if asked, and makes room if the table is full.
func (d *draft) consolidate(regroup bool) {
	if len(d.Pressed) == 0 {
		return
	}
	s := borrowScratch()
	defer s.release()
	d.Tally.Naps++
	d.fade()
	if regroup {
		d.guessLateFields(s)
		d.rescale()
	}
	flat, centres := d.scaledCentres(d.pace)
	d.arrange(index.Partition(centres, d.pace), centres, d.pace)

	k := partners
	if regroup && d.sigma == 0 {
		k = grouping.Neighbours
	}
	graph := d.graph(s, centres, k)
	switch {
	case d.sigma > 0 && regroup:
		d.groupByDescent(s)
	case regroup:
		d.groupByFlow(s, flat, graph)
	}
	d.measurePitches(graph)
	if len(d.Pressed) >= MaxDents {
		d.shrink(graph, centres)
		_, centres = d.scaledCentres(d.pace)
		d.arrange(d.members(), centres, d.pace)
	}
	d.settleNames()
	d.calibrate(s)
	if regroup {
		d.reschedule()
	}
}

// fade makes the newest row's mass 1, and forgets the dents that have become too light.
func (d *draft) fade() {
	if d.Unit == 1 {
		return
	}
	into := identity(len(d.Pressed))
	for i := range d.Pressed {
		if d.Pressed[i].Mass /= d.Unit; d.Pressed[i].Mass < fadedMass {
			into[i] = none
			d.Tally.FadedDents++
		}
	}
	for i := range d.Probes {
		d.Probes[i].Mass /= d.Unit
	}
	for i := range d.Moves {
		d.Moves[i].Mass /= d.Unit
	}
	d.Cheap /= d.Unit
	d.Unit = 1
	d.compact(into)
}

// compact drops each dent i for which into[i] is not i. It has been merged into that dent, or forgotten if none.
func (d *draft) compact(into []int32) {
	old, moved := d.Pressed, make([]int32, len(into))
	d.Pressed = make([]dent, 0, len(old))
	for i, target := range into {
		if int(target) == i {
			moved[i] = int32(len(d.Pressed))
			d.Pressed = append(d.Pressed, old[i])
		}
	}
	for i, target := range into {
		moved[i] = follow(moved, target)
	}

	d.Total = 0
	for i := range d.Pressed {
		t := &d.Pressed[i]
		d.Total += t.Mass
		if t.Down = follow(moved, t.Down); t.Down != none && d.Pressed[t.Down].Well != t.Well {
			t.Down = none
		}
	}
	for i := range d.fate {
		d.fate[i] = follow(moved, d.fate[i])
	}
	for i := range d.Probes {
		d.Probes[i].Dent = follow(moved, d.Probes[i].Dent)
	}
	d.Probes = slices.DeleteFunc(d.Probes, func(p probe) bool { return p.Dent == none || p.Mass < fadedMass*d.Unit })
	for i := range d.Moves {
		d.Moves[i].From, d.Moves[i].To = moved[d.Moves[i].From], moved[d.Moves[i].To]
	}
	d.Moves = slices.DeleteFunc(d.Moves, func(m move) bool { return m.From == none || m.To == none })
	d.dropEmptyWells(old, moved)
}

// graph lists each dent's k nearest others, by their distance plus both biases.
func (d *draft) graph(s *scratch, centres [][]float32, k int) [][]index.Neighbour {
	graph, store := make([][]index.Neighbour, len(d.Pressed)), make([]index.Neighbour, len(d.Pressed)*k)
	for i, near := range s.NearestToEach(d.table, centres, k+1, d.pace) {
		list, bias := store[int(i)*k:][:0:k], d.Pressed[i].bias()
		for _, n := range near {
			if n.Row != i && len(list) < k {
				list = append(list, index.Neighbour{Distance: n.Distance + bias, Row: n.Row})
			}
		}
		graph[i] = list
	}
	return graph
}

func identity(n int) []int32 {
	indexes := make([]int32, n)
	for i := range indexes {
		indexes[i] = int32(i)
	}
	return indexes
}

func follow(moved []int32, i int32) int32 {
	if i == none {
		return none
	}
	return moved[i]
}
