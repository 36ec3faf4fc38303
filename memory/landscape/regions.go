package landscape

import (
	"slices"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/pace"
)

const (
	// maxRegions leaves room for a full table after any partition, and for some regions that are nearly empty.
	maxRegions = 2 * MaxDents / index.Lanes
	// A new dent starts a region, rather than join one that is this many times as far as the nearest.
	strangeRegion = 4
)

// region is the landscape seen from afar: some dents that lie together, taken as one. Its centre and spread
// stay as a nap left them.
type region struct {
	Centre []float32 `cbor:"centre"` // scaled
	Mass   float64   `cbor:"mass"`
	Spread float32   `cbor:"spread"` // the mean distance of its dents from its centre, with their bias
}

// lodge returns a region with room for a new dent, which s holds in scaled units and has just searched for.
func (m *Memory) lodge(s *scratch) int32 {
	fresh, limit := region{}, float32(0)
	for nearest := true; ; nearest = false {
		block, ok := s.NextBlock()
		if !ok {
			break
		}
		distance := s.PivotDistance(block) + m.Regions[block].Spread
		if nearest {
			fresh.Spread, limit = m.Regions[block].Spread, strangeRegion*distance
		}
		if distance > limit && len(m.Regions) < maxRegions {
			break
		}
		if m.table.HasRoom(block) {
			return int32(block)
		}
	}
	fresh.Centre = slices.Clone(s.scaled)
	m.Regions = append(m.Regions, fresh)
	return int32(m.table.AddBlock(fresh.Centre, fresh.Spread))
}

// scaledCentres returns the dents' centres in scaled units, both end to end and one by one.
func (m *Memory) scaledCentres(p pace.Pace) (flat []float32, each [][]float32) {
	width := m.Space.dimensions()
	flat, each = make([]float32, len(m.Pressed)*width), make([][]float32, len(m.Pressed))
	for i := range m.Pressed {
		p.Step()
		each[i] = m.Space.scaled(m.Pressed[i].Centre, flat[i*width:][:width])
	}
	return flat, each
}

// members lists the dents of each region that has any.
func (m *Memory) members() [][]int32 {
	members := make([][]int32, len(m.Regions))
	for i := range int32(len(m.Pressed)) {
		members[m.Pressed[i].Region] = append(members[m.Pressed[i].Region], i)
	}
	return slices.DeleteFunc(members, func(dents []int32) bool { return dents == nil })
}

// arrange makes a region of each set of dents, and builds the table.
func (m *Memory) arrange(sets [][]int32, centres [][]float32, p pace.Pace) {
	m.Regions = nil
	for number, members := range sets {
		p.Step()
		r := region{Centre: make([]float32, m.Space.dimensions())}
		for _, i := range members {
			d := &m.Pressed[i]
			d.Region = int32(number)
			r.Mass += d.Mass
			share := float32(d.Mass / r.Mass)
			for j, z := range centres[i][:len(r.Centre)] {
				r.Centre[j] += float32(share * (z - r.Centre[j]))
			}
		}
		for _, i := range members {
			d := &m.Pressed[i]
			r.Spread += float32(float32(d.Mass/r.Mass) * (index.SquaredDistance(centres[i], r.Centre) + d.bias()))
		}
		m.Regions = append(m.Regions, r)
	}
	m.buildTable(centres, p)
}

func (m *Memory) buildTable(centres [][]float32, p pace.Pace) {
	m.table = index.NewTable(m.Space.dimensions())
	for _, r := range m.Regions {
		m.table.AddBlock(r.Centre, r.Spread)
	}
	for i := range m.Pressed {
		p.Step()
		m.table.Add(int(m.Pressed[i].Region), centres[i], m.Pressed[i].bias())
	}
}
