package landscape

import (
	"cmp"
	"math"
	"slices"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// Attractors lists the attractors, heaviest first.
func (m *Memory) Attractors(schema *row.Schema, page memory.Page) api.AttractorList {
	list := api.AttractorList{Attractors: []api.Attractor{}, Total: len(m.Wells)}
	for _, i := range heaviestFirst(len(m.Wells), page, func(i int32) float64 { return m.Wells[i].Mass }) {
		list.Attractors = append(list.Attractors, m.attractor(schema, int(i)))
	}
	return list
}

// Attractor returns the attractor with an id, or its heir if it has merged.
func (m *Memory) Attractor(schema *row.Schema, id int) (api.Attractor, error) {
	at := m.findWell(id)
	if at == none {
		return api.Attractor{}, noAttractor(id)
	}
	return m.attractor(schema, at), nil
}

func (m *Memory) attractor(schema *row.Schema, at int) api.Attractor {
	w := &m.Wells[at]
	a := api.Attractor{ID: w.ID, Name: m.Names[w.Label], Mass: w.Mass / m.Unit, Share: min(1, w.Mass/m.Total), Center: m.Space.spell(schema, w.Centre)}
	for i := range m.Pressed {
		if int(m.Pressed[i].Well) == at {
			a.Dents++
		}
	}
	return a
}

// Dents lists the dents, heaviest first.
func (m *Memory) Dents(schema *row.Schema, page memory.Page) api.DentList {
	dents := m.Pressed
	list := api.DentList{Dents: []api.Dent{}, Total: len(dents)}
	for _, i := range heaviestFirst(len(dents), page, func(i int32) float64 { return dents[i].Mass }) {
		d := &dents[i]
		list.Dents = append(list.Dents, api.Dent{
			Center: m.Space.spell(schema, d.Centre), Mass: d.Mass / m.Unit, Radius: math.Sqrt(float64(d.Spread)), Attractor: m.Wells[d.Well].ID,
		})
	}
	return list
}

func heaviestFirst(n int, page memory.Page, mass func(int32) float64) []int32 {
	order := identity(n)
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(mass(b), mass(a)) })
	return memory.Cut(order, page)
}
