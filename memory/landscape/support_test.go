package landscape_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/score"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/memory/landscape"
	"github.com/basindb/basin/row"
)

type (
	answer = api.LandscapeAnswer
	driver = memtest.Driver[answer]
)

func newDriver(t testing.TB, settings api.Settings) *driver {
	t.Helper()
	return memtest.New[answer](t, landscape.Kind, settings)
}

// ids returns each answer's attractor, or 0.
func ids(answers []answer) []int {
	found := make([]int, len(answers))
	for i, a := range answers {
		if a.Attractor != nil {
			found[i] = *a.Attractor
		}
	}
	return found
}

func isNovel(a answer) bool { return *a.Novelty > 0.95 }

func isOutside(a answer) bool { return a.Attractor == nil }

func share(answers []answer, holds func(answer) bool) (share float64) {
	for _, a := range answers {
		if holds(a) {
			share += 1 / float64(len(answers))
		}
	}
	return share
}

func land(d *driver) *landscape.Memory { return d.Memory.(*landscape.Memory) }

func attractors(d *driver) []api.Attractor {
	return land(d).Attractors(d.Schema, memory.Page{Limit: landscape.MaxDents}).Attractors
}

// major returns the attractors that hold at least a hundredth of the mass.
func major(d *driver) []api.Attractor {
	return slices.DeleteFunc(attractors(d), func(a api.Attractor) bool { return a.Share < 0.01 })
}

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// table returns points as CSV with the fields x0, x1 and so on. NaN is a missing value.
func table(points ...[]float64) row.Body {
	var text []byte
	for j := range points[0] {
		text = fmt.Appendf(text, "x%d,", j)
	}
	text[len(text)-1] = '\n'
	for _, point := range points {
		for _, x := range point {
			text = append(strconv.AppendFloat(text, x, 'g', -1, 64), ',')
		}
		text[len(text)-1] = '\n'
	}
	return row.Body{Data: text, Format: row.CSV}
}

func ask(d *driver, point ...float64) answer { return d.Recall(table(point))[0] }

// blobs draws n points from Gaussians of deviation 1 around the centres, and says which each came from.
func blobs(r *rand.Rand, n int, centres ...[]float64) (points [][]float64, labels []int) {
	for range n {
		label := r.IntN(len(centres))
		point := slices.Clone(centres[label])
		for j := range point {
			point[j] += r.NormFloat64()
		}
		points, labels = append(points, point), append(labels, label)
	}
	return points, labels
}

func learnBlobs(d *driver, r *rand.Rand, n int, centres ...[]float64) {
	points, _ := blobs(r, n, centres...)
	d.Learn(table(points...))
}

// scatter draws centres uniformly from a cube.
func scatter(r *rand.Rand, n, dimensions int, side float64) [][]float64 {
	centres := make([][]float64, n)
	for i := range centres {
		for range dimensions {
			centres[i] = append(centres[i], side*(r.Float64()-0.5))
		}
	}
	return centres
}

func expectGroups(t testing.TB, d *driver, body row.Body, labels []int) {
	t.Helper()
	if agreement := score.AdjustedRand(ids(d.Recall(body)), labels); agreement < 0.98 {
		t.Errorf("the attractors agree with the true groups by %.3f, want 0.98; there are %d", agreement, len(attractors(d)))
	}
}

// noise returns rows from the unit cube, each with a uuid of its own.
func noise(r *rand.Rand, n int) row.Body {
	text := []byte("uuid,x0,x1,x2\n")
	for range n {
		text = fmt.Appendf(text, "u%016x,%.5f,%.5f,%.5f\n", r.Uint64(), r.Float64(), r.Float64(), r.Float64())
	}
	return row.Body{Data: text, Format: row.CSV}
}

func problem(err error) api.Problem {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		return *problem
	}
	return api.Problem{}
}

func wander(t *testing.T, d *driver, request api.Wander) api.Walk {
	t.Helper()
	walk, err := land(d).Wander(request)
	if err != nil {
		t.Fatal(err)
	}
	return walk
}

// sparse returns rows that each hold a few of many fields.
func sparse(r *rand.Rand, n, held, fields int) row.Body {
	rows := make([]map[string]float64, n)
	for i := range rows {
		rows[i] = map[string]float64{}
		for range held {
			rows[i][fmt.Sprint("f", r.IntN(fields))] = r.Float64()
		}
	}
	return memtest.Rows(rows...)
}
