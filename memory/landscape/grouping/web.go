package grouping

import (
	"math"
	"slices"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/pace"
)

const (
	flowNeighbours    = 14 // among which a dent shares its mass; a small table uses the root of its size
	densityNeighbours = 12
	grainNeighbours   = 3 // few enough to see a lane one dent wide

	tiny = 1e-20 // keeps ratios of zero distances finite

	// A step is long, in squared distance, if it is longRatio times the usual one in a plane. Distances vary less
	// in more dimensions, so the ratio falls there, but not below leastLongRatio.
	longRatio      = 25
	leastLongRatio = 4

	// heldWeight makes a share that a dent withholds count as much as one that is shared and returned.
	heldWeight = 4
	// steepestGrowth caps one dent's part in a dimension estimate, as a duplicate's ratio of distances is infinite.
	steepestGrowth = 8
)

// An arc leads from a dent to a neighbour, which has the same arc back.
type arc struct {
	to           int32
	flow, length float32
}

// web is the dents as a particle sees them: how dense the ground is at each, and how much flows between them.
type web struct {
	Dents
	pace       pace.Pace
	total      float64 // mass
	dimension  float64 // intrinsic
	coarseness float64 // how far a dent's rows spread, as a share of its reach
	density    []float64
	grain      []float64 // log density over the nearest few, unsmoothed
	reach      []float32
	gap        float32
	arcs       [][]arc
	volume     []float64 // each dent's flows, and what it withholds
}

func weave(dents Dents, p pace.Pace) *web {
	n := len(dents.Mass)
	w := &web{Dents: dents, pace: p, reach: make([]float32, n), volume: make([]float64, n), dimension: dimension(dents)}
	k := min(flowNeighbours, int(math.Round(math.Sqrt(float64(n)))))
	for i, near := range dents.Graph {
		w.total += dents.Mass[i]
		w.reach[i] = near[k-1].Distance
		w.coarseness += min(float64(dents.Spread[i])/(float64(w.reach[i])+tiny), 1)
	}
	w.coarseness = math.Sqrt(w.coarseness / float64(n))
	long := float32(max(leastLongRatio, exact.Pow(longRatio, 2/w.dimension)))
	w.gap = min(long*median(w.reach), math.MaxFloat32)
	w.connect(k, long)
	w.estimateDensity(min(k, densityNeighbours))
	return w
}

// median returns about the middle of values, from an even sample of them.
func median(values []float32) float32 {
	const most = 128
	sample := make([]float32, 0, most)
	for i := 0; i < len(values); i += len(values)/most + 1 {
		sample = append(sample, values[i])
	}
	slices.Sort(sample)
	return sample[len(sample)/2]
}

// dimension estimates in how many directions the dents extend, from how distance grows as neighbours double.
// It looks no further than a sixth of the table, where a neighbourhood would span several wells.
func dimension(dents Dents) float64 {
	const sixth = 6
	half := min(max(len(dents.Graph)/sixth, sixth), len(dents.Graph[0])) / 2
	growth := 0.0
	for _, near := range dents.Graph {
		ratio := (float64(near[2*half-1].Distance) + tiny) / (float64(near[half-1].Distance) + tiny)
		growth += exact.Log(min(ratio, steepestGrowth))
	}
	estimate := 2 * math.Ln2 * float64(len(dents.Graph)) / (growth + tiny)
	return min(max(estimate, 1), float64(dents.Dimensions))
}

// connect has each dent share its mass among its k nearest. Shares a and b in opposite directions make a flow
// of (√a + √b)², so that mutual neighbours count most. A share is withheld from a target that is far by the
// target's own standard, which keeps a small, distant group apart.
func (w *web) connect(k int, long float32) {
	roots := make([]float32, len(w.Graph)*k)
	for i, near := range w.Graph {
		w.pace.Step()
		w.share(w.Mass[i], near[:k], roots[i*k:])
	}
	w.reserveArcs(k)
	for i, near := range w.Graph {
		w.pace.Step()
		a := int32(i)
		for j, to := range near[:k] {
			root, b := roots[i*k+j], to.Row
			if to.Distance > long*max(w.reach[b], w.Spread[a]) {
				w.volume[a] += float64(heldWeight * float64(root*root))
				continue
			}
			if to.Distance <= w.reach[b] {
				if back := slices.IndexFunc(w.Graph[b][:k], func(n index.Neighbour) bool { return n.Row == a }); back >= 0 {
					if b < a {
						continue // joined already, from the other end
					}
					root += roots[int(b)*k+back]
				}
			}
			flow, length := float32(root*root)+tiny, float32(math.Sqrt(float64(to.Distance)))
			w.arcs[a], w.arcs[b] = append(w.arcs[a], arc{b, flow, length}), append(w.arcs[b], arc{a, flow, length})
			w.volume[a] += float64(flow)
			w.volume[b] += float64(flow)
		}
	}
}

// reserveArcs makes room at each dent for its k nearest, and for the farther dents that count it among theirs.
func (w *web) reserveArcs(k int) {
	extra, total := make([]int, len(w.Graph)), k*len(w.Graph)
	for _, near := range w.Graph {
		for _, to := range near[:k] {
			if to.Distance > w.reach[to.Row] {
				extra[to.Row]++
				total++
			}
		}
	}
	store := make([]arc, total)
	w.arcs = make([][]arc, len(w.Graph))
	for i, more := range extra {
		w.arcs[i], store = store[:0:k+more], store[k+more:]
	}
}

// share divides a mass among neighbours, by their masses and nearness, and writes the root of each share.
// Nearness counts from the nearest, since in many dimensions all are about equally far.
func (w *web) share(mass float64, near []index.Neighbour, roots []float32) {
	width := tiny
	for _, to := range near {
		width += float64(to.Distance - near[0].Distance)
	}
	var pulls [Neighbours]float64
	sum, decay := 0.0, float64(len(near))/width
	for j, to := range near {
		pulls[j] = float64(w.Mass[to.Row] * exact.Exp(float64(decay*float64(near[0].Distance-to.Distance))))
		sum += pulls[j]
	}
	for j := range near {
		roots[j] = float32(math.Sqrt(pulls[j] * (mass / sum)))
	}
}

// estimateDensity divides the mass of each neighbourhood by its area. Beyond a plane it still takes the area
// and not the volume, which would be mostly noise. It then moves each density halfway to its neighbours'.
func (w *web) estimateDensity(k int) {
	w.density = make([]float64, len(w.Mass))
	w.grain = make([]float64, len(w.Mass))
	power := float64(min(w.dimension, 2) / 2)
	for i, near := range w.Graph {
		w.pace.Step()
		mass, moment := w.Mass[i], float64(w.Mass[i]*float64(w.Spread[i]))
		for j, to := range near[:k] {
			if j == min(grainNeighbours, k-1) {
				w.grain[i] = exact.Log(mass) - float64(power*exact.Log(moment/mass+tiny))
			}
			mass += w.Mass[to.Row]
			moment += float64(w.Mass[to.Row] * float64(to.Distance))
		}
		w.density[i] = exact.Log(mass) - float64(power*exact.Log(moment/mass+tiny))
	}
	rough := slices.Clone(w.density)
	for i, arcs := range w.arcs {
		pull := 0.0
		for _, a := range arcs {
			pull += float64(float64(a.flow) * (rough[a.to] - rough[i]))
		}
		w.density[i] += pull / (float64(2*w.volume[i]) + tiny)
	}
}

// settle moves each dent in turn to the label that takes the largest share of its volume, less crowding for
// each dent that has the label already.
func (w *web) settle(labels []int32, sweeps int, crowding float32) {
	tally, sizes := make([]float32, len(labels)), make([]float32, len(labels))
	for _, label := range labels {
		sizes[label]++
	}
	for range sweeps {
		for i, arcs := range w.arcs {
			w.pace.Step()
			best, toll := labels[i], float32(crowding*float32(w.volume[i]))
			sizes[best]--
			for _, a := range arcs {
				tally[labels[a.to]] += a.flow
			}
			most := tally[best] - float32(toll*sizes[best])
			for _, a := range arcs {
				label := labels[a.to]
				if gain := tally[label] - float32(toll*sizes[label]); gain > most {
					best, most = label, gain
				}
				tally[label] = 0
			}
			labels[i] = best
			sizes[best]++
		}
	}
}
