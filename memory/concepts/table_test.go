package concepts

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTablesCountAndRank(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var counted tree
		want := map[item]weight{}
		for _, x := range rapid.SliceOfN(rapid.Uint32Range(uint32(firstItem), 100), rapid.IntRange(0, 300).Draw(t, "length"), -1).Draw(t, "items") {
			counted.add(item(x))
			want[item(x)] += once
		}
		for x := range item(102) {
			if got := counted.children.count(x); got != want[x] {
				t.Fatalf("item %d counts %d, want %d", x, got, want[x])
			}
		}
		n := rapid.IntRange(1, 40).Draw(t, "n")
		commonest := slices.DeleteFunc(slices.Clone(counted.children.commonest(n, nil)), func(s tally) bool { return s.item == vacant })
		ranked := counted.children.ranked()
		if len(commonest) != min(n, len(want)) || slices.ContainsFunc(commonest, func(s tally) bool { return !slices.Contains(ranked[:len(commonest)], s) }) {
			t.Fatalf("the %d commonest of %v are %v", n, ranked, commonest)
		}
	})
}

func TestHighest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := rapid.SliceOfDistinct(rapid.Map(rapid.Uint64(), func(n uint64) scored { return scored(n) }), rapid.ID).Draw(t, "list")
		n := rapid.IntRange(0, len(list)).Draw(t, "n")
		want := slices.Sorted(slices.Values(list))[len(list)-n:]
		if got := slices.Sorted(slices.Values(highest(list, n))); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestLn(t *testing.T) {
	for x := 1e-60; x < 1e60; x *= 1.0037 {
		if math.Abs(ln(x)-math.Log(x)) > 2e-6 {
			t.Fatalf("ln(%v) is %v", x, ln(x))
		}
	}
}
