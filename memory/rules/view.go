package rules

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/basindb/basin/index"
)

const (
	viewDraws      = 32 // from the row's bits and numbers
	drawsPerSource = 6  // at most, since more thresholds on one number add little
	edgeDraws      = 4  // of which the nearest to the row's number becomes its threshold

	seededShare    = 0.5 // of the points start from a cluster that fired
	inheritedShare = 0.7 // of its receptors
)

// sight is a receptor in a point's view, and the rows of the window on which it is active.
type sight struct {
	receptor index.Receptor
	rows     *bitset.BitSet
	gain     float32 // with those that have been chosen
}

// look draws a point's view of a row. Its first so many receptors are seeded from a cluster that fired.
func (m *model) look(r *reading, l *lesson) (view []sight, seeded int) {
	n := &m.nursery
	n.view = n.view[:0]
	if len(r.fired) > 0 && m.Random.Float64() < seededShare {
		receptors := m.Space.Clusters[r.fired[m.Random.IntN(len(r.fired))]].If.Receptors()
		for _, receptor := range receptors {
			if len(n.view) < maxGrown-1 && m.Random.Float64() < inheritedShare {
				m.see(receptor)
			}
		}
	}
	seeded = len(n.view)
	n.sources = n.sources[:0]
	for i, id := range l.Bits {
		if m.Dictionary.Bits[id].Seen > 1 {
			n.sources = append(n.sources, i)
		}
	}
	for column, bin := range l.Bins {
		if bin != index.NoBin {
			n.sources = append(n.sources, len(l.Bits)+column)
		}
	}
	// Each source is drawn once before any is drawn again.
	for draw := range min(viewDraws, drawsPerSource*len(n.sources)) {
		rest := n.sources[draw%len(n.sources):]
		pick := m.Random.IntN(len(rest))
		rest[0], rest[pick] = rest[pick], rest[0]
		if column := rest[0] - len(l.Bits); column >= 0 {
			m.seeNumber(column, int(l.Bins[column]))
		} else if draw < len(n.sources) {
			m.see(index.BitReceptor(l.Bits[rest[0]]))
		}
	}
	return n.view, seeded
}

// seeNumber draws a threshold near the row's bin, and sees the row's side of it.
func (m *model) seeNumber(column, bin int) {
	edges := len(m.Numbers.Columns[column].Edges)
	if edges == 0 {
		return
	}
	nearest, least := 0, 2*index.MaxBins
	for range edgeDraws {
		start := 1 + m.Random.IntN(edges)
		if distance := max(start-bin, bin+1-start); distance < least {
			nearest, least = start, distance
		}
	}
	m.see(index.ThresholdReceptor(column, nearest, bin < nearest))
}

func (m *model) see(receptor index.Receptor) {
	n := &m.nursery
	if slices.ContainsFunc(n.view, func(s sight) bool { return s.receptor == receptor }) {
		return
	}
	n.view = slices.Grow(n.view, 1)[:len(n.view)+1]
	s := &n.view[len(n.view)-1]
	if s.rows == nil {
		s.rows = new(bitset.BitSet)
	}
	s.receptor = receptor
	m.Window.index.Active(s.rows, receptor)
}
