package pathways

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// response is what one pathway, or the cue itself, brings to a port.
type response struct {
	port, source node // the source is none for the cue's own intensity
	strength     float64
}

type recaller struct {
	memory *Memory
	schema *row.Schema
	query  memory.Query

	cue       []signal
	via       []node
	responses []response
	answer    api.PathwaysAnswer
}

// Recaller implements memory.Memory.
func (m *Memory) Recaller(schema *row.Schema, query memory.Query) memory.Recaller {
	return &recaller{memory: m, schema: schema, query: query, via: make([]node, 0, len(activity))}
}

// Answer implements memory.Recaller.
func (r *recaller) Answer(out *jsontext.Encoder, id string, cue row.Row) error {
	r.answer.ID, r.answer.Responses = id, r.answer.Responses[:0]
	responses := r.respond(cue)
	for _, found := range responses[:min(len(responses), r.query.Top)] {
		answer := api.ChannelResponse{Channel: r.memory.channel(found.port).Name, Strength: found.strength}
		if r.query.Explain {
			answer.Via = r.trace(found)
		}
		r.answer.Responses = append(r.answer.Responses, answer)
	}
	return memory.WriteAnswer(out, &r.answer)
}

// respond returns, strongest first, the ports that a pathway from the cue drives harder than the cue itself does.
func (r *recaller) respond(cue row.Row) []response {
	m, g := r.memory, &r.memory.grid
	r.cue = r.cue[:0]
	for _, v := range cue {
		key, intensity := identify(&r.schema.Fields[v.Field], v)
		if port, known := m.ports[key]; known && intensity > 0 {
			r.cue = append(r.cue, signal{port, intensity})
		}
	}
	slices.SortFunc(r.cue, func(a, b signal) int { return cmp.Compare(a.port, b.port) })

	found := r.responses[:0]
	for _, source := range slices.Compact(r.cue) {
		found = append(found, response{source.port, none, source.intensity})
		g.walk(source.port, r.via, func(l link, _ []node) {
			if strength := source.intensity * l.strength(); g.isPort(l.To) && strength > 0 && !l.failed() {
				found = append(found, response{l.To, source.port, strength})
			}
		})
	}
	r.responses = found

	slices.SortFunc(found, func(a, b response) int {
		return cmp.Or(cmp.Compare(a.port, b.port), cmp.Compare(b.strength, a.strength), cmp.Compare(a.source, b.source))
	})
	found = slices.CompactFunc(found, func(a, b response) bool { return a.port == b.port })
	found = slices.DeleteFunc(found, func(a response) bool { return a.source == none })
	slices.SortFunc(found, func(a, b response) int {
		return cmp.Or(cmp.Compare(b.strength, a.strength), cmp.Compare(a.port, b.port))
	})
	return found
}

// trace returns the neurons that carry a response, in order.
func (r *recaller) trace(found response) (neurons []int) {
	r.memory.grid.walk(found.source, r.via, func(l link, via []node) {
		if l.To == found.port && neurons == nil {
			for _, n := range via {
				neurons = append(neurons, int(n))
			}
		}
	})
	return neurons
}

// Pathways returns the grid, enough to draw it.
func (m *Memory) Pathways(*row.Schema) api.Pathways {
	g := &m.grid
	picture := api.Pathways{
		Side: g.side, Occupancy: float64(g.busy) / float64(g.neurons),
		Neurons: make([]api.Neuron, g.neurons), Ports: make([]api.Port, 0, len(m.ports)), Links: make([]api.Link, 0, g.links),
	}
	for n := range g.neurons {
		home := g.home(n).api()
		picture.Neurons[n] = api.Neuron{Node: int(n), At: home, Axon: home, Dendrite: home}
	}
	for i, c := range g.cells {
		if n := node(i); !g.isPort(n) {
			picture.Neurons[n].Axon, picture.Neurons[n].Dendrite = c.axon.api(), c.dendrite.api()
		} else if held := m.channel(n); !held.vacant() {
			picture.Ports = append(picture.Ports, api.Port{Node: i, Channel: held.Name, At: c.axon.api()})
		}
		for _, l := range c.outputs {
			picture.Links = append(picture.Links, api.Link{From: i, To: int(l.To), Strength: l.strength()})
		}
	}
	slices.SortStableFunc(picture.Links, func(a, b api.Link) int { return cmp.Compare(b.Strength, a.Strength) })
	return picture
}
