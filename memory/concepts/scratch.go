package concepts

import (
	"sync"

	"github.com/basindb/basin/row"
)

// scratch is the working space for one row, learned or recalled. All memories draw on one pool of it, so a small
// memory owns none.
type scratch struct {
	reading reading

	// These are zero between uses.
	places   []int32   // by item: its index among the candidates plus one, or barred
	amounts  []float32 // by item: its vote, or how much of it a bag holds
	overlaps []float32 // by group

	distinct, rest, inputs, recent []item
	sorted                         []uint64
	bag                            bag
	neighbours, ranking            []scored
	matcher                        matcher
	evidence                       evidence
}

var scratchPool = sync.Pool{New: func() any { return &scratch{reading: reading{freshIDs: map[string]item{}}} }}

// read returns scratch space that holds the row's reading. The caller releases it, unless it panics.
func (m *Memory) read(schema *row.Schema, values row.Row) *scratch {
	s := scratchPool.Get().(*scratch)
	m.vocabulary.read(&s.reading, schema, values)
	if !m.ordered {
		m.vocabulary.sortFresh(&s.reading)
	}
	items := m.vocabulary.size() + len(s.reading.fresh)
	s.places, s.amounts = reaching(s.places, items), reaching(s.amounts, items)
	return s
}

func (s *scratch) release() {
	s.reading.release()
	s.evidence.release()
	scratchPool.Put(s)
}
