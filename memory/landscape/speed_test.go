//go:build unix

package landscape_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/memory/landscape"
	"github.com/basindb/basin/row"
)

func cpuSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// BenchmarkStream learns and recalls a long stream of twenty blobs, without parsing.
func BenchmarkStream(b *testing.B) {
	for _, size := range []struct{ dimensions, rows int }{{2, 200_000}, {16, 100_000}, {128, 40_000}, {768, 20_000}} {
		b.Run(fmt.Sprint("d", size.dimensions), func(b *testing.B) {
			r := random(1)
			points, _ := blobs(r, size.rows, scatter(r, 20, size.dimensions, 60)...)
			d := newDriver(b, api.Settings{})
			batch, err := d.Schema.ReadLessons(table(points...))
			if err != nil {
				b.Fatal(err)
			}
			each := func(visit func(row.Row)) {
				var cue row.Row
				for i := range batch.Len() {
					cue, _ = batch.Row(i, cue)
					visit(cue)
				}
			}
			b.Run("learn", func(b *testing.B) {
				start := cpuSeconds(b)
				for b.Loop() {
					d = newDriver(b, api.Settings{})
					each(func(lesson row.Row) {
						if d.Memory.Learn(batch.Schema, lesson) {
							d.Memory.Nap()()
						}
					})
				}
				b.ReportMetric(float64(b.N*size.rows)/(cpuSeconds(b)-start), "rows/CPU-s")
				b.ReportMetric(float64(d.Memory.Describe().Counts["naps"]), "naps")
			})
			b.Run("recall", func(b *testing.B) {
				out, recaller := memory.NewAnswerEncoder(io.Discard), d.Memory.Recaller(batch.Schema, d.Query)
				start := cpuSeconds(b)
				for b.Loop() {
					each(func(cue row.Row) { err = recaller.Answer(out, "", cue) })
				}
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(b.N*size.rows)/(cpuSeconds(b)-start), "rows/CPU-s")
			})
		})
	}
}

// BenchmarkMillionNoiseRows checks that the heap levels off, with and without a short half-life.
func BenchmarkMillionNoiseRows(b *testing.B) {
	const batches, rows, budget = 100, 10_000, 4 << 20
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, halfLife := range []float64{0, 20} {
		b.Run(fmt.Sprint("half_life=", halfLife), func(b *testing.B) {
			r, before := random(1), heap()
			d := newDriver(b, api.Settings{HalfLife: halfLife, Stream: "uuid"})
			for range batches {
				d.Learn(noise(r, rows))
			}
			grown, a := heap()-before, ask(d, 0.5, 0.5, 0.5)
			description := d.Memory.Describe()
			b.ReportMetric(float64(grown), "heap-bytes")
			if grown > budget || description.Size.Elements > landscape.MaxDents || description.Counts["evictions"] == 0 {
				b.Errorf("the heap grew by %d bytes, and the memory is %+v", grown, description)
			}
			if a.Attractor == nil || math.IsInf(a.Mass, 0) || isNovel(a) {
				b.Errorf("the middle of the noise is answered with mass %g and novelty %g", a.Mass, *a.Novelty)
			}
		})
	}
}

// BenchmarkWide learns and recalls rows without structure, sparse and dense, in 3,000 dimensions.
func BenchmarkWide(b *testing.B) {
	const rows, cues, width = 2000, 100, 3000
	few := func(fields int) func(*rand.Rand, int) row.Body {
		return func(r *rand.Rand, n int) row.Body { return sparse(r, n, 5, fields) }
	}
	for _, c := range []struct {
		name     string
		settings api.Settings
		draw     func(*rand.Rand, int) row.Body
	}{
		{"sparse", api.Settings{}, few(width)},
		{"window", api.Settings{Window: 4}, few(width / 4)},
		{"sigma", api.Settings{Sigma: 0.5}, few(width)},
		{"long window", api.Settings{Window: 1024}, func(r *rand.Rand, n int) row.Body { return table(scatter(r, n, 3, 1)...) }},
		{"streams", api.Settings{Window: 1024, Stream: "uuid"}, func(r *rand.Rand, n int) row.Body { return noise(r, 10*n) }},
		{"dense", api.Settings{}, func(r *rand.Rand, n int) row.Body { return table(scatter(r, n, width, 1)...) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := random(1)
			lessons, questions := c.draw(r, rows), c.draw(r, cues)
			for b.Loop() {
				d, start := newDriver(b, c.settings), cpuSeconds(b)
				d.Learn(lessons)
				learned := cpuSeconds(b)
				d.Recall(questions)
				b.ReportMetric(1000*(learned-start)/rows, "CPU-ms/row")
				b.ReportMetric(1000*(cpuSeconds(b)-learned)/cues, "CPU-ms/cue")
				b.ReportMetric(float64(d.Memory.Describe().Counts["naps"]), "naps")
			}
		})
	}
}

// BenchmarkOverlappingSigma checks the grouping where descents run out of work.
func BenchmarkOverlappingSigma(b *testing.B) {
	r := random(1)
	points, labels := blobs(r, 1500, scatter(r, 2, 1000, 30)...)
	for b.Loop() {
		d := newDriver(b, api.Settings{Sigma: 24}) // rows of one blob are nearly two sigmas apart
		d.Learn(table(points...))
		d.Sleep()
		expectGroups(b, d, table(points[1400:]...), labels[1400:])
		b.ReportMetric(float64(len(attractors(d))), "attractors")
	}
}
