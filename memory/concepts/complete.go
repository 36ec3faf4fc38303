package concepts

import (
	"cmp"
	"slices"

	"github.com/basindb/basin/api"
)

const (
	// beamWidth is the number of trails that a search follows at once, and the most that it returns.
	beamWidth = 8
	// trailOffers is the number of children that each context of a trail offers.
	trailOffers = 4
	// maxTrail bounds the items of a completion.
	maxTrail = 100
)

// trail is a path that a search has taken from the cue.
type trail struct {
	before      *trail
	item        item
	at          context
	probability float64
}

func likelierTrail(a, b trail) int { return cmp.Compare(b.probability, a.probability) }

// complete spreads from the cue over trees and links. Of the trails that reach the end of a row, after one item
// or more, it returns the n likeliest.
func (m *Memory) complete(items []item, n int) (completions []api.Completion) {
	n = min(n, beamWidth)
	var ended, moves []trail
	beam := []trail{{at: m.paths.after(items), probability: 1}}
	for length := 0; length <= maxTrail && len(beam) > 0; length++ {
		moves = moves[:0]
		for i := range beam {
			moves = m.appendMoves(moves, &beam[i])
		}
		slices.SortStableFunc(moves, likelierTrail)
		beam = nil
		for _, next := range moves[:min(len(moves), beamWidth)] {
			switch {
			case len(ended) >= n && next.probability <= ended[n-1].probability: // it can only get less likely
			case next.item != rowEnd:
				beam = append(beam, next)
			case length > 0:
				ended = append(ended, next)
				slices.SortStableFunc(ended, likelierTrail)
			}
		}
	}
	for _, end := range ended[:min(n, len(ended))] {
		var path []item
		for t := end.before; t.before != nil; t = t.before {
			path = append(path, t.item)
		}
		slices.Reverse(path)
		completions = append(completions, api.Completion{Items: m.vocabulary.spellAll(path), Probability: end.probability})
	}
	return completions
}

// appendMoves appends the ways in which a trail has been seen to go on, in order of item.
func (m *Memory) appendMoves(moves []trail, t *trail) []trail {
	var spare [trailOffers]node
	offers := make([]item, 0, maxContext*trailOffers)
	for _, n := range t.at.all()[1:] {
		for _, child := range m.paths.children(n).commonest(trailOffers, spare[:]) {
			if child.item != vacant {
				offers = append(offers, child.item)
			}
		}
	}
	slices.Sort(offers)
	for _, x := range slices.Compact(offers) {
		next := trail{before: t, item: x, at: t.at}
		next.probability = t.probability * m.paths.step(&next.at, x, m.prior())
		moves = append(moves, next)
	}
	return moves
}
