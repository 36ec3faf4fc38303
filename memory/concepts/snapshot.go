package concepts

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
)

const snapshotVersion = 1

// Packed lists are given this many bytes for each entry at first, which is enough for most memories.
const (
	packedNodeBytes  = 5
	packedTallyBytes = 3
	packedPartBytes  = 5
)

// snapshot is the stored form of a memory. Items are numbered from 2 in the order of Items, and 1 ends a row.
// Counts are in eighths of a sighting. Within a packed list, the children of a node and the parts of a group go in
// order of item, and each item is stored as its distance from the one before. The first is taken from 0 in the
// path trees, and from 1 elsewhere.
type snapshot struct {
	Version   int             `cbor:"version"`
	Items     []string        `cbor:"items"`
	Spellings map[item]string `cbor:"spellings"`
	LastSeen  []uint64        `cbor:"last_seen"`
	Folds     bool            `cbor:"folds"`
	Rows      weight          `cbor:"rows"`
	// Paths holds the root and the opening. A node is its count, share and number of children, and then the item
	// and the node of each child.
	Paths packed `cbor:"paths"`
	// Census is a tree: its count and number of children, and then the item and count of each.
	Census packed `cbor:"census"`
	// Company holds a tree for each id, the two reserved ones included, and then one for each of UnitPairs.
	Company   packed    `cbor:"company"`
	UnitPairs [][2]item `cbor:"unit_pairs"`
	// Groups holds, for each of GroupsSeen, a count and a number of parts, and then the item, times and place of each.
	Groups     packed          `cbor:"groups"`
	GroupsSeen []uint64        `cbor:"groups_seen"`
	Concepts   []storedConcept `cbor:"concepts"`
	Readout    readout         `cbor:"readout"`
	Samples    []sample        `cbor:"samples"`
	Clock      clock           `cbor:"clock"`
	Evicted    evictions       `cbor:"evicted"`
}

type storedConcept struct {
	Items []item `cbor:"items"`
	Rows  weight `cbor:"rows"`
}

func (s *snapshot) lists() []memory.List {
	return []memory.List{
		memory.SliceAt("items", &s.Items), memory.MapAt("spellings", &s.Spellings), memory.SliceAt("unit_pairs", &s.UnitPairs),
		memory.SliceAt("concepts", &s.Concepts), memory.SliceAt("samples", &s.Samples),
	}
}

// Snapshot implements memory.Memory.
func (m *Memory) Snapshot(w io.Writer, p pace.Pace) error {
	stored := m.content(p)
	stored.Spellings = m.vocabulary.spellings
	return memory.EncodeWithLists(w, *stored, (*snapshot).lists, p)
}

// Digest implements memory.Memory.
func (m *Memory) Digest(w io.Writer) error { return memory.Encode(w, m.content(nil)) }

// content returns the stored form without the spellings.
func (m *Memory) content(p pace.Pace) *snapshot {
	stored := &snapshot{
		Version: snapshotVersion, Items: m.vocabulary.keys, LastSeen: m.vocabulary.lastSeen, Folds: m.vocabulary.folds,
		Rows: m.rows, Paths: packPaths(m.paths, p), Census: packTrees([]*tree{&m.census}, int(m.census.size), p),
		Readout: m.readout, Samples: m.samples, Clock: m.clock, Evicted: m.evicted,
	}
	trees := make([]*tree, 0, m.vocabulary.size()+len(m.company.units))
	for x := range item(m.vocabulary.size()) {
		trees = append(trees, m.company.base(x))
	}
	for _, unit := range slices.SortedFunc(maps.Keys(m.company.units), func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.second, b.second))
	}) {
		stored.UnitPairs, trees = append(stored.UnitPairs, [2]item{unit.first, unit.second}), append(trees, m.company.units[unit])
	}
	stored.Company = packTrees(trees, m.company.nodes, p)
	stored.Groups, stored.GroupsSeen = packGroups(&m.groups, p)
	for _, c := range m.concepts.list {
		stored.Concepts = append(stored.Concepts, storedConcept{c.items, c.rows})
	}
	return stored
}

func packPaths(p *paths, pacing pace.Pace) packed {
	out, stack := make(packed, 0, p.nodes*packedNodeBytes), make([]node, 0, 2*p.root.more.children)
	var pack func(n node)
	pack = func(n node) {
		pacing.Step()
		out.put(uint32(n.count), uint32(n.more.share), n.more.children)
		bottom, last := len(stack), vacant
		stack = p.children(&n).appendSorted(stack)
		for i := range int(n.more.children) {
			child := stack[bottom+i]
			out.put(uint32(child.item - last))
			pack(child)
			last = child.item
		}
		stack = stack[:bottom]
	}
	pack(p.root)
	pack(p.opening)
	return out
}

func packTrees(trees []*tree, nodes int, p pace.Pace) packed {
	out := make(packed, 0, (len(trees)+nodes)*packedTallyBytes)
	var children []tally
	for _, t := range trees {
		p.Step()
		out.put(uint32(t.count), t.size)
		children = t.children.appendSorted(slices.Grow(children[:0], int(t.size)))
		last := rowEnd
		for _, child := range children {
			out.put(uint32(child.item-last), uint32(child.count))
			last = child.item
		}
	}
	return out
}

func packGroups(gs *groups, p pace.Pace) (out packed, lastSeen []uint64) {
	out, lastSeen = make(packed, 0, gs.parts*packedPartBytes), make([]uint64, len(gs.list))
	for i, g := range gs.list {
		p.Step()
		lastSeen[i] = g.lastSeen
		out.put(uint32(g.count), uint32(len(g.parts)))
		last := rowEnd
		for _, p := range g.parts {
			out.put(uint32(p.item-last), uint32(p.times), uint32(p.place))
			last = p.item
		}
	}
	return out, lastSeen
}
