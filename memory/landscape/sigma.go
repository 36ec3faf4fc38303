package landscape

import (
	"math"
	"slices"

	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/memory/terminal"
)

// With sigma the landscape is the paper's own: each dent has the depth mass·exp(-distance), where sigma is the unit
// of length. These are squared distances in that unit.
const (
	sigmaMerge   = 1.0 / 64 // a row this near a dent joins it
	sigmaSettled = 1.0 / 16 // a particle this near an attractor or a dent goes where that does
	sigmaMinimum = 1.0 / 4  // minima this near each other are one
	sigmaGap     = 2        // two dents farther apart than this have a ridge between them
	sigmaHorizon = 16       // a dent this much farther than the nearest has no pull
	sigmaRest    = 1e-8     // a pull this short is none

	// maxSteps ends a descent on a floor so flat that it crawls.
	maxSteps = 300
	// The descents of a nap, and that of a cue, end once they have summed so many values. That happens only where
	// hundreds of dents overlap in hundreds of dimensions.
	napPulled = 1 << 28
	cuePulled = 1 << 22
)

// particle descends a landscape with sigma.
type particle struct {
	at      []float64
	pull    []float64 // towards the mean of the dents, weighed by their depth here
	nearest int32     // dent
	pulled  int64     // values summed so far
}

func newParticle(from []float64) *particle {
	return &particle{at: slices.Clone(from), pull: make([]float64, len(from))}
}

// descend moves the particle down the gradient by terminal dynamics, which arrives in a finite time. Before each
// step it asks whether to go on. It returns whether the particle came to rest.
func (m *Memory) descend(s *scratch, p *particle, goOn func() bool) bool {
	for range maxSteps {
		m.feel(s, p)
		slope := min(dot(p.pull, p.pull)/(m.sigma*m.sigma), maxSpread)
		if slope < sigmaRest {
			return true
		}
		if !goOn() {
			return false
		}
		stride := terminal.Stride(math.Sqrt(slope))
		for i, pull := range p.pull {
			p.at[i] += float64(stride * pull)
		}
	}
	return false
}

// feel finds the pull on a particle, and its nearest dent.
func (m *Memory) feel(s *scratch, p *particle) {
	s.cue = m.Space.cue(p.at, s.cue)
	s.All(m.table, s.cue)
	gap := float32(math.MaxFloat32)
	for i := range int32(len(m.Pressed)) {
		if distance := s.Distance(i); distance < gap {
			p.nearest, gap = i, distance
		}
	}
	clear(p.pull)
	total := 0.0
	for i := range m.Pressed {
		if excess := s.Distance(int32(i)) - gap; excess < sigmaHorizon {
			depth := float64(m.Pressed[i].Mass / m.Total * exact.Exp(-float64(excess)))
			total += depth
			p.attract(m.Pressed[i].Centre, depth)
		}
	}
	for j := range p.pull {
		p.pull[j] /= total
	}
}

func (p *particle) attract(centre []float64, depth float64) {
	at, pull := p.at[:len(centre)], p.pull[:len(centre)]
	for j, x := range centre {
		pull[j] += float64(depth * (x - at[j]))
	}
	p.pulled += int64(len(centre))
}

// apart says whether two points are at least the given distance apart.
func (m *Memory) apart(a, b []float64, distance float64) bool {
	left := float64(distance * m.sigma * m.sigma)
	for i, x := range a {
		if left -= float64((x - b[i]) * (x - b[i])); left <= 0 {
			return true
		}
	}
	return false
}

// groupByDescent groups the dents of a landscape with sigma by the minimum to which each descends. When the work
// allowed is spent, the remaining dents stay with their wells, except that a new well may be swallowed.
func (d *draft) groupByDescent(s *scratch) {
	var minima [][]float64
	groups := padded(nil, len(d.Pressed), int32(none))
	groupAt := func(rest []float64) int32 {
		group := slices.IndexFunc(minima, func(minimum []float64) bool { return !d.apart(minimum, rest, sigmaMinimum) })
		if group == none {
			group, minima = len(minima), append(minima, rest)
		}
		return int32(group)
	}
	successors, pulled := padded(nil, len(d.Wells), int32(none)), int64(0) // the group of each old well's first dent
	for i, t := range d.Pressed {
		d.pace.Step()
		switch w := &d.Wells[t.Well]; {
		case pulled < napPulled:
			p := newParticle(t.Centre)
			d.descend(s, p, func() bool {
				d.pace.Step()
				groups[i] = groups[p.nearest] // from here on it would follow that dent
				return groups[i] == none
			})
			if pulled += p.pulled; groups[i] == none {
				groups[i] = groupAt(p.at)
			}
		case successors[t.Well] == none:
			if w.ID > d.Schedule.LastID {
				groups[i] = d.swallower(s, w, groups[:i], len(minima))
			}
			if groups[i] == none {
				groups[i] = groupAt(w.Centre)
			}
		default:
			groups[i] = successors[t.Well]
		}
		if successors[t.Well] == none {
			successors[t.Well] = groups[i]
		}
	}
	d.regroup(groups, minima)
}

// swallower returns the group that is deepest at a well's centre, or none if the well itself is deeper there.
// The first dents have the given groups, of which there are count.
func (d *draft) swallower(s *scratch, w *well, groups []int32, count int) int32 {
	s.cue = d.Space.cue(w.Centre, s.cue)
	s.All(d.table, s.cue)
	best, most, depths := int32(none), w.Mass, make([]float64, count)
	for i, group := range groups {
		if distance := s.Distance(int32(i)); distance < sigmaHorizon {
			if depths[group] += float64(d.Pressed[i].Mass * exact.Exp(-float64(distance))); depths[group] > most {
				best, most = group, depths[group]
			}
		}
	}
	return best
}

// roll returns the well into which a point descends, given its nearest dents. It stops as soon as that is plain:
// among dents that have all descended into one well, or close to an attractor.
func (m *Memory) roll(s *scratch, point []float64, near []shell) *well {
	if s.Distance(near[0].dent) < sigmaSettled && m.unanimous(near) {
		return &m.Wells[m.Pressed[near[0].dent].Well]
	}
	p := newParticle(point)
	around := func() *well { return &m.Wells[m.Pressed[p.nearest].Well] }
	m.descend(s, p, func() bool { return p.pulled < cuePulled && m.apart(p.at, around().Centre, sigmaSettled) })
	return around()
}
