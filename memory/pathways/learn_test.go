package pathways_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
)

func TestCleanWithNoSleep(t *testing.T) {
	const seeds = 10
	for _, c := range []struct{ side, groups, size, rows int }{
		{12, 48, 2, 100}, {12, 64, 2, 100}, {12, 32, 2, 30}, {12, 16, 5, 100}, {4, 5, 2, 100}, {64, 8, 2, 100},
	} {
		clean := 0.0
		for seed := range seeds {
			r, random := newRig(t, api.Settings{Side: c.side}), seeded(seed)
			g := deal(random, c.groups, c.size)
			r.Learn(g.stream(random, c.rows))
			clean += r.clean(g, asItem) / seeds
		}
		t.Logf("%+v: %.1f%% clean", c, 100*clean)
		if clean < 0.95 {
			t.Error("want 95%")
		}
	}
}

func TestNewPairingsReplaceOldOnes(t *testing.T) {
	r, random := newRig(t, api.Settings{}), seeded(1)
	for pairing := range 5 {
		g := deal(random, 32, 2)
		r.Learn(g.stream(random, 300))
		if clean := r.clean(g, asItem); clean < 0.95 {
			t.Errorf("pairing %d is %.2f clean", pairing, clean)
		}
	}
}

func TestSortedRowsKeepTheFirstPairs(t *testing.T) {
	r, g := newRig(t, api.Settings{}), deal(seeded(1), 48, 2)
	for _, pair := range g {
		r.repeat(100, pair...)
	}
	r.Sleep()
	if clean := r.clean(g, asItem); clean < 1 {
		t.Errorf("%.2f clean", clean)
	}
}

func TestRarePairIsLearnedAmongCommonOnes(t *testing.T) {
	r, random := newRig(t, api.Settings{}), seeded(1)
	common := deal(random, 24, 2)
	for range 30 {
		r.Learn(common.stream(random, 30))
		r.repeat(1, "A", "B")
	}
	if clean := r.clean(groups{{"A", "B"}}, asItem); clean < 1 {
		t.Errorf("%.2f clean", clean)
	}
}

func TestFullGridMakesRoom(t *testing.T) {
	r, random := newRig(t, api.Settings{}), seeded(1)
	r.Learn(deal(random, 100, 2).stream(random, 100))
	r.repeat(300, "A", "B")
	if clean, evicted := r.clean(groups{{"A", "B"}}, asItem), r.count("evicted_links"); clean < 1 || evicted == 0 {
		t.Errorf("the new pair is %.2f clean, and %d links were evicted", clean, evicted)
	}
}

func TestSleepCutsWhatIdleChannelsLeftUnproven(t *testing.T) {
	r := newRig(t, api.Settings{})
	r.repeat(60, "A", "B")
	r.repeat(1, "C", "D")
	r.repeat(3000, "E")
	before := r.count("links")
	counts := r.Sleep()
	if after := r.count("links"); after != 4 || counts["pruned_links"] != before-after || before == after {
		t.Errorf("links went from %d to %d, with counts %v; want the 4 of A and B", before, after, counts)
	}
	digest := r.Digest()
	if r.Sleep(); r.Digest() != digest || r.clean(groups{{"A", "B"}}, asItem) < 1 {
		t.Error("a second sleep changed the memory, or A and B were lost")
	}
}

func TestGradedResponses(t *testing.T) {
	for _, c := range []struct{ a, b, cue, want float64 }{
		{1, 1, 1, 1}, {1, 1, 0.5, 0.5}, {1, 1, 0.01, 0.01},
		{1, 0.5, 1, 0.5}, {0.5, 1, 0.5, 0.5}, {0.8, 0.2, 0.8, 0.2},
		{0.3, 0.3, 0.3, 0.3}, {0.1, 0.1, 0.1, 0.1},
	} {
		r := newRig(t, api.Settings{})
		r.Learn(memtest.Rows(slices.Repeat([]map[string]float64{{"A": c.a, "B": c.b, "C": 0}}, 300)...))
		got := r.ask(fmt.Sprintf(`{"A": %g}`, c.cue))
		if len(got) != 1 || got[0].Channel != "B" || math.Abs(got[0].Strength/c.want-1) > 0.1 {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestGradedPairsAboveAHum(t *testing.T) {
	// A hum up to 0.1 is itself a response of nearly a fifth of the partner's, so fewer channels count as clean.
	for hum, want := range map[float64]float64{0: 0.95, 0.05: 0.95, 0.1: 0.9} {
		r, random := newRig(t, api.Settings{}), seeded(1)
		g := deal(random, 24, 2)
		rows := make([]map[string]float64, 100*len(g))
		for i := range rows {
			rows[i] = map[string]float64{}
			for _, channel := range slices.Concat(g...) {
				rows[i][channel] = hum * random.Float64()
			}
			for _, channel := range g.row(random, random.IntN(len(g))) {
				rows[i][channel] = 0.3 + 0.7*random.Float64()
			}
		}
		r.Learn(memtest.Rows(rows...))
		clean := r.clean(g, asField)
		t.Logf("hum up to %g: %.1f%% clean", hum, 100*clean)
		if clean < want {
			t.Errorf("want %g%%", 100*want)
		}
	}
}

func TestOneOffChannelsAreEvicted(t *testing.T) {
	const ports = 5*12*12 + 1024
	r, random := newRig(t, api.Settings{}), seeded(1)
	g := deal(random, 32, 2)
	rows := make([][]string, 5000)
	for i := range rows {
		rows[i] = append([]string{fmt.Sprint("once", i)}, g[random.IntN(len(g))]...)
	}
	r.Learn(baskets(rows...))
	channels, evicted := r.count("channels"), r.count("evicted_channels")
	if clean := r.clean(g, asItem); clean < 0.95 || channels != ports || channels+evicted != len(rows)+64 {
		t.Errorf("%.2f clean, with %d channels and %d evicted", clean, channels, evicted)
	}
}

func TestWideRowGrowsLittleAndHarmsNothing(t *testing.T) {
	r := newRig(t, api.Settings{})
	r.repeat(60, "A", "B")
	before := r.count("links")
	r.repeat(1, deal(seeded(1), 1, 16_000)[0]...)
	grown, counted := r.count("links")-before, r.count("channels")+r.count("evicted_channels")
	if clean := r.clean(groups{{"A", "B"}}, asItem); clean < 1 || grown > 24 || counted != 16_002 {
		t.Errorf("%.2f clean, %d links grown, %d channels kept or evicted", clean, grown, counted)
	}
}

func TestFewRowsGiveAWeakResponse(t *testing.T) {
	r, strength := newRig(t, api.Settings{}), 0.0
	for rows := 1; rows <= 30; rows++ {
		r.repeat(1, "A", "B")
		if responses := r.ask(`{"items": ["A"]}`); len(responses) > 0 {
			if strength == 0 {
				t.Logf("B first responds after %d rows, with %.2f", rows, responses[0].Strength)
			}
			strength = responses[0].Strength
		}
		if rows == 1 && strength > 0 || rows == 10 && (strength == 0 || strength > 0.7) || rows == 30 && strength < 0.8 {
			t.Errorf("the strength after %d rows is %.2f", rows, strength)
		}
	}
}

// On a small grid the same few tips are pulled towards both ports in turn.
func TestOpposedPullsDoNotCancel(t *testing.T) {
	for side := 2; side <= 6; side++ {
		lone := deal(seeded(1), 13, 1)
		for i, a := range lone {
			for _, b := range lone[:i] {
				r, pair := newRig(t, api.Settings{Side: side}), slices.Concat(a, b)
				r.Learn(baskets(lone...))
				if r.repeat(300, pair...); r.clean(groups{pair}, asItem) < 1 {
					t.Errorf("side %d does not join %v", side, pair)
				}
			}
		}
	}
}
