package index

import "slices"

// A block is skipped only if it is out of reach by these margins, which exceed the rounding error in a sum of
// thousands of squares, and any underflow.
const (
	relativeMargin = 1 + 1.0/256
	absoluteMargin = 1e-30
)

// From longCue cells on, a block is first measured over one cell in glimpse.
const longCue, glimpse = 64, 16

var noBias [Lanes]float32

// Search is the scratch space for searching tables on one goroutine. What its methods return is valid until the
// next search. A cue may leave dimensions out; distances are then taken over the others.
type Search struct {
	table *Table

	pivotDistances [][Lanes]float32
	pivotKeys      [][Lanes]uint32
	nextBlock      uint32 // the least pivot key that NextBlock has not returned

	opened    []bool           // by block
	distances [][Lanes]float32 // by block, for those opened
	keys      [][Lanes]uint32  // of the opened blocks
	best      []uint32
	found     []Neighbour

	gathered [][Lanes]float32
	cue      []Cell
}

// Nearest returns up to k rows with the least distance plus bias, and those sums, ascending.
func (s *Search) Nearest(t *Table, cue []Cell, k int) []Neighbour { return s.nearest(t, cue, k, true) }

// NearestUnbiased is Nearest with every bias taken as zero.
func (s *Search) NearestUnbiased(t *Table, cue []Cell, k int) []Neighbour {
	return s.nearest(t, cue, k, false)
}

func (s *Search) nearest(t *Table, cue []Cell, k int, biased bool) []Neighbour {
	s.start(t, cue)
	if k = min(k, t.Len()); k == 0 {
		return nil
	}
	// The nearest few blocks bound the distance of the kth row, and the bound rules most other blocks out.
	for rows := 0; rows < min(2*k, t.Len()); {
		block, _ := s.NextBlock()
		s.open(block, cue, biased)
		rows += t.balls[block].size
	}
	s.best, s.nextBlock = resize(s.best, k), 0
	smallest(s.keys, 0, s.best)
	bound, first := root(ceiling(s.best[k-1])), len(s.keys)
	for block := range t.balls {
		reach := t.balls[block].radius + bound
		if s.PivotDistance(block) <= float32(reach*reach*relativeMargin)+absoluteMargin && !s.opened[block] && s.promising(block, cue) {
			s.open(block, cue, biased)
		}
	}
	if len(s.keys) > first {
		smallest(s.keys, 0, s.best)
	}
	return s.collect(biased)
}

// collect turns the best keys into neighbours.
func (s *Search) collect(biased bool) []Neighbour {
	t := s.table
	s.found = resize(s.found, len(s.best))
	for i, key := range s.best {
		at := t.places[key&rowMask]
		next := Neighbour{s.distances[at.block][at.lane], int32(key & rowMask)}
		if biased {
			next.Distance += t.balls[at.block].bias[at.lane]
		}
		for ; i > 0 && s.found[i-1].Distance > next.Distance; i-- { // keys that tied may be out of order
			s.found[i] = s.found[i-1]
		}
		s.found[i] = next
	}
	return s.found
}

// promising says whether a block may hold a row that beats the best so far. For a long cue it looks at the first
// few cells, which are often enough to tell that a block with a large radius does not.
func (s *Search) promising(block int, cue []Cell) bool {
	if len(cue) < longCue {
		return true
	}
	var keys [1][Lanes]uint32
	var least [1]uint32
	b := &s.table.balls[block]
	scan(b.values, cue[:len(cue)/glimpse], &noBias, &b.rows, &s.distances[block], &keys[0])
	smallest(keys[:], 0, least[:])
	return least[0] <= s.best[len(s.best)-1]
}

// All measures every row, for Distance to report.
func (s *Search) All(t *Table, cue []Cell) {
	s.start(t, cue)
	s.Rest(cue)
}

// Rest measures the rows that the last search, for the same cue, passed over.
func (s *Search) Rest(cue []Cell) {
	for block, opened := range s.opened {
		if !opened {
			s.open(block, cue, false)
		}
	}
}

// Distance returns the squared distance, without bias, of a row that the last search found.
func (s *Search) Distance(row int32) float32 {
	at := s.table.places[row]
	return s.distances[at.block][at.lane]
}

// PivotDistance returns the squared distance of a block's pivot from the last cue.
func (s *Search) PivotDistance(block int) float32 {
	return s.pivotDistances[uint(block)/Lanes][uint(block)%Lanes]
}

// NextBlock steps through the blocks in order of their pivots' distance from the last cue, plus their bias.
func (s *Search) NextBlock() (block int, ok bool) {
	if len(s.pivotKeys) == 0 {
		return 0, false
	}
	var key [1]uint32
	smallest(s.pivotKeys, s.nextBlock, key[:])
	if key[0] == vacant || key[0] < s.nextBlock {
		return 0, false
	}
	s.nextBlock = key[0] + 1
	return int(key[0] & rowMask), true
}

// Among calls visit for each of the rows in turn, with its squared distances from itself and the rows before it.
// They are taken over the dimensions of the cue.
func (s *Search) Among(t *Table, rows []Neighbour, cue []Cell, visit func(i int, distances []float32)) {
	width, blocks := len(cue), (len(rows)+Lanes-1)/Lanes
	s.gathered, s.cue = resize(s.gathered, blocks*width), resize(s.cue, width)
	distances := make([]float32, blocks*Lanes)
	var keys [Lanes]uint32
	for i, row := range rows {
		at, into := t.places[row.Row], s.gathered[i/Lanes*width:]
		values := t.balls[at.block].values
		for j, cell := range cue {
			s.cue[j] = Cell{int32(j), values[cell.Dimension][at.lane]}
			into[j][i%Lanes] = s.cue[j].Value
		}
		for b := range i/Lanes + 1 {
			scan(s.gathered[b*width:], s.cue, &noBias, &keys, (*[Lanes]float32)(distances[b*Lanes:]), &keys)
		}
		visit(i, distances[:i+1])
	}
}

// start measures the pivots.
func (s *Search) start(t *Table, cue []Cell) {
	// The vector code checks no bounds. Cells are in order of dimension, so the last one speaks for all.
	if len(cue) > 0 && int(cue[len(cue)-1].Dimension) >= t.dimensions {
		panic("index: the cue has more dimensions than the table")
	}
	s.table, s.nextBlock, s.keys = t, 0, slices.Grow(s.keys[:0], len(t.balls))
	s.pivotDistances, s.pivotKeys = resize(s.pivotDistances, len(t.pivots)), resize(s.pivotKeys, len(t.pivots))
	s.distances, s.opened = resize(s.distances, len(t.balls)), resize(s.opened, len(t.balls))
	clear(s.opened)
	for i := range t.pivots {
		p := &t.pivots[i]
		scan(p.values, cue, &p.bias, &p.rows, &s.pivotDistances[i], &s.pivotKeys[i])
	}
}

func (s *Search) open(block int, cue []Cell, biased bool) {
	b, bias := &s.table.balls[block], &noBias
	if biased {
		bias = &b.bias
	}
	s.opened[block], s.keys = true, s.keys[:len(s.keys)+1]
	scan(b.values, cue, bias, &b.rows, &s.distances[block], &s.keys[len(s.keys)-1])
}

// resize returns a slice of length n, whose content is arbitrary.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}
