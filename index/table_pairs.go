package index

import (
	"iter"

	"github.com/basindb/basin/internal/pace"
)

// trialSearches are made to see whether searches in a table skip enough blocks to pay.
const trialSearches = 8

// NearestToEach yields every row with what Nearest gives for its point. The points must be those of the table's rows.
func (s *Search) NearestToEach(t *Table, points [][]float32, k int, p pace.Pace) iter.Seq2[int32, []Neighbour] {
	return func(yield func(int32, []Neighbour) bool) {
		rows := t.Rows() // block by block, so that the blocks near them stay in the cache
		nearest := func(row int32) []Neighbour {
			s.cue = wholeCue(points[row], s.cue)
			return s.Nearest(t, s.cue, k)
		}
		if t.dimensions >= longCue && len(t.balls) > trialSearches {
			opened := 0
			for trial := range trialSearches {
				nearest(rows[trial*len(rows)/trialSearches])
				opened += len(s.keys)
			}
			if 2*opened > trialSearches*len(t.balls) { // measuring each pair once is like opening half the blocks
				pairs := t.allPairs(points, p)
				nearest = func(row int32) []Neighbour { return s.choose(pairs[int(row)*len(t.balls):], k) }
			}
		}
		for _, row := range rows {
			p.Step()
			if !yield(row, nearest(row)) {
				return
			}
		}
	}
}

// allPairs returns, row after row, the distances to each block. It measures a pair once, and a block against a whole
// block of cues while it is in the cache.
func (t *Table) allPairs(points [][]float32, p pace.Pace) [][Lanes]float32 {
	blocks := len(t.balls)
	pairs := make([][Lanes]float32, t.Len()*blocks)
	var cues [Lanes][]Cell
	var keys [Lanes]uint32
	for a := range t.balls {
		rows := t.balls[a].rows[:t.balls[a].size]
		for lane, row := range rows {
			cues[lane] = wholeCue(points[row], cues[lane])
		}
		for b := a; b < blocks; b++ {
			p.Step()
			other := &t.balls[b]
			for lane, row := range rows {
				distances := &pairs[int(row)*blocks+b]
				scan(other.values, cues[lane], &noBias, &other.rows, distances, &keys)
				for i, mirror := range other.rows[:other.size] {
					pairs[int(mirror)*blocks+a][lane] = distances[i]
				}
			}
		}
	}
	return pairs
}

// choose returns the nearest rows of the table last searched, given the distances to each of its blocks.
func (s *Search) choose(distances [][Lanes]float32, k int) []Neighbour {
	t := s.table
	copy(s.distances, distances)
	s.keys, s.best = s.keys[:len(t.balls)], resize(s.best, min(k, t.Len()))
	for block := range t.balls {
		b := &t.balls[block]
		for lane, distance := range &distances[block] {
			s.keys[block][lane] = keyOf(distance+b.bias[lane], b.rows[lane])
		}
	}
	smallest(s.keys, 0, s.best)
	return s.collect(true)
}

// wholeCue returns the cue that holds all of a point, over scratch.
func wholeCue(point []float32, scratch []Cell) []Cell {
	cue := resize(scratch, len(point))
	for i, value := range point {
		cue[i] = Cell{int32(i), value}
	}
	return cue
}
