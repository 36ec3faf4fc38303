package concepts

import (
	"cmp"
	"slices"

	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
)

const (
	maxNodes = 2_000_000
	// maxWeight leaves room for every sum of counts in 32 bits. All counts halve when the items learned reach it.
	maxWeight = 1 << 30

	// spareOneIn allows for the next nap finding a few more items than this one.
	spareOneIn = 64

	// A company node is rare if it has been seen fewer times than this.
	rareCount = 2
	// While too many nodes are left, that and minGainBits double. From this multiple on, rare paths go as well.
	pathPruningHarshness = 4

	// Counts fade in so many steps to a half-life, and are forgotten below faintest.
	fadesPerHalfLife = 2
	faintest         = once / 4

	// Concepts form anew when the rows have grown by half, or as soon as that costs little for each row:
	// after cheapNapGap rows, and one more for every napLoadPerRow of the groups' load.
	cheapNapGap   = 32
	napLoadPerRow = minGroupLoad / 2
)

// relieved returns the level to which a structure is cut when it passes its cap, so that cuts stay far apart.
func relieved(limit int) int { return limit / 4 * 3 }

// clock counts rows.
type clock struct {
	Rows   uint64 `cbor:"rows"`
	Faded  uint64 `cbor:"faded"`  // Rows when counts last faded
	Formed uint64 `cbor:"formed"` // Rows when concepts last formed
}

// evictions counts what the caps have put out.
type evictions struct {
	Items  int `cbor:"items"`
	Groups int `cbor:"groups"`
	Nodes  int `cbor:"nodes"`
}

func (m *Memory) napDue() bool {
	gap := min(max(m.clock.Formed/2, minConceptRows), uint64(cheapNapGap+m.groups.load/napLoadPerRow))
	return m.clock.Rows-m.clock.Formed >= gap || m.fadeDue() || m.overgrown() || m.groups.load > maxGroupLoad
}

func (m *Memory) fadeDue() bool {
	return m.halfLife > 0 && float64(m.clock.Rows-m.clock.Faded)*fadesPerHalfLife >= m.halfLife || m.census.count >= maxWeight
}

func (m *Memory) overgrown() bool { return m.nodes() > maxNodes || m.vocabulary.load > maxNameLoad }

// Nap implements memory.Memory. It forms concepts, fades counts when that is due, and sleeps if a cap is passed.
func (m *Memory) Nap() memory.Swap {
	next := *m
	switch {
	case m.overgrown():
		next.consolidate(nil)
		next.evicted.Nodes += m.nodes() - next.nodes()
	case m.fadeDue():
		s := next.siftItems(nil)
		next.paths, _ = m.paths.sifted(s, pruning{})
		next.company = m.company.sifted(s, 1)
		next.siftGroups(s)
	case m.groups.load > maxGroupLoad:
		next.siftGroups(next.siftItems(nil))
	}
	next.formConcepts(nil)
	return func() { *m = next }
}

// Sleep implements memory.Memory.
func (m *Memory) Sleep(p pace.Pace) (memory.Swap, memory.Counts) {
	next := *m
	rebased := next.consolidate(p)
	next.formConcepts(p)
	return func() { *m = next }, memory.Counts{"rebased": rebased, "pruned": m.nodes() - next.nodes()}
}

// The methods below work on a shallow copy of a memory. They replace its parts, and change none in place.

func (m *Memory) formConcepts(p pace.Pace) {
	m.concepts, m.clock.Formed = formConcepts(&m.groups, m.vocabulary.size(), p), m.clock.Rows
}

// consolidate re-bases and prunes, harder each time until the nodes are well within their cap. It returns the
// number of branches that it has re-based.
func (m *Memory) consolidate(p pace.Pace) (rebased int) {
	prune, old := pruning{gains: m.paths.survey(m.prior(), p)}, m.company
	s := m.siftItems(p)
	for harshness := uint64(1); ; harshness *= 2 {
		prune.minGain = harshness
		prune.floor = weight(min(harshness/pathPruningHarshness*rareCount*uint64(once), maxWeight))
		if room := relieved(maxNodes) - int(m.census.size) - m.paths.nodesAfter(prune); room > 0 {
			if m.company = old.sifted(s, rareCount*harshness); m.company.nodes <= room {
				break
			}
		}
	}
	m.paths, rebased = m.paths.sifted(s, prune)
	m.siftGroups(s)
	return rebased
}

func (m *Memory) siftGroups(s sieve) {
	var evicted int
	m.groups, evicted = m.groups.sifted(s)
	m.evicted.Groups += evicted
}

// sieve says what becomes of items and counts in a copy of the memory.
type sieve struct {
	items  []item // the new id by the old, or vacant; the order stays
	size   int    // of the new vocabulary
	factor float64
	pace   pace.Pace // of the copying
}

// room returns the capacity for lists by item. New items are likely to take the places of those dropped, and
// growing to hold them would copy each list again.
func (s sieve) room() int { return min(len(s.items)+len(s.items)/spareOneIn, 2*s.size) }

// fade returns what is left of a count. A greater count never gives less, so no child overtakes its parent.
func (s sieve) fade(w weight) weight {
	if w = weight(float64(float64(w)*s.factor) + 0.5); w >= faintest {
		return w
	}
	return 0
}

// siftItems fades the census if that is due, drops the items that have faded away or pass the cap, and returns
// the sieve for the other structures.
func (m *Memory) siftItems(p pace.Pace) sieve {
	s := sieve{items: make([]item, m.vocabulary.size()), factor: 1, pace: p}
	if m.fadeDue() {
		if m.halfLife > 0 {
			s.factor = exact.Pow(2, -float64(m.clock.Rows-m.clock.Faded)/m.halfLife)
		}
		if m.census.count >= maxWeight {
			s.factor = min(s.factor, 0.5)
		}
		m.clock.Faded = m.clock.Rows
	}
	standings := make([]standing, len(m.vocabulary.keys))
	for i, lastSeen := range m.vocabulary.lastSeen {
		x := firstItem + item(i)
		standings[i] = standing{id: uint32(x), count: s.fade(m.census.children.count(x)), lastSeen: lastSeen, load: m.vocabulary.name(x).load()}
	}
	standings, evicted := survivors(standings, maxNameLoad)
	s.items[rowEnd], s.size = rowEnd, int(firstItem)+len(standings)
	for i, kept := range standings {
		s.items[kept.id] = firstItem + item(i)
	}
	m.vocabulary, m.census, m.rows = m.vocabulary.sifted(s), m.census.sifted(s, 1, new([]tally)), s.fade(m.rows)
	m.evicted.Items += evicted
	return s
}

// standing is the claim of an item or a group to be kept.
type standing struct {
	id       uint32
	count    weight
	lastSeen uint64
	load     int
}

// survivors drops what has faded away, from standings in order of id. If the load of the rest passes the limit,
// it evicts too: half the limit goes to the commonest, so that no flood of noise washes them out, and the rest of
// the room to the newest, so that something new can become common.
func survivors(standings []standing, limit int) (kept []standing, evicted int) {
	standings = slices.DeleteFunc(standings, func(s standing) bool { return s.count == 0 })
	load := 0
	for _, s := range standings {
		load += s.load
	}
	if load <= limit {
		return standings, 0
	}
	newer := func(a, b standing) int { return cmp.Or(cmp.Compare(b.lastSeen, a.lastSeen), cmp.Compare(b.id, a.id)) }
	slices.SortFunc(standings, func(a, b standing) int { return cmp.Or(cmp.Compare(b.count, a.count), newer(a, b)) })
	n := 0
	for load = 0; load < limit/2; n++ {
		load += standings[n].load
	}
	slices.SortFunc(standings[n:], newer)
	for ; load < relieved(limit); n++ {
		load += standings[n].load
	}
	slices.SortFunc(standings[:n], func(a, b standing) int { return cmp.Compare(a.id, b.id) })
	return standings[:n], len(standings) - n
}
