package rules

import (
	"math/bits"
	"slices"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/index"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

const (
	cullEvery         = windowRows // rows, after which the clusters that did harm go
	meritFade float32 = 0.9        // at each cull

	// A cluster's worth, when the space is full, adds these to the residual mass of its rows.
	worthPerRow, worthAtLeast float32 = 0.02, 0.5
	worthOfMerit              float32 = 4

	// A bit outlasts another by this many rows for each doubling of the rows that had it, so values that were seen
	// just once go first.
	tenure = 1 << 16
)

func (m *model) napDue() bool {
	return m.Rows%cullEvery == 0 || len(m.Space.Clusters) > maxClusters || m.Numbers.cutDue(m.Rows) ||
		m.Drift.alarmed() || m.Window.overfull() || m.Dictionary.full() || m.Labels.full()
}

// Nap implements memory.Memory. It makes its choices while recalls go on, and the swap carries them out.
func (m *Memory) Nap() memory.Swap {
	var columns []recutting
	if m.Numbers.cutDue(m.Rows) {
		columns = m.cut()
	}
	clusters, bits, labels := m.clustersToKeep(), m.bitsToKeep(), m.labelsToKeep()
	return m.changing(func() {
		m.Tally.EvictedClusters += keepOnly(&m.Space.Clusters, clusters)
		if m.Rows%cullEvery == 0 {
			m.cull()
		}
		if m.Numbers.cutDue(m.Rows) {
			m.recut(columns)
		}
		if bits != nil || labels != nil || m.Drift.alarmed() || m.Window.overfull() {
			m.Tally.EvictedValues += m.keepBits(bits)
			m.Tally.EvictedLabels += m.keepLabels(labels)
			if m.Drift.alarmed() {
				m.startOver()
			} else if m.Window.overfull() {
				m.Window.keepNewest(0)
			}
			m.Window.reindex(len(m.Labels.All))
		}
		m.electRegulars()
		m.Space.reindex(&m.Numbers)
	})
}

// cull drops the false hypotheses: clusters that did more harm than good on new rows.
func (m *model) cull() {
	s := &m.Space
	s.Clusters = slices.DeleteFunc(s.Clusters, func(c cluster) bool { return c.Merit < 0 })
	for i := range s.Clusters {
		s.Clusters[i].Merit *= meritFade
	}
}

// clustersToKeep chooses, if the space is full, those whose removal would add the most loss.
func (m *model) clustersToKeep() []bool {
	if len(m.Space.Clusters) <= maxClusters {
		return nil
	}
	var s search
	worth := make([]float32, len(m.Space.Clusters))
	for i := range worth {
		c := &m.Space.Clusters[i]
		m.Window.index.Cover(&s.cover, c.If.Receptors(), &s.other)
		base := float32(worthPerRow*float32(s.cover.Count())) + worthAtLeast
		worth[i] = float32(worthOfMerit * c.Merit)
		for _, to := range c.Synapses {
			s.focus.Reset(&m.Window.labels[to.Label].residuals)
			up, down := s.focus.Sum(&s.cover)
			worth[i] += float32(to.Weight.Potential * to.Weight.Potential * (float32(up+down)/index.MaxLevel + base))
		}
	}
	return best(worth, maxClusters*3/4)
}

// bitsToKeep chooses, if the dictionary is full, the three quarters that were seen most and latest.
func (m *model) bitsToKeep() []bool {
	d := &m.Dictionary
	if !d.full() {
		return nil
	}
	scores := make([]int64, len(d.Bits))
	for i := range scores {
		scores[i] = d.Bits[i].LastRow + tenure*int64(bits.Len8(d.Bits[i].Seen))
	}
	return bestWithin(scores, maxBits*3/4, maxFloorSynapses*3/4, func(i int) int { return len(d.Bits[i].Synapses) })
}

// labelsToKeep chooses, if there are too many labels, all but the sixteenth that has gone unused the longest.
func (m *model) labelsToKeep() []bool {
	l := &m.Labels
	if !l.full() {
		return nil
	}
	scores := make([]int64, len(l.All))
	for i := range scores {
		scores[i] = l.All[i].LastRow
	}
	return bestWithin(scores, maxLabels*15/16, maxLabelBytes/2, l.size)
}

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
		m.reindex()
	})
}
