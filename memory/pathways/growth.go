package pathways

import (
	"iter"
	"math"
	"math/big"

	"github.com/basindb/basin/internal/exact"
)

const (
	// growthRate is a tip's step, in spacings of neurons, when a fully active emitter is the grid's width away.
	growthRate = 1
	// meanStepLimit, in widths of the grid, bounds a step and so how far a tip can touch. Shorter steps learn more
	// slowly, and longer ones link more coincidences.
	meanStepLimit = 0.18
	// softening is the distance within which a pull grows no further.
	softening = 0.5
	// maxRecruits bounds the spare neurons that move in a turn, so that a large grid learns as fast as a small one.
	maxRecruits = 32
)

// emitter is an active tip, which pulls the tips of the opposite kind.
type emitter struct {
	node     node
	at       spot
	activity float64
}

// touch is a tip within reach of an emitter: a link that could be made.
type touch struct {
	from, to node
	distance float64
}

func (t touch) closer(other touch) touch {
	if other.distance < t.distance {
		return other
	}
	return t
}

// turn holds the emitters while one channel is the source. Their places are those at the start of the turn.
type turn struct {
	axons     []emitter // of the source and of the neurons that it fired, if they have room for a link
	dendrites []emitter // of the unmet sinks, and of the neurons that wait at them
	vacant    []emitter // of the unmet sinks at which no neuron waits
	stepLimit float64
}

// begin starts a turn. Its step limit is drawn from half to one and a half times the mean, because equal steps
// towards two opposed ports would cancel for ever.
func (t *turn) begin(g *grid, random *exact.Stream) {
	t.axons, t.dendrites, t.vacant = t.axons[:0], t.dendrites[:0], t.vacant[:0]
	t.stepLimit = (0.5 + random.Float64()) * meanStepLimit * g.width()
}

// addSink adds the port of a channel that fired with the source, yet got no spike from it.
func (t *turn) addSink(g *grid, port node, echo float64) {
	sink := emitter{port, g.cells[port].dendrite, echo}
	t.dendrites = append(t.dendrites, sink)
	if waiting := g.cells[port].waiting; waiting == none {
		t.vacant = append(t.vacant, sink)
	} else { // the sink's retrograde messenger fires it
		t.dendrites = append(t.dendrites, emitter{waiting, g.cells[waiting].dendrite, float64(echo * activity[1])})
	}
}

// addAxon adds a cell that fires at the given depth, unless it is full or too faint to fire another neuron.
func (t *turn) addAxon(g *grid, n node, depth int) {
	if g.cells[n].hasRoom() && depth+1 < len(activity) {
		t.axons = append(t.axons, emitter{n, g.cells[n].axon, activity[depth]})
	}
}

// grow moves the tips that the turn concerns, and makes up to three links: the closest touch of a spare dendrite,
// of a spare axon, and of any other tip. So a row recruits few neurons, however many come near.
func (g *grid) grow(source node, t *turn) {
	nothing := touch{distance: math.Inf(1)}
	sprout, anchor, bridge := nothing, nothing, nothing

	// Spare neurons answer ports alone, and only those that have no neuron growing for them.
	bare := len(t.axons) == 1 && t.axons[0].node == source
	if bare || len(t.vacant) > 0 {
		for n := range g.recruits(source) {
			if bare {
				sprout = sprout.closer(g.growDendrite(n, t.axons, t.stepLimit))
			}
			anchor = anchor.closer(g.growAxon(n, t.vacant, t.stepLimit))
		}
	}
	for _, fired := range t.axons {
		if fired.node != source {
			bridge = bridge.closer(g.growAxon(fired.node, t.dendrites, t.stepLimit))
		}
	}
	for _, fired := range t.dendrites {
		if !g.isPort(fired.node) {
			bridge = bridge.closer(g.growDendrite(fired.node, t.axons, t.stepLimit))
		}
	}

	for _, won := range [...]touch{sprout, anchor, bridge} {
		if won != nothing && g.accepts(won.from, won.to) {
			g.connect(won.from, link{To: won.to})
		}
	}
}

// recruits yields the spare neurons that answer a source: all over the grid, and the same ones from turn to turn
// while they stay spare, so that their steps add up.
func (g *grid) recruits(source node) iter.Seq[node] {
	return func(yield func(node) bool) {
		n := source % g.neurons
		for visited, found := node(0), 0; visited < g.neurons && found < maxRecruits; visited++ {
			if n += g.stride; n >= g.neurons {
				n -= g.neurons
			}
			if g.cells[n].spare() {
				if found++; !yield(n) {
					return
				}
			}
		}
	}
}

// scatter returns a step that visits every neuron of a grid once, with any few in a row far apart. It moves by
// about the shares of the width and the height that fill a square most evenly.
func scatter(side int) node {
	const plastic = 1.324717957244746 // the golden ratio's counterpart in two dimensions
	across, down := int(float64(side)/plastic), int(float64(side)/(plastic*plastic))
	for new(big.Int).GCD(nil, nil, big.NewInt(int64(across)), big.NewInt(int64(side))).Int64() != 1 {
		across--
	}
	return node(down*side + across)
}

func (g *grid) growAxon(n node, dendrites []emitter, stepLimit float64) touch {
	to, distance := g.advance(&g.cells[n].axon, dendrites, stepLimit)
	return touch{n, to, distance}
}

func (g *grid) growDendrite(n node, axons []emitter, stepLimit float64) touch {
	from, distance := g.advance(&g.cells[n].dendrite, axons, stepLimit)
	return touch{from, n, distance}
}

// advance moves a tip along the sum of the emitters' inverse-square pulls. If that step would reach the nearest
// emitter, the tip stays, and advance returns the emitter and its distance. Otherwise the distance is infinite.
func (g *grid) advance(tip *spot, emitters []emitter, stepLimit float64) (touched node, distance float64) {
	var force spot
	touched, distance = none, math.Inf(1)
	for _, e := range emitters {
		dx, dy := e.at.X-tip.X, e.at.Y-tip.Y
		d := length(dx, dy)
		if d < distance {
			touched, distance = e.node, d
		}
		d = max(d, softening)
		pull := e.activity / (d * d * d)
		force.X += float64(pull * dx)
		force.Y += float64(pull * dy)
	}
	width, strength := g.width(), length(force.X, force.Y)
	step := min(growthRate*width*width*strength, stepLimit)
	if step >= distance {
		return touched, distance
	}
	if step > 0 {
		scale := step / strength
		tip.X = min(max(tip.X+float64(scale*force.X), 0), width)
		tip.Y = min(max(tip.Y+float64(scale*force.Y), 0), width)
	}
	return none, math.Inf(1)
}

func length(x, y float64) float64 { return math.Sqrt(float64(x*x) + float64(y*y)) }
