package landscape_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory"
)

func TestNoveltyIsARank(t *testing.T) {
	for _, dimensions := range []int{2, 12} {
		d, r := newDriver(t, api.Settings{}), random(1)
		centres := scatter(r, 4, dimensions, 40)
		learnBlobs(d, r, 5000, centres...)
		fresh, _ := blobs(r, 2000, centres...)
		if novel := share(d.Recall(table(fresh...)), isNovel); novel < 0.02 || novel > 0.08 {
			t.Errorf("in %d dimensions %.3f of fresh rows score above 0.95", dimensions, novel)
		}
		last := 0.95
		for _, far := range []float64{100, 1e3, 1e6, 1e12} {
			centres[0][0] = far
			novelty := *ask(d, centres[0]...).Novelty
			if novelty <= last || novelty >= 1 {
				t.Errorf("at %g novelty is %g, after %g", far, novelty, last)
			}
			last = novelty
		}
	}
}

func TestAFileTaughtAgainLeavesNoveltyARank(t *testing.T) {
	d, r := newDriver(t, api.Settings{}), random(3)
	centres := scatter(r, 2, 4, 40)
	rows, _ := blobs(r, 400, centres...)
	fresh, _ := blobs(r, 2000, centres...)
	for times := 1; times <= 3; times++ {
		d.Learn(table(rows...))
		d.Sleep()
		if novel := share(d.Recall(table(fresh...)), isNovel); novel < 0.02 || novel > 0.09 {
			t.Errorf("taught %d times, %.3f of fresh rows score above 0.95", times, novel)
		}
	}
}

func TestRareRowsKeepTheirWell(t *testing.T) {
	d, r := newDriver(t, api.Settings{}), random(2)
	learnBlobs(d, r, 5000, blobA)
	learnBlobs(d, r, 10, blobD)
	learnBlobs(d, r, 10_000, blobA)
	d.Sleep()
	if a := ask(d, blobD...); a.Mass != 10 || !isNovel(a) {
		t.Errorf("ten rows in 15,000 have mass %g and novelty %g", a.Mass, *a.Novelty)
	}
}

func TestNewStatesInAnOldStreamNeedNoSleep(t *testing.T) {
	d, r := newDriver(t, api.Settings{}), random(3)
	learnBlobs(d, r, 20_000, blobA)
	points, labels := blobs(r, 1000, []float64{100, 0}, []float64{100, 12})
	d.Learn(table(points...))
	expectGroups(t, d, table(points...), labels)
}

func TestCompletionFollowsACurve(t *testing.T) {
	d, r := newDriver(t, api.Settings{}), random(4)
	var points [][]float64
	for range 3000 {
		x := 10 * r.Float64()
		points = append(points, []float64{x, 100 * math.Sin(x)})
	}
	d.Learn(table(points...))
	for x := 0.5; x < 10; x++ {
		if got := ask(d, x, absent).Filled["x1"].Number; math.Abs(got-100*math.Sin(x)) > 0.5 {
			t.Errorf("at %g it fills in %g, want %g", x, got, 100*math.Sin(x))
		}
	}
}

func TestPathLeadsDownToTheCentre(t *testing.T) {
	for _, settings := range []api.Settings{{}, {Sigma: 1.5}} {
		d, r := newDriver(t, settings), random(5)
		learnBlobs(d, r, 4000, blobA, blobD)
		cues, _ := blobs(r, 40, []float64{1.5, 1}, []float64{19, 18.5})
		plain := d.Recall(table(cues...))
		d.Query.Explain = true
		steps := 0
		for i, a := range d.Recall(table(cues...)) {
			attractor, err := land(d).Attractor(d.Schema, *plain[i].Attractor)
			if err != nil || *a.Attractor != attractor.ID || a.Path[0]["x0"].Number != cues[i][0] ||
				!reflect.DeepEqual(a.Path[len(a.Path)-1], attractor.Center) || !reflect.DeepEqual(a.Center, attractor.Center) {
				t.Fatalf("the path from %v to %v is %v", cues[i], attractor.Center, a.Path)
			}
			if (a.Arrived != nil && *a.Arrived) != (settings.Sigma > 0) {
				t.Errorf("with sigma %g, arrived = %v", settings.Sigma, a.Arrived)
			}
			for j, p := range a.Path[1:] {
				if hop := math.Hypot(p["x0"].Number-a.Path[j]["x0"].Number, p["x1"].Number-a.Path[j]["x1"].Number); hop > 2 {
					t.Errorf("the path from %v leaps by %g", cues[i], hop)
				}
			}
			if end := ask(d, a.Center["x0"].Number, a.Center["x1"].Number); *end.Energy > *a.Energy && *a.Novelty > 0.5 {
				t.Errorf("the energy rises from %g to %g", *a.Energy, *end.Energy)
			}
			steps += len(a.Path)
		}
		if steps < 5*len(cues) {
			t.Errorf("with sigma %g, %d paths have only %d points", settings.Sigma, len(cues), steps)
		}
	}
}

func TestSigmaFollowsTheGradientNotTheNearestDent(t *testing.T) {
	d := newDriver(t, api.Settings{Sigma: 1})
	d.Learn(memtest.CSV("x0\n" + strings.Repeat("0\n", 1000) + "4\n"))
	d.Sleep()
	if between, beside := ask(d, 2.4), ask(d, 3.7); between.Mass != 1000 || beside.Mass != 1 || ask(d, 9).Attractor != nil {
		t.Errorf("cues fall into wells of %g and %g rows, want 1000 and 1", between.Mass, beside.Mass)
	}
}

func TestUnusualNamesTheOddField(t *testing.T) {
	d := newDriver(t, api.Settings{})
	learnBlobs(d, random(6), 500, []float64{0, 50, 0, 0, 0})
	d.Query = memory.Query{Top: 2, Explain: true}
	a := ask(d, 0, 90, 0, 0, 0)
	if u := a.Unusual[0]; len(a.Unusual) != 2 || u.Field != "x1" || u.Share < 0.95 || math.Abs(*u.Expected-50) > 4 || a.Path != nil {
		t.Errorf("got %+v", a)
	}
}

func TestWindowForecastsEachStream(t *testing.T) {
	d := newDriver(t, api.Settings{Window: 3, Stream: "sensor"})
	d.Learn(memtest.JSON(`{"sensor":"007","v":0} {"sensor":"007","v":10}`))
	if a := d.Recall(memtest.JSON(`{"sensor":"007","v":20}`))[0]; a.Novelty != nil {
		t.Errorf("with no window filled it answered %+v", a)
	}
	var text strings.Builder
	for i := 2; i < 402; i++ { // one sensor counts up and the other down, in tens from 0 to 40
		fmt.Fprintf(&text, `{"sensor":"007","v":%d} {"sensor":"7","v":%d}`, i%5*10, 40-i%5*10)
	}
	d.Learn(memtest.JSON(text.String()))
	d.Restart()

	for range 2 { // the first recall leaves the streams as they were
		answers := d.Recall(memtest.JSON(`{"sensor":"007"} {"sensor":"7","v":null} {"sensor":"007"} {"sensor":"7"} {"sensor":"007"} {"sensor":"new","v":1}`))
		for i, want := range []float64{20, 20, 30, 10, 40} {
			if got := answers[i].Filled["v"].Number; math.Abs(got-want) > 0.5 {
				t.Errorf("forecast %d is %g, want %g", i, got, want)
			}
		}
		if answers[5].Novelty != nil {
			t.Errorf("a stream with one row got %+v", answers[5])
		}
	}
	if next, jump := d.Recall(memtest.JSON(`{"sensor":"007","v":20}`)), d.Recall(memtest.JSON(`{"sensor":"007","v":0}`)); isNovel(next[0]) || !isNovel(jump[0]) {
		t.Errorf("novelty is %g for the next value and %g for one out of order", *next[0].Novelty, *jump[0].Novelty)
	}
}

func TestAnswersWhileLearningAreThoseOfRecall(t *testing.T) {
	whole, single := newDriver(t, api.Settings{Window: 3}), newDriver(t, api.Settings{Window: 3})
	points := gappy(1, 60, 2)
	points[30] = []float64{absent, absent} // is answered, but teaches nothing
	for i, a := range whole.Follow(table(points...)) {
		if want := ask(single, points[i]...); !reflect.DeepEqual(a, want) {
			t.Fatalf("row %d got %+v, want %+v", i, a, want)
		}
		if i != 30 {
			single.Learn(table(points[i]))
		}
	}
}

// With the race detector this shows that none of these writes to the memory.
func TestReadersRunTogether(t *testing.T) {
	for _, settings := range variedSettings {
		d := newDriver(t, settings)
		d.Learn(table(gappy(1, 100, 2)...))
		d.Learn(table(gappy(2, 200, 3)...))
		d.Query.Explain = true
		cues, digest := table(gappy(3, 30, 3)...), d.Digest()
		want := d.Recall(cues)
		var readers sync.WaitGroup
		for range 2 {
			own := *d
			readers.Go(func() {
				own.Memory.Sleep(nil)
				own.Digest()
				if !reflect.DeepEqual(own.Recall(cues), want) {
					t.Error("the answers changed")
				}
			})
		}
		if readers.Wait(); d.Digest() != digest {
			t.Error("the digest changed")
		}
	}
}

func TestCueThatMatchesAPatternGetsItsAttractor(t *testing.T) {
	for _, settings := range []api.Settings{{}, {Sigma: 0.01}} {
		d := newDriver(t, settings)
		d.Learn(table([]float64{0, 0}, []float64{50, 50}, []float64{100, 100}))
		for _, x := range []float64{0, 50, 100} {
			got := ids(d.Recall(table([]float64{x, x}, []float64{x, math.NaN()}, []float64{math.NaN(), x}, []float64{x + 1e-13, x})))
			if got[0] == 0 || slices.Max(got) != slices.Min(got) {
				t.Errorf("with sigma %g the pattern at %g, its halves and a rounded copy get the attractors %v", settings.Sigma, x, got)
			}
		}
	}
}
