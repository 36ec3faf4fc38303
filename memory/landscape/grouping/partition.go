package grouping

import (
	"math"
	"slices"
)

const (
	// A dent joins a fragment only if, for each dent there, fragmentCrowding of its volume flows to it.
	fragmentCrowding = 0.03
	fragmentSweeps   = 2
	polishSweeps     = 3 // borders hardly move after these

	// Parts merge unjudged while more than openLeak of the smaller one's volume flows to the other, or more than
	// crumbLeak if it is a crumb: at most crumbDents, with too few rows to be a well.
	openLeak   = 0.33
	crumbLeak  = 0.02
	crumbDents = 3
	crumbShare = 0.05 // of all rows; in a small table this is fewer than leastEvidence

	// regrowth is the factor by which the product of two volumes must grow before a refusal is reconsidered.
	regrowth = 1.3
)

// A link sums the arcs between two parts.
type link struct {
	to      int32
	flow    float32
	length  float32 // times flow
	density float32 // times flow
	grain   float32 // times flow
	arcs    float32
	saddle  float32 // the density of the highest crossing
	barred  float32 // the product of volumes below which the two parts stay apart
}

func (l *link) add(other link) {
	l.flow += other.flow
	l.length += other.length
	l.grain += other.grain
	l.arcs += other.arcs
	l.density += other.density
	l.saddle, l.barred = max(l.saddle, other.saddle), max(l.barred, other.barred)
}

// A part is a set of dents that may grow into a well.
type part struct {
	dents   []int32
	links   []link // until tidied, they may repeat and name parts that have merged
	mass    float64
	volume  float64
	length  float64 // of its arcs, times their flow
	density float64 // times volume
	grain   float64 // times volume
	peak    float64 // density
	waist   float64 // the widest flow that a merge within it has joined
}

// partition merges parts, the most tightly linked first.
type partition struct {
	*web
	fragments []int32 // each dent's first part
	parts     []part
	owner     []int32 // a union-find forest over the parts
	slots     []int32 // scratch: where a part's link lies in the list being tidied
	sketch    sketch
}

// newPartition starts from fragments: a handful of dents each, too few to span a border.
func newPartition(w *web) *partition {
	fragments := identity(len(w.Mass))
	w.settle(fragments, fragmentSweeps, fragmentCrowding)
	n := renumber(fragments)
	p := &partition{web: w, fragments: fragments, parts: make([]part, n), owner: identity(n), slots: make([]int32, n), sketch: newSketch(w, n)}
	for dent, f := range fragments {
		p.parts[f].dents = append(p.parts[f].dents, int32(dent))
	}
	var links []link
	for f := range p.parts {
		w.pace.Step()
		own := &p.parts[f]
		own.volume, own.peak, links = tiny, math.Inf(-1), links[:0]
		for _, dent := range own.dents {
			density := w.density[dent]
			own.mass += w.Mass[dent]
			own.volume += w.volume[dent]
			own.density += float64(w.volume[dent] * density)
			own.grain += float64(w.volume[dent] * w.grain[dent])
			own.peak = max(own.peak, density)
			for _, a := range w.arcs[dent] {
				length := float32(a.flow * a.length)
				own.length += float64(length)
				if to := fragments[a.to]; int(to) != f {
					links = p.gather(links, link{
						to: to, flow: a.flow, length: length, arcs: 1, grain: float32(a.flow * float32(min(w.grain[dent], w.grain[a.to]))),
						density: float32(a.flow * float32((density+w.density[a.to])/2)), saddle: float32(min(density, w.density[a.to])),
					})
				}
			}
		}
		own.links, own.waist = slices.Clone(links), own.volume/float64(len(own.dents))
	}
	return p
}

// gather adds a link to a list that has at most one for each part.
func (p *partition) gather(links []link, l link) []link {
	if at := int(p.slots[l.to]); at < len(links) && links[at].to == l.to {
		links[at].add(l)
		return links
	}
	p.slots[l.to] = int32(len(links))
	return append(links, l)
}

func (p *partition) find(i int32) int32 {
	for p.owner[i] != i {
		p.owner[i] = p.owner[p.owner[i]]
		i = p.owner[i]
	}
	return i
}

func (p *partition) labels() []int32 {
	labels := make([]int32, len(p.fragments))
	for i, fragment := range p.fragments {
		labels[i] = p.find(fragment)
	}
	return labels
}

// tidy leaves a part with one link to each of its present neighbours.
func (p *partition) tidy(a int32) {
	links := p.parts[a].links[:0]
	for _, l := range p.parts[a].links {
		if l.to = p.find(l.to); l.to != a {
			links = p.gather(links, l)
		}
	}
	p.parts[a].links = links
}

// bySize returns the part of less volume first.
func (p *partition) bySize(a, b int32) (small, large int32) {
	if p.parts[b].volume < p.parts[a].volume {
		return b, a
	}
	return a, b
}

// merge gives the smaller part to the larger.
func (p *partition) merge(small, large int32, flow float32) {
	s, l := &p.parts[small], &p.parts[large]
	l.waist = max(float64(flow), l.waist, s.waist)
	l.dents, l.links = append(l.dents, s.dents...), append(l.links, s.links...)
	l.mass += s.mass
	l.volume += s.volume
	l.length += s.length
	l.grain += s.grain
	l.density += s.density
	l.peak = max(l.peak, s.peak)
	*s, p.owner[small] = part{}, large
	p.sketch.forget(large)
}

// obvious says whether two parts need no judging.
func (p *partition) obvious(small *part, flow float32) bool {
	if float64(flow) > openLeak*small.volume {
		return true
	}
	crumb := len(small.dents) <= crumbDents && small.mass < min(leastEvidence, crumbShare*p.total)
	return crumb && float64(flow) > crumbLeak*small.volume
}

// tightest returns a part's link of most flow for the volumes at its ends, among those that are not barred.
func (p *partition) tightest(a int32) (best *link, tightness float64) {
	p.tidy(a)
	own := &p.parts[a]
	for i := range own.links {
		l := &own.links[i]
		product := own.volume * p.parts[l.to].volume
		if float64(l.flow) > tightness*product && product >= float64(l.barred) {
			best, tightness = l, float64(l.flow)/product
		}
	}
	return best, tightness
}

// mergeJudged puts each link before a judge, the tightest first, and merges the parts that the judge calls one well.
func (p *partition) mergeJudged(oneWell func(small, large *part, e *evidence) bool) {
	// A queued tightness is out of date when a neighbour has merged since, but then the neighbour's own is not.
	queue := newTournament(len(p.parts))
	requeue := func(a int32) {
		_, tightness := p.tightest(a)
		queue.set(a, tightness)
	}
	for a := range p.parts {
		if len(p.parts[a].links) > 0 {
			requeue(int32(a))
		}
	}
	var e evidence
	for a, queued := queue.winner(); queued > 0; a, queued = queue.winner() {
		p.pace.Step()
		l, tightness := p.tightest(a)
		if tightness < queued {
			queue.set(a, tightness)
			continue
		}
		small, large := p.bySize(a, l.to)
		merges := p.obvious(&p.parts[small], l.flow)
		if !merges {
			p.tidy(l.to)
			e = p.weigh(small, large, *l)
			merges = oneWell(&p.parts[small], &p.parts[large], &e)
		}
		if merges {
			p.merge(small, large, l.flow)
			queue.set(small, 0)
			requeue(large)
			continue
		}
		l.barred = float32(p.parts[small].volume*p.parts[large].volume*regrowth) + tiny
		back := p.parts[l.to].links
		back[slices.IndexFunc(back, func(l link) bool { return l.to == a })].barred = l.barred
		requeue(a)
	}
}
