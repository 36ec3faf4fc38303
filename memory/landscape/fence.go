package landscape

import (
	"cmp"
	"slices"

	"github.com/basindb/basin/index"
)

const (
	pitchNeighbours = 3  // over which a dent's pitch is taken
	fenceDimensions = 8  // in fewer, distances are never alike
	fenceProbes     = 32 // the fewest that can place a fence
	// A fence lies as many times beyond this quantile as that lies beyond the median, which is over three standard
	// deviations in all. There is one only if that ratio is below alikeRatio, as it is from about 30 dimensions.
	fenceQuantile = 0.95
	alikeRatio    = 1.25
	leastMargin   = 1.18 // for the drift of distances as dents merge, until the next nap
)

// setFences bounds the wells in many dimensions.
//
// There all distances are much alike, so a dent's reach is too generous: a cue only a little farther than usual
// is of a kind never seen. A fence lies at some multiple of the pitch of the rows around the dent.
func (d *draft) setFences(s *scratch, graph [][]index.Neighbour) {
	pitches := make([]float64, len(d.Pressed))
	for i := range pitches {
		pitches[i] = d.pitch(i, graph[i])
	}
	typical := slices.Sorted(slices.Values(pitches))[len(pitches)/2]
	multiple := 0.0
	if len(d.Probes) >= fenceProbes && typical > 0 && d.Gap > 0 && d.Space.dimensions() >= fenceDimensions {
		multiple = d.fenceMultiple(s, func(dent int32) float64 { return cmp.Or(pitches[dent], typical) })
	}
	d.Fence = float32(multiple * typical)
	for i, pitch := range pitches {
		d.Pressed[i].Fence = float32(multiple * max(pitch, typical))
	}
}

// fenceMultiple returns the multiple of the pitch within which ordinary rows stay, or 0 if that varies too much.
func (d *draft) fenceMultiple(s *scratch, pitch func(dent int32) float64) float64 {
	ratios := make([]float64, len(d.Probes))
	for i := range d.Probes {
		nearest := d.shellsWithout(s, &d.Probes[i], 1)[0]
		ratios[i] = float64(nearest.distance+nearest.bias) / pitch(nearest.dent)
	}
	slices.Sort(ratios)
	median, high := ratios[len(ratios)/2], ratios[int(fenceQuantile*float64(len(ratios)))]
	if high >= alikeRatio*median {
		return 0
	}
	return high * max(high/median, leastMargin)
}

// pitch returns the mean distance between a dent's rows and those of its nearest neighbours in the well, or 0.
func (d *draft) pitch(i int, neighbours []index.Neighbour) float64 {
	t, sum, count := &d.Pressed[i], 0.0, 0
	for _, n := range neighbours {
		if other := &d.Pressed[n.Row]; other.Well == t.Well && count < pitchNeighbours {
			sum += float64(n.Distance + t.bias() + other.bias())
			count++
		}
	}
	return sum / float64(max(1, count))
}
