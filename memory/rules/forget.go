package rules

import (
	"slices"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/index"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// keepOnly drops the elements that are not marked, and counts them. Nil marks keep all.
func keepOnly[T any](list *[]T, marked []bool) (dropped int) {
	if marked == nil {
		return 0
	}
	kept := (*list)[:0]
	for i, element := range *list {
		if marked[i] {
			kept = append(kept, element)
		}
	}
	clear((*list)[len(kept):])
	dropped, *list = len(*list)-len(kept), kept
	return dropped
}

// renumbering maps each old place to the new one after keepOnly, or to -1.
type renumbering []int32

func renumber(marked []bool) renumbering {
	to, next := make(renumbering, len(marked)), int32(0)
	for i, kept := range marked {
		if to[i] = -1; kept {
			to[i] = next
			next++
		}
	}
	return to
}

// apply renumbers the elements of a list in place, and drops those that refer to what is gone.
func apply[T any, ID int32 | labelID](to renumbering, list []T, id func(*T) *ID) []T {
	kept := list[:0]
	for i := range list {
		if at := id(&list[i]); to[*at] >= 0 {
			*at = ID(to[*at])
			kept = append(kept, list[i])
		}
	}
	return kept
}

func itself[T any](value *T) *T { return value }

// keepBits forgets the bits that are not marked, with their clusters. The window and space must be reindexed.
func (m *model) keepBits(marked []bool) (dropped int) {
	if marked == nil {
		return 0
	}
	to := renumber(marked)
	for i := range m.Window.Rows {
		m.Window.Rows[i].Bits = apply(to, m.Window.Rows[i].Bits, itself)
	}
	m.Space.rewire(func(r index.Receptor) index.Receptor {
		if r.IsBit() {
			return index.BitReceptor(to[r.Bit()])
		}
		return r
	})
	keepOnly(&m.Dictionary.Spellings, marked)
	dropped = keepOnly(&m.Dictionary.Bits, marked)
	m.Dictionary.reindex()
	return dropped
}

// rewire replaces every receptor, and drops the clusters in which one is replaced by none.
func (s *space) rewire(replace func(index.Receptor) index.Receptor) {
	for i := range s.Clusters {
		c := &s.Clusters[i]
		receptors := c.If.Receptors()
		for j, r := range receptors {
			receptors[j] = replace(r)
		}
		c.If = index.Conjoin(receptors) // which sorts a lost receptor to the front
	}
	s.Clusters = slices.DeleteFunc(s.Clusters, func(c cluster) bool { return c.If[0] == 0 })
}

// keepLabels forgets the labels that are not marked, and all that speaks of them. The window and space must be
// reindexed, and the regulars elected.
func (m *model) keepLabels(marked []bool) (dropped int) {
	if marked == nil {
		return 0
	}
	to, l, w := renumber(marked), &m.Labels, &m.Window
	ofSynapse := func(s *synapse) *labelID { return &s.Label }
	survives := func(id *labelID) bool {
		moved := to[*id]
		*id = labelID(max(moved, 0))
		return moved >= 0
	}
	for i := range m.Dictionary.Bits {
		b := &m.Dictionary.Bits[i]
		b.Synapses = apply(to, b.Synapses, ofSynapse)
		if !survives(&b.Record.Leader) || !survives(&b.Record.Rival) {
			b.Record = record{}
		}
	}
	for i := range m.Space.Clusters {
		c := &m.Space.Clusters[i]
		if c.Synapses = apply(to, c.Synapses, ofSynapse); !survives(&c.Trial.Label) {
			c.Trial = trial{}
		}
	}
	for i := range w.Rows {
		r := &w.Rows[i]
		r.Labels, r.Doubts = apply(to, r.Labels, itself), apply(to, r.Doubts, func(d *doubt) *labelID { return &d.Label })
		if !survives(&r.Hint.Label) {
			r.Hint = hint{}
		}
	}
	if !m.target.several() {
		w.Rows = slices.DeleteFunc(w.Rows, func(r lesson) bool { return len(r.Labels) == 0 })
		w.keepNewest(0)
	}
	m.Drift.Previous = apply(to, m.Drift.Previous, itself)
	survives(&l.Commonest)
	keepOnly(&l.Spellings, marked)
	dropped = keepOnly(&l.All, marked)
	l.reindex()
	m.Dictionary.reindex()
	return dropped
}

// Configure implements memory.Memory. It forgets all that it has learned from fields that are now ignored.
func (m *Memory) Configure(_ api.Settings, schema *row.Schema) memory.Swap {
	ignored := func(field int32) bool { return schema.Fields[field].Type == row.Ignore }
	bits, columns := make([]bool, len(m.Dictionary.Bits)), make([]bool, len(m.Numbers.Columns))
	for i := range bits {
		bits[i] = !ignored(m.Dictionary.Bits[i].Field)
	}
	for i := range columns {
		columns[i] = !ignored(m.Numbers.Columns[i].Field)
	}
	return m.changing(func() {
		to := renumber(columns)
		for i := range m.Fields {
			if f := &m.Fields[i]; ignored(int32(i)) {
				*f = field{}
			} else if f.Width > 0 {
				f.Column = to[f.Column]
			}
		}
		m.Space.rewire(func(r index.Receptor) index.Receptor {
			if r.IsBit() {
				return r
			} else if at, bin, below := r.Threshold(); columns[at] {
				return index.ThresholdReceptor(int(to[at]), bin, below)
			}
			return 0
		})
		for i := range m.Window.Rows {
			keepOnly(&m.Window.Rows[i].Values, columns)
			keepOnly(&m.Window.Rows[i].Bins, columns)
		}
		for i := range m.Labels.All {
			keepOnly(&m.Labels.All[i].Slopes, columns)
		}
		keepOnly(&m.Numbers.Columns, columns)
		m.keepBits(bits)
		m.reindex(nil)
	})
}
