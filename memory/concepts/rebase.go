package concepts

import (
	"math"
	"slices"
)

// gainScale is the resolution at which savings are summed. Integers add up the same in any order.
const gainScale = 1 << 10

// survey finds the contexts that predict better than their links.
type survey struct {
	*paths
	minGain int64
	// trail holds the context after each item of the run being visited: the nodes of all its stretches.
	trail [maxContext + 1]context
	prior float64
	worth map[address]bool // by the address of a context's children
}

// worthKeeping returns the contexts whose children save at least so many bits, and all the runs within them.
func (p *paths) worthKeeping(bits, prior float64) map[address]bool {
	s := survey{paths: p, minGain: int64(bits * math.Ln2 * float64(once) * gainScale), prior: prior, worth: map[address]bool{}}
	s.trail[1] = p.start()
	s.visit(1)
	for i := range p.children(&p.root).hashed() {
		if base := &p.children(&p.root)[i]; base.more.children > 0 {
			s.trail[1].nodes[1] = base
			s.visit(1)
		}
	}
	return s.worth
}

func (s *survey) visit(depth int) {
	here := &s.trail[depth]
	children := s.children(here.nodes[depth]).hashed()
	if depth > 1 && s.gain(here, children) >= s.minGain {
		for d := 2; d <= depth; d++ {
			for _, n := range s.trail[d].all()[2:] {
				s.worth[n.more.at] = true
			}
		}
	}
	for i := range children {
		if child := &children[i]; child.more.children > 0 {
			s.trail[depth+1] = *here
			s.step(&s.trail[depth+1], child.item, 0)
			s.visit(depth + 1)
		}
	}
}

// gain returns what a context's children save over its link's. It takes the greater of the savings in smoothed
// probabilities, on which predictions rest, and in plain frequencies, which a walk follows.
func (s *survey) gain(c *context, children []node) int64 {
	n, link := c.nodes[c.depth], c.nodes[c.depth-1]
	scale, rest := smoothing(n)
	var smoothed, plain int64
	for i := range children {
		child := &children[i]
		if child.item == vacant {
			continue
		}
		shorter := *c
		shorter.depth--
		atLink := s.step(&shorter, child.item, s.prior)
		smoothed += int64(float64(child.count) * ln(rest+ownPart(child, scale)/atLink) * gainScale)
		if child.count > once { // a single sighting is no frequency
			twin := shorter.nodes[c.depth]
			ratio := float64(child.count) * float64(link.count) / (float64(n.count) * float64(twin.count))
			plain += int64(float64(child.count-once) * ln(ratio) * gainScale)
		}
	}
	return max(smoothed, plain)
}

// transplant copies path trees through a sieve.
type transplant struct {
	from, to *paths
	sieve    sieve
	floor    weight           // nodes below the bases need this count
	worth    map[address]bool // contexts that keep their children; nil for all
	run      [maxContext + 1]item
	pending  []node // children waiting for their parent, as a stack
	moved    []move
	rebased  int
}

// move is a share that a re-based branch hands to its twin under the link.
type move struct {
	run    [maxContext + 1]item
	length uint8
	share  weight
}

// sifted returns a copy of the trees that has passed the sieve, in which a context that is not worth keeping is
// re-based: it loses its children, and goes on under its link. It also returns the number of those.
func (p *paths) sifted(s sieve, floor weight, worth map[address]bool) (*paths, int) {
	t := transplant{from: p, to: &paths{}, sieve: s, floor: floor, worth: worth}
	t.to.opening.count = s.fade(p.opening.count)
	t.copyChildren(&p.root, &t.to.root, 0)
	t.run[0] = vacant
	t.copyChildren(&p.opening, &t.to.opening, 1)
	for _, m := range t.moved {
		t.to.credit(m.run[:m.length], m.share)
	}
	return t.to, t.rebased
}

func (t *transplant) copyChildren(from, to *node, depth int) {
	if from.more.children == 0 {
		return
	}
	if depth > 1 && t.worth != nil && !t.worth[from.more.at] {
		t.rebased++
		t.handOver(from, depth)
		return
	}
	bottom := len(t.pending)
	children := t.from.children(from).hashed()
	for i := range children {
		old := &children[i]
		child := node{item: t.sieve.items[old.item], count: t.sieve.fade(old.count)}
		if child.item == vacant || child.count == 0 || depth > 0 && child.count < t.floor {
			continue
		}
		child.more.share = max(once, t.sieve.fade(old.more.share))
		t.run[depth] = child.item
		t.copyChildren(old, &child, depth+1)
		t.pending = append(t.pending, child)
	}
	t.to.adopt(to, t.pending[bottom:])
	t.pending = t.pending[:bottom]
}

// handOver notes the shares below a re-based context. The first sighting of each is at the link already.
func (t *transplant) handOver(n *node, depth int) {
	children := t.from.children(n).hashed()
	for i := range children {
		child := &children[i]
		if child.count <= once {
			continue
		}
		t.run[depth] = t.sieve.items[child.item]
		if share := t.sieve.fade(child.more.share); share > once {
			t.moved = append(t.moved, move{t.run, uint8(depth + 1), share - once})
		}
		t.handOver(child, depth+1)
	}
}

// credit adds a share to the longest ending of the run that the trees hold.
func (p *paths) credit(run []item, share weight) {
	for run = run[1:]; len(run) > 1; run = run[1:] {
		if slices.Contains(run, vacant) {
			continue
		}
		if parent := p.find(run[:len(run)-1]); parent != nil {
			if twin := p.children(parent).find(run[len(run)-1]); twin != nil {
				twin.more.share += share
				parent.more.shares += share
				return
			}
		}
	}
}
