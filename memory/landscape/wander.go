package landscape

import (
	"cmp"
	"math"
	"slices"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory/terminal"
)

const (
	// When there are maxMoves, all but the latest exactMoves are summed by pair of wells, and the heaviest
	// maxPairs of those stay.
	maxMoves   = 1 << 14
	exactMoves = maxMoves / 8
	maxPairs   = maxMoves / 2

	// branchTotal is what the counts of a choice sum to, well within the 32 bits that it allows.
	branchTotal = 1 << 30
)

// move counts stimuli that followed each other in a stream. It is kept between dents, so that it stays true when
// wells merge or split.
type move struct {
	From int32   `cbor:"from"`
	To   int32   `cbor:"to"`
	Mass float64 `cbor:"mass"`
}

func (m *Memory) recordMove(from, to int32) {
	if from == none {
		return
	}
	if m.Moves = append(m.Moves, move{from, to, m.Unit}); len(m.Moves) < maxMoves {
		return
	}
	pairs := m.byWells(m.Moves[:len(m.Moves)-exactMoves])
	if len(pairs) > maxPairs {
		slices.SortStableFunc(pairs, func(a, b move) int { return cmp.Compare(b.Mass, a.Mass) })
		m.Tally.EvictedMoves += len(pairs) - maxPairs
		pairs = pairs[:maxPairs]
	}
	m.Moves = append(m.Moves[:copy(m.Moves, pairs)], m.Moves[len(m.Moves)-exactMoves:]...)
}

// byWells sums the moves between each pair of wells into the latest of them.
func (m *Memory) byWells(moves []move) []move {
	var pairs []move
	places := map[int32]int{}
	for _, mv := range slices.Backward(moves) {
		pair := m.Pressed[mv.From].Well*int32(len(m.Wells)) + m.Pressed[mv.To].Well
		if place, ok := places[pair]; ok {
			pairs[place].Mass += mv.Mass
		} else {
			places[pair], pairs = len(pairs), append(pairs, mv)
		}
	}
	return pairs
}

// fork holds the wells that may come next, in order of id.
type fork struct {
	wells  []int32
	masses []float64
	counts []uint32
}

func (f *fork) add(well int32, mass float64) {
	f.wells, f.masses = append(f.wells, well), append(f.masses, mass)
}

func (f *fork) choose(signs *terminal.Signs) (well int32, ok bool) {
	if f.counts == nil {
		total := math.SmallestNonzeroFloat64
		for _, mass := range f.masses {
			total += mass
		}
		for _, mass := range f.masses {
			f.counts = append(f.counts, uint32(mass/total*branchTotal))
		}
	}
	branch, ok := signs.Choose(f.counts)
	if !ok {
		return none, false
	}
	return f.wells[branch], true
}

// Wander walks among the attractors as the learned streams did. Without a start it draws one by mass.
func (m *Memory) Wander(request api.Wander) (api.Walk, error) {
	byID := func(a, b int32) int { return cmp.Compare(m.Wells[a].ID, m.Wells[b].ID) }
	pairs, forks := m.byWells(m.Moves), make([]fork, len(m.Wells))
	slices.SortStableFunc(pairs, func(a, b move) int { return byID(m.Pressed[a.To].Well, m.Pressed[b.To].Well) })
	for _, mv := range pairs {
		forks[m.Pressed[mv.From].Well].add(m.Pressed[mv.To].Well, mv.Mass)
	}

	next := &fork{}
	if len(request.From) == 0 {
		for _, w := range slices.SortedFunc(slices.Values(identity(len(m.Wells))), byID) {
			next.add(w, m.Wells[w].Mass)
		}
	} else {
		last, at := request.From[len(request.From)-1], none
		if last.IsNumber {
			at = m.findWell(last.Number)
		}
		if at == none {
			return api.Walk{}, api.Errorf(api.CodeBadRequest, `"from" must end with the id of an attractor, as an integer; %q is none`, last).In("from")
		}
		next = &forks[at]
	}

	signs, path := terminal.NewSigns(request), []api.Symbol{}
	for range request.Steps {
		at, ok := next.choose(signs)
		if !ok {
			break
		}
		next, path = &forks[at], append(path, api.NumberSymbol(m.Wells[at].ID))
	}
	return api.Walk{Path: path, Signs: signs.Used()}, nil
}
