package grouping

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/basindb/basin/internal/shapes"
)

// freshSeed and those after it are kept out of fitting.
const freshSeed = 100_000

func TestFamilies(t *testing.T) {
	const seeds, floor = 6, 0.85
	families, mean := slices.Concat(shapes.Tuning, shapes.Unseen), 0.0
	for _, family := range families {
		for seed := range uint64(seeds) {
			set := family.GenerateBetween(freshSeed+seed, 50, 700)
			of, _ := groupRows(set.Rows)
			mean += shapes.Score(set.Labels, of) / float64(seeds*len(families))
		}
	}
	if t.Logf("mean score %.3f", mean); mean < floor {
		t.Errorf("want at least %v", floor)
	}
}

func TestSeparateBlobsAreCounted(t *testing.T) {
	const seeds, tolerated = 10, 1
	for _, c := range []struct {
		rows, groups, dimensions int
		gap                      float64
	}{
		{300, 1, 1, 0}, {100, 1, 2, 0}, {1000, 1, 2, 0}, {400, 1, 8, 0}, {200, 1, 100, 0},
		{50, 5, 2, 12}, {100, 5, 2, 12}, {1000, 5, 2, 12}, {50, 5, 384, 40}, {200, 5, 384, 40},
		{105, 21, 4, 50}, {840, 21, 4, 50}, {500, 50, 64, 20},
	} {
		var counts []int
		wrong := 0
		for seed := range uint64(seeds) {
			_, count := groupRows(shapes.Blobs(freshSeed+seed, c.rows, c.groups, c.dimensions, c.gap).Rows)
			if counts = append(counts, count); count != c.groups {
				wrong++
			}
		}
		if wrong > tolerated {
			t.Errorf("%+v: found %v", c, counts)
		}
	}
}

func TestRepeatedRows(t *testing.T) {
	var oneHot, grid [][]float64
	for i := range 40 {
		oneHot = append(oneHot, make([]float64, 40))
		oneHot[i][i] = 1
	}
	for i := range 100 {
		grid = append(grid, []float64{float64(i / 10), float64(i % 10)})
	}
	for name, c := range map[string]struct {
		rows [][]float64
		want int
	}{
		"a few patterns":       {grid[:21], 21},
		"equidistant patterns": {oneHot, 40},
		"a full grid":          {grid, 1},
		"a replayed sample":    {shapes.Blobs(freshSeed, 300, 3, 2, 12).Rows, 3},
	} {
		if _, count := groupRows(slices.Repeat(c.rows, 10)); count != c.want {
			t.Errorf("%s: %d wells, want %d", name, count, c.want)
		}
	}
}

func TestExtremesGiveFiniteWells(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 400 {
		scale := []float64{0, 1e-20, 1, 1e15}[trial%4]
		rows := shapes.Blobs(uint64(trial), 1+trial/4, 1+trial%3, []int{1, 2, 40, 300, 5}[trial%5], 6).Rows
		dents, _ := table(rows)
		for i := range dents.Centres {
			dents.Centres[i] *= float32(scale)
		}
		for i, near := range dents.Graph {
			dents.Mass[i] = 0.01 * math.Pow(1e9, random.Float64()*float64(trial%7)/6)
			for j := range near {
				near[j].Distance *= float32(scale * scale)
			}
		}
		wells := Group(dents, nil)
		sum := float64(wells.Gap)
		for i := range rows {
			sum += wells.Density[i] + float64(wells.Reach[i])
		}
		if math.IsNaN(sum-sum) || int(slices.Max(wells.Of)) != wells.Count-1 || !reflect.DeepEqual(wells, Group(dents, nil)) {
			t.Fatalf("trial %d: %+v", trial, wells)
		}
	}
}

func BenchmarkGroup(b *testing.B) {
	for _, dimensions := range []int{2, 16, 768} {
		dents, _ := table(shapes.Blobs(freshSeed, 1536, 10, dimensions, 6+math.Sqrt(float64(dimensions))).Rows)
		b.Run(fmt.Sprint(dimensions), func(b *testing.B) {
			for b.Loop() {
				Group(dents, nil)
			}
		})
	}
}
