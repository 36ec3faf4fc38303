package grouping

import (
	"math"
	"slices"

	"github.com/basindb/basin/internal/exact"
)

const tiny = 1e-20 // keeps ratios of zero distances finite

type link struct {
	to                  int32
	flow, level, saddle float64
}

type part struct {
	volume, dents, mass, level, peak, peakMass float64
	links                                      []link
}

// dimension estimates the intrinsic dimension from how distance grows between the middle and the k-th neighbour.
func dimension(dents Dents, k int) float64 {
	half, growth := (k+1)/2, 0.0
	for _, near := range dents.Graph {
		growth += exact.Log((float64(near[k-1].Distance) + tiny) / (float64(near[half-1].Distance) + tiny))
	}
	estimate := 2 * exact.Log(float64(k)/float64(half)) / (growth/float64(len(dents.Graph)) + tiny)
	return min(max(estimate, 1), float64(dents.Dimensions))
}

func cut(dents Dents, total float64) Wells {
	n := len(dents.Mass)
	k := min(max(2, int(math.Round(min(10, math.Sqrt(float64(n)))))), n-1)
	dim, wide := dimension(dents, k), dimension(dents, len(dents.Graph[0]))
	long := max(4, exact.Pow(25, 2/dim))
	wells := Wells{Of: identity(n), Density: make([]float64, n), Reach: make([]float32, n)}
	parts, raw := make([]part, n), make([]float64, n)
	for i, near := range dents.Graph {
		mass, moment := dents.Mass[i], float64(dents.Mass[i]*float64(dents.Spread[i]))
		for _, o := range near[:k] {
			mass += dents.Mass[o.Row]
			moment += float64(dents.Mass[o.Row] * float64(o.Distance))
		}
		raw[i] = exact.Log(mass) - float64(min(dim, 2)/2*exact.Log(moment/mass+tiny))
		wells.Reach[i] = near[k-1].Distance
		parts[i] = part{dents: 1, mass: dents.Mass[i], peakMass: mass}
	}
	wells.Gap = float32(long) * slices.Sorted(slices.Values(wells.Reach))[n/2]
	share(dents, parts, k, long)
	for i, p := range parts {
		sum, flow := float64(tiny*raw[i]), tiny
		for _, l := range p.links {
			sum, flow = sum+float64(l.flow*raw[l.to]), flow+l.flow
		}
		wells.Density[i] = (raw[i] + sum/flow) / 2
		parts[i].volume += flow
	}
	top, edges := slices.Max(wells.Density), make([][]link, n)
	for i, density := range wells.Density {
		p := &parts[i]
		p.peak, p.level = density, p.volume*exact.Exp(0.4*(density-top))
		for j, l := range p.links {
			p.links[j].level = l.flow * exact.Exp(0.2*(density-top+(wells.Density[l.to]-top)))
			p.links[j].saddle = min(density, wells.Density[l.to])
		}
		edges[i] = slices.Clone(p.links)
	}
	agglomerate(parts, wells.Of, func(small, large *part, l link) bool {
		leak, open := l.flow/small.volume, 0.08+0.08*(small.mass+large.mass)/total
		if leak > open || small.mass < min(leastEvidence, 0.05*total) {
			return true
		}
		if leak <= open*exact.Pow(small.dents, -0.9/exact.Pow(dim/2, 1.6)) {
			return false
		}
		low := small
		if large.level/large.volume < small.level/small.volume {
			low = large
		}
		dip := float64(2*exact.Log(low.level/low.volume/(l.level/l.flow))) + float64(0.2*(min(small.peak, large.peak)-l.saddle))
		return dip < 0.1+4.4/(min(wide, 2)*min(wide, 2)*math.Sqrt(low.peakMass))
	})
	polish(edges, wells.Of)
	return wells
}

// share links the parts by dividing each dent's mass among its k nearest.
func share(dents Dents, parts []part, k int, long float64) {
	add := func(p *part, to int32, flow float64) {
		if at := slices.IndexFunc(p.links, func(l link) bool { return l.to == to }); at >= 0 {
			p.links[at].flow += flow + float64(2*math.Sqrt(flow*p.links[at].flow))
		} else {
			p.links = append(p.links, link{to: to, flow: flow})
		}
	}
	for i, near := range dents.Graph {
		var pull [Neighbours]float64
		width, sum := tiny, 0.0
		for _, o := range near[:k] {
			width += float64(o.Distance-near[0].Distance) / float64(k)
		}
		for j, o := range near[:k] {
			pull[j] = float64(dents.Mass[o.Row] * exact.Exp(float64(near[0].Distance-o.Distance)/width))
			sum += pull[j]
		}
		for j, o := range near[:k] {
			flow := dents.Mass[i] * pull[j] / sum
			if float64(o.Distance) > long*float64(max(dents.Graph[o.Row][k-1].Distance, dents.Spread[i])) {
				parts[i].volume += float64(4 * flow)
				continue
			}
			add(&parts[i], o.Row, flow)
			add(&parts[o.Row], int32(i), flow)
		}
	}
}

// agglomerate merges linked parts that pass, the most tightly linked first.
func agglomerate(parts []part, owner []int32, passes func(small, large *part, l link) bool) {
	find := func(i int32) int32 {
		for owner[i] != i {
			owner[i] = owner[owner[i]]
			i = owner[i]
		}
		return i
	}
	keys, mates, slots := make([]float64, len(parts)), make([]int32, len(parts)), make([]int, len(parts))
	choose := func(a int32) {
		links := parts[a].links[:0]
		for _, l := range parts[a].links {
			l.to = find(l.to)
			if at := slots[l.to]; at < len(links) && links[at].to == l.to {
				links[at] = link{l.to, links[at].flow + l.flow, links[at].level + l.level, max(links[at].saddle, l.saddle)}
			} else if l.to != a {
				slots[l.to], links = len(links), append(links, l)
			}
		}
		parts[a].links, keys[a] = links, 0
		for _, l := range links {
			small, large := &parts[a], &parts[l.to]
			if large.volume < small.volume {
				small, large = large, small
			}
			if key := l.flow / (small.volume * exact.Pow(large.volume, 1.15)); key > keys[a] && passes(small, large, l) {
				keys[a], mates[a] = key, l.to
			}
		}
	}
	for a := range parts {
		choose(int32(a))
	}
	for best := slices.Max(keys); best > 0; best = slices.Max(keys) {
		a := int32(slices.Index(keys, best))
		if choose(a); keys[a] < best {
			continue
		}
		p, o := &parts[a], parts[mates[a]]
		p.volume, p.dents, p.mass, p.level = p.volume+o.volume, p.dents+o.dents, p.mass+o.mass, p.level+o.level
		if p.links = append(p.links, o.links...); o.peak > p.peak {
			p.peak, p.peakMass = o.peak, o.peakMass
		}
		owner[mates[a]], keys[mates[a]] = a, 0
		choose(a)
	}
	for i := range owner {
		owner[i] = find(int32(i))
	}
}

// polish moves each dent to the label that it has the most flow with.
func polish(edges [][]link, labels []int32) {
	tally := make([]float64, len(labels))
	for range 3 {
		for i, links := range edges {
			for _, l := range links {
				tally[labels[l.to]] += l.flow
			}
			for _, l := range links {
				if tally[labels[l.to]] > tally[labels[i]] {
					labels[i] = labels[l.to]
				}
			}
			for _, l := range links {
				tally[labels[l.to]] = 0
			}
		}
	}
}
