package landscape

import (
	"cmp"
	"slices"
)

const (
	maxHeirs  = 4096 // merged ids that still resolve
	fairShare = 0.25 // of a merged well's mass; a part with less does not give it its id
)

// well is a category: the dents that drain to one attractor.
type well struct {
	ID     int       `cbor:"id"`
	Mass   float64   `cbor:"mass"`
	Centre []float64 `cbor:"centre"` // the attractor
	Label  int       `cbor:"label"`  // the key of its name, or 0
}

// heir says which well took over the rows of one that is gone.
type heir struct {
	Of   int     `cbor:"of"`
	ID   int     `cbor:"id"`
	Mass float64 `cbor:"mass"` // of the one that is gone
}

func (m *Memory) openWell(centre []float64) int32 {
	m.LastID++
	m.Wells = append(m.Wells, well{ID: m.LastID, Centre: slices.Clone(centre)})
	return int32(len(m.Wells) - 1)
}

// findWell returns the index of the well with an id, or of its heir, or none.
func (m *Memory) findWell(id int) int {
	if i := slices.IndexFunc(m.Heirs, func(h heir) bool { return h.Of == id }); i >= 0 {
		id = m.Heirs[i].ID
	}
	return slices.IndexFunc(m.Wells, func(w well) bool { return w.ID == id })
}

// overlap is the mass that something old, a well or a label, has in a well.
type overlap struct {
	old  int
	well int32
	mass float64
}

// summed adds up the overlaps of each pair, and orders them heaviest first.
func summed(overlaps []overlap) []overlap {
	var sums []overlap
	places := map[overlap]int{}
	for _, o := range overlaps {
		pair := overlap{old: o.old, well: o.well}
		place, ok := places[pair]
		if !ok {
			place, places[pair], sums = len(sums), len(sums), append(sums, pair)
		}
		sums[place].mass += o.mass
	}
	slices.SortStableFunc(sums, func(a, b overlap) int { return cmp.Compare(b.mass, a.mass) })
	return sums
}

// regroup makes a well of each group of dents. An old id goes to the group that has most of its mass, so a split
// leaves it with the larger side. In a merge the oldest id with a fair share stays, so a split that does not last
// leaves no trace. No id is used again.
func (d *draft) regroup(groups []int32, centres [][]float64) {
	old, overlaps := d.Wells, make([]overlap, len(d.Pressed))
	d.Wells = make([]well, len(centres))
	for i, group := range groups {
		t := &d.Pressed[i]
		overlaps[i] = overlap{int(t.Well), group, t.Mass}
		t.Well = group
		d.Wells[group].Mass += t.Mass
	}
	overlaps = summed(overlaps)
	kept := make([]bool, len(old))
	for _, o := range append(d.seniors(old, overlaps), overlaps...) {
		if w := &d.Wells[o.well]; w.ID == 0 && !kept[o.old] {
			w.ID, w.Label, kept[o.old] = old[o.old].ID, old[o.old].Label, true
		}
	}
	for i := range d.Wells {
		w := &d.Wells[i]
		if w.Centre = centres[i]; w.ID == 0 {
			d.LastID++
			w.ID = d.LastID
		}
	}
	d.bequeath(old, kept, overlaps)
}

// seniors returns each old well's largest overlap, if that is a fair share of the new well, oldest id first.
func (d *draft) seniors(old []well, overlaps []overlap) (seniors []overlap) {
	seen := make([]bool, len(old))
	for _, o := range overlaps {
		if !seen[o.old] && o.mass >= fairShare*d.Wells[o.well].Mass {
			seniors = append(seniors, o)
		}
		seen[o.old] = true
	}
	slices.SortFunc(seniors, func(a, b overlap) int { return cmp.Compare(old[a.old].ID, old[b.old].ID) })
	return seniors
}

// dropEmptyWells weighs the wells after the dents have been compacted, and drops those that have none left.
func (d *draft) dropEmptyWells(oldDents []dent, moved []int32) {
	old, kept, places := d.Wells, make([]bool, len(d.Wells)), make([]int32, len(d.Wells))
	d.Wells = nil
	for i := range d.Pressed {
		t := &d.Pressed[i]
		if !kept[t.Well] {
			kept[t.Well], places[t.Well] = true, int32(len(d.Wells))
			d.Wells = append(d.Wells, old[t.Well])
			d.Wells[places[t.Well]].Mass = 0
		}
		t.Well = places[t.Well]
		d.Wells[t.Well].Mass += t.Mass
	}
	var overlaps []overlap
	for i, t := range oldDents {
		if !kept[t.Well] && moved[i] != none {
			overlaps = append(overlaps, overlap{int(t.Well), d.Pressed[moved[i]].Well, t.Mass})
		}
	}
	d.bequeath(old, kept, summed(overlaps))
}

// bequeath makes the id of each old well that is not kept lead to the well that has most of its mass, if any does.
func (d *draft) bequeath(old []well, kept []bool, overlaps []overlap) {
	heirs := map[int]int{} // 0 for a well that has faded away
	for i, w := range old {
		if !kept[i] {
			heirs[w.ID] = 0
		}
	}
	for _, o := range overlaps {
		if gone := old[o.old].ID; !kept[o.old] && heirs[gone] == 0 {
			heirs[gone] = d.Wells[o.well].ID
			d.Heirs = append(d.Heirs, heir{Of: gone, ID: heirs[gone], Mass: o.mass})
		}
	}
	if len(heirs) == 0 {
		return
	}
	for i, h := range d.Heirs {
		if id, gone := heirs[h.ID]; gone {
			d.Heirs[i].ID = id
		}
	}
	d.Heirs = slices.DeleteFunc(d.Heirs, func(h heir) bool { return h.ID == 0 })
	if len(d.Heirs) > maxHeirs { // keep the newest half, and the heaviest of the others
		older, newest := d.Heirs[:len(d.Heirs)-maxHeirs/2], d.Heirs[len(d.Heirs)-maxHeirs/2:]
		slices.SortStableFunc(older, func(a, b heir) int { return cmp.Compare(b.Mass, a.Mass) })
		d.Heirs = slices.Concat(older[:maxHeirs/4], newest)
	}
}
