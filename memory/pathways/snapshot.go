package pathways

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

const snapshotVersion = 1

type snapshot struct {
	Version         int       `cbor:"version"`
	Side            int       `cbor:"side"`
	Rows            uint64    `cbor:"rows"`
	Hand            int       `cbor:"hand"`
	EvictedChannels int       `cbor:"evicted_channels"`
	EvictedLinks    int       `cbor:"evicted_links"`
	Channels        []channel `cbor:"channels"`
	Tips            [][2]spot `cbor:"tips"`    // by neuron: the axon's and the dendrite's
	Outputs         [][]link  `cbor:"outputs"` // by node
}

func (s *snapshot) lists() []memory.List {
	return []memory.List{memory.SliceAt("channels", &s.Channels), memory.SliceAt("tips", &s.Tips), memory.SliceAt("outputs", &s.Outputs)}
}

func (m *Memory) snapshot() snapshot {
	s := snapshot{
		Version: snapshotVersion, Side: m.grid.side, Rows: m.rows, Hand: m.hand,
		EvictedChannels: m.evictedChannels, EvictedLinks: m.evictedLinks, Channels: m.channels,
	}
	for n, c := range m.grid.cells {
		s.Outputs = append(s.Outputs, c.outputs)
		if !m.grid.isPort(node(n)) {
			s.Tips = append(s.Tips, [2]spot{c.axon, c.dendrite})
		}
	}
	return s
}

// Snapshot implements memory.Memory.
func (m *Memory) Snapshot(w io.Writer, p pace.Pace) error {
	return memory.EncodeWithLists(w, m.snapshot(), (*snapshot).lists, p)
}

// Digest implements memory.Memory.
func (m *Memory) Digest(w io.Writer) error {
	s := m.snapshot()
	s.Channels = slices.Clone(s.Channels)
	for i := range s.Channels {
		s.Channels[i].Name = ""
	}
	return memory.Encode(w, s)
}

// Restore implements memory.Memory.
func (m *Memory) Restore(_ *row.Schema, data []byte, p pace.Pace) error {
	s, err := memory.DecodeWithLists(data, snapshotVersion, (*snapshot).lists, p)
	if err != nil {
		return fmt.Errorf("decode pathways: %w", err)
	}
	if s.Side != m.grid.side || len(s.Channels) > m.maxPorts() || s.Hand < 0 || s.Hand >= max(1, len(s.Channels)) {
		return errors.New("the pathways snapshot does not fit the memory's side")
	}
	m.rows, m.hand, m.evictedChannels, m.evictedLinks = s.Rows, s.Hand, s.EvictedChannels, s.EvictedLinks
	for i, c := range s.Channels {
		if _, taken := m.ports[c.Key]; taken || c.Fired > s.Rows || !within(c.Peak, 1) {
			return fmt.Errorf("channel %d of the pathways snapshot is invalid", i)
		}
		m.assign(m.freePort(), c)
	}
	return m.grid.restore(s.Tips, s.Outputs)
}

// within says whether x is a number from 0 to limit.
func within(x, limit float64) bool { return x >= 0 && x <= limit }

// restore wires a grid that has its ports. It grows each tree from its root and then adds the waiting neurons,
// so that only a wiring that could have grown is accepted.
func (g *grid) restore(tips [][2]spot, outputs [][]link) error {
	if len(outputs) != len(g.cells) || len(tips) != min(int(g.neurons), len(g.cells)) {
		return errors.New("the pathways snapshot has the wrong number of cells")
	}
	for port := range g.ports() {
		if err := g.restoreTree(port, 0, outputs); err != nil {
			return err
		}
	}
	for n, tip := range tips {
		c, links := &g.cells[n], outputs[n]
		c.axon, c.dendrite = tip[0], tip[1]
		for _, coordinate := range [...]float64{c.axon.X, c.axon.Y, c.dendrite.X, c.dendrite.Y} {
			if !within(coordinate, g.width()) {
				return fmt.Errorf("neuron %d of the pathways snapshot reaches outside the grid", n)
			}
		}
		if c.inputs > 0 || len(links) == 0 {
			continue
		}
		if len(links) > 1 || !g.couldGrow(node(n), links[0]) || !g.isPort(links[0].To) || g.cells[links[0].To].waiting != none {
			return fmt.Errorf("neuron %d of the pathways snapshot has outputs but no input", n)
		}
		g.connect(node(n), links[0])
	}
	return nil
}

func (g *grid) restoreTree(from node, depth int, outputs [][]link) error {
	for _, l := range outputs[from] {
		if depth >= len(activity) || !g.couldGrow(from, l) {
			return fmt.Errorf("the link from %d to %d in the pathways snapshot is invalid", from, l.To)
		}
		g.connect(from, l)
		if !g.isPort(l.To) {
			if err := g.restoreTree(l.To, depth+1, outputs); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *grid) couldGrow(from node, l link) bool {
	const mostUses = 2 / forgetting // twice what tallies tend to, which leaves room for rounding
	return l.To >= 0 && int(l.To) < len(g.cells) && g.accepts(from, l.To) && within(l.Used, mostUses) && within(l.Good, l.Used)
}
