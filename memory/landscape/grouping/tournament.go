package grouping

import "math/bits"

// tournament holds a changing score for each of n players and finds the highest, the first of equals.
// The scores are the leaves of a complete binary tree, and each inner node is the larger of its children.
type tournament []float64

func newTournament(n int) tournament { return make(tournament, 2<<bits.Len(uint(n))) }

func (t tournament) set(player int32, score float64) {
	node := len(t)/2 + int(player)
	for t[node] = score; node > 1; node /= 2 {
		t[node/2] = max(t[node], t[node^1])
	}
}

func (t tournament) winner() (player int32, score float64) {
	node := 1
	for node < len(t)/2 {
		if node *= 2; t[node] < t[1] {
			node++
		}
	}
	return int32(node - len(t)/2), t[1]
}
