package concepts

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/memtest"
)

func TestSleepShrinksAndKeepsTheAnswers(t *testing.T) {
	rows := generate(7000, clicks(1, 300))
	d, hidden := newDriver(t, true), newTrial(rows, 5000, true, func(i, n int) int { return 1 + i%(n-1) })
	d.Learn(body(rows[:5000]...))
	before := d.Memory.Describe().Size
	_, awake, _ := hidden.hits(d, 2)
	pruned := d.Sleep()["pruned"]
	_, slept, _ := hidden.hits(d, 2)
	after := d.Memory.Describe().Size
	if pruned != before.Elements-after.Elements || pruned < before.Elements*2/5 || after.Bytes >= before.Bytes || slept < awake-0.015 {
		t.Errorf("sleep prunes %d, from %+v to %+v, and takes the hits from %.3f to %.3f", pruned, before, after, awake, slept)
	}
}

func TestHalfLifeFollowsAChange(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		d := newDriver(t, ordered)
		d.Learn(lines(2000, "a old"))
		d.Learn(lines(600, "a new"))
		wantNext(t, d, "a", "old")
		d.Configure(api.Settings{Ordered: &ordered, HalfLife: 100})
		d.Learn(lines(100, "a new"))
		if count := trees(t, d, "old", 0)[0].Count; count != 1000 {
			t.Errorf("2000 has faded to %d in a half-life", count)
		}
		d.Learn(lines(400, "a new"))
		wantNext(t, d, "a", "new")
		d.Learn(lines(1000, "a new"))
		wantEqual(t, "what has faded away", trees(t, d, "old", 0), []api.Tree{})
		wantEqual(t, "concepts", memoryOf(d).Concepts(everything).Total, 1)
	})
}

func TestShortHalfLifeKeepsLittleButTheLastRow(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		d := memtest.New[api.ConceptsAnswer](t, Kind, api.Settings{Ordered: &ordered, HalfLife: 1})
		d.Follow(body(generate(2000, everNew(3))...))
		d.Learn(lines(1, "a b"))
		wantNext(t, d, "a", "b")
		if description := d.Memory.Describe(); description.Size.Elements > 100 {
			t.Errorf("it holds %+v", description)
		}
	})
}

func TestCountsHalveBeforeTheyOverflow(t *testing.T) {
	d := newDriver(t, true)
	d.Learn(lines(100, "a b"))
	memoryOf(d).census.count = maxWeight - once
	d.Learn(lines(1, "c d"))
	wantEqual(t, "count", trees(t, d, "a", 0)[0].Count, 50)
}

func TestEndlessNewItemsAreEvictedInFewNaps(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		d := newDriver(t, ordered)
		d.Learn(lines(20, "login search logout"))
		// Long names reach the cap with few rows. Each nap makes room for a quarter of it.
		const nameBytes, rows = 8 << 10, 3000
		padding, evictions, evicted := strings.Repeat("x", nameBytes-4), 0, 0
		for i := range rows {
			if d.Learn(body([]string{"login", strconv.Itoa(1000+i) + padding})); memoryOf(d).evicted.Items > evicted {
				evictions, evicted = evictions+1, memoryOf(d).evicted.Items
			}
		}
		counts := d.Memory.Describe().Counts
		if counts["items"] > maxNameLoad/nameBytes+3 || counts["items"]+counts["evicted_items"] != rows+3 || evictions > rows/(maxNameLoad/nameBytes/4) {
			t.Errorf("%d naps have evicted, and left %v", evictions, counts)
		}
		d.Restart()
		wantNext(t, d, "login search", "logout")
		wantEqual(t, "the newest item", len(trees(t, d, strconv.Itoa(999+rows)+padding, 0)), 1)
	})
}

func TestSurvivorsAreTheCommonestAndTheNewest(t *testing.T) {
	var standings []standing
	for id, count := range []weight{9, 1, 8, 7, 0, 6, 2, 2, 1, 1} {
		standings = append(standings, standing{id: uint32(id), count: count, lastSeen: uint64(id), load: 1})
	}
	kept, evicted := survivors(standings, 8)
	var ids []uint32
	for _, s := range kept {
		ids = append(ids, s.id)
	}
	wantEqual(t, "kept", ids, []uint32{0, 2, 3, 5, 8, 9})
	wantEqual(t, "evicted", evicted, 3)
}

func TestPathProbabilitiesSumToOne(t *testing.T) {
	d := memtest.New[api.ConceptsAnswer](t, Kind, api.Settings{HalfLife: 2000})
	next := clicks(1, 100)
	var random exact.Stream
	for range 3 {
		d.Learn(body(generate(1500, next)...))
		d.Sleep()
		m := memoryOf(d)
		for range 50 {
			var cue []item
			for _, text := range next()[:random.IntN(3)] {
				x, _ := m.vocabulary.find(text)
				cue = append(cue, x)
			}
			sum := 0.0
			for x := range item(m.vocabulary.size()) { // the one id that is never a child stands for a new item
				at := m.paths.after(cue)
				sum += m.paths.step(&at, x, m.prior())
			}
			if math.Abs(sum-1) > 1e-9 {
				t.Fatalf("after %v the probabilities sum to %v", cue, sum)
			}
		}
	}
}

// Restore checks the count rule and the links, so it judges every way in which the trees can be cut.
func TestHarshPruningLeavesSoundTrees(t *testing.T) {
	d := memtest.New[api.ConceptsAnswer](t, Kind, api.Settings{HalfLife: 3000})
	next := clicks(1, 100)
	for harshness := range uint64(5) {
		d.Learn(body(generate(1000, next)...))
		m := memoryOf(d)
		prune := pruning{gains: m.paths.survey(m.prior(), nil), minGain: 1 << harshness, floor: weight(harshness) * once}
		predicted := m.paths.nodesAfter(prune)
		m.paths, _ = m.paths.sifted(m.siftItems(nil), prune)
		wantEqual(t, "nodes left", m.paths.nodes, predicted)
		d.Restart()
	}
}
