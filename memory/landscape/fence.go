package landscape

import (
	"cmp"
	"slices"

	"github.com/basindb/basin/index"
)

// In many dimensions all distances are much alike, so a dent's reach is too generous: a cue only a little farther
// than usual is of a kind never seen. A well therefore also ends at a fence. It lies at a multiple of each dent's
// pitch, which is how far apart the rows around it are, and the probes show what multiple ordinary rows keep within.
const (
	pitchNeighbours = 3  // over which a pitch is taken
	fenceProbes     = 32 // the fewest that can place a fence

	// The fence lies as many times beyond this quantile as that lies beyond the median, which is over three standard
	// deviations in all. There is one only if that ratio is below alikeRatio, as it is from about 30 dimensions.
	fenceQuantile = 0.95
	alikeRatio    = 1.25
	// The least margins beyond the quantile: in any case, and once rows merge, which makes pitches drift between naps.
	leastMargin, mergingMargin = 1.06, 1.15
)

// measurePitches sets each dent's pitch from its nearest neighbours in the well. A dent with none has the median.
func (d *draft) measurePitches(graph [][]index.Neighbour) {
	pitches := make([]float32, len(d.Pressed))
	for i, neighbours := range graph {
		t, count := &d.Pressed[i], 0
		for _, n := range neighbours {
			if other := &d.Pressed[n.Row]; other.Well == t.Well {
				count++
				if pitches[i] += (n.Distance + t.bias() + other.bias() - pitches[i]) / float32(count); count == pitchNeighbours {
					break
				}
			}
		}
	}
	for i, pitch := range pitches {
		d.Pressed[i].Pitch = pitch
	}
	slices.Sort(pitches)
	d.Pitch = pitches[len(pitches)/2]
	for i := range d.Pressed {
		d.Pressed[i].Pitch = cmp.Or(d.Pressed[i].Pitch, d.Pitch)
	}
}

// placeFence sets the multiple, given each probe's nearest dent.
func (d *draft) placeFence(nearest []shell) {
	if d.Fence = 0; len(nearest) < fenceProbes || d.Pitch == 0 || d.Gap == 0 {
		return
	}
	ratios := make([]float64, len(nearest))
	for i, sh := range nearest {
		ratios[i] = float64(sh.distance+sh.bias) / float64(d.Pressed[sh.dent].Pitch)
	}
	slices.Sort(ratios)
	median, high, margin := ratios[len(ratios)/2], ratios[int(fenceQuantile*float64(len(ratios)))], leastMargin
	if d.Tally.MergedDents > 0 {
		margin = mergingMargin
	}
	if high < alikeRatio*median {
		d.Fence = float32(high * max(high/median, margin))
	}
}

// fencedOut says whether a cue at the given distance from a dent is beyond the fence.
func (m *Memory) fencedOut(d *dent, distance float32) bool {
	return m.Fence > 0 && distance+d.Spread > m.Fence*max(d.Pitch, m.Pitch)
}

// holds says whether a cue at the given distance from a dent is in its well.
func (m *Memory) holds(d *dent, distance float32) bool {
	return (distance <= d.Reach || distance <= spreadReach*d.Spread) && !m.fencedOut(d, distance)
}
