package pathways

import (
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/row"
)

const (
	// maxTurns and maxSinks bound the growth that one row causes: so many of its channels grow, each towards so
	// many others. A wider row grows for a sample of its channels, but tallies the links of them all.
	maxTurns = 8
	maxSinks = 8

	// peakRetention is what remains of a channel's peak each time it fires, so that one outlier wears off.
	peakRetention = 0.999
	// lowestPeak keeps a channel that has only hummed so far from being heard at full weight.
	lowestPeak = 0.125
)

// scratch is what Learn reuses from row to row.
type scratch struct {
	signals   []signal
	intensity []float64 // by node, and zero between rows
	met       []bool    // by node, and false between turns
	reached   []node
	via       []node
	turn      turn
}

// Learn implements memory.Memory. Each active channel takes a turn as the source, with the others as its sinks.
func (m *Memory) Learn(schema *row.Schema, r row.Row) (napDue bool) {
	m.rows++
	signals := m.sense(schema, r)
	s := &m.scratch
	if missing := len(m.grid.cells) - len(s.intensity); missing > 0 {
		s.intensity = append(s.intensity, make([]float64, missing)...)
		s.met = append(s.met, make([]bool, missing)...)
	}
	for _, active := range signals {
		s.intensity[active.port] = active.intensity
	}

	random := exact.Stream(exact.Mix(m.rows))
	first, turns := random.IntN(len(signals)), 0
	for i := range signals {
		source := signals[(first+i)%len(signals)]
		weight := m.channel(source.port).weigh(source.intensity)
		m.reinforce(source.port, source.intensity, weight)
		if turns < maxTurns && random.Float64() < weight {
			turns++
			m.reach(source, signals, &random)
		}
	}

	for _, active := range signals {
		s.intensity[active.port] = 0
	}
	return m.rows%m.napRows() == 0
}

// weigh notes an intensity, and returns how much a row counts, up to 1, in which the channel fires so. That is
// relative to the channel's peak, so a quiet channel learns as fast as a loud one. The fourth power keeps a hum
// in every row from outweighing the few rows in which the channel really fires.
func (c *channel) weigh(intensity float64) float64 {
	c.Peak = max(intensity, c.Peak*peakRetention, lowestPeak)
	share := intensity / c.Peak
	return float64(share * share * share * share)
}

// echo is how fully a sink fires along with a source, from 0 to 1.
func echo(sink, source float64) float64 { return min(sink, source) / source }

// reinforce sends the source's spikes down the tree under a cell, and tallies on each link the retrograde
// messenger that comes back from the sinks. It returns the strongest.
func (m *Memory) reinforce(from node, source, weight float64) (strongest float64) {
	outputs := m.grid.cells[from].outputs
	for i, l := range outputs {
		var messenger float64
		if m.grid.isPort(l.To) {
			messenger = echo(m.scratch.intensity[l.To], source)
		} else {
			messenger = m.reinforce(l.To, source, weight)
		}
		outputs[i].tally(weight, messenger)
		strongest = max(strongest, messenger)
	}
	return strongest
}

// reach grows the source's tree towards the sinks that it does not reach yet. A source that reaches them all is
// sated, and nothing moves.
func (m *Memory) reach(source signal, signals []signal, random *exact.Stream) {
	g, s := &m.grid, &m.scratch
	t := &s.turn
	t.begin(g, random)
	t.addAxon(g, source.port, 0)
	s.reached = append(s.reached[:0], source.port)
	g.walk(source.port, s.via, func(l link, via []node) {
		if g.isPort(l.To) {
			s.reached = append(s.reached, l.To)
		} else {
			t.addAxon(g, l.To, len(via)+1)
		}
	})

	for _, port := range s.reached {
		s.met[port] = true
	}
	first := random.IntN(len(signals))
	for i, sinks := 0, 0; i < len(signals) && sinks < maxSinks; i++ {
		sink := signals[(first+i)%len(signals)]
		if e := echo(sink.intensity, source.intensity); !s.met[sink.port] && e >= weakest {
			t.addSink(g, sink.port, e)
			sinks++
		}
	}
	for _, port := range s.reached {
		s.met[port] = false
	}

	if len(t.dendrites) > 0 {
		g.grow(source.port, t)
	}
}
