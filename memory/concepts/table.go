package concepts

import (
	"cmp"
	"math/bits"
	"slices"
)

// weight is a count in fixed point, so that it can fade and still be summed exactly, in any order.
type weight uint32

// once is the weight of one sighting.
const once weight = 8

// times returns the number of sightings that w stands for.
func (w weight) times() float64 { return float64(float64(w) / float64(once)) }

// rounded returns the count to show. Whatever is still remembered counts at least 1.
func (w weight) rounded() int { return int(max(min(w, 1), (w+once/2)/once)) }

const (
	// leaders is the number of commonest children that a table has at hand.
	leaders = 16
	// fibonacci is 2^32 divided by the golden ratio. It spreads consecutive items evenly.
	fibonacci = 0x9e3779b9
)

// slot is one child in a table, with whatever else its sort of tree keeps.
type slot[More any] struct {
	more  More
	item  item
	count weight
}

// tally is a slot with nothing but a count.
type tally = slot[struct{}]

// outranks orders children commonest first, and older items first among equals.
func (s *slot[More]) outranks(x item, count weight) bool {
	return s.count > count || s.count == count && s.item < x
}

// table holds the children of one node in place: an open-addressed hash table whose size is a power of two. With
// more children than leaders, a sorted copy of the commonest follows it. The order of the hashed slots depends on
// the table's history, so nothing else may depend on that order.
type table[More any] []slot[More]

// tableSize returns the length of a table of n children. Small tables fill up; large ones stay a quarter empty.
func tableSize(n uint32) int {
	switch {
	case n <= 1:
		return int(n)
	case n <= leaders:
		return 1 << bits.Len32(n-1)
	}
	return 1<<bits.Len32(n+n/3) + leaders
}

// hashed returns the slots that hold the children, among vacant ones.
func (t table[More]) hashed() table[More] {
	if len(t) > leaders {
		return t[:len(t)-leaders]
	}
	return t
}

// index returns the place of x, or else the vacant one where it belongs, or -1 if there is neither.
func (t table[More]) index(x item) int {
	t = t.hashed()
	at := int(uint64(uint32(x)*fibonacci) * uint64(len(t)) >> 32)
	for range t {
		// One test for both x and vacant, since the processor can predict that it is either but not which.
		if found := t[at].item; uint64(found^x)*uint64(found) == 0 {
			return at
		}
		at = (at + 1) & (len(t) - 1)
	}
	return -1
}

// find returns the child x, or nil.
func (t table[More]) find(x item) *slot[More] {
	if at := t.index(x); at >= 0 && t[at].item != vacant {
		return &t[at]
	}
	return nil
}

// count returns the count of child x, which is 0 if there is none.
func (t table[More]) count(x item) weight {
	if at := t.index(x); at >= 0 {
		return t[at].count
	}
	return 0
}

// fill puts children, among which may be vacant slots, into an empty table of the right size.
func (t table[More]) fill(children []slot[More]) table[More] {
	for i := range children {
		if child := &children[i]; child.item != vacant {
			t[t.index(child.item)] = *child
			t.noteCount(child)
		}
	}
	return t
}

// sight adds a sighting of x at its index.
func (t table[More]) sight(at int, x item) {
	t[at].item, t[at].count = x, t[at].count+once
	t.noteCount(&t[at])
}

// noteCount keeps the leaders current after a child's count has risen.
func (t table[More]) noteCount(child *slot[More]) {
	if len(t) > leaders && child.count >= t[len(t)-1].count {
		promote(t[len(t)-leaders:], child.item, child.count)
	}
}

// promote gives x, whose count has risen, its place in a ranking of fixed length, if it has earned one.
func promote[More any](ranking []slot[More], x item, count weight) {
	if ranking[len(ranking)-1].outranks(x, count) {
		return
	}
	at := 0
	for at < len(ranking)-1 && ranking[at].item != x && ranking[at].item != vacant {
		at++
	}
	for ; at > 0 && !ranking[at-1].outranks(x, count); at-- {
		ranking[at] = ranking[at-1]
	}
	ranking[at].item, ranking[at].count = x, count
}

// commonest returns the n commonest children in no set order, with only their items and counts, and perhaps among
// vacant slots. It may use the spare slice, and the result must not be changed.
func (t table[More]) commonest(n int, spare []slot[More]) []slot[More] {
	switch {
	case len(t) <= min(n, leaders):
		return t
	case len(t) > leaders && n <= leaders:
		return t[len(t)-leaders:][:n]
	}
	ranking := zeroed(spare, n)
	for _, child := range t.hashed() {
		if child.item != vacant {
			promote(ranking, child.item, child.count)
		}
	}
	return ranking
}

// appendSorted appends the children in order of item.
func (t table[More]) appendSorted(children []slot[More]) []slot[More] {
	from := len(children)
	for _, child := range t.hashed() {
		if child.item != vacant {
			children = append(children, child)
		}
	}
	slices.SortFunc(children[from:], func(a, b slot[More]) int { return cmp.Compare(a.item, b.item) })
	return children
}

// ranked returns the children, commonest first.
func (t table[More]) ranked() []slot[More] {
	children := t.appendSorted(nil)
	slices.SortStableFunc(children, func(a, b slot[More]) int { return cmp.Compare(b.count, a.count) })
	return children
}
