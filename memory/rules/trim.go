package rules

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/basindb/basin/index"
)

const (
	maxGrown  = 5 // receptors that trimming by gain keeps
	patience  = 2 // additions that may fail to pay, since some receptors matter only together
	finalists = 8 // that stay in the running, however weak

	receptorCost float32 = 0.3 // of each after the first, in bars
	// Residual mass that is added to that of any set of rows, so that a few rows count for little.
	scepticism float32 = 0.5
)

// lean takes the residual levels above and below zero on some rows. It returns their net residual, and the share of
// their mass that this is. The product is the gain: about twice the log loss that a synapse on them would save.
func lean(up, down int) (net, share float32) {
	return float32(up-down) / index.MaxLevel, float32(up-down) / (float32(up+down) + float32(scepticism*index.MaxLevel))
}

// gain is negative if the rows lean against the claim.
func (s *search) gain(c claim, rows *bitset.BitSet) float32 {
	net, share := lean(s.focus.Sum(rows))
	return float32(c.sign * net * abs(share))
}

// intersect returns the rows on which all of the view is active, leaving out one place (or none, if it is -1).
func (s *search) intersect(view []sight, without int) *bitset.BitSet {
	first := true
	for i, seen := range view {
		switch {
		case i == without:
		case first:
			seen.rows.CopyFull(&s.cover)
			first = false
		default:
			s.cover.InPlaceIntersection(seen.rows)
		}
	}
	return &s.cover
}

// trimByGain starts from the seeded receptors, and adds the best of the others while that pays. At each step the
// weaker half of them drops out.
func (m *model) trimByGain(view []sight, seeded int, c claim) (kept []sight, score float32) {
	s := &m.nursery.search
	s.focus.Reset(&m.Window.labels[c.label].residuals)
	if seeded > 0 {
		s.focus.Narrow(s.intersect(view[:seeded], -1))
	}
	for depth := seeded; depth < min(maxGrown, len(view)) && depth < max(seeded, len(kept))+patience; depth++ {
		view = view[:depth+s.rank(view[depth:], c, max(score, m.Space.Bar)+m.Space.cost(depth+1))]
		if depth == len(view) {
			break
		}
		if top := view[depth].gain - m.Space.cost(depth+1); top > score {
			kept, score = view[:depth+1], top
		}
		s.focus.Narrow(view[depth].rows)
		view = view[:min(len(view), depth+1+max(finalists, (len(view)-depth)/2))]
	}
	return kept, score
}

// rank sorts receptors by their gain within the focus, and counts those from which a gain may yet reach the goal.
// The others end up last.
func (s *search) rank(view []sight, c claim, goal float32) (hopeful int) {
	for i := range view {
		up, down := s.focus.Sum(view[i].rows)
		if c.sign < 0 {
			up, down = down, up
		}
		if float32(up) < goal*index.MaxLevel { // no part of these rows can gain more than their mass on the claimed side
			continue
		}
		net, share := lean(up, down)
		view[i].gain = net * abs(share)
		view[i], view[hopeful] = view[hopeful], view[i]
		for j := hopeful; j > 0 && view[j].gain > view[j-1].gain; j-- {
			view[j], view[j-1] = view[j-1], view[j]
		}
		hopeful++
	}
	return hopeful
}

// shed drops the receptors of a hypothesis that the others make needless.
func (m *model) shed(kept []sight, c claim, score float32) []sight {
	s := &m.nursery.search
	s.focus.Reset(&m.Window.labels[c.label].residuals)
	for i := 0; i < len(kept) && len(kept) > 1; i++ {
		last := len(kept) - 1
		if shorter := s.gain(c, s.intersect(kept, i)) - m.Space.cost(last); shorter >= score {
			kept[i], kept[last] = kept[last], kept[i]
			kept, score = kept[:last], shorter
			i--
		}
	}
	return kept
}

// cost is what is taken from the gain of a hypothesis with so many receptors, to give its score.
func (s *space) cost(receptors int) float32 {
	return float32(receptorCost * s.Bar * float32(receptors-1))
}
