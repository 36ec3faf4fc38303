package pathways

import (
	"iter"
	"math"
	"slices"

	"github.com/basindb/basin/api"
)

const (
	maxOutputs = 4 // links that a neuron or a port sends

	// forgetting is the share of a link's tallies that one full use displaces, so they cover about 100 uses.
	forgetting = 0.01
	// doubt is the number of vain uses that a link's strength presumes, so that one coincidence counts for little.
	doubt = 4

	goldenRatio = math.Phi - 1 // steps of this share of the perimeter spread any number of ports evenly
)

// node numbers a cell: first the neurons, row by row, and then the ports.
type node int32

const none node = -1

// spot is a place on the grid's square.
type spot struct {
	X float64 `cbor:"x"`
	Y float64 `cbor:"y"`
}

func (s spot) api() api.Spot { return api.Spot{X: s.X, Y: s.Y} }

// link is a grown connection.
type link struct {
	To   node    `cbor:"to"`
	Used float64 `cbor:"used"` // rows in which it carried spikes
	Good float64 `cbor:"good"` // those in which a retrograde messenger came back
}

// strength is how strongly the link's far side fires when its near side does, from 0 to below 1.
func (l link) strength() float64 { return l.Good / (l.Used + doubt) }

// tally counts a row of the given weight, in which the far side echoed the source by a share from 0 to 1.
func (l *link) tally(weight, echo float64) {
	kept := 1 - float64(forgetting*weight)
	l.Used = float64(l.Used*kept) + weight
	l.Good = float64(l.Good*kept) + float64(weight*echo)
}

// cell is a neuron or a port. A port's tips never move.
type cell struct {
	axon, dendrite spot
	outputs        []link
	inputs         int32 // at most 1 for a neuron
	waiting        node  // of a port: the neuron that links to it and has no input yet
}

func (c *cell) spare() bool   { return c.inputs == 0 && len(c.outputs) == 0 }
func (c *cell) hasRoom() bool { return len(c.outputs) < maxOutputs }

// grid holds the wiring. A neuron takes one input, so each port is the root of a tree of neurons, whose leaves
// link to the ports of its partners. Any other neuron is spare, or waits at one port for a tree to reach it.
type grid struct {
	side    int
	neurons node   // how many there are, and so the first port
	stride  node   // from one recruit to the next
	cells   []cell // nil until the first port is added
	busy    int    // neurons with a link
	links   int
}

func newGrid(side int) grid {
	return grid{side: side, neurons: node(side * side), stride: scatter(side)}
}

func (g *grid) clone() *grid {
	copied := *g
	copied.cells = slices.Clone(g.cells)
	for i := range copied.cells {
		copied.cells[i].outputs = slices.Clone(g.cells[i].outputs)
	}
	return &copied
}

func (g *grid) isPort(n node) bool { return n >= g.neurons }

func (g *grid) ports() iter.Seq[node] {
	return func(yield func(node) bool) {
		for port := g.neurons; int(port) < len(g.cells); port++ {
			if !yield(port) {
				return
			}
		}
	}
}

// width is the length of the square's edge.
func (g *grid) width() float64 { return float64(g.side + 1) }

// home returns where a neuron's body or a port lies.
func (g *grid) home(n node) spot {
	if !g.isPort(n) {
		return spot{float64(1 + int(n)%g.side), float64(1 + int(n)/g.side)}
	}
	_, turn := math.Modf(float64(float64(n-g.neurons) * goldenRatio))
	edge, part := math.Modf(float64(4 * turn))
	width := g.width()
	along := float64(part * width)
	return [...]spot{{along, 0}, {width, along}, {width - along, width}, {0, width - along}}[int(edge)]
}

// addPort adds a port, and before the first one the neurons.
func (g *grid) addPort() node {
	port := max(node(len(g.cells)), g.neurons)
	g.cells = slices.Grow(g.cells, int(port)+1-len(g.cells))
	for n := node(len(g.cells)); n <= port; n++ {
		g.cells = append(g.cells, cell{axon: g.home(n), dendrite: g.home(n), waiting: none})
	}
	return port
}

// accepts says whether both ends have room for a link.
func (g *grid) accepts(from, to node) bool {
	return g.cells[from].hasRoom() && (g.isPort(to) || g.cells[to].inputs == 0)
}

// connect adds a link that the grid accepts.
func (g *grid) connect(from node, l link) {
	sender, receiver := &g.cells[from], &g.cells[l.To]
	if !g.isPort(from) && sender.spare() {
		g.busy++
		receiver.waiting = from
	}
	if !g.isPort(l.To) {
		if receiver.spare() {
			g.busy++
		} else {
			g.cells[receiver.outputs[0].To].waiting = none
		}
	}
	sender.outputs = append(sender.outputs, l)
	receiver.inputs++
	g.links++
}

// cut removes a cell's i-th output, and all that hangs from it.
func (g *grid) cut(from node, i int) {
	sender := &g.cells[from]
	to := sender.outputs[i].To
	sender.outputs = slices.Delete(sender.outputs, i, i+1)
	g.cells[to].inputs--
	g.links--
	if !g.isPort(to) {
		g.release(to)
	}
}

// release cuts the outputs of a cell. A neuron, which must have no input, becomes spare.
func (g *grid) release(n node) {
	c := &g.cells[n]
	for len(c.outputs) > 0 {
		g.cut(n, 0)
	}
	if !g.isPort(n) {
		g.retract(n)
		g.busy--
	}
}

func (g *grid) retract(n node) { g.cells[n].axon, g.cells[n].dendrite = g.home(n), g.home(n) }

// dismiss releases the neuron that waits at a port, if there is one.
func (g *grid) dismiss(port node) {
	if c := &g.cells[port]; c.waiting != none {
		g.release(c.waiting)
		c.waiting = none
	}
}

// walk visits the links of the tree under a cell, parents first. Via lists the neurons from the root to the link,
// and holds only during the visit.
func (g *grid) walk(from node, via []node, visit func(l link, via []node)) {
	for _, l := range g.cells[from].outputs {
		visit(l, via)
		if !g.isPort(l.To) {
			g.walk(l.To, append(via, l.To), visit)
		}
	}
}
