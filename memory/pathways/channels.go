package pathways

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/basindb/basin/row"
)

const (
	itemsField = "items" // its elements are channels under their own names

	// unlinkedPorts is the least number of ports, beyond those that the neurons could link, for channels that have
	// no link yet.
	unlinkedPorts = 1024
	// maxValueBytes is how much of an item, tag or category a channel keeps.
	maxValueBytes = 256
)

// channelKey identifies a channel by a field's folded name and, unless that holds an intensity, one of its values.
type channelKey struct {
	Field string `cbor:"field"`
	Value string `cbor:"value"`
}

func (k channelKey) compare(other channelKey) int {
	return cmp.Or(strings.Compare(k.Field, other.Field), strings.Compare(k.Value, other.Value))
}

// channel is what a port stands for. The zero value marks a port whose field has been dropped.
type channel struct {
	Key   channelKey `cbor:"key"`
	Name  string     `cbor:"name"`  // as first spelled
	Peak  float64    `cbor:"peak"`  // its highest recent intensity
	Fired uint64     `cbor:"fired"` // the last row in which it did
}

func (c *channel) vacant() bool { return c.Key == channelKey{} }
func (c *channel) bytes() int   { return len(c.Key.Value) + len(c.Name) }

// signal is a channel that is active in a row.
type signal struct {
	port      node
	intensity float64
}

// stranger is an active channel that has no port.
type stranger struct {
	key       channelKey
	value     row.Value
	intensity float64
}

// identify returns the channel that a value drives, and how hard. Zero means that it drives none.
func identify(field *row.Field, v row.Value) (key channelKey, intensity float64) {
	switch {
	case v.Form == row.FormBlank:
		return key, 0
	case field.Type == row.Intensity:
		return channelKey{Field: field.Key}, v.Number
	case field.Type == row.Items || field.Type == row.Code:
		return channelKey{field.Key, clip(v.Text)}, 1
	default:
		return channelKey{field.Key, clip(row.Fold(spell(v)))}, 1
	}
}

// name returns what answers call the channel that a value drives.
func name(field *row.Field, v row.Value) string {
	switch {
	case field.Type == row.Intensity:
		return field.Name
	case field.Key == itemsField:
		return clip(spell(v))
	default:
		return field.Name + "=" + clip(spell(v))
	}
}

func spell(v row.Value) string {
	if v.Form == row.FormNumber {
		return strconv.Itoa(int(v.Number))
	}
	return v.Text
}

// clip replaces the end of a long text by a hash of it all.
func clip(text string) string {
	if len(text) <= maxValueBytes {
		return text
	}
	hash := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s…%x", strings.ToValidUTF8(text[:maxValueBytes], ""), hash[:8])
}

func (m *Memory) channel(port node) *channel { return &m.channels[port-m.grid.neurons] }

// sense returns the row's active channels, each once and in order of port. It gives ports to new ones.
func (m *Memory) sense(schema *row.Schema, r row.Row) []signal {
	signals := m.scratch.signals[:0]
	var strangers []stranger
	for _, v := range r {
		key, intensity := identify(&schema.Fields[v.Field], v)
		if intensity == 0 {
			continue
		}
		if port, known := m.ports[key]; !known {
			strangers = append(strangers, stranger{key, v, intensity})
		} else if c := m.channel(port); c.Fired != m.rows {
			c.Fired = m.rows
			signals = append(signals, signal{port, intensity})
		}
	}

	slices.SortStableFunc(strangers, func(a, b stranger) int { return a.key.compare(b.key) })
	strangers = slices.CompactFunc(strangers, func(a, b stranger) bool { return a.key == b.key })
	for i, s := range strangers {
		port := m.freePort()
		if port == none {
			m.evictedChannels += len(strangers) - i
			break
		}
		// The clones let go of the request that the texts are part of.
		s.key.Value = strings.Clone(s.key.Value)
		m.assign(port, channel{Key: s.key, Name: strings.Clone(name(&schema.Fields[s.value.Field], s.value)), Fired: m.rows})
		signals = append(signals, signal{port, s.intensity})
	}

	slices.SortFunc(signals, func(a, b signal) int { return cmp.Compare(a.port, b.port) })
	m.scratch.signals = signals
	return signals
}

func (m *Memory) maxPorts() int { return (1+maxOutputs)*int(m.grid.neurons) + unlinkedPorts }

// freePort returns a new port or, when there is no room for one, the next in turn that has no link and is silent
// in this row. There is none only if the row itself fills all the ports.
func (m *Memory) freePort() node {
	if len(m.channels) < m.maxPorts() {
		m.channels = append(m.channels, channel{})
		return m.grid.addPort()
	}
	for range m.channels {
		port := m.grid.neurons + node(m.hand)
		m.hand = (m.hand + 1) % len(m.channels)
		if c := m.channel(port); c.Fired != m.rows && m.grid.cells[port].spare() {
			if !c.vacant() {
				m.evictedChannels++
			}
			return port
		}
	}
	return none
}

// assign gives a port to a channel, in place of the one that had it.
func (m *Memory) assign(port node, c channel) {
	old := m.channel(port)
	delete(m.ports, old.Key)
	m.textBytes += c.bytes() - old.bytes()
	*old = c
	if !c.vacant() {
		m.ports[c.Key] = port
	}
}
