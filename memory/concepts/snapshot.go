package concepts

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/basindb/basin/memory"
)

const snapshotVersion = 1

// snapshot is the stored form of a memory. Items are numbered from 2 in the order of Items, and 1 ends a row.
// Counts are in eighths of a sighting. Long lists are stored by column, which is smaller and quicker.
type snapshot struct {
	Version   int             `cbor:"version"`
	Items     []string        `cbor:"items"`
	Spellings map[item]string `cbor:"spellings"`
	LastSeen  []uint64        `cbor:"last_seen"`
	Folds     bool            `cbor:"folds"`
	Rows      weight          `cbor:"rows"`
	Census    storedTrees     `cbor:"census"`
	Paths     storedPaths     `cbor:"paths"`
	Bases     storedTrees     `cbor:"bases"` // one for each id, the two reserved ones included
	UnitPairs [][2]item       `cbor:"unit_pairs"`
	Units     storedTrees     `cbor:"units"`
	Groups    storedGroups    `cbor:"groups"`
	Concepts  []storedConcept `cbor:"concepts"`
	Readout   readout         `cbor:"readout"`
	Samples   []sample        `cbor:"samples"`
	Clock     clock           `cbor:"clock"`
	Evicted   evictions       `cbor:"evicted"`
}

// storedPaths lists the root and the opening, each followed by all that is below it, depth first in order of item.
type storedPaths struct {
	Items    []item   `cbor:"items"`
	Counts   []weight `cbor:"counts"`
	Shares   []weight `cbor:"shares"`
	Children []uint32 `cbor:"children"`
}

// storedTrees lists trees, and then the children of each in turn, in order of item.
type storedTrees struct {
	Counts      []weight `cbor:"counts"`
	Sizes       []uint32 `cbor:"sizes"`
	ChildItems  []item   `cbor:"child_items"`
	ChildCounts []weight `cbor:"child_counts"`
}

// storedGroups lists groups, and then the parts of each in turn.
type storedGroups struct {
	Counts     []weight `cbor:"counts"`
	LastSeen   []uint64 `cbor:"last_seen"`
	Sizes      []uint32 `cbor:"sizes"`
	PartItems  []item   `cbor:"part_items"`
	PartTimes  []uint16 `cbor:"part_times"`
	PartPlaces []uint16 `cbor:"part_places"`
}

type storedConcept struct {
	Items []item `cbor:"items"`
	Rows  weight `cbor:"rows"`
}

// Snapshot implements memory.Memory.
func (m *Memory) Snapshot(w io.Writer) error {
	stored := m.content()
	stored.Spellings = m.vocabulary.spellings
	return memory.Encode(w, stored)
}

// Digest implements memory.Memory.
func (m *Memory) Digest(w io.Writer) error { return memory.Encode(w, m.content()) }

// content returns the stored form without the spellings.
func (m *Memory) content() *snapshot {
	stored := &snapshot{
		Version: snapshotVersion, Items: m.vocabulary.keys, LastSeen: m.vocabulary.lastSeen, Folds: m.vocabulary.folds,
		Rows: m.rows, Census: storeTrees([]*tree{&m.census}), Paths: storePaths(m.paths), Groups: storeGroups(&m.groups),
		Readout: m.readout, Samples: m.samples, Clock: m.clock, Evicted: m.evicted,
	}
	trees := make([]*tree, m.vocabulary.size())
	for x := range trees {
		trees[x] = m.company.base(item(x))
	}
	stored.Bases, trees = storeTrees(trees), trees[:0]
	for _, p := range slices.SortedFunc(maps.Keys(m.company.units), func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.second, b.second))
	}) {
		stored.UnitPairs, trees = append(stored.UnitPairs, [2]item{p.first, p.second}), append(trees, m.company.units[p])
	}
	stored.Units = storeTrees(trees)
	for _, c := range m.concepts.list {
		stored.Concepts = append(stored.Concepts, storedConcept{c.items, c.rows})
	}
	return stored
}

func storePaths(p *paths) storedPaths {
	size := p.nodes + 2
	s := storedPaths{make([]item, 0, size), make([]weight, 0, size), make([]weight, 0, size), make([]uint32, 0, size)}
	var stack []node
	var store func(n node)
	store = func(n node) {
		s.Items, s.Counts = append(s.Items, n.item), append(s.Counts, n.count)
		s.Shares, s.Children = append(s.Shares, n.more.share), append(s.Children, n.more.children)
		bottom := len(stack)
		stack = p.children(&n).appendSorted(stack)
		for i := range int(n.more.children) {
			store(stack[bottom+i])
		}
		stack = stack[:bottom]
	}
	store(p.root)
	store(p.opening)
	return s
}

func storeTrees(trees []*tree) (s storedTrees) {
	size := 0
	for _, t := range trees {
		s.Counts, s.Sizes, size = append(s.Counts, t.count), append(s.Sizes, t.size), size+int(t.size)
	}
	s.ChildItems, s.ChildCounts = make([]item, 0, size), make([]weight, 0, size)
	var children []tally
	for _, t := range trees {
		children = t.children.appendSorted(children[:0])
		for _, child := range children {
			s.ChildItems, s.ChildCounts = append(s.ChildItems, child.item), append(s.ChildCounts, child.count)
		}
	}
	return s
}

func storeGroups(gs *groups) storedGroups {
	s := storedGroups{PartItems: make([]item, 0, gs.parts), PartTimes: make([]uint16, 0, gs.parts), PartPlaces: make([]uint16, 0, gs.parts)}
	for _, g := range gs.list {
		s.Counts, s.LastSeen, s.Sizes = append(s.Counts, g.count), append(s.LastSeen, g.lastSeen), append(s.Sizes, uint32(len(g.parts)))
		for _, p := range g.parts {
			s.PartItems, s.PartTimes = append(s.PartItems, p.item), append(s.PartTimes, p.times)
			s.PartPlaces = append(s.PartPlaces, p.place)
		}
	}
	return s
}
