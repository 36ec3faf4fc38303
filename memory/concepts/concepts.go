package concepts

import (
	"cmp"
	"slices"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
)

const (
	maxConcepts = 1024
	// A concept needs this many parts, and to have fired on this many rows.
	minConceptParts = 2
	minConceptRows  = 5
	// firingShare of its parts fire a concept: Greer's 16 of 25, which chance practically never reaches.
	firingShare = 0.64
	// foundingShare takes its place while concepts are still single rows, noise included.
	foundingShare = 0.5
	// A group joins a concept only if that explains one of so many of its parts.
	explainedOneIn = 3
	// conceptPasses over the groups are enough for the parts to settle.
	conceptPasses = 4
	// maxConceptsPerItem bounds the work that a very common item causes.
	maxConceptsPerItem = 256
	// clearedPerVisit is how many counters can be cleared in bulk in the time that it takes to visit one.
	clearedPerVisit = 16
)

// concept is a set of items that recurs, noise aside.
type concept struct {
	items []item // sorted
	rows  weight
}

// concepts holds the global concepts that the event groups form.
type concepts struct {
	list    []concept
	holding [][]uint32 // by item
	parts   int
}

func (cs *concepts) add(c concept) {
	cs.holding = reaching(cs.holding, c.items[len(c.items)-1])
	for _, x := range c.items {
		if len(cs.holding[x]) < maxConceptsPerItem {
			cs.holding[x] = append(cs.holding[x], uint32(len(cs.list)))
		}
	}
	cs.list, cs.parts = append(cs.list, c), cs.parts+len(c.items)
}

// match is a concept, with the number of its parts that a bag holds.
type match struct{ concept, shared uint32 }

// matcher is scratch space for finding the concepts that a bag touches.
type matcher struct {
	shared  []uint32 // by concept; all zero between calls
	matches []match
}

// matching returns the concepts that share at least two items with the bag.
func (cs *concepts) matching(m *matcher, b bag) []match {
	if len(b) < minConceptParts {
		return nil
	}
	for len(b) > 0 && int(b[len(b)-1].item) >= len(cs.holding) {
		b = b[:len(b)-1]
	}
	m.shared, m.matches = reaching(m.shared, len(cs.list)), reaching(m.matches, len(cs.list))
	shared, matches, found, visits := m.shared, m.matches, 0, 0
	for _, p := range b {
		visits += len(cs.holding[p.item])
		for _, id := range cs.holding[p.item] {
			// Written so that the compiler needs no branch, which the processor could not predict.
			n := shared[id] + 1
			shared[id], matches[found].concept = n, id
			if n == minConceptParts {
				found++
			}
		}
	}
	matches = matches[:found]
	for i := range matches {
		matches[i].shared = shared[matches[i].concept]
	}
	if visits*clearedPerVisit >= len(cs.list) {
		clear(shared[:len(cs.list)])
		return matches
	}
	for _, p := range b {
		for _, id := range cs.holding[p.item] {
			shared[id] = 0
		}
	}
	return matches
}

func (cs *concepts) fires(m match, share float64) bool {
	return float64(m.shared) >= share*float64(len(cs.list[m.concept].items))
}

// compare puts first the match with more shared parts and fewer missing, and then the older concept.
func (cs *concepts) compare(a, b match) int {
	strength := func(m, other match) int { return int(m.shared*m.shared) * len(cs.list[other.concept].items) }
	return cmp.Or(cmp.Compare(strength(b, a), strength(a, b)), cmp.Compare(a.concept, b.concept))
}

// joined returns the concept that a group with this bag belongs to.
func (cs *concepts) joined(m *matcher, b bag, share float64) (id uint32, found bool) {
	var best match
	for _, next := range cs.matching(m, b) {
		if int(next.shared)*explainedOneIn >= len(b) && cs.fires(next, share) && (!found || cs.compare(next, best) < 0) {
			best, found = next, true
		}
	}
	return best.concept, found
}

// learn counts a row for the concept that it belongs to. New concepts wait for the next nap.
func (cs *concepts) learn(m *matcher, b bag) {
	if id, found := cs.joined(m, b, firingShare); found {
		cs.list[id].rows += once
	}
}

// formConcepts finds the concepts in the groups, whose items are all below the given bound.
func formConcepts(gs *groups, items int, p pace.Pace) concepts {
	f := newFormation(gs, items, p)
	cs := concepts{holding: make([][]uint32, items)} // the founders touch most items
	for pass := range conceptPasses {
		before := cs.list
		cs = f.distinct(f.refine(&cs, pass == 0))
		if slices.EqualFunc(cs.list, before, func(a, b concept) bool { return slices.Equal(a.items, b.items) }) {
			break // further passes would repeat this one
		}
	}
	return cs
}

// formation is the state of formConcepts.
type formation struct {
	members []member // commonest first, then newest
	parts   bag      // of the members in turn, packed so that a pass reads them in order
	tallies []weight // by item; all zero between calls
	tallied []item
	matcher matcher
	pace    pace.Pace
}

// member is a group in a formation.
type member struct {
	from, to uint32 // in parts
	count    weight
	before   int32 // the member that joined the same concept before it, or noMember
}

const noMember = -1

func newFormation(gs *groups, items int, p pace.Pace) *formation {
	order, parts := make([]uint64, 0, len(gs.list)), 0
	for id := range gs.list {
		if g := &gs.list[id]; len(g.parts) >= minConceptParts {
			order, parts = append(order, uint64(g.count)<<32|uint64(id)), parts+len(g.parts)
		}
	}
	slices.Sort(order)
	f := &formation{members: make([]member, 0, len(order)), parts: make(bag, 0, parts), tallies: make([]weight, items), pace: p}
	for _, key := range slices.Backward(order) {
		p.Step()
		g, from := &gs.list[uint32(key)], len(f.parts)
		f.parts = append(f.parts, g.parts...)
		f.members = append(f.members, member{from: uint32(from), to: uint32(len(f.parts)), count: g.count})
	}
	return f
}

// refine lets each group join a concept, or found one, and returns what the members of each have in common.
func (f *formation) refine(cs *concepts, founding bool) (refined []concept) {
	share := firingShare
	if founding {
		share = foundingShare
	}
	lastMembers := slices.Repeat([]int32{noMember}, len(cs.list))
	for i := range f.members {
		f.pace.Step()
		m := &f.members[i]
		parts := f.parts[m.from:m.to]
		if id, found := cs.joined(&f.matcher, parts, share); found {
			m.before, lastMembers[id] = lastMembers[id], int32(i)
		} else if founding {
			items := make([]item, len(parts))
			for i, p := range parts {
				items[i] = p.item
			}
			cs.add(concept{items: items})
			m.before, lastMembers = noMember, append(lastMembers, int32(i))
		}
	}
	for _, last := range lastMembers {
		f.pace.Step()
		if c := f.common(last); len(c.items) >= minConceptParts {
			refined = append(refined, c)
		}
	}
	return refined
}

// common filters noise out: it returns the items that at least half the rows hold, of a member and those before it.
func (f *formation) common(last int32) (c concept) {
	f.tallied = f.tallied[:0]
	for i := last; i != noMember; i = f.members[i].before {
		m := f.members[i]
		c.rows += m.count
		for _, p := range f.parts[m.from:m.to] {
			if f.tallies[p.item] == 0 {
				f.tallied = append(f.tallied, p.item)
			}
			f.tallies[p.item] += m.count
		}
	}
	for _, x := range f.tallied {
		if c.rows >= minConceptRows*once && f.tallies[x] >= c.rows-c.rows/2 {
			c.items = append(c.items, x)
		}
		f.tallies[x] = 0
	}
	slices.Sort(c.items)
	return c
}

// distinct keeps the strongest concepts, except those that share half of their joint items with a stronger one.
func (f *formation) distinct(candidates []concept) (kept concepts) {
	slices.SortStableFunc(candidates, func(a, b concept) int { return cmp.Compare(b.rows, a.rows) })
	var b bag
	for _, c := range candidates {
		f.pace.Step()
		b = b[:0]
		for _, x := range c.items {
			b = append(b, part{item: x})
		}
		alike := func(m match) bool {
			joint := len(c.items) + len(kept.list[m.concept].items) - int(m.shared)
			return 2*int(m.shared) >= joint
		}
		if len(kept.list) < maxConcepts && !slices.ContainsFunc(kept.matching(&f.matcher, b), alike) {
			kept.add(c)
		}
	}
	return kept
}

// fired returns at most n of the concepts that fire on a bag, the best match first.
func (m *Memory) fired(s *scratch, b bag, n int) (fired []api.Concept) {
	cs := &m.concepts
	matches := slices.DeleteFunc(cs.matching(&s.matcher, b), func(next match) bool { return !cs.fires(next, firingShare) })
	slices.SortFunc(matches, cs.compare)
	for _, next := range matches[:min(n, len(matches))] {
		fired = append(fired, m.showConcept(cs.list[next.concept]))
	}
	return fired
}

// Concepts lists the sets of items that recur, the commonest first.
func (m *Memory) Concepts(page memory.Page) api.ConceptList {
	ranked := slices.Clone(m.concepts.list)
	slices.SortStableFunc(ranked, func(a, b concept) int { return cmp.Compare(b.rows, a.rows) })
	list := api.ConceptList{Concepts: []api.Concept{}, Total: len(ranked)}
	for _, c := range memory.Cut(ranked, page) {
		list.Concepts = append(list.Concepts, m.showConcept(c))
	}
	return list
}

func (m *Memory) showConcept(c concept) api.Concept {
	return api.Concept{Items: m.vocabulary.spellAll(c.items), Rows: c.rows.rounded()}
}
