// Package concepts is the kind of memory that learns sequences and sets, after Greer's concept trees. It says what
// comes next, what belongs together and what is odd.
//
// A row is counted in three places: the path trees (paths.go), the company trees with their refined units
// (company.go) and the event groups (groups.go). For a cue each of them puts candidates forward (evidence.go)
// and speaks for them (features.go), and a small read-out learns how far to trust each (readout.go). Naps and
// sleeps (sleep.go) build a smaller copy of all three, and form the global concepts (concepts.go).
package concepts

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"unsafe"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// Kind makes concepts memories.
var Kind = memory.Kind{
	Name:     api.KindConcepts,
	Settings: []string{"ordered", "half_life"},
	Plan:     plan,
	New: func(settings api.Settings) memory.Memory {
		return newMemory(*settings.Ordered, settings.HalfLife)
	},
}

func plan(settings api.Settings) (memory.Plan, error) {
	if h := settings.HalfLife; h != 0 && !(h >= 1 && h <= math.MaxFloat64) {
		return memory.Plan{}, api.Errorf(api.CodeBadSettings, "half_life is a number of rows and must be at least 1; without it nothing fades").In("half_life")
	}
	settings.Ordered = cmp.Or(settings.Ordered, new(true))
	declared := map[string]row.Type{"items": row.Items, "text": row.Text}
	maps.Copy(declared, row.Declare(settings.Fields, row.Text, row.Tags, row.Category, row.Code))
	return memory.Plan{Settings: settings, Rules: row.Rules{
		Declared:   declared,
		Undeclared: row.Ignore,
		Wanted:     `a list under "items", words under "text", or a field that is declared as "tags" or "text"`,
		MaxList:    maxRowItems,
	}}, nil
}

// maxSetOutputs bounds the items of one set that the company trees count, since each is counted many times.
const maxSetOutputs = 256

// Memory is a concepts memory.
type Memory struct {
	ordered  bool
	halfLife float64

	vocabulary vocabulary
	census     tree   // of all items
	rows       weight // faded like all counts
	paths      *paths // empty for sets
	company    *company
	groups     groups
	concepts   concepts
	readout    readout
	samples    []sample // oldest first
	gauges     *gauges  // replaced whenever the samples change
	clock      clock
	evicted    evictions
}

func newMemory(ordered bool, halfLife float64) *Memory {
	return &Memory{
		ordered: ordered, halfLife: halfLife, paths: &paths{}, company: &company{ordered: ordered},
		readout: newReadout(ordered), gauges: &gauges{},
	}
}

// Learn implements memory.Memory.
func (m *Memory) Learn(schema *row.Schema, values row.Row) (napDue bool) {
	s := m.read(schema, values)
	if items := m.itemsOf(s); len(items) > 0 {
		if m.census.count > 0 {
			random := exact.Stream(exact.Mix(m.clock.Rows))
			m.takeSample(s, items, &random)
			m.practise(s, items, &random)
		}
		m.store(s, items)
	}
	s.release()
	return m.napDue()
}

// itemsOf returns the items of the row that has been read. Those of a set are distinct and sorted.
func (m *Memory) itemsOf(s *scratch) []item {
	if m.ordered {
		return s.reading.items
	}
	s.distinct = append(s.distinct[:0], s.reading.items...)
	slices.Sort(s.distinct)
	return slices.Compact(s.distinct)
}

func (m *Memory) store(s *scratch, items []item) {
	m.clock.Rows++
	m.rows += once
	m.vocabulary.learn(&s.reading, m.clock.Rows)
	if m.ordered {
		m.paths.learn(items)
		for i := 1; i < len(items); i++ {
			s.inputs = appendNewest(s.inputs[:0], items[:i], sequenceInputs, sequenceInputs)
			m.company.learn(s.inputs, items[i:i+1])
		}
	} else {
		outputs := m.rarest(s, items, maxSetOutputs)
		m.company.learn(outputs[:min(len(outputs), setInputs)], outputs)
	}
	for _, x := range items {
		m.census.count += once
		m.census.add(x)
	}
	b := bagOf(s, items)
	m.groups.add(b, once, m.clock.Rows)
	m.concepts.learn(&s.matcher, b)
}

// Configure implements memory.Memory. Items are not kept by field, so those of an ignored field stay until they fade.
func (m *Memory) Configure(settings api.Settings, _ *row.Schema) memory.Swap {
	return func() {
		if settings.HalfLife != m.halfLife {
			m.halfLife, m.clock.Faded = settings.HalfLife, m.clock.Rows
		}
	}
}

func (m *Memory) nodes() int { return int(m.census.size) + m.paths.nodes + m.company.nodes }

// Rough heap costs, with their share of maps and spare capacity.
const (
	itemBytes    = 140
	unitBytes    = 60
	groupBytes   = 80
	partBytes    = 14
	conceptBytes = 40
)

// Describe implements memory.Memory.
func (m *Memory) Describe() memory.Description {
	items, units, groups, concepts := len(m.vocabulary.keys), len(m.company.units), len(m.groups.list), len(m.concepts.list)
	bytes := m.paths.arena.slots*int(unsafe.Sizeof(node{})) + (m.company.slots+len(m.census.children))*int(unsafe.Sizeof(tally{})) +
		items*itemBytes + m.vocabulary.bytes + units*unitBytes + groups*groupBytes + concepts*conceptBytes +
		(m.groups.parts+m.concepts.parts)*partBytes + len(m.samples)*int(unsafe.Sizeof(sample{}))
	return memory.Description{
		Size: api.Size{Elements: m.nodes(), Bytes: bytes},
		Counts: memory.Counts{
			"items": items, "units": units, "groups": groups, "concepts": concepts,
			"evicted_items": m.evicted.Items, "evicted_groups": m.evicted.Groups, "evicted_nodes": m.evicted.Nodes,
		},
	}
}
