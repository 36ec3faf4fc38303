package concepts

import (
	"slices"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
)

const (
	// maxShownNodes bounds the nodes below the bases in one reply.
	maxShownNodes = 20_000
	// A long item counts as one more node for every so many bytes.
	bytesPerShownNode = 64
)

// Trees lists the trees down to depth levels below their bases, the commonest base first. With a base it lists
// only that one, if the memory knows it. A sequence memory shows its path trees. A set memory shows its company
// trees, in which a child with children of its own is a refined unit.
func (m *Memory) Trees(base string, depth int, page memory.Page) (api.TreeList, error) {
	if depth < 0 || depth > maxContext {
		return api.TreeList{}, api.Errorf(api.CodeBadRequest, "depth must be from 0 to %d", maxContext).In("depth")
	}
	var bases []tally
	if base == "" {
		bases = m.census.children.ranked()
	} else if x, known := m.vocabulary.lookUp(base); known {
		bases = []tally{{item: x, count: m.census.children.count(x)}}
	}
	list := api.TreeList{Trees: []api.Tree{}, Total: len(bases)}
	bases = memory.Cut(bases, page)
	room := maxShownNodes
	for i, b := range bases {
		shown, used := m.showTree([]item{b.item}, b.count, depth, room/(len(bases)-i))
		list.Trees, room = append(list.Trees, shown), room-used
	}
	return list, nil
}

// showTree shows the node of a run, with at most room nodes below it, and returns how many those are. The
// children take up to half the room if there are levels below them, and share the rest by their counts.
func (m *Memory) showTree(run []item, count weight, depth, room int) (shown api.Tree, used int) {
	shown = api.Tree{Item: m.vocabulary.spell(run[len(run)-1]), Count: count.rounded()}
	var children []tally
	if m.ordered {
		children = m.pathChildren(run, &shown)
	} else {
		children = m.companyChildren(run)
	}
	own := min(depth, 1) * room
	if depth > 1 {
		own -= room / 2
	}
	n, counts := 0, uint64(0)
	for ; n < len(children); n++ {
		cost := 1 + len(m.vocabulary.spell(children[n].item))/bytesPerShownNode
		if used+cost > own {
			break
		}
		used, counts = used+cost, counts+uint64(children[n].count)
	}
	shown.More = len(children) - n
	for _, child := range children[:n] {
		share := uint64(room-used) * uint64(child.count) / counts
		branch, below := m.showTree(append(run, child.item), child.count, depth-1, int(share))
		shown.Children, used, counts = append(shown.Children, branch), used+below, counts-uint64(child.count)
	}
	return shown, used
}

// pathChildren returns the children of a run, commonest first, and notes its ends and its link.
func (m *Memory) pathChildren(run []item, shown *api.Tree) (children []tally) {
	n := m.paths.find(run)
	if n == nil {
		return nil
	}
	ranked := m.paths.children(n).ranked()
	for _, child := range ranked {
		if child.item == rowEnd {
			shown.Ends = child.count.rounded()
		} else {
			children = append(children, tally{item: child.item, count: child.count})
		}
	}
	if len(run) > maxContext || linked(n, ranked) == 0 {
		return children
	}
	for link := run[1:]; len(link) > 0 && shown.Link == nil; link = link[1:] {
		if target := m.paths.find(link); target != nil && (len(link) == 1 || target.more.children > 0) {
			shown.Link = m.vocabulary.spellAll(link)
		}
	}
	return children
}

// companyChildren returns the children of a base or a unit, commonest first.
func (m *Memory) companyChildren(run []item) []tally {
	if len(run) == 1 {
		return m.company.base(run[0]).children.ranked()
	}
	if unit := m.company.units[pair{slices.Min(run), slices.Max(run)}]; len(run) == 2 && unit != nil {
		return unit.children.ranked()
	}
	return nil
}
