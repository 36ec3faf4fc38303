package concepts

import "slices"

const (
	// cueMemory is the number of a sequence's last items that are searched for repeats.
	cueMemory = 128
	// recentItems is the number of a sequence's last distinct items that are candidates, and find its neighbours.
	recentItems = 16
	// unseenCount is the count, in sightings, that stands in for an item that has never been seen.
	unseenCount = 0.5
)

// cue is a row, or the start or a part of one, with what it brings to mind. Its slices lie in the scratch space.
type cue struct {
	items      []item // those of a set are distinct
	inputs     []item // newest or rarest first
	recent     []item // newest first
	neighbours []scored
}

func (m *Memory) perceive(s *scratch, items []item) cue {
	if !m.ordered {
		inputs := m.rarest(s, items, setInputs)
		return cue{items: items, inputs: inputs, neighbours: m.groups.nearest(s, inputs, &m.census, setNeighbours)}
	}
	s.inputs = appendNewest(s.inputs[:0], items, sequenceInputs, sequenceInputs)
	s.recent = appendNewest(s.recent[:0], items, cueMemory, recentItems)
	return cue{items, s.inputs, s.recent, m.groups.nearest(s, s.recent, &m.census, sequenceNeighbours)}
}

// appendNewest fills an empty list with at most n distinct items from the last span of a sequence, newest first.
func appendNewest(list, items []item, span, n int) []item {
	for i := len(items) - 1; i >= max(0, len(items)-span) && len(list) < n; i-- {
		if !slices.Contains(list, items[i]) {
			list = append(list, items[i])
		}
	}
	return list
}

// rarest returns the n rarest items of a set, rarest first, in the scratch space.
func (m *Memory) rarest(s *scratch, items []item, n int) []item {
	s.ranking, s.inputs = s.ranking[:0], s.inputs[:0]
	for _, x := range items {
		s.ranking = append(s.ranking, scoredAs(float32(m.census.children.count(x)), uint32(x)))
	}
	slices.Sort(s.ranking)
	for _, entry := range s.ranking[:min(n, len(items))] {
		s.inputs = append(s.inputs, item(entry.id()))
	}
	return s.inputs
}

// popularity returns an item's share of the items of sequences, or the share of sets that hold it.
func (m *Memory) popularity(count weight) float64 {
	all := m.rows
	if m.ordered {
		all = m.census.count
	}
	return max(count.times(), unseenCount) / (all.times() + unseenCount)
}

// prior returns the probability of an item before any is heard: one of those known, the end, or a new one.
func (m *Memory) prior() float64 { return 1 / float64(m.vocabulary.size()) }
