package concepts

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
)

// Twenty concepts hide among 200 items. A row shows four fifths of one, and a quarter as many strays.
func TestPlantedConceptsComeBack(t *testing.T) {
	const planted, seeds = 20, 5
	for _, size := range []int{8, 25} {
		recovered, reported := 0, 0
		for seed := range uint64(seeds) {
			random := rand.New(rand.NewPCG(seed, 0))
			truths := generate(planted, func() (items []string) {
				for _, x := range random.Perm(200)[:size] {
					items = append(items, strconv.Itoa(x))
				}
				return slices.Sorted(slices.Values(items))
			})
			d := newDriver(t, false)
			d.Learn(body(generate(2000, func() []string {
				items := slices.DeleteFunc(slices.Clone(truths[random.IntN(planted)]), func(string) bool { return random.IntN(5) == 0 })
				for range size / 4 {
					items = append(items, strconv.Itoa(random.IntN(200)))
				}
				return items
			})...))
			for _, c := range memoryOf(d).Concepts(everything).Concepts { // there has been no sleep
				slices.Sort(c.Items)
				if reported++; slices.ContainsFunc(truths, func(truth []string) bool { return slices.Equal(truth, c.Items) }) {
					recovered++
				}
			}
		}
		t.Logf("size %d: %d of %d come back exactly, among %d", size, recovered, planted*seeds, reported)
		if recovered < 95 || reported > 105 {
			t.Error("want at least 95, and hardly any others")
		}
	}
}

func TestConceptsCountEveryRowAndFire(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		d := newDriver(t, ordered)
		d.Learn(lines(33, "milk sugar tea", "tea milk sugar", "gin tonic"))
		d.Learn(lines(4, "too rare"))
		tea, gin := api.Concept{Items: strings.Fields("milk sugar tea"), Rows: 66}, api.Concept{Items: []string{"gin", "tonic"}, Rows: 33}
		for range 2 {
			wantEqual(t, "all", memoryOf(d).Concepts(everything), api.ConceptList{Concepts: []api.Concept{tea, gin}, Total: 2})
			d.Sleep()
		}
		wantEqual(t, "a page", memoryOf(d).Concepts(memory.Page{Offset: 1, Limit: 1}).Concepts, []api.Concept{gin})
		d.Query.Explain = true
		wantEqual(t, "two parts of three", ask(d, "sugar gin tea").Concepts, []api.Concept{tea})
		wantEqual(t, "the fuller match first", ask(d, "tea milk gin tonic").Concepts, []api.Concept{gin, tea})
		wantEqual(t, "one part", ask(d, "tea gin").Concepts, nil)
	})
}

func TestNewConceptNeedsNoSleep(t *testing.T) {
	d := newDriver(t, false)
	d.Learn(lines(5000, "tea milk"))
	d.Learn(lines(50, "gin tonic"))
	wantEqual(t, "the newer concept", memoryOf(d).Concepts(everything).Concepts[1:], []api.Concept{{Items: []string{"gin", "tonic"}, Rows: 50}})
}
