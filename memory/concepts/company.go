package concepts

import "slices"

const (
	// A sequence's inputs are the distinct items among so many before a position.
	sequenceInputs = 6
	// A set's inputs are its rarest items, which say most about it.
	setInputs = 32
	// Units form among the newest inputs of a sequence and the commonest of a set, whose pairs recur.
	sequenceUnitInputs = 4
	setUnitInputs      = 8
	// unitExcess is the excess input at which a pair grows a unit.
	unitExcess = 16
	// A rare child is kept if its part of its parent's count, in hundredths, makes up for that.
	percent = 100
)

// tree counts the items that come with something: a base, a unit, or any row at all.
type tree struct {
	count    weight
	size     uint32
	children table[struct{}]
}

// add counts a sighting of the child x.
func (t *tree) add(x item) {
	at := t.children.index(x)
	if at < 0 || t.children[at].item == vacant {
		t.size++
		if size := tableSize(t.size); size != len(t.children) {
			t.children = make(table[struct{}], size).fill(t.children.hashed())
			at = t.children.index(x)
		}
	}
	t.children.sight(at, x)
}

func newTree(count weight, children []tally) tree {
	size := uint32(len(children))
	return tree{count, size, make(table[struct{}], tableSize(size)).fill(children)}
}

// sifted returns a copy that has passed the sieve, without the children that are seen fewer than rare times and
// are a small part of the whole. It uses the spare slice.
func (t *tree) sifted(s sieve, rare uint64, spare *[]tally) tree {
	s.pace.Step()
	kept, count := slices.Grow((*spare)[:0], int(t.size)), s.fade(t.count)
	for _, old := range t.children.hashed() {
		child := tally{item: s.items[old.item], count: s.fade(old.count)}
		if n := uint64(child.count); child.item != vacant && n > 0 && (n >= rare*uint64(once) || n*percent >= (rare-1)*uint64(count)) {
			kept = append(kept, child)
		}
	}
	*spare = kept
	return newTree(count, kept)
}

// pair names a unit: in a sequence the older item and the newer, in a set the lower and the higher.
type pair struct{ first, second item }

// company holds, for each item, a tree of what comes soon after it or in the same set. A pair of items that keeps
// arriving together grows a refined unit, which fires only on both and has a tree of its own.
type company struct {
	ordered      bool
	bases        []tree // by item
	units        map[pair]*tree
	nodes, slots int
}

// noTree is the base of an item that has none. It is never changed.
var noTree tree

func (c *company) base(x item) *tree {
	if int(x) < len(c.bases) {
		return &c.bases[x]
	}
	return &noTree
}

// unitInputs returns the range of the inputs among which units form.
func (c *company) unitInputs(inputs []item) (from, to int) {
	if c.ordered {
		return 0, min(len(inputs), sequenceUnitInputs)
	}
	return max(0, len(inputs)-setUnitInputs), len(inputs)
}

// pair names the unit of two inputs, given in their order.
func (c *company) pair(a, b item) pair {
	if c.ordered || b < a {
		return pair{b, a}
	}
	return pair{a, b}
}

// learn counts the outputs under each input, and under each unit that fires.
func (c *company) learn(inputs, outputs []item) {
	for _, a := range inputs {
		c.bases = reaching(c.bases, a)
		c.fire(&c.bases[a], pair{a, a}, outputs)
	}
	// A base fires on one input, so of n inputs all but one are in excess.
	excess := float64(len(inputs)-1) / float64(len(inputs))
	from, to := c.unitInputs(inputs)
	for i := from; i < to; i++ {
		for _, b := range inputs[i+1 : to] {
			p := c.pair(inputs[i], b)
			if unit := c.units[p]; unit != nil {
				c.fire(unit, p, outputs)
			} else if c.bases[p.first].children.count(p.second).times()*excess >= unitExcess {
				c.addUnit(p, tree{})
			}
		}
	}
}

// fire counts the outputs under the tree of the given members. In a set, an item is no company for itself.
func (c *company) fire(t *tree, members pair, outputs []item) {
	size, slots := t.size, len(t.children)
	t.count += once
	for _, x := range outputs {
		if c.ordered || x != members.first && x != members.second {
			t.add(x)
		}
	}
	c.nodes += int(t.size - size)
	c.slots += len(t.children) - slots
}

func (c *company) addBase(x item, t tree) {
	c.bases = reaching(c.bases, x)
	c.bases[x] = t
	c.nodes, c.slots = c.nodes+int(t.size), c.slots+len(t.children)
}

func (c *company) addUnit(p pair, t tree) {
	if c.units == nil {
		c.units = map[pair]*tree{}
	}
	c.units[p] = &t
	c.nodes, c.slots = c.nodes+int(t.size)+1, c.slots+len(t.children)
}

// sifted returns a copy that has passed the sieve, without rare children. A unit goes when it has fired fewer than
// rare times, or its members no longer keep company.
func (c *company) sifted(s sieve, rare uint64) *company {
	next := &company{ordered: c.ordered, bases: make([]tree, 0, s.room())}
	var spare []tally
	for x := range c.bases {
		if s.items[x] != vacant {
			next.addBase(s.items[x], c.bases[x].sifted(s, rare, &spare))
		}
	}
	together := func(a, b item) bool { return next.base(a).children.count(b) > 0 }
	for old, unit := range c.units {
		p := pair{s.items[old.first], s.items[old.second]}
		if uint64(s.fade(unit.count)) >= rare*uint64(once) && together(p.first, p.second) && (c.ordered || together(p.second, p.first)) {
			next.addUnit(p, unit.sifted(s, rare, &spare))
		}
	}
	return next
}
