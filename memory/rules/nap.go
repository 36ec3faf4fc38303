package rules

import (
	"math/bits"
	"slices"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/memory"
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
			m.Window.reindex(len(m.Labels.All), nil)
		}
		m.electRegulars()
		m.Space.reindex(&m.Numbers, nil)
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
		return m.unexpiredBits()
	}
	scores := make([]int64, len(d.Bits))
	for i := range scores {
		scores[i] = d.Bits[i].LastRow + tenure*int64(bits.Len8(d.Bits[i].Seen))
	}
	return bestWithin(scores, maxBits*3/4, maxFloorSynapses*3/4, func(i int) int { return len(d.Bits[i].Synapses) })
}

// unexpiredBits marks, now and then, all bits but the samples of barren sources that have had their time.
func (m *model) unexpiredBits() []bool {
	if m.Rows%sampleLife != 0 {
		return nil
	}
	marked := make([]bool, len(m.Dictionary.Bits))
	for i := range marked {
		b := &m.Dictionary.Bits[i]
		marked[i] = b.Seen >= familiar || m.Rows-b.LastRow < sampleLife || !sampled(b.Key) || !m.Fields[b.Field].Novelty[b.Form].barren()
	}
	return marked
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
