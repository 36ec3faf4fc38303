package landscape_test

import (
	"fmt"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/row"
)

// exercise uses everything that a landscape offers. The driver fails on a NaN, which JSON cannot hold, and on
// a state that cannot be restored.
func exercise(t *testing.T, d *driver, cues row.Body) {
	t.Helper()
	d.Query.Explain = true
	for range 2 {
		for _, a := range d.Recall(cues) {
			if a.Novelty != nil && !(0 <= *a.Novelty && *a.Novelty <= 1) {
				t.Fatalf("a novelty is %g", *a.Novelty)
			}
		}
		memtest.Rows(attractors(d))
		wander(t, d, api.Wander{Steps: 5})
		d.Restart()
		d.Sleep()
	}
}

func TestExtremeSettingsAndValues(t *testing.T) {
	extremes := []float64{row.MaxMagnitude, -row.MaxMagnitude, 0, 5e-324, 1e-100, 1}
	for _, settings := range []api.Settings{
		{}, {Sigma: 1e-100}, {Sigma: 1e100}, {Sigma: 1, HalfLife: 1}, {HalfLife: 1}, {HalfLife: 1e300}, {Window: 1024, HalfLife: 1},
	} {
		for _, wild := range []float64{0, 0.01, 1} { // the share of extreme values
			t.Run(fmt.Sprintf("sigma=%g,half_life=%g,window=%d,wild=%g", settings.Sigma, settings.HalfLife, settings.Window, wild), func(t *testing.T) {
				r := random(1)
				draw := func(n int, wild float64) row.Body {
					rows := make([]map[string]float64, n)
					for i := range rows {
						rows[i] = map[string]float64{}
						for range 6 {
							x := r.NormFloat64()
							if r.Float64() < wild {
								x = extremes[r.IntN(len(extremes))] * (1 - float64(r.IntN(2))*r.Float64())
							}
							rows[i][fmt.Sprint("x", r.IntN(3))] = x
						}
					}
					return memtest.Rows(rows...)
				}
				d := newDriver(t, settings)
				d.Learn(draw(1700, wild))
				exercise(t, d, draw(20, 0.5))
			})
		}
	}
}

func TestIgnoringEveryField(t *testing.T) {
	for _, settings := range []api.Settings{{}, {Sigma: 0.3}, {Window: 3, Stream: "x9"}, {HalfLife: 1}} {
		d, r := newDriver(t, settings), random(1)
		learnBlobs(d, r, 300, scatter(r, 3, 3, 30)...)
		settings.Fields = map[string]api.FieldType{}
		for i := range 3 {
			settings.Fields[fmt.Sprint("x", i)] = "ignore"
			d.Configure(settings)
			if i < 2 {
				exercise(t, d, table([]float64{1, 2, 3}))
			}
		}
		if exercise(t, d, memtest.JSON(`{}`)); len(attractors(d)) > 0 {
			t.Errorf("%d attractors outlive all fields", len(attractors(d)))
		}
		learnBlobs(d, r, 50, []float64{0, 0, 0, 0})
		if exercise(t, d, table([]float64{0, 0, 0, 0})); len(attractors(d)) == 0 {
			t.Error("a new field is not learned")
		}
	}
}

func TestFieldsThatKeepComingBringNoMoreNaps(t *testing.T) {
	const rows, width = 300, 300
	r := random(1)
	growing := scatter(r, rows, width, 1)
	named := make([]map[string]float64, rows)
	for i, point := range growing {
		named[i] = map[string]float64{}
		for j, x := range point[:i+1] {
			named[i][fmt.Sprint("x", j)] = x
		}
	}
	naps := func(body row.Body) int {
		d := newDriver(t, api.Settings{})
		d.Learn(body)
		return d.Memory.Describe().Counts["naps"]
	}
	dense := naps(table(growing...))
	for name, body := range map[string]row.Body{"sparse": sparse(r, rows, 5, width), "growing": memtest.Rows(named...)} {
		if got := naps(body); got > dense+1 {
			t.Errorf("%s rows take %d naps, and dense ones %d", name, got, dense)
		}
	}
}
