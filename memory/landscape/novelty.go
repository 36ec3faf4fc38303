package landscape

import (
	"math"
	"slices"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/exact"
)

const (
	// The energy takes this many of the nearest dents one by one, and the others by region.
	nearDents = 8
	// Its ladder starts at one row, and rises by rungRatio to the share topRung of the whole mass.
	rungRatio = 4
	topRung   = 0.25
	// leastRadius keeps the energy of an exact repeat finite, and above rounding errors.
	leastRadius = 1e-9
	// Beyond the probes' energies, novelty goes on changing over an energy within these bounds.
	leastTail, mostTail = 1e-3, 1
	// Rows count as copies if at most one in uncopiedOdds lacks them. More than maxCopies are a pattern that recurs.
	uncopiedOdds, maxCopies = 20, 4
)

// gauge turns a cue's surroundings into a rank.
type gauge struct {
	FirstRung float64   `cbor:"first_rung"` // as a share of the whole mass, so that energies hold as it grows
	Energies  []float64 `cbor:"energies"`   // of the probes, ascending
}

// shell is a dent at some distance from a cue.
type shell struct {
	distance float32 // with the bias
	bias     float32
	dent     int32
	mass     float64
}

func (m *Memory) shells(s *scratch, near []index.Neighbour) []shell {
	s.shells = resized(s.shells, len(near))
	for i, n := range near {
		d := &m.Pressed[n.Row]
		s.shells[i] = shell{n.Distance, d.bias(), n.Row, d.Mass}
	}
	return s.shells
}

// shellsWithout returns the dents that would be nearest to a probe had it not been learned. A centre is drawn
// towards its own rows, and in many dimensions that would make every fresh row look odd beside them.
func (m *Memory) shellsWithout(s *scratch, p *probe) []shell {
	s.cue = m.Space.cue(p.Point, s.cue)
	shells := m.shells(s, s.Nearest(m.table, s.cue, nearDents+1))
	own := slices.IndexFunc(shells, func(sh shell) bool { return sh.dent == p.Dent })
	if own >= 0 && len(m.Pressed) > 1 {
		sh := shells[own]
		shells = slices.Delete(shells, own, own+1)
		if distance, spread, ok := leaveOut(s.Distance(sh.dent), m.Pressed[sh.dent].Spread, sh.mass, p.Mass); ok {
			sh.bias, sh.mass = float32(spread/2), sh.mass-p.Mass
			sh.distance = distance + sh.bias
			at := 0
			for at < len(shells) && shells[at].distance < sh.distance {
				at++
			}
			shells = slices.Insert(shells, at, sh)
		}
	}
	return shells[:min(nearDents, len(shells))]
}

// leaveOut takes a row at some distance out of a dent or region. It returns the row's distance from what is left
// and the spread of that, or false if next to nothing is.
func leaveOut(distance, spread float32, mass, row float64) (newDistance, newSpread float32, ok bool) {
	if mass-row < fadedMass*mass {
		return 0, 0, false
	}
	ratio := mass / (mass - row)
	rest := ratio * (float64(spread) - float64(float64(distance)*row/(mass-row)))
	return float32(min(float64(distance)*ratio*ratio, math.MaxFloat32/rungRatio)), float32(max(0, rest)), true
}

// ladder sums, over ever larger masses around a cue, the fourth root of the mean distance of that mass. The low
// rungs catch a lone outlier, and the high ones a clump of them.
type ladder struct {
	rung, top    float64 // the next mass to be reached, and the last
	mass, moment float64 // passed so far, and their summed distances
	sum          float64
	rungs        int
	done         bool
}

// climb passes some mass at a distance.
func (l *ladder) climb(mass float64, distance float32) {
	for !l.done && l.mass+mass >= l.rung {
		mean := (l.moment + float64((l.rung-l.mass)*float64(distance))) / l.rung
		l.sum += math.Sqrt(math.Sqrt(mean + leastRadius))
		l.rungs++
		l.done, l.rung = l.rung >= l.top, min(l.rung*rungRatio, l.top)
	}
	l.mass, l.moment = l.mass+mass, l.moment+float64(mass*float64(distance))
}

// energy returns the height of the landscape at the cue that s has just searched for, given its nearest dents.
// If the cue is a probe, its own mass is left out.
func (m *Memory) energy(s *scratch, near []shell, own *probe) float64 {
	l := ladder{rung: m.Gauge.FirstRung * m.Total}
	l.top = max(l.rung, topRung*m.Total)
	s.counted = resized(s.counted, len(m.Regions))
	clear(s.counted)
	for _, sh := range near {
		l.climb(sh.mass, sh.distance)
		s.counted[m.Pressed[sh.dent].Region] += sh.mass
	}
	beyond := near[len(near)-1].distance
	for !l.done {
		block, ok := s.NextBlock()
		if !ok {
			l.climb(m.Total, beyond)
			break
		}
		r := &m.Regions[block]
		mass, distance, spread := r.Mass-s.counted[block], s.PivotDistance(block), r.Spread
		if own != nil && int(m.Pressed[own.Dent].Region) == block {
			distance, spread, _ = leaveOut(distance, spread, r.Mass, own.Mass)
			mass -= own.Mass
		}
		l.climb(max(0, mass), max(beyond, distance+spread))
	}
	const root = 4
	return root * exact.Log(l.sum/float64(l.rungs))
}

// calibrate takes the probes' energies, and places the fence.
func (d *draft) calibrate(s *scratch) {
	d.Gauge = gauge{FirstRung: min(1/d.Total, 1.0/2), Energies: make([]float64, len(d.Probes))}
	nearest := make([]shell, len(d.Probes))
	copies := d.copies()
	for i, p := range d.Probes {
		d.pace.Step()
		p.Mass *= copies
		shells := d.shellsWithout(s, &p)
		d.Gauge.Energies[i], nearest[i] = d.energy(s, shells, &p), shells[0]
	}
	slices.Sort(d.Gauge.Energies)
	d.placeFence(nearest)
}

// copies returns how many times nearly every row has come, as when a file is taught twice. A probe leaves that many
// out, or it would always find its twin, and every fresh row would look odd beside it.
func (d *draft) copies() float64 {
	var masses []float64 // of the dents that hold one row and its repeats
	for i := range d.Pressed {
		if t := &d.Pressed[i]; t.Spread < repeatError {
			masses = append(masses, t.Mass)
		}
	}
	if len(masses) < uncopiedOdds {
		return 1
	}
	slices.Sort(masses)
	return min(max(1, math.Floor(masses[len(masses)/uncopiedOdds])), maxCopies)
}

// rank places an energy among the probes', between 0 and 1. It rises with the energy even beyond them.
func (g *gauge) rank(energy float64) float64 {
	known, n := g.Energies, len(g.Energies)
	if n == 0 {
		return 1.0 / 2
	}
	// Equal energies, such as those of repeated rows, share the lowest of their ranks.
	rankOf := func(i int) float64 {
		if i > 0 && known[i-1] == known[i] {
			i, _ = slices.BinarySearch(known, known[i])
		}
		return float64(i+1) / float64(n+1)
	}
	tail := min(max(known[n-1]-known[n/2], leastTail), mostTail)
	switch above, _ := slices.BinarySearch(known, energy); above {
	case 0:
		return rankOf(0) * tail / (tail + (known[0] - energy))
	case n:
		return 1 - (1-rankOf(n-1))*tail/(tail+(energy-known[n-1]))
	default:
		low, high := rankOf(above-1), rankOf(above)
		return low + (high-low)*(energy-known[above-1])/(known[above]-known[above-1])
	}
}

// steadiest returns the most rows over which a field was constant, among those in which the values differ from it.
// Distance alone would miss a small change there.
func (s *space) steadiest(values []float64) (rows float64) {
	for i, x := range values {
		if a := &s.Axes[i]; a.Steady > rows && a.broken(x) {
			rows = a.Steady
		}
	}
	return rows
}

// broken says whether a value departs from an axis that has been constant.
func (a *axis) broken(x float64) bool { return a.Steady > 0 && x != missing && !same(a.Origin, x) }
