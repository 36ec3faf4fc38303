package concepts

const (
	// maxContext is the number of items that a prediction from the path trees looks back on.
	maxContext = 5
	// Kneser-Ney smoothing takes discount from each child and adds concentration, for the shorter context to share out.
	discount      = 0.85
	concentration = 0.5
)

// node is a run of items in a path tree. Its count never exceeds its parent's, nor that of its link, which is the
// same run without its first item.
type node = slot[branching]

// branching is what a node holds besides its item and count.
type branching struct {
	// share counts the sightings that no longer context accounts for: the Kneser-Ney continuation count.
	share    weight
	shares   weight // of the children together
	children uint32
	at       address
}

// paths is the forest of a sequence memory. Every item is the base of a tree of what has followed it.
type paths struct {
	root    node // its children are the bases
	opening node // the base of the tree of how rows begin
	arena   arena
	nodes   int
}

// context holds the nodes of the runs that end at one place in a row: the root, the last item, the last two and
// so on. Each is the link of the next, so links need no storage.
type context struct {
	nodes [maxContext + 1]*node
	depth int // index of the longest
}

func (c *context) all() []*node { return c.nodes[:c.depth+1] }

func (p *paths) children(n *node) table[branching] {
	if n.more.children == 0 {
		return nil
	}
	return p.arena.table(n.more.at, tableSize(n.more.children))
}

// bases yields the opening and the other bases that have children, in no set order.
func (p *paths) bases(yield func(*node) bool) {
	if !yield(&p.opening) {
		return
	}
	all := p.children(&p.root).hashed()
	for i := range all {
		if all[i].more.children > 0 && !yield(&all[i]) {
			return
		}
	}
}

// start returns the context before a row's first item.
func (p *paths) start() context {
	return context{nodes: [maxContext + 1]*node{&p.root, &p.opening}, depth: 1}
}

// after returns the context at the end of the cue.
func (p *paths) after(cue []item) context {
	c := p.start()
	for _, x := range cue[max(0, len(cue)-maxContext):] {
		p.step(&c, x, 0)
	}
	return c
}

// step moves the context on by x, and returns the probability that x had there. An item that has never been seen
// has the given probability before any context is heard.
func (p *paths) step(c *context, x item, prior float64) (probability float64) {
	before := *c
	c.depth, probability = 0, prior
	seen := true
	for k, n := range before.all() {
		var child *node
		if seen {
			child = p.children(n).find(x)
			seen = child != nil
		}
		scale, rest := smoothing(n)
		probability = float64(probability * rest)
		if seen {
			probability += ownPart(child, scale)
			if k < maxContext {
				c.nodes[k+1], c.depth = child, k+1
			}
		}
	}
	return probability
}

// smoothing returns what turns a child's share into a probability, and the probability that is left for the link.
func smoothing(n *node) (scale, rest float64) {
	scale = 1 / (concentration + n.more.shares.times())
	return scale, float64((concentration + float64(discount*float64(n.more.children))) * scale)
}

// ownPart returns the probability that a child has from its own context.
func ownPart(child *node, scale float64) float64 {
	return float64((child.more.share.times() - discount) * scale)
}

// learn counts every run in a row.
func (p *paths) learn(row []item) {
	p.opening.count += once
	c := p.start()
	for _, x := range row {
		p.extend(&c, x)
	}
	p.extend(&c, rowEnd)
}

// extend counts x in each context, and moves on by it. The longest goes first, because a table that grows moves
// its nodes, and among them may be the next longer context.
func (p *paths) extend(c *context, x item) {
	unaccounted := true
	for k := c.depth; k >= 0; k-- {
		parent := c.nodes[k]
		child := p.count(parent, x)
		if unaccounted {
			unaccounted = child.more.share == 0
			child.more.share += once
			parent.more.shares += once
		}
		if k < maxContext {
			c.nodes[k+1] = child
		}
	}
	c.depth = min(c.depth+1, maxContext)
}

// count adds a sighting to the child x, which it makes if need be.
func (p *paths) count(parent *node, x item) *node {
	children := p.children(parent)
	at := children.index(x)
	if at < 0 || children[at].item == vacant {
		parent.more.children++
		p.nodes++
		if size := tableSize(parent.more.children); size != len(children) {
			moved := p.arena.allocate(size)
			grown := p.arena.table(moved, size).fill(children.hashed())
			p.arena.release(parent.more.at, len(children))
			parent.more.at, children, at = moved, grown, grown.index(x)
		}
	}
	children.sight(at, x)
	return &children[at]
}

// adopt gives a node without children all of them at once.
func (p *paths) adopt(parent *node, children []node) {
	parent.more = branching{share: parent.more.share, children: uint32(len(children))}
	if len(children) == 0 {
		return
	}
	for i := range children {
		parent.more.shares += children[i].more.share
	}
	parent.more.at = p.arena.allocate(tableSize(parent.more.children))
	p.children(parent).fill(children)
	p.nodes += len(children)
}

// find returns the node of a run that starts at a base, or nil.
func (p *paths) find(run []item) *node {
	n := &p.root
	for _, x := range run {
		if n = p.children(n).find(x); n == nil {
			break
		}
	}
	return n
}

// linked returns the sightings of a context that go on under its link, since its own children do not hold them.
func linked(n *node, children []node) weight {
	held := weight(0)
	for i := range children {
		held += children[i].count
	}
	if held > 0 && n.count < held+once { // fading rounds each count on its own
		return 0
	}
	return n.count - held
}
