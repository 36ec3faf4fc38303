package concepts

import (
	"cmp"
	"math"
	"slices"

	"github.com/basindb/basin/internal/exact"
)

const (
	// maxParts bounds a group. A row with more distinct items keeps those met last, which tend to be the rarest.
	maxParts = 256
	// minGroupLoad is what a group counts for at least, in parts, against maxGroupLoad.
	minGroupLoad = 24
	// maxGroupLoad allows 50,000 groups of ordinary size.
	maxGroupLoad = 50_000 * minGroupLoad

	// So many groups vote on a cue. Sets have no path trees to go by, and need more.
	sequenceNeighbours = 32
	setNeighbours      = 128
	// Each item offers its newest groups, this many for each neighbour that is sought.
	offersPerNeighbour = 4
)

// part is an item of a group. The numbers fit because rows hold at most maxRowItems.
type part struct {
	item  item
	times uint16 // that the row holds it
	place uint16 // where it came last, in the group's first row
}

// bag holds the parts of a row, sorted by item. Their places play no part in which bags are equal.
type bag []part

// bagOf returns the bag of a row, in the scratch space.
func bagOf(s *scratch, items []item) bag {
	s.sorted = s.sorted[:0]
	for place, x := range items {
		s.sorted = append(s.sorted, uint64(x)<<32|uint64(place))
	}
	slices.Sort(s.sorted)
	parts := s.bag[:0]
	for _, entry := range s.sorted {
		if x := item(entry >> 32); len(parts) == 0 || x != parts[len(parts)-1].item {
			parts = append(parts, part{item: x})
		}
		last := &parts[len(parts)-1]
		last.times, last.place = last.times+1, uint16(entry)
	}
	s.bag = parts
	return parts[max(0, len(parts)-maxParts):]
}

func (b bag) hash() (h uint64) {
	for _, p := range b {
		h = exact.Mix(h ^ uint64(p.item)<<32 ^ uint64(p.times))
	}
	return h
}

// group is an event group: all the rows with one bag.
type group struct {
	parts    bag
	lastSeen uint64
	count    weight
}

func (g *group) load() int { return max(minGroupLoad, len(g.parts)) }

// groups holds the event groups, in the order in which they were added.
type groups struct {
	list        []group
	sizeWeights []float32         // by group: 1 over the root of its number of parts, packed for the search
	byHash      map[uint64]uint32 // bags with equal 64-bit hashes are taken to be equal
	holding     [][]uint32        // by item
	load, parts int
}

func newGroups(room int) groups {
	return groups{list: make([]group, 0, room), sizeWeights: make([]float32, 0, room), byHash: make(map[uint64]uint32, room)}
}

// add counts rows with the given bag, which it does not keep.
func (gs *groups) add(b bag, count weight, lastSeen uint64) {
	hash := b.hash()
	id, known := gs.byHash[hash]
	if !known {
		if gs.byHash == nil {
			gs.byHash = map[uint64]uint32{}
		}
		id = uint32(len(gs.list))
		gs.byHash[hash] = id
		gs.list = append(gs.list, group{parts: slices.Clone(b)})
		gs.sizeWeights = append(gs.sizeWeights, float32(1/math.Sqrt(float64(len(b)))))
		gs.holding = reaching(gs.holding, b[len(b)-1].item)
		for _, p := range b {
			gs.holding[p.item] = append(gs.holding[p.item], id)
		}
		gs.load, gs.parts = gs.load+gs.list[id].load(), gs.parts+len(b)
	}
	gs.list[id].count += count
	gs.list[id].lastSeen = lastSeen
}

// nearest returns the n groups that share most with the items, in the scratch space. Rare items count for more,
// large groups for less, and newer groups win ties.
func (gs *groups) nearest(s *scratch, items []item, census *tree, n int) []scored {
	s.overlaps = reaching(s.overlaps, len(gs.list))
	overlaps := s.overlaps
	found := slices.Grow(s.neighbours[:0], len(items)*n*offersPerNeighbour+1)
	found, size := found[:cap(found)], 0
	for _, x := range items {
		if int(x) >= len(gs.holding) {
			continue
		}
		rarity := float32(ln(1 + float64(census.count+once)/float64(census.children.count(x)+once)))
		offers := gs.holding[x]
		for _, id := range offers[max(0, len(offers)-n*offersPerNeighbour):] {
			// Written so that the compiler needs no branch, which the processor could not predict.
			overlap := overlaps[id]
			found[size] = scored(id)
			if math.Float32bits(overlap) == 0 {
				size++
			}
			overlaps[id] = overlap + rarity
		}
	}
	s.neighbours = found[:size]
	for i, entry := range s.neighbours {
		id := entry.id()
		found[i], overlaps[id] = scoredAs(overlaps[id]*gs.sizeWeights[id], id), 0
	}
	return highest(s.neighbours, n)
}

// distance compares a bag with the closest of the neighbours, from 0 to 1. Apart counts all that the two do not
// share; beyond counts only what the bag has and the group lacks.
func (gs *groups) distance(s *scratch, b bag, neighbours []scored) (apart, beyond float64) {
	if _, known := gs.byHash[b.hash()]; known || len(b) == 0 {
		return 0, 0
	}
	amount := func(p part) float32 {
		if p.times == 1 {
			return math.Ln2
		}
		return float32(ln(float64(1 + p.times)))
	}
	var size float32
	for _, p := range b {
		s.amounts[p.item] = amount(p)
		size += s.amounts[p.item]
	}
	apart, beyond = 1, 1
	for _, neighbour := range neighbours {
		var shared, other float32
		for _, p := range gs.list[neighbour.id()].parts {
			a := amount(p)
			shared, other = shared+min(a, s.amounts[p.item]), other+a
		}
		apart, beyond = min(apart, float64(1-shared/(size+other-shared))), min(beyond, float64(1-shared/size))
	}
	for _, p := range b {
		s.amounts[p.item] = 0
	}
	return apart, beyond
}

// sifted returns a copy that has passed the sieve and is within the cap, with the groups seen last at the end.
// It also returns the number that the cap has put out.
func (gs *groups) sifted(s sieve) (next groups, evicted int) {
	standings := make([]standing, len(gs.list))
	for i := range gs.list {
		g := &gs.list[i]
		standings[i] = standing{id: uint32(i), count: s.fade(g.count), lastSeen: g.lastSeen, load: g.load()}
	}
	standings, evicted = survivors(standings, maxGroupLoad)
	slices.SortFunc(standings, func(a, b standing) int { return cmp.Or(cmp.Compare(a.lastSeen, b.lastSeen), cmp.Compare(a.id, b.id)) })
	next = newGroups(min(len(gs.list), 2*len(standings)))
	next.holding = make([][]uint32, s.size, s.room())
	var parts bag
	for _, kept := range standings {
		s.pace.Step()
		parts = parts[:0]
		for _, p := range gs.list[kept.id].parts {
			if p.item = s.items[p.item]; p.item != vacant {
				parts = append(parts, p)
			}
		}
		if len(parts) > 0 {
			next.add(parts, kept.count, kept.lastSeen)
		}
	}
	return next, evicted
}
