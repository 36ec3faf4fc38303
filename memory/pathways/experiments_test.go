package pathways_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/basindb/basin/api"
)

// These are the five stimulation experiments of Growing Connections.

func TestLoneInputGrowsNothing(t *testing.T) {
	r := newRig(t, api.Settings{})
	r.repeat(1000, "A")
	picture := r.picture()
	moved := slices.ContainsFunc(picture.Neurons, func(n api.Neuron) bool { return n.Axon != n.At || n.Dendrite != n.At })
	if moved || len(picture.Links) > 0 || len(picture.Ports) != 1 {
		t.Errorf("tips moved: %t; links %v; ports %v", moved, picture.Links, picture.Ports)
	}
}

func TestConstantInputsSettle(t *testing.T) {
	r, all := newRig(t, api.Settings{}), deal(seeded(1), 1, 8)
	r.repeat(1000, all[0]...)
	settled := r.picture()
	r.repeat(1000, all[0]...)
	later := r.picture()
	t.Logf("eight channels settle on %.0f%% of the neurons", 100*later.Occupancy)
	if later.Occupancy > 0.31 || !slices.Equal(settled.Neurons, later.Neurons) || len(settled.Links) != len(later.Links) {
		t.Errorf("occupancy went from %.2f to %.2f, or growth goes on", settled.Occupancy, later.Occupancy)
	}
	if clean := r.clean(all, asItem); clean < 1 {
		t.Errorf("only %.2f of the channels reach all the others", clean)
	}
}

func TestRandomInputsDoNotOvergrow(t *testing.T) {
	r, random, peak := newRig(t, api.Settings{}), seeded(1), 0.0
	for range 1000 {
		rows := make([][]string, 10)
		for i := range rows {
			pair := random.Perm(32)
			rows[i] = []string{fmt.Sprint(pair[0]), fmt.Sprint(pair[1])}
		}
		r.Learn(baskets(rows...))
		peak = max(peak, float64(r.count("linked_neurons"))/float64(r.count("neurons")))
	}
	r.Sleep()
	rested := r.picture().Occupancy
	t.Logf("occupancy peaks at %.0f%%, and is %.0f%% after sleep", 100*peak, 100*rested)
	if peak > 0.67 || rested > 0.26 || rested >= peak {
		t.Error("want a peak of 67% at most, and 26% after sleep")
	}
}

func TestOpposedInputsFormAPathway(t *testing.T) {
	r := newRig(t, api.Settings{})
	r.repeat(60, "A", "B")
	if clean, neurons := r.clean(groups{{"A", "B"}}, asItem), r.count("linked_neurons"); clean < 1 || neurons > 6 {
		t.Errorf("%.2f clean on %d neurons", clean, neurons)
	}
}

func TestAlternatingPatternsStayApart(t *testing.T) {
	const placements, candidates = 200, 64
	// Channels that have fired only alone hold ports and no links, so choosing among them places a pattern.
	lone := make([][]string, candidates)
	for i := range lone {
		lone[i] = []string{fmt.Sprint(i)}
	}
	for _, crossing := range []bool{true, false} {
		clean, occupancy := 0, 0.0
		for seed := range placements {
			r := newRig(t, api.Settings{})
			r.Learn(baskets(lone...))
			picture := r.picture()
			ports := picture.Ports
			seeded(seed).Shuffle(len(ports), func(i, j int) { ports[i], ports[j] = ports[j], ports[i] })
			if crossing {
				ports = onePerEdge(ports, float64(picture.Side+1))
			}
			patterns := groups{{ports[0].Channel, ports[1].Channel}, {ports[2].Channel, ports[3].Channel}}
			for block := range 6 {
				r.repeat(60, patterns[block%2]...)
				r.Sleep()
			}
			if r.clean(patterns, asItem) == 1 {
				clean++
			}
			occupancy += r.picture().Occupancy / placements
		}
		t.Logf("crossing %t: %d of %d placements are clean, on %.1f%% of the neurons", crossing, clean, placements, 100*occupancy)
		if clean < 0.95*placements || occupancy > 0.06 {
			t.Error("want 95% clean, on 6% at most")
		}
	}
}

// onePerEdge picks ports from the middle of the left, right, bottom and top edges.
func onePerEdge(ports []api.Port, width float64) (picked []api.Port) {
	for _, middle := range []api.Spot{{Y: width / 2}, {X: width, Y: width / 2}, {X: width / 2}, {X: width / 2, Y: width}} {
		near := func(p api.Port) bool { return math.Hypot(p.At.X-middle.X, p.At.Y-middle.Y) < width/4 }
		picked = append(picked, ports[slices.IndexFunc(ports, near)])
	}
	return picked
}
