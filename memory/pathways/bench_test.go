package pathways_test

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// read parses a body ahead of the timing.
func (r rig) read(b *testing.B, body row.Body) []row.Row {
	batch, err := r.Schema.ReadLessons(body)
	if err != nil {
		b.Fatal(err)
	}
	r.Schema = batch.Schema
	rows := make([]row.Row, batch.Len())
	for i := range rows {
		rows[i], _ = batch.Row(i, nil)
	}
	return rows
}

func BenchmarkLearn(b *testing.B) {
	for _, c := range []struct{ side, groups, size, rows int }{{12, 48, 2, 100}, {24, 192, 2, 100}, {64, 1300, 2, 100}, {12, 2, 4000, 100}} {
		b.Run(fmt.Sprintf("side=%d/groups=%d/size=%d", c.side, c.groups, c.size), func(b *testing.B) {
			settings, random := api.Settings{Side: c.side}, seeded(1)
			r, g := newRig(b, settings), deal(random, c.groups, c.size)
			rows := r.read(b, g.stream(random, c.rows))
			for b.Loop() {
				r.Memory = newRig(b, settings).Memory
				for _, lesson := range rows {
					if r.Memory.Learn(r.Schema, lesson) {
						r.Memory.Nap()()
					}
				}
			}
			b.ReportMetric(float64(b.N*len(rows))/b.Elapsed().Seconds(), "rows/s")
			if c.size == 2 {
				clean := r.clean(g, asItem)
				if b.ReportMetric(100*clean, "%clean"); clean < 0.95 {
					b.Errorf("%.2f clean", clean)
				}
			}
		})
	}
}

func BenchmarkRecall(b *testing.B) {
	r, random := newRig(b, api.Settings{}), seeded(1)
	body := deal(random, 48, 2).stream(random, 100)
	r.Learn(body)
	cues, out := r.read(b, body), memory.NewAnswerEncoder(io.Discard)
	recaller := r.Memory.Recaller(r.Schema, r.Query)
	for i := 0; b.Loop(); i++ {
		if err := recaller.Answer(out, "", cues[i%len(cues)][:1]); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkHeap learns a million rows of noise, each with an item that never returns.
func BenchmarkHeap(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1024
	}
	for b.Loop() {
		r, random, start := newRig(b, api.Settings{}), seeded(1), heap()
		var levels []float64
		for chunk := range 10_000 {
			rows := make([][]string, 100)
			for i := range rows {
				rows[i] = []string{fmt.Sprint(random.Uint64()), fmt.Sprint(random.IntN(500)), fmt.Sprint(random.IntN(500))}
			}
			if r.Learn(baskets(rows...)); chunk == 0 || chunk == 999 || chunk == 9999 {
				levels = append(levels, heap()-start)
			}
		}
		for i, unit := range []string{"KiB@100", "KiB@100k", "KiB@1M"} {
			b.ReportMetric(levels[i], unit)
		}
		if levels[2] > 1.25*levels[1] || r.count("evicted_channels") == 0 {
			b.Errorf("the heap does not level off: %.0f KiB", levels)
		}
	}
}

// BenchmarkBaskets learns four fifths of each public set, cues one item of each other basket, and scores whether
// the strongest response is in it. Plain counts of co-occurrence are scored beside it.
func BenchmarkBaskets(b *testing.B) {
	for _, set := range dataset.Logs(b, "baskets") {
		var rows [][]string
		for _, event := range set.Events {
			if len(event.Items) > 1 {
				rows = append(rows, event.Items)
			}
		}
		train, test := rows[:len(rows)*4/5], rows[len(rows)*4/5:]
		companions := commonestCompanions(train)
		for _, side := range []int{12, 24, 64} {
			b.Run(fmt.Sprintf("%s/side=%d", set.Name, side), func(b *testing.B) {
				var r rig
				for b.Loop() {
					r = newRig(b, api.Settings{Side: side})
					r.Learn(baskets(train...))
				}
				tally := map[string]float64{}
				for i, items := range test {
					cue, percent := items[i%len(items)], 100/float64(len(test))
					if responses := r.Recall(asItem(cue))[0].Responses; len(responses) > 0 {
						tally["%answered"] += percent
						if slices.Contains(items, responses[0].Channel) {
							tally["%hit"] += percent
						}
					}
					if slices.Contains(items, companions[cue]) {
						tally["%hit-by-counts"] += percent
					}
				}
				for unit, value := range tally {
					b.ReportMetric(value, unit)
				}
				b.ReportMetric(100*r.picture().Occupancy, "%occupied")
			})
		}
	}
}

// commonestCompanions returns, for each item, the one that is most often in a row with it.
func commonestCompanions(rows [][]string) map[string]string {
	counts, commonest := map[[2]string]int{}, map[string]string{}
	for _, items := range rows {
		for _, a := range items {
			for _, b := range items {
				if a == b {
					continue
				}
				if counts[[2]string{a, b}]++; counts[[2]string{a, b}] > counts[[2]string{a, commonest[a]}] {
					commonest[a] = b
				}
			}
		}
	}
	return commonest
}
