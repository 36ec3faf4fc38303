package concepts

import (
	"slices"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory/terminal"
)

// maxWalkBytes ends a walk over very long items, before its reply outgrows a request.
const maxWalkBytes = 16 << 20

// Wander walks along the path trees at the learned frequencies, from the start of a row or from the given items.
// It stops where a row ends.
func (m *Memory) Wander(request api.Wander) (api.Walk, error) {
	if !m.ordered {
		return api.Walk{}, api.Errorf(api.CodeWrongKind, `this memory holds sets, which have no order to walk in; wander needs "ordered": true`)
	}
	w := walker{paths: m.paths, signs: terminal.NewSigns(request), forks: map[forkKey]fork{}, linking: map[*node]map[item][]*node{}}
	for _, symbol := range request.From {
		x, known := m.vocabulary.lookUp(symbol.String())
		if !known {
			x = item(m.vocabulary.size())
		}
		w.history = append(w.history, x)
	}
	w.at = m.paths.after(w.history)
	w.reach = w.at.depth
	walk := api.Walk{Path: []api.Symbol{}}
	for bytes := 0; len(walk.Path) < request.Steps && bytes < maxWalkBytes; {
		x := w.choose()
		if x == rowEnd {
			break
		}
		m.paths.step(&w.at, x, 0)
		w.history, w.reach = append(w.history, x), min(w.reach+1, maxContext)
		text := m.vocabulary.spell(x)
		walk.Path, bytes = append(walk.Path, api.TextSymbol(text)), bytes+len(text)
	}
	walk.Signs = w.signs.Used()
	return walk, nil
}

// walker is the state of one walk.
type walker struct {
	paths   *paths
	signs   *terminal.Signs
	history []item
	at      context
	reach   int // how deep the context would be if nothing had been re-based

	forks   map[forkKey]fork
	linking map[*node]map[item][]*node // by parent and child
}

// fork holds the ways on from a context, in order of item. The way vacant leads to the link.
type fork struct {
	items  []item
	counts []uint32
}

type forkKey struct {
	context *node
	byLink  bool
}

// choose picks the next item in the longest context, following links for the sightings that sleep has re-based.
// It returns rowEnd if there is no way on, or no sign left.
func (w *walker) choose() item {
	for depth := w.at.depth; depth > 0; depth-- {
		f := w.fork(depth)
		branch, ok := w.signs.Choose(f.counts)
		if !ok {
			break
		}
		if x := f.items[branch]; x != vacant {
			return x
		}
	}
	return rowEnd
}

// fork returns the ways on from the context of the given depth. A walk that has come by a link takes only the
// sightings that were re-based here, and not those that longer contexts still hold, or it would count them twice.
func (w *walker) fork(depth int) fork {
	key := forkKey{w.at.nodes[depth], depth < w.reach}
	f, known := w.forks[key]
	if known {
		return f
	}
	ways := w.paths.children(key.context).appendSorted(nil)
	rest := linked(key.context, ways)
	for _, way := range ways {
		f.items, f.counts = append(f.items, way.item), append(f.counts, uint32(way.count))
	}
	if rest > 0 && depth > 1 {
		f.items, f.counts = append(f.items, vacant), append(f.counts, uint32(rest))
	}
	if key.byLink {
		rebased := slices.Clone(f.counts)
		for _, longer := range w.linkingTo(w.history[len(w.history)-depth:]) {
			for _, child := range w.paths.children(longer).hashed() {
				if i, found := slices.BinarySearch(f.items[:len(ways)], child.item); found {
					rebased[i] -= min(rebased[i], uint32(child.count))
				}
			}
		}
		if slices.ContainsFunc(rebased, func(count uint32) bool { return count > 0 }) {
			f.counts = rebased
		}
	}
	w.forks[key] = f
	return f
}

// linkingTo returns the nodes with children that have the run as their link. They are found a family at a time:
// what links to a child is a child of what links to its parent.
func (w *walker) linkingTo(run []item) []*node {
	if len(run) == 0 {
		return slices.Collect(w.paths.bases)
	}
	parent := w.paths.find(run[:len(run)-1])
	byChild, known := w.linking[parent]
	if !known {
		byChild = map[item][]*node{}
		for _, longer := range w.linkingTo(run[:len(run)-1]) {
			children := w.paths.children(longer).hashed()
			for i := range children {
				if child := &children[i]; child.more.children > 0 {
					byChild[child.item] = append(byChild[child.item], child)
				}
			}
		}
		w.linking[parent] = byChild
	}
	return byChild[run[len(run)-1]]
}
