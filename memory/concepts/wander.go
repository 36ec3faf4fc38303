package concepts

import (
	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory/terminal"
)

// maxWalkBytes ends a walk over very long items, before its reply outgrows a request.
const maxWalkBytes = 16 << 20

// fork holds the ways on from a context, in order of item. The way vacant leads to the link.
type fork struct {
	items  []item
	counts []uint32
}

// Wander walks along the path trees at the learned frequencies, from the start of a row or from the given items.
// It stops where a row ends.
func (m *Memory) Wander(request api.Wander) (api.Walk, error) {
	if !m.ordered {
		return api.Walk{}, api.Errorf(api.CodeWrongKind, `this memory holds sets, which have no order to walk in; wander needs "ordered": true`)
	}
	from := make([]item, len(request.From))
	for i, symbol := range request.From {
		var known bool
		if from[i], known = m.vocabulary.lookUp(symbol.String()); !known {
			from[i] = item(m.vocabulary.size())
		}
	}
	w := walker{paths: m.paths, signs: terminal.NewSigns(request), forks: map[*node]fork{}}
	walk := api.Walk{Path: []api.Symbol{}}
	at := m.paths.after(from)
	for bytes := 0; len(walk.Path) < request.Steps && bytes < maxWalkBytes; {
		x := w.choose(&at)
		if x == rowEnd {
			break
		}
		m.paths.step(&at, x, 0)
		text := m.vocabulary.spell(x)
		walk.Path, bytes = append(walk.Path, api.TextSymbol(text)), bytes+len(text)
	}
	walk.Signs = w.signs.Used()
	return walk, nil
}

type walker struct {
	paths *paths
	signs *terminal.Signs
	forks map[*node]fork
}

// choose picks the next item in the longest context, following links for the sightings that sleep has re-based.
// It returns rowEnd if there is no way on, or no sign left.
func (w *walker) choose(at *context) item {
	for depth := at.depth; depth > 0; depth-- {
		f := w.fork(at.nodes[depth], depth)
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

func (w *walker) fork(n *node, depth int) fork {
	f, known := w.forks[n]
	if known {
		return f
	}
	ways := w.paths.children(n).appendSorted(nil)
	if rest := linked(n, ways); rest > 0 && depth > 1 {
		ways = append(ways, node{item: vacant, count: rest})
	}
	for _, way := range ways {
		f.items, f.counts = append(f.items, way.item), append(f.counts, uint32(way.count))
	}
	w.forks[n] = f
	return f
}
