// Package pathways is the kind of memory that grows connections between channels that fire together.
//
// Each channel has a port on the edge of a square grid of neurons. When channels fire in one row, the tips of axons
// and dendrites grow along the forces of their activity until a pathway joins the ports. Naps cut the links that
// prove useless. A cue is answered by the ports that its own ports' pathways reach.
package pathways

import (
	"cmp"
	"unsafe"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

const (
	defaultSide = 12
	minSide     = 2  // a pair needs a neuron each way, and one is kept spare
	maxSide     = 64 // a turn of growth visits every neuron, and the listing holds them all
)

// Kind makes pathways memories.
var Kind = memory.Kind{Name: api.KindPathways, Settings: []string{"side"}, Plan: plan, New: newMemory}

func plan(settings api.Settings) (memory.Plan, error) {
	settings.Side = cmp.Or(settings.Side, defaultSide)
	if settings.Side < minSide || settings.Side > maxSide {
		return memory.Plan{}, api.Errorf(api.CodeBadSettings,
			"side is %d; make it from %d to %d, or leave it out for %d", settings.Side, minSide, maxSide, defaultSide).In("side")
	}
	declared := row.Declare(settings.Fields, row.Number, row.Category, row.Code, row.Text, row.Tags, row.Bits)
	for key, fieldType := range declared {
		if fieldType == row.Number {
			declared[key] = row.Intensity
		}
	}
	declared[itemsField] = cmp.Or(declared[itemsField], row.Items)
	return memory.Plan{Settings: settings, Rules: row.Rules{
		Declared:   declared,
		Undeclared: row.Intensity,
		Wanted:     `a list "items", or fields that hold intensities from 0 to 1`,
	}}, nil
}

// Memory is a grid of neurons and the channels at its ports.
type Memory struct {
	grid     grid
	channels []channel // by port, from the first
	rows     uint64
	hand     int // the index in channels at which the search for one to evict goes on

	evictedChannels, evictedLinks int

	ports     map[channelKey]node
	textBytes int // in the channels
	scratch   scratch
}

func newMemory(settings api.Settings) memory.Memory {
	return &Memory{grid: newGrid(settings.Side), ports: map[channelKey]node{}, scratch: scratch{via: make([]node, 0, len(activity))}}
}

// Describe implements memory.Memory. The elements are the links.
func (m *Memory) Describe() memory.Description {
	g := &m.grid
	bytes := len(g.cells)*int(unsafe.Sizeof(cell{})) + g.links*int(unsafe.Sizeof(link{})) +
		len(m.channels)*int(unsafe.Sizeof(channel{})) + m.textBytes
	return memory.Description{
		Size: api.Size{Elements: g.links, Bytes: bytes},
		Counts: memory.Counts{
			"channels": len(m.ports), "neurons": int(g.neurons), "linked_neurons": g.busy, "links": g.links,
			"evicted_channels": m.evictedChannels, "evicted_links": m.evictedLinks,
		},
	}
}
