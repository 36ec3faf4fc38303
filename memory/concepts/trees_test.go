package concepts

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory"
)

func branch(item string, count int, children ...api.Tree) api.Tree {
	return api.Tree{Item: item, Count: count, Children: children}
}

// Figure 4 of Greer's paper: "drank milk" comes more often than "black cat", so it belongs in a tree of its own.
func TestBlackCat(t *testing.T) {
	d := newDriver(t, true)
	d.Learn(lines(2, "black cat sat mat", "black cat drank milk"))
	d.Learn(lines(1, "black cat sat mat"))
	d.Learn(lines(3, "thirsty boy drank milk", "baby drank milk"))
	sat := branch("sat", 3, api.Tree{Item: "mat", Count: 3, Ends: 3})
	drank := []api.Tree{branch("drank", 8, api.Tree{Item: "milk", Count: 8, Ends: 8})}
	d.Query.Explain, d.Query.Top = true, 2
	answersHold := func() {
		wantEqual(t, "the tree of drank", trees(t, d, "drank", 1), drank)
		wantEqual(t, "after black cat", nextItems(ask(d, "black cat")), []string{"sat", "drank"})
		wantNext(t, d, "black cat drank", "milk")
		completions := ask(d, "black cat").Completions
		wantEqual(t, "completions", [][]string{completions[0].Items, completions[1].Items}, [][]string{{"sat", "mat"}, {"drank", "milk"}})
	}

	wantEqual(t, "before sleep", trees(t, d, "black", 5), []api.Tree{
		branch("black", 5, branch("cat", 5, sat, branch("drank", 2, api.Tree{Item: "milk", Count: 2, Ends: 2}))),
	})
	answersHold()
	if counts := d.Sleep(); counts["rebased"] == 0 || counts["pruned"] == 0 {
		t.Errorf("sleep did %v", counts)
	}
	wantEqual(t, "after sleep", trees(t, d, "black", 5), []api.Tree{
		branch("black", 5, branch("cat", 5, sat, api.Tree{Item: "drank", Count: 2, Link: []string{"drank"}})),
	})
	answersHold()
}

// No child counts more than its parent or its link, whatever is learned and however it fades, sleeps and restarts.
func TestCountRule(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		settings := api.Settings{Ordered: new(rapid.Bool().Draw(r, "ordered")), HalfLife: rapid.SampledFrom([]float64{0, 1, 7, 200}).Draw(r, "half-life")}
		d := memtest.New[api.ConceptsAnswer](t, Kind, settings)
		rows := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("a a a b b c d e")), 1, 9)
		var check func(parent api.Tree)
		check = func(parent api.Tree) {
			for _, child := range parent.Children {
				if child.Count > parent.Count {
					r.Fatalf("%v counts more than its parent %v", child, parent)
				}
				check(child)
			}
			if parent.Ends > parent.Count {
				r.Fatalf("%v ends more often than it occurs", parent)
			}
		}
		r.Repeat(map[string]func(*rapid.T){
			"learn": func(r *rapid.T) {
				d.Learn(lines(rapid.IntRange(1, 20).Draw(r, "copies"), strings.Join(rows.Draw(r, "row"), " ")))
			},
			"sleep":   func(*rapid.T) { d.Sleep() },
			"restart": func(*rapid.T) { d.Restart() },
			"": func(r *rapid.T) {
				for _, base := range trees(t, d, "", maxContext) {
					check(base)
				}
				if !memoryOf(d).paths.linksHold(nil) {
					r.Fatal("a node counts more than its link")
				}
			},
		})
	})
}

func TestTreesArePagedAndCut(t *testing.T) {
	d := newDriver(t, true)
	d.Learn(lines(1, "a b c", "a b d", "b d", "b"))
	list, _ := memoryOf(d).Trees("", 0, memory.Page{Limit: 2})
	wantEqual(t, "first page", list, api.TreeList{Total: 4, Trees: []api.Tree{{Item: "b", Count: 4, Ends: 1, More: 2}, {Item: "a", Count: 2, More: 1}}})
	wantEqual(t, "one level", trees(t, d, "a", 1), []api.Tree{branch("a", 2, api.Tree{Item: "b", Count: 2, More: 2})})
	wantEqual(t, "an unknown base", trees(t, d, "A", 1), []api.Tree{})
	if _, err := memoryOf(d).Trees("", maxContext+1, everything); err == nil {
		t.Error("too deep a listing is not refused")
	}
}

func TestTreesOfSetsShowUnits(t *testing.T) {
	d := newDriver(t, false)
	d.Learn(lines(10, "a b c"))
	wantEqual(t, "before the excess has built up", trees(t, d, "a", 5), []api.Tree{branch("a", 10, branch("b", 10), branch("c", 10))})
	d.Learn(lines(20, "a b c")) // two inputs of three are in excess, so the units grow on row 24
	wantEqual(t, "after", trees(t, d, "a", 5), []api.Tree{branch("a", 30, branch("b", 30, branch("c", 6)), branch("c", 30, branch("b", 6)))})
}

func TestTreeRepliesAreBounded(t *testing.T) {
	d := newDriver(t, true)
	d.Learn(body(generate(5000, clicks(1, 300))...))
	var size func([]api.Tree) (shown, more int)
	size = func(list []api.Tree) (shown, more int) {
		for _, tree := range list {
			below, left := size(tree.Children)
			shown, more = shown+len(tree.Children)+below, more+tree.More+left
		}
		return shown, more
	}
	if shown, more := size(trees(t, d, "", maxContext)); shown > maxShownNodes || shown < maxShownNodes/2 || more == 0 {
		t.Errorf("%d nodes are shown and %d left out", shown, more)
	}
	if _, more := size(trees(t, d, "p0", maxContext)); more > 0 {
		t.Errorf("%d nodes are left out of a tree that fits", more)
	}
}
