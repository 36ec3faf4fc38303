package landscape

import (
	"math"
	"slices"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/row"
)

const (
	// A dent takes in rows up to this many times as far from its centre as its own rows are.
	spreadReach = 1.5
	// A dent's spread means something once it holds more than one row.
	spreadMass = 1.5
	// No dent grows beyond this many times the mean mass, or one hub would swallow a category.
	heaviestShare = 4
	// The more dimensions there are, the likelier the nearest dents are to be full, so a row tries up to maxTakers.
	// If that many all are, it looks at the others, for rows at most asNear times as far as the nearest's.
	maxTakers = 8
	asNear    = 1.1
	// Values that agree to this relative error are the same value.
	repeatError = 1e-12
	// A new well reaches half way to its neighbour, which is this share of the squared distance.
	halfWay = 0.25
)

// Learn implements memory.Memory.
func (m *Memory) Learn(schema *row.Schema, r row.Row) (napDue bool) {
	s := borrowScratch()
	defer s.release()
	m.admit(schema, r)
	s.values = resized(s.values, len(m.Space.Axes))
	key, known := m.Space.read(schema, r, s.values)
	m.Space.observe(s.values)
	m.Rows++
	from := m.Streams.open(key, m.Space.dimensions(), &m.Tally)
	from.Heard = m.Rows
	point := from.push(s.values, m.Space.Window)
	if point == nil {
		return false
	}
	m.Unit = float64(m.Unit * m.growth)
	m.Total += m.Unit
	if s.cue = m.Space.cue(point, s.cue); len(s.cue) < len(point) {
		dents := krigingDents
		if m.Space.sparse(r) {
			dents = sparseDents
		}
		m.complete(s, point, dents)
		s.cue = m.Space.cue(point, s.cue)
	}

	at := m.press(s, &dent{Centre: point, Mass: m.Unit, Known: int32(known)})
	m.sample(probe{Point: point, Mass: m.Unit, Dent: at, Known: int32(known)})
	m.recordMove(from.Dent, at)
	from.Dent = at
	return m.napDue()
}

// admit takes up the row's new fields. Until a nap guesses better, older dents lie at their origins.
func (m *Memory) admit(schema *row.Schema, r row.Row) {
	before, gain := len(m.Space.Axes), 1.0
	if m.sigma > 0 {
		gain = 1 / m.sigma
	}
	m.Space.admit(schema, r, gain)
	if len(m.Space.Axes) == before {
		return
	}
	var origins []float64
	for _, a := range m.Space.Axes[before:] {
		origins = padded(origins, len(origins)+m.Space.Window, a.Origin)
	}
	m.replacePoints(func(point []float64) []float64 { return append(point, origins...) })
	for i := range m.Regions {
		m.Regions[i].Centre = padded(m.Regions[i].Centre, m.Space.dimensions(), 0)
	}
	m.table.Widen(len(origins))
	m.Schedule.meetField(m.Rows, len(m.Pressed)+len(m.Probes), m.Space.sparse(r))
}

// replacePoints changes the point of every dent, well and probe.
func (m *Memory) replacePoints(change func([]float64) []float64) {
	for i := range m.Pressed {
		m.Pressed[i].Centre = change(m.Pressed[i].Centre)
	}
	for i := range m.Wells {
		m.Wells[i].Centre = change(m.Wells[i].Centre)
	}
	for i := range m.Probes {
		m.Probes[i].Point = change(m.Probes[i].Point)
	}
}

// press puts a row, whose cue is in s, into the landscape. It returns the dent that holds the row.
func (m *Memory) press(s *scratch, fresh *dent) int32 {
	near := s.Nearest(m.table, s.cue, min(1+len(s.cue)/2, maxTakers))
	if at := m.taker(s, near, fresh); at != none {
		d := &m.Pressed[at]
		d.absorb(fresh, s.Distance(at), m.Space.Window)
		s.scaled = m.Space.scaled(d.Centre, s.scaled)
		m.table.Move(int(at), s.scaled, d.bias())
		m.credit(d, 0)
		return at
	}
	fresh.Well, fresh.Down, fresh.Reach = none, none, m.Gap
	if len(near) > 0 {
		at := near[0].Row
		if nearest, distance := &m.Pressed[at], s.Distance(at); m.holds(nearest, distance) {
			fresh.Well, fresh.Down, fresh.Label = nearest.Well, at, nearest.Label
			fresh.Reach, fresh.Pitch = nearest.Reach, nearest.Pitch
		} else if m.sigma == 0 && m.Gap > 0 {
			fresh.Reach = max(m.Gap, halfWay*distance)
		}
	}
	d := *fresh
	if d.Centre = slices.Clone(d.Centre); d.Well == none {
		d.Well = m.openWell(d.Centre)
	}
	if m.sigma > 0 {
		d.Reach = sigmaGap
	}
	s.scaled = m.Space.scaled(d.Centre, s.scaled)
	d.Region = m.lodge(s)
	m.table.Add(int(d.Region), s.scaled, 0)
	m.Pressed = append(m.Pressed, d)
	m.credit(&d, newDentChange)
	return int32(len(m.Pressed) - 1)
}

// taker returns the dent that takes in a row, or none. Until the table has once been full only repeats merge, so
// a small set is held exactly.
func (m *Memory) taker(s *scratch, near []index.Neighbour, fresh *dent) int32 {
	if len(near) == 0 {
		return none
	}
	nearest, distance := &m.Pressed[near[0].Row], s.Distance(near[0].Row)
	switch {
	case m.sigma > 0 && distance < sigmaMerge, distance < repeatError && slices.EqualFunc(nearest.Centre, fresh.Centre, same):
		return near[0].Row
	case m.sigma > 0 || m.Tally.MergedDents == 0:
		return none
	}
	roomFor := m.heaviest() - m.Unit
	for _, n := range near {
		if d := &m.Pressed[n.Row]; d.Mass <= roomFor {
			if d.Well == nearest.Well && m.suits(d, s.Distance(n.Row)) {
				return n.Row
			}
			return none
		}
	}
	if len(near) < maxTakers || !m.suits(nearest, distance) {
		return none
	}
	// Full dents hide the light ones, whose centres are noisier. One of those will do if its rows are as near.
	s.Rest(s.cue)
	best, least := int32(none), float32(math.MaxFloat32)
	for i := range int32(len(m.Pressed)) {
		if d, from := &m.Pressed[i], s.Distance(i); from+d.bias() < least && d.Mass <= roomFor && d.Well == nearest.Well &&
			from+d.Spread <= asNear*(distance+nearest.Spread) {
			best, least = i, from+d.bias()
		}
	}
	return best
}

// suits says whether a row at the given distance is like a dent's own rows, or would cost next to nothing to merge.
func (m *Memory) suits(d *dent, distance float32) bool {
	if rows := d.Mass / m.Unit; rows > spreadMass && float64(distance)*(rows-1) <= spreadReach*float64(d.Spread)*(rows+1) {
		return !m.fencedOut(d, distance) // the factors above allow for a centre that rests on few rows
	}
	return mergeCost(d.Mass, m.Unit, distance) < m.Cheap && m.holds(d, distance) && m.Wells[d.Well].ID <= m.Schedule.LastID
}

func same(x, y float64) bool { return math.Abs(x-y) <= repeatError*math.Abs(x) }

func (m *Memory) heaviest() float64 { return max(2*m.Unit, heaviestShare*m.Total/MaxDents) }

// credit adds the newest row's mass to the well and the region of its dent, and counts the change that it made.
func (m *Memory) credit(d *dent, change int) {
	w := &m.Wells[d.Well]
	w.Mass += m.Unit
	m.Regions[d.Region].Mass += m.Unit
	if w.ID > m.Schedule.LastID {
		change = strayChange
	}
	m.Schedule.Changes += change
}

// maxProbes is enough to place the 95th percentile of novelty within about 1.4 points.
const maxProbes = 256

// probe is a learned row, kept as a fair sample against which cues are ranked.
type probe struct {
	Point []float64 `cbor:"point"`
	Mass  float64   `cbor:"mass"`
	Dent  int32     `cbor:"dent"`  // the one that holds it
	Known int32     `cbor:"known"` // as in a dent
}

// sample keeps a row as a probe, with a chance in proportion to its mass.
func (m *Memory) sample(p probe) {
	if len(m.Probes) < maxProbes {
		p.Point = slices.Clone(p.Point)
		m.Probes = append(m.Probes, p)
		return
	}
	draw := exact.Stream(exact.Mix(uint64(m.Rows)))
	if slot := draw.IntN(max(maxProbes, int(m.Total/m.Unit))); slot < maxProbes {
		p.Point = append(m.Probes[slot].Point[:0], p.Point...)
		m.Probes[slot] = p
	}
}
