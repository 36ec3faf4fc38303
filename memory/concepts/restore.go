package concepts

import (
	"errors"
	"fmt"
	"math"

	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// Restore implements memory.Memory. It checks all that the code relies on, so that nonsense is an error here and
// not a panic later.
func (m *Memory) Restore(_ *row.Schema, data []byte, p pace.Pace) error {
	stored, err := memory.DecodeWithLists(data, snapshotVersion, (*snapshot).lists, p)
	if err != nil {
		return fmt.Errorf("decode concepts: %w", err)
	}
	for _, step := range []struct {
		name    string
		restore func(*snapshot, pace.Pace) bool
	}{
		{"items", m.restoreItems}, {"path trees", m.restorePaths}, {"company trees", m.restoreCompany},
		{"groups", m.restoreGroups}, {"concepts", m.restoreConcepts}, {"read-out", m.restoreReadout},
	} {
		if !step.restore(&stored, p) {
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

func (m *Memory) restoreItems(s *snapshot, p pace.Pace) bool {
	if len(s.LastSeen) != len(s.Items) {
		return false
	}
	for i, key := range s.Items {
		p.Step()
		if _, repeated := m.vocabulary.find(key); repeated {
			return false
		}
		m.vocabulary.add(name{key, s.Spellings[firstItem+item(i)]}, s.LastSeen[i])
	}
	m.vocabulary.folds = s.Folds
	census := unpacker{rest: s.Census}
	m.census = m.unpackTree(&census, new([]tally))
	return census.finished() && int(m.census.size) == len(s.Items) && (m.census.count == 0 || s.Clock.Rows > 0)
}

// unpackTree uses the spare slice.
func (m *Memory) unpackTree(u *unpacker, spare *[]tally) tree {
	count, children, last := u.weight(), (*spare)[:0], rowEnd
	for range u.size() {
		child := tally{item: u.itemAfter(last, m.vocabulary.size()), count: u.weight()}
		if u.require(child.count > 0); u.failed {
			return tree{}
		}
		children, last = append(children, child), child.item
	}
	*spare = children
	return newTree(count, children)
}

func (m *Memory) restoreCompany(s *snapshot, p pace.Pace) bool {
	u := unpacker{rest: s.Company}
	var spare []tally
	for x := range item(m.vocabulary.size()) {
		p.Step()
		m.company.addBase(x, m.unpackTree(&u, &spare))
	}
	for _, unit := range s.UnitPairs {
		p.Step()
		u.require(m.ascending(unit[:1]) && m.ascending(unit[1:]))
		m.company.addUnit(pair{unit[0], unit[1]}, m.unpackTree(&u, &spare))
	}
	return u.finished()
}

func (m *Memory) restorePaths(s *snapshot, p pace.Pace) bool {
	u := unpacker{rest: s.Paths}
	var stack []node
	var unpack func(x item, depth int) node
	unpack = func(x item, depth int) node {
		p.Step()
		n := node{item: x, count: u.weight(), more: branching{share: u.weight()}}
		children, bottom, last := u.size(), len(stack), vacant
		u.require(children == 0 || depth <= maxContext && x != rowEnd)
		for range children {
			if last = u.itemAfter(last, m.vocabulary.size()); u.failed {
				return n
			}
			child := unpack(last, depth+1)
			u.require(child.count > 0 && child.more.share >= once && (depth == 0 || child.count <= n.count))
			stack = append(stack, child)
		}
		if !u.failed {
			m.paths.adopt(&n, stack[bottom:])
		}
		stack = stack[:bottom]
		return n
	}
	m.paths.root = unpack(vacant, 0)
	m.paths.opening = unpack(vacant, 1)
	return u.finished() && m.paths.linksHold(p)
}

// linksHold says whether every node has a link with at least its count.
func (p *paths) linksHold(pacing pace.Pace) bool {
	var hold func(n, link *node) bool
	hold = func(n, link *node) bool {
		pacing.Step()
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
	for base := range p.bases {
		if !hold(base, &p.root) {
			return false
		}
	}
	return true
}

func (m *Memory) restoreGroups(s *snapshot, p pace.Pace) bool {
	u := unpacker{rest: s.Groups}
	var parts bag
	m.groups = newGroups(len(s.GroupsSeen))
	for _, lastSeen := range s.GroupsSeen {
		p.Step()
		count, last := u.weight(), rowEnd
		parts = parts[:0]
		for range u.upTo(maxParts) {
			p := part{u.itemAfter(last, m.vocabulary.size()), uint16(u.upTo(maxRowItems)), uint16(u.upTo(maxRowItems))}
			u.require(p.times > 0)
			parts, last = append(parts, p), p.item
		}
		if u.failed || count == 0 || len(parts) == 0 {
			return false
		}
		m.groups.add(parts, count, lastSeen)
	}
	return u.finished()
}

func (m *Memory) restoreConcepts(s *snapshot, p pace.Pace) bool {
	for _, c := range s.Concepts {
		p.Step()
		if len(c.Items) < minConceptParts || !m.ascending(c.Items) {
			return false
		}
		m.concepts.add(concept{c.Items, c.Rows})
	}
	return true
}

func (m *Memory) restoreReadout(s *snapshot, _ pace.Pace) bool {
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
