package pathways

import (
	"cmp"
	"slices"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

const (
	// weakest is the least share of a source's rows in which a partner must fire to keep its link.
	weakest = 0.15
	// trialUses is how many uses a link to a port gets before it is judged.
	trialUses = 8
	// sproutUses is how many uses a port's first neuron gets to find a partner.
	sproutUses = 32
	// idleNaps is how long a channel must be silent to count as idle.
	idleNaps = 16
	// minNapRows keeps a tiny grid with many ports from spending its time on naps.
	minNapRows = 64
	// maxNapRows keeps a large grid from filling with coincidences between naps.
	maxNapRows = 512
	// reserveShare says that a nap leaves one neuron in so many spare, for new pathways to grow on.
	reserveShare = 16
)

// napRows is the number of rows between naps. A row recruits a neuron or two, so it goes with their number.
func (m *Memory) napRows() uint64 { return min(max(uint64(m.grid.neurons), minNapRows), maxNapRows) }

// Nap implements memory.Memory. It cuts the links that have failed, and makes room on a crowded grid.
func (m *Memory) Nap() memory.Swap {
	swap, _ := m.consolidate(m.grid.clone())
	return swap
}

// Sleep implements memory.Memory. It is a nap that first gives up unfinished growth: the links that idle channels
// have not proved, and the progress of spare tips. It is too brief to need a pace.
func (m *Memory) Sleep(pace.Pace) (memory.Swap, memory.Counts) {
	g := m.grid.clone()
	for port := range g.ports() {
		if m.idleness(port) >= 1 {
			g.prune(port, func(l link) bool { return g.ends(l) && l.strength() < weakest })
		}
	}
	for n := range g.cells {
		if g.cells[n].spare() {
			g.retract(node(n))
		}
	}
	return m.consolidate(g)
}

// consolidate tidies a copy of the grid, and returns the swap that puts it in place.
func (m *Memory) consolidate(g *grid) (memory.Swap, memory.Counts) {
	for port := range g.ports() {
		g.dismiss(port)
		g.prune(port, func(l link) bool { return g.isPort(l.To) && l.failed() })
	}
	pruned, busy := m.grid.links-g.links, g.busy
	for port := range g.ports() {
		g.merge(port)
	}
	merged, links := busy-g.busy, g.links
	m.makeRoom(g)
	evicted := links - g.links
	swap := func() {
		m.grid = *g
		m.evictedLinks += evicted
	}
	return swap, memory.Counts{"pruned_links": pruned, "merged_neurons": merged, "evicted_links": evicted}
}

// idleness is how long a channel has been silent, in units of idleNaps.
func (m *Memory) idleness(port node) float64 {
	return float64(m.rows-m.channel(port).Fired) / float64(idleNaps*m.napRows())
}

func (l link) failed() bool { return l.Used >= trialUses && l.Good < weakest*l.Used }

// ends says whether a link ends its branch, at a port or at a neuron with no output.
func (g *grid) ends(l link) bool { return g.isPort(l.To) || len(g.cells[l.To].outputs) == 0 }

// prune cuts the doomed links of the tree under a cell, leaves first, and the branches that then lead nowhere.
func (g *grid) prune(from node, doomed func(link) bool) {
	for i, l := range slices.Backward(g.cells[from].outputs) {
		deadEnd := false
		if !g.isPort(l.To) {
			g.prune(l.To, doomed)
			deadEnd = g.ends(l) && (!g.isPort(from) || l.Used >= sproutUses)
		}
		if deadEnd || doomed(l) {
			g.cut(from, i)
		}
	}
}

// merge frees each neuron of the tree under a cell whose outputs fit on its parent neuron or on an elder sibling.
func (g *grid) merge(from node) {
	for i, l := range slices.Backward(g.cells[from].outputs) {
		child := l.To
		if g.isPort(child) {
			continue
		}
		g.merge(child)
		if heir := g.heir(from, i); heir != none {
			outputs := g.cells[child].outputs
			g.cells[child].outputs = nil
			g.cut(from, i)
			g.cells[heir].outputs = append(g.cells[heir].outputs, outputs...)
		}
	}
}

// heir returns a neuron that can take over from a cell's i-th child, if there is one. If that is a sibling, its
// link takes the better of the two's tallies.
func (g *grid) heir(from node, i int) node {
	links := g.cells[from].outputs
	room := maxOutputs - len(g.cells[links[i].To].outputs)
	if !g.isPort(from) && len(links)-1 <= room {
		return from
	}
	for j, elder := range links[:i] {
		if !g.isPort(elder.To) && len(g.cells[elder.To].outputs) <= room {
			if links[i].strength() > elder.strength() {
				links[j].Used, links[j].Good = links[i].Used, links[i].Good
			}
			return elder.To
		}
	}
	return none
}

// makeRoom cuts the ends of branches until the reserve is spare. The weak, the faint and the idle go first.
func (m *Memory) makeRoom(g *grid) {
	limit := int(g.neurons) - max(1, int(g.neurons)/reserveShare)
	if g.busy <= limit {
		return
	}
	type end struct {
		source, to node
		worth      float64
	}
	var ends []end
	for port := range g.ports() {
		scale := m.channel(port).Peak / (1 + m.idleness(port))
		g.walk(port, nil, func(l link, _ []node) {
			if g.ends(l) {
				ends = append(ends, end{port, l.To, scale * l.strength()})
			}
		})
	}
	slices.SortStableFunc(ends, func(a, b end) int { return cmp.Compare(a.worth, b.worth) })
	for _, e := range ends {
		if g.busy <= limit {
			return
		}
		g.prune(e.source, func(l link) bool { return l.To == e.to })
		g.merge(e.source)
	}
}

// Configure implements memory.Memory. It drops the channels of ignored fields, with their links.
func (m *Memory) Configure(_ api.Settings, schema *row.Schema) memory.Swap {
	dropped := map[node]bool{}
	for key, port := range m.ports {
		if i, ok := schema.Index(key.Field); ok && schema.Fields[i].Type == row.Ignore {
			dropped[port] = true
		}
	}
	if len(dropped) == 0 {
		return func() {}
	}
	g := m.grid.clone()
	for port := range g.ports() {
		if dropped[port] {
			g.dismiss(port)
			g.release(port)
		}
		g.prune(port, func(l link) bool { return dropped[l.To] })
	}
	return func() {
		m.grid = *g
		for port := range dropped {
			m.assign(port, channel{})
		}
	}
}
