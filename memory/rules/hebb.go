package rules

import (
	"math/bits"
	"slices"

	"github.com/basindb/basin/index"
)

const (
	hebbView            = 10 // receptors that the filter weighs
	hebbPartial         = 4  // of them that a row must activate to count
	hebbRounds          = 6  // of power iteration
	hebbCut     float32 = 0.75
)

// trimByHebb is the Hebb filter. Among the rows that bear out the claim and activate part of the view, it finds the
// first principal component of the receptors' activity, and keeps those that come near its peak.
func (m *model) trimByHebb(view []sight, c claim) (kept []sight, score float32) {
	view = view[:min(len(view), hebbView)]
	together := coactivity(view, m.Window.labels[c.label].rows.Words(), c.sign < 0)
	var component [hebbView]float32
	for i := range view {
		component[i] = 1
	}
	for range hebbRounds {
		var next [hebbView]float32
		for i := range view {
			for j := range view {
				next[i] += float32(float32(together[max(i, j)][min(i, j)]) * component[j])
			}
		}
		peak := slices.Max(next[:])
		if peak == 0 {
			return nil, 0
		}
		for i := range view {
			component[i] = next[i] / peak
		}
	}
	for i := range view {
		if n := len(kept); component[i] > hebbCut && n < index.MaxReceptors {
			view[n], view[i] = view[i], view[n]
			kept = view[:n+1]
		}
	}
	s := &m.nursery.search
	s.focus.Reset(&m.Window.labels[c.label].residuals)
	return kept, s.gain(c, s.intersect(kept, -1)) - m.Space.cost(len(kept))
}

// coactivity counts, for each pair i >= j, the rows on which both receptors are active. It takes the rows that
// activate enough of the view and have the label, or else that lack it.
func coactivity(view []sight, labelled []uint64, lacking bool) (together [hebbView][hebbView]int32) {
	for w := range view[0].rows.Words() {
		var rows uint64
		if w < len(labelled) {
			rows = labelled[w]
		}
		if lacking {
			rows = ^rows
		}
		var active [hebbView]uint64
		atLeast := [hebbPartial + 1]uint64{rows}
		for i, seen := range view {
			active[i] = seen.rows.Words()[w]
			for n := hebbPartial; n > 0; n-- {
				atLeast[n] |= atLeast[n-1] & active[i]
			}
		}
		if rows = atLeast[min(hebbPartial, len(view))]; rows == 0 {
			continue
		}
		for i := range view {
			for j, other := range active[:i+1] {
				together[i][j] += int32(bits.OnesCount64(rows & active[i] & other))
			}
		}
	}
	return together
}
