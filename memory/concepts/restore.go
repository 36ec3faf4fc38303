package concepts

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// Restore implements memory.Memory. It checks all that the code relies on, so that nonsense is an error here and
// not a panic later.
func (m *Memory) Restore(_ *row.Schema, data []byte) error {
	var stored snapshot
	if _, err := memory.Decode(data, &stored); err != nil {
		return fmt.Errorf("decode concepts: %w", err)
	}
	if stored.Version != snapshotVersion {
		return fmt.Errorf("concepts snapshot has version %d, and this program reads %d", stored.Version, snapshotVersion)
	}
	for _, step := range []struct {
		name    string
		restore func(*snapshot) bool
	}{
		{"items", m.restoreItems}, {"path trees", m.restorePaths}, {"company trees", m.restoreCompany},
		{"groups", m.restoreGroups}, {"concepts", m.restoreConcepts}, {"read-out", m.restoreReadout},
	} {
		if !step.restore(&stored) {
			return errors.New("concepts snapshot is inconsistent in its " + step.name)
		}
	}
	m.rows, m.clock, m.evicted = stored.Rows, stored.Clock, stored.Evicted
	return nil
}

// ascending says whether the items are known, distinct and in order.
func (m *Memory) ascending(items []item) bool {
	last := firstItem - 1
	for _, x := range items {
		if x <= last {
			return false
		}
		last = x
	}
	return int(last) < m.vocabulary.size()
}

func (m *Memory) restoreItems(s *snapshot) bool {
	if len(s.LastSeen) != len(s.Items) {
		return false
	}
	for i, key := range s.Items {
		m.vocabulary.add(name{key, s.Spellings[firstItem+item(i)]}, s.LastSeen[i])
	}
	m.vocabulary.folds = s.Folds
	census, ok := m.restoreTrees(s.Census)
	if !ok || len(census) != 1 {
		return false
	}
	m.census = census[0]
	return len(m.vocabulary.ids) == len(s.Items) && int(m.census.size) == len(s.Items) && (m.census.count == 0 || s.Clock.Rows > 0)
}

func (m *Memory) restoreTrees(s storedTrees) (trees []tree, ok bool) {
	if len(s.Sizes) != len(s.Counts) || len(s.ChildCounts) != len(s.ChildItems) {
		return nil, false
	}
	var children []tally
	for i, size := range s.Sizes {
		if int(size) > len(s.ChildItems) || !m.ascending(s.ChildItems[:size]) || slices.Contains(s.ChildCounts[:size], 0) {
			return nil, false
		}
		children = children[:0]
		for j, x := range s.ChildItems[:size] {
			children = append(children, tally{item: x, count: s.ChildCounts[j]})
		}
		trees = append(trees, newTree(s.Counts[i], children))
		s.ChildItems, s.ChildCounts = s.ChildItems[size:], s.ChildCounts[size:]
	}
	return trees, len(s.ChildItems) == 0
}

func (m *Memory) restoreCompany(s *snapshot) bool {
	bases, basesOK := m.restoreTrees(s.Bases)
	units, unitsOK := m.restoreTrees(s.Units)
	if !basesOK || !unitsOK || len(bases) != m.vocabulary.size() || len(units) != len(s.UnitPairs) {
		return false
	}
	for x, base := range bases {
		m.company.addBase(item(x), base)
	}
	for i, p := range s.UnitPairs {
		if !m.ascending(p[:1]) || !m.ascending(p[1:]) {
			return false
		}
		m.company.addUnit(pair{p[0], p[1]}, units[i])
	}
	return true
}

func (m *Memory) restorePaths(stored *snapshot) bool {
	s, next := stored.Paths, 0
	if len(s.Counts) != len(s.Items) || len(s.Shares) != len(s.Items) || len(s.Children) != len(s.Items) {
		return false
	}
	var stack []node
	var restore func(depth int) (node, bool)
	restore = func(depth int) (n node, ok bool) {
		if next == len(s.Items) || depth > maxContext+1 {
			return n, false
		}
		n = node{item: s.Items[next], count: s.Counts[next], more: branching{share: s.Shares[next]}}
		children, bottom, last := s.Children[next], len(stack), vacant
		next++
		for range children {
			child, ok := restore(depth + 1)
			if !ok || child.item <= last || int(child.item) >= m.vocabulary.size() || child.count == 0 || child.more.share < once ||
				depth > 0 && child.count > n.count || n.item == rowEnd {
				return n, false
			}
			stack, last = append(stack, child), child.item
		}
		m.paths.adopt(&n, stack[bottom:])
		stack = stack[:bottom]
		return n, true
	}
	var rootOK, openingOK bool
	m.paths.root, rootOK = restore(0)
	m.paths.opening, openingOK = restore(1)
	return rootOK && openingOK && next == len(s.Items) && m.paths.linksHold()
}

// linksHold says whether every node has a link with at least its count.
func (p *paths) linksHold() bool {
	var hold func(n, link *node) bool
	hold = func(n, link *node) bool {
		children := p.children(n).hashed()
		for i := range children {
			if child := &children[i]; child.item != vacant {
				if twin := p.children(link).find(child.item); twin == nil || twin.count < child.count || !hold(child, twin) {
					return false
				}
			}
		}
		return true
	}
	return !slices.ContainsFunc(p.bases(), func(base *node) bool { return !hold(base, &p.root) })
}

func (m *Memory) restoreGroups(stored *snapshot) bool {
	s := stored.Groups
	if len(s.Counts) != len(s.Sizes) || len(s.LastSeen) != len(s.Sizes) || len(s.PartTimes) != len(s.PartItems) ||
		len(s.PartPlaces) != len(s.PartItems) || slices.Contains(s.PartTimes, 0) {
		return false
	}
	var parts bag
	for i, size := range s.Sizes {
		if size == 0 || int(size) > len(s.PartItems) || !m.ascending(s.PartItems[:size]) || s.Counts[i] == 0 {
			return false
		}
		parts = parts[:0]
		for j, x := range s.PartItems[:size] {
			parts = append(parts, part{x, s.PartTimes[j], s.PartPlaces[j]})
		}
		m.groups.add(parts, s.Counts[i], s.LastSeen[i])
		s.PartItems, s.PartTimes, s.PartPlaces = s.PartItems[size:], s.PartTimes[size:], s.PartPlaces[size:]
	}
	return len(s.PartItems) == 0
}

func (m *Memory) restoreConcepts(s *snapshot) bool {
	for _, c := range s.Concepts {
		if len(c.Items) < minConceptParts || !m.ascending(c.Items) {
			return false
		}
		m.concepts.add(concept{c.Items, c.Rows})
	}
	return true
}

func (m *Memory) restoreReadout(s *snapshot) bool {
	m.readout, m.samples = s.Readout, s.Samples
	sum := 0.0
	for _, values := range append(s.Readout.Covariance[:], s.Readout.Weights) {
		for _, value := range values {
			sum += value
		}
	}
	for _, old := range s.Samples {
		for k := range oddnessParts {
			sum += float64(old.Whole[k] + old.SoFar[k])
		}
	}
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}
