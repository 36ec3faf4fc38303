package landscape_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/memory/landscape"
)

var (
	blobA, blobB, blobC, blobD = []float64{0, 0}, []float64{20, 0}, []float64{0, 20}, []float64{20, 20}

	absent = math.NaN()
)

func TestIDsLast(t *testing.T) {
	d, r := newDriver(t, api.Settings{HalfLife: 200}), random(1)
	learnBlobs(d, r, 900, blobA, blobB, blobC)
	d.Sleep()
	before := ids(d.Recall(table(blobA, blobB, blobC)))
	learnBlobs(d, r, 3000, blobB, blobC)
	d.Sleep()
	highest := land(d).LastID
	learnBlobs(d, r, 900, blobB, blobC, blobD)
	d.Sleep()
	d.Restart()

	after := ids(d.Recall(table(blobA, blobB, blobC, blobD)))
	if after[0] != 0 || after[1] != before[1] || after[2] != before[2] || after[3] <= highest {
		t.Errorf("ids went from %v to %v; want none, the same two, and one above %d", before, after, highest)
	}
	if _, err := land(d).Attractor(d.Schema, before[0]); problem(err).Code != api.CodeNotFound {
		t.Errorf("a faded attractor gives %v, want not_found", err)
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	for _, unit := range []float64{1e-60, 1e-3, 1, 1e6, 1e60} {
		points, labels := blobs(random(2), 1000, blobA, blobB, blobC, blobD, []float64{40, 40})
		for _, p := range points {
			p[0], p[1] = p[0]*unit, p[1]*unit
		}
		d := newDriver(t, api.Settings{})
		d.Learn(table(points...))
		expectGroups(t, d, table(points...), labels)
	}
}

func TestLonePointsAreNotCategories(t *testing.T) {
	d, points := newDriver(t, api.Settings{}), table([]float64{0, 0}, []float64{50, 50}, []float64{100, 100})
	d.Learn(points)
	for range 2 {
		for _, a := range d.Recall(points) {
			if a.Mass != 1 {
				t.Errorf("a lone point has mass %g", a.Mass)
			}
		}
		if a := ask(d, 1e6, 1e6); a.Attractor != nil || a.Mass != 0 || !isNovel(a) {
			t.Errorf("a far cue has mass %g and novelty %g", a.Mass, *a.Novelty)
		}
		d.Sleep()
	}
}

func TestDuplicates(t *testing.T) {
	d := newDriver(t, api.Settings{})
	d.Learn(memtest.CSV("x0\n107\n107\n107\n108\n108\n108\n109\n109\n"))
	if seen, unseen := ask(d, 108), ask(d, 150); seen.Attractor == nil || isNovel(seen) || !isNovel(unseen) {
		t.Errorf("novelty is %g for a learned value and %g for a far one", *seen.Novelty, *unseen.Novelty)
	}

	d = newDriver(t, api.Settings{})
	d.Learn(memtest.CSV("x0,x1\n" + strings.Repeat("0.1,2\n", 10_000)))
	if same, other := ask(d, 0.1, 2), ask(d, 0.1, 2.001); same.Mass != 10_000 || *same.Novelty > 0.5 || !isNovel(other) {
		t.Errorf("a repeat has mass %g and novelty %g; a change has novelty %g", same.Mass, *same.Novelty, *other.Novelty)
	}
}

func TestChangeInAConstantFieldIsNovel(t *testing.T) {
	points, _ := blobs(random(3), 500, blobA)
	for _, p := range points {
		p[1] = 7
	}
	d := newDriver(t, api.Settings{})
	d.Learn(table(points...))
	d.Query.Explain = true
	if same, changed := ask(d, 0, 7), ask(d, 0, 7.001); isNovel(same) || *changed.Novelty < 0.99 || changed.Unusual[0].Field != "x1" {
		t.Errorf("novelty goes from %g to %g, for %+v", *same.Novelty, *changed.Novelty, changed.Unusual)
	}
}

func TestAbsentIsNotZero(t *testing.T) {
	d := newDriver(t, api.Settings{})
	d.Learn(memtest.JSON(`{"a":1,"b":2} {"a":1} {"a":null} {}`))
	d.Learn(memtest.CSV("a,b\n1,NaN\n"))
	answers := d.Recall(memtest.JSON(`{"a":1} {} {"other":5}`))
	if a := answers[0]; a.Filled["b"].Number != 2 || len(a.Filled) != 1 || a.Mass != 3 {
		t.Errorf("got %v with mass %g, want b = 2 with mass 3", a.Filled, a.Mass)
	}
	for _, a := range answers[1:] {
		if a.Attractor != nil || a.Novelty != nil || len(a.Filled) > 0 {
			t.Errorf("a cue with no known field got %+v", a)
		}
	}
}

func TestNoRowWipesTheMemory(t *testing.T) {
	for _, glitch := range []float64{1e6, 1e30, -1e100} {
		for _, at := range []int{0, 1, 100} {
			t.Run(fmt.Sprint(glitch, " in row ", at), func(t *testing.T) {
				points, labels := blobs(random(4), 600, blobA, blobB)
				d := newDriver(t, api.Settings{})
				d.Learn(table(slices.Insert(slices.Clone(points), at, []float64{glitch, 0})...))
				d.Sleep()
				expectGroups(t, d, table(points...), labels)
			})
		}
	}
}

func TestShortHalfLifeStaysFinite(t *testing.T) {
	d, r := newDriver(t, api.Settings{HalfLife: 1}), random(5)
	learnBlobs(d, r, 20_000, blobA) // the newest row would weigh 2^20000
	d.Restart()
	total := 0.0
	for _, a := range attractors(d) {
		total += a.Mass
	}
	if math.Abs(total-2) > 0.05 {
		t.Errorf("the masses sum to %g, want 1 + 1/2 + 1/4 + ...", total)
	}
}

func TestNanosecondsKeepTheirDifferences(t *testing.T) {
	points, labels := blobs(random(6), 400, blobA, blobB)
	for _, p := range points {
		p[0], p[1] = 1.7e18+p[0]*1e4, p[1]*1e4
	}
	d := newDriver(t, api.Settings{Fields: map[string]api.FieldType{"x0": api.FieldTypeNumber}})
	d.Learn(table(points...))
	expectGroups(t, d, table(points...), labels)
}

func TestNoiseStaysBounded(t *testing.T) {
	d := newDriver(t, api.Settings{Stream: "uuid"})
	d.Learn(noise(random(7), 30_000))
	if got := d.Memory.Describe(); got.Size.Elements >= landscape.MaxDents || got.Size.Bytes > 2<<20 ||
		got.Counts["evictions"] == 0 || got.Counts["evicted_streams"] == 0 {
		t.Errorf("the memory is %+v", got)
	}
}

func TestSteadyStreamSeldomNaps(t *testing.T) {
	d, r, centre := newDriver(t, api.Settings{}), random(9), make([]float64, 64)
	learnBlobs(d, r, 4000, centre)
	before := d.Memory.Describe().Counts["naps"]
	learnBlobs(d, r, 6000, centre)
	if naps := d.Memory.Describe().Counts["naps"] - before; naps > 5 {
		t.Errorf("6,000 more rows of the same blob took %d naps", naps)
	}
}

func TestFewRowsAnswerAtOnce(t *testing.T) {
	d, r := newDriver(t, api.Settings{}), random(8)
	if a := ask(d, 0, 0); a.Attractor != nil || a.Novelty != nil {
		t.Errorf("an empty memory answered %+v", a)
	}
	for rows := 1; rows <= 30; rows++ {
		points, _ := blobs(r, 1, blobA)
		d.Learn(table(points...))
		if a := ask(d, points[0]...); a.Attractor == nil || a.Mass < 1 || a.Mass > float64(rows) || isNovel(a) {
			t.Errorf("after %d rows the last has mass %g and novelty %g", rows, a.Mass, *a.Novelty)
		}
	}
}

// Answers are JSON and snapshots are checked, so a NaN or an infinity anywhere fails this test.
func TestExtremeValuesStayFinite(t *testing.T) {
	extremes := []float64{0, 1, 5e-324, 1e-300, 1e-30, 1e15, 1e100, -1e100, absent}
	for seed, settings := range []api.Settings{{}, {HalfLife: 1}, {HalfLife: 40, Window: 2}, {Sigma: 1e-100}, {Sigma: 1e100}, {Sigma: 1, HalfLife: 3}} {
		d, r := newDriver(t, settings), random(uint64(seed))
		d.Query.Explain = true
		for step := range 8 {
			points, _ := blobs(r, 1+step*step, make([]float64, 1+step/3))
			for _, p := range points {
				for j := range p {
					p[j] = extremes[r.IntN(len(extremes))] * []float64{1, math.Tanh(p[j])}[step%2]
				}
			}
			points[0][0] = 1
			d.Follow(table(points...))
			d.Sleep()
			d.Restart()
			wander(t, d, api.Wander{Steps: 5})
		}
	}
}

// variedSettings between them reach every path that changes state.
var variedSettings = map[string]api.Settings{
	"plain":  {},
	"fading": {HalfLife: 700},
	"sigma":  {Sigma: 1.2, HalfLife: 5000},
	"window": {Window: 3},
}

// gappy returns rows of three blobs with some values missing.
func gappy(seed uint64, n, dimensions int) [][]float64 {
	r := random(seed)
	points, _ := blobs(r, n, scatter(random(0), 3, dimensions, 30)...)
	for _, p := range points {
		if r.IntN(20) == 0 {
			p[r.IntN(dimensions)] = absent
		}
	}
	return points
}

func TestRestartsAndQuestionsChangeNothing(t *testing.T) {
	for name, settings := range variedSettings {
		t.Run(name, func(t *testing.T) {
			straight, disturbed := newDriver(t, settings), newDriver(t, settings)
			cues := table(gappy(99, 50, 5)...)
			for step, rows := range []int{1, 2, 40, 700, 900, 200} {
				body := table(gappy(uint64(step), rows, 2+step/2)...) // fields appear on the way
				straight.Learn(body)
				disturbed.Follow(body)

				disturbed.Query.Explain = true
				disturbed.Recall(cues)
				disturbed.Query.Explain = false
				disturbed.Memory.Sleep(nil) // and drop its swap
				attractors(disturbed)
				land(disturbed).Dents(disturbed.Schema, memory.Page{Limit: 10})
				wander(t, disturbed, api.Wander{Steps: 10})
				disturbed.Restart()
				if straight.Digest() != disturbed.Digest() || !reflect.DeepEqual(straight.Recall(cues), disturbed.Recall(cues)) {
					t.Fatalf("the memories differ after step %d", step)
				}
			}
		})
	}
}
