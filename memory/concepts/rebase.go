package concepts

import (
	"math"

	"github.com/basindb/basin/internal/pace"
)

const (
	// A context keeps its children in sleep if they save this many bits.
	minGainBits = 2
	// gainScale is the resolution at which savings are summed. Integers add up the same in any order.
	gainScale = 1 << 10
	// maxLoneContext is the longest context that may be kept on a single sighting. Most are longer, and hardly
	// any of those would pass.
	maxLoneContext = 2
	// Trees with fewer nodes than this cost nothing worth saving, so they keep every context whose frequencies
	// differ at all from its link's. A few examples, each shown once, then outlast sleep.
	smallForest = 10_000
)

// gains holds the contexts of two items or more that predict better than their links, with what that saves in
// multiples of minGainBits. A context is worth at least as much as any longer one that holds it as a stretch, so
// whatever is kept keeps its parent and its link.
type gains map[*node]uint64

// survey finds the gains.
type survey struct {
	*paths
	prior float64
	small bool
	// trail holds the context after each item of the run being visited: the nodes of all its stretches.
	trail [maxContext + 1]context
	gains gains
	pace  pace.Pace
}

func (p *paths) survey(prior float64, pacing pace.Pace) gains {
	s := survey{paths: p, prior: prior, small: p.nodes < smallForest, gains: gains{}, pace: pacing}
	s.trail[1] = p.start()
	for base := range p.bases {
		s.trail[1].nodes[1] = base
		s.visit(1)
	}
	return s.gains
}

func (s *survey) visit(depth int) {
	s.pace.Step()
	here := &s.trail[depth]
	children := s.children(here.nodes[depth]).hashed()
	if depth > 1 {
		s.note(depth, s.gain(here, children))
	}
	for i := range children {
		if child := &children[i]; child.more.children > 0 && (child.count > once || depth < maxLoneContext || s.small) {
			s.trail[depth+1] = *here
			s.step(&s.trail[depth+1], child.item, 0)
			s.visit(depth + 1)
		}
	}
}

// note gives a gain to the run being visited, and to all its stretches.
func (s *survey) note(depth int, gain uint64) {
	for ; gain > 0 && depth > 1; depth-- {
		for _, n := range s.trail[depth].all()[2:] {
			s.gains[n] = max(s.gains[n], gain)
		}
	}
}

// gain returns what a context's children save over its link's: in smoothed probabilities, on which predictions
// rest, or in plain frequencies, which a walk follows.
func (s *survey) gain(c *context, children []node) (gain uint64) {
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
		twin := shorter.nodes[c.depth]
		here, there := uint64(child.count)*uint64(link.count), uint64(twin.count)*uint64(n.count)
		if s.small && here != there {
			gain = 1
		}
		if child.count > once { // a single sighting is no frequency
			plain += int64(float64(child.count-once) * ln(float64(here)/float64(there)) * gainScale)
		}
	}
	return max(gain, uint64(float64(max(smoothed, plain, 0))/(minGainBits*math.Ln2*float64(once)*gainScale)))
}

// pruning says which nodes a copy of the trees keeps. Its zero value keeps all.
type pruning struct {
	gains   gains
	minGain uint64 // for a context to keep its children
	floor   weight // the count that a node below the bases needs
}

// nodesAfter returns the most nodes that a pruning can leave.
func (p *paths) nodesAfter(prune pruning) int {
	nodes := int(p.root.more.children)
	count := func(n *node) {
		for _, child := range p.children(n).hashed() {
			if child.item != vacant && child.count >= prune.floor {
				nodes++
			}
		}
	}
	for base := range p.bases {
		count(base)
	}
	for n, gain := range prune.gains {
		if gain >= prune.minGain {
			count(n)
		}
	}
	return nodes
}

// transplant copies path trees through a sieve.
type transplant struct {
	from, to *paths
	sieve    sieve
	pruning
	run     [maxContext + 1]item
	pending []node // children waiting for their parent, as a stack
	moved   []move
	rebased int
}

// move is a share that a re-based branch hands to its twin under the link.
type move struct {
	run    [maxContext + 1]item
	length uint8
	share  weight
}

// sifted returns a copy of the trees that has passed the sieve, in which a context that gains too little is
// re-based: it loses its children, and goes on under its link. It also returns the number of those.
func (p *paths) sifted(s sieve, prune pruning) (*paths, int) {
	t := transplant{from: p, to: &paths{}, sieve: s, pruning: prune, pending: make([]node, 0, s.room())}
	t.to.root = t.withChildren(node{}, &p.root, 0)
	t.to.opening = t.withChildren(node{count: s.fade(p.opening.count)}, &p.opening, 1)
	for _, m := range t.moved {
		s.pace.Step()
		t.to.credit(m.run[:m.length], m.share)
	}
	return t.to, t.rebased
}

// withChildren returns the copy of a node, once it has been given copies of the children.
func (t *transplant) withChildren(to node, from *node, depth int) node {
	if from.more.children == 0 {
		return to
	}
	t.sieve.pace.Step()
	if depth > 1 && t.gains[from] < t.minGain {
		t.rebased++
		t.handOver(from, depth)
		return to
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
		child = t.withChildren(child, old, depth+1)
		t.pending = append(t.pending, child)
	}
	t.to.adopt(&to, t.pending[bottom:])
	t.pending = t.pending[:bottom]
	return to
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
		if parent := p.find(run[:len(run)-1]); parent != nil {
			if twin := p.children(parent).find(run[len(run)-1]); twin != nil {
				twin.more.share += share
				parent.more.shares += share
				return
			}
		}
	}
}
