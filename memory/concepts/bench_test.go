//go:build unix

package concepts

import (
	"io"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/score"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// cpuSeconds returns the processor time of the process, which other work on the machine hardly disturbs.
func cpuSeconds(f func()) float64 {
	now := func() float64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
	}
	start := now()
	f()
	return now() - start
}

func itemsOf(events []dataset.Event) (rows [][]string) {
	for _, e := range events {
		rows = append(rows, e.Items)
	}
	return rows
}

// recallRate returns the cues that are read and answered in a CPU second.
func recallRate(b *testing.B, d *driver, cues row.Body) float64 {
	var batch *row.Batch
	seconds := cpuSeconds(func() {
		var err error
		batch, err = d.Schema.ReadCues(cues)
		out, recaller := memory.NewAnswerEncoder(io.Discard), d.Memory.Recaller(d.Schema, d.Query)
		var cue row.Row
		for i := 0; err == nil && i < batch.Len(); i++ {
			cue, _ = batch.Row(i, cue)
			err = recaller.Answer(out, "", cue)
		}
		if err != nil {
			b.Fatal(err)
		}
	})
	return float64(batch.Len()) / seconds
}

// learnSet learns the rows, and reports the speed and the heap that it takes.
func learnSet(b *testing.B, ordered bool, rows [][]string) *driver {
	d, lessons := newDriver(b, ordered), body(rows...)
	before := liveHeap()
	b.ReportMetric(float64(len(rows))/cpuSeconds(func() { d.Learn(lessons) }), "learned/cpu-s")
	// The vocabulary and the groups are charged to the nodes too.
	nodes := d.Memory.Describe().Size.Elements
	perNode := (liveHeap() - before) / float64(nodes)
	if b.ReportMetric(perNode, "heap-B/node"); nodes > smallForest && perNode > 40 {
		b.Errorf("a node takes %.1f bytes", perNode)
	}
	runtime.KeepAlive(lessons)
	return d
}

// sleepSet sleeps, and returns the share of the nodes that this removes.
func sleepSet(b *testing.B, d *driver) float64 {
	before := d.Memory.Describe().Size.Elements
	b.ReportMetric(1000*cpuSeconds(func() { d.Sleep() }), "sleep-cpu-ms")
	removed := 1 - float64(d.Memory.Describe().Size.Elements)/float64(before)
	b.ReportMetric(removed, "removed")
	return removed
}

func reportAlarms(b *testing.B, d *driver, rows [][]string) {
	whole, soFar := alarmRates(d, rows)
	b.ReportMetric(whole, "above-0.95")
	b.ReportMetric(soFar, "so-far-above-0.95")
}

func eachSet(b *testing.B, job string, run func(*testing.B, []dataset.Event)) {
	for _, set := range dataset.Logs(b, job) {
		b.Run(set.Name, func(b *testing.B) {
			for b.Loop() {
				run(b, set.Events)
			}
		})
	}
}

// BenchmarkSequences learns four fifths of each set, and predicts the last item and a middle one of the other rows.
func BenchmarkSequences(b *testing.B) {
	eachSet(b, "sequences", func(b *testing.B, events []dataset.Event) {
		rows, cut := itemsOf(events), len(events)*4/5
		last := newTrial(rows, cut, true, func(_, n int) int { return n - 1 })
		middle := newTrial(rows, cut, true, func(i, n int) int { return 1 + i%(n-1) })
		d := learnSet(b, true, rows[:cut])
		measure := func() (figures [4]float64, claimed float64) {
			figures[0], figures[1], _ = last.hits(d, 5)
			figures[2], figures[3], claimed = middle.hits(d, 5)
			return figures, claimed
		}
		awake, _ := measure()
		removed := sleepSet(b, d)
		slept, claimed := measure()
		cost := 0.0
		for i, name := range []string{"top1", "top5", "mid1", "mid5"} {
			b.ReportMetric(slept[i], name)
			cost = max(cost, awake[i]-slept[i])
		}
		b.ReportMetric(claimed, "mid1-claimed")
		b.ReportMetric(100*cost, "sleep-cost-points")
		b.ReportMetric(recallRate(b, d, middle.cues), "recalled/cpu-s")
		reportAlarms(b, d, rows[cut:])
		if removed < 0.4 || cost > 0.015 {
			b.Errorf("sleep removes %.2f of the nodes and costs %.3f", removed, cost)
		}
	})
}

// BenchmarkBaskets learns four fifths of each set, and predicts one item of each other row from the rest.
func BenchmarkBaskets(b *testing.B) {
	eachSet(b, "baskets", func(b *testing.B, events []dataset.Event) {
		rows, cut := itemsOf(events), len(events)*4/5
		hidden := newTrial(rows, cut, false, func(i, n int) int { return i % n })
		d := learnSet(b, false, rows[:cut])
		sleepSet(b, d)
		first, among, claimed := hidden.hits(d, 10)
		b.ReportMetric(first, "hit1")
		b.ReportMetric(claimed, "hit1-claimed")
		b.ReportMetric(among, "hit10")
		b.ReportMetric(recallRate(b, d, hidden.cues), "recalled/cpu-s")
		reportAlarms(b, d, rows[cut:])
	})
}

// BenchmarkLogs learns the normal rows of the first half of each set, and ranks the second half by surprise.
func BenchmarkLogs(b *testing.B) {
	eachSet(b, "logs", func(b *testing.B, events []dataset.Event) {
		labelled := func(events []dataset.Event, label int) [][]string {
			return itemsOf(slices.DeleteFunc(slices.Clone(events), func(e dataset.Event) bool { return e.Label != label }))
		}
		surprises := func(answers []api.ConceptsAnswer) (list []float64) {
			for _, answer := range answers {
				list = append(list, *answer.Surprise)
			}
			return list
		}
		cut := len(events) / 2
		d := learnSet(b, true, labelled(events[:cut], 0))
		sleepSet(b, d)
		normal := labelled(events[cut:], 0)
		auc := score.AUC(surprises(d.Recall(body(labelled(events[cut:], 1)...))), surprises(d.Recall(body(normal...))))
		if b.ReportMetric(auc, "auc"); auc < 0.995 {
			b.Errorf("the AUC is %.4f", auc)
		}
		b.ReportMetric(recallRate(b, d, body(itemsOf(events[cut:])...)), "recalled/cpu-s")
		reportAlarms(b, d, normal)
	})
}

// peakHeap returns the most heap that objects take up while f runs, garbage included.
func peakHeap(f func()) (peak float64) {
	var watcher sync.WaitGroup
	done := make(chan struct{})
	watcher.Go(func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for ticks := time.Tick(2 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-ticks:
				metrics.Read(heap)
				peak = max(peak, float64(heap[0].Value.Uint64()))
			}
		}
	})
	f()
	close(done)
	watcher.Wait()
	return peak
}

// BenchmarkMillionRows learns streams that never settle, and reports the heap in each half: the most that is live
// between batches, and the peak with naps and garbage.
func BenchmarkMillionRows(b *testing.B) {
	const rows, batch, mebibyte = 1_000_000, 2000, 1 << 20
	var random exact.Stream
	noise := func() (items []string) {
		for range 5 {
			items = append(items, strconv.Itoa(random.IntN(5000)))
		}
		return items
	}
	for _, stream := range []struct {
		name     string
		settings api.Settings
		source   func() []string
	}{
		{"new-sequences", api.Settings{}, everNew(5)},
		{"new-sets", api.Settings{Ordered: new(false)}, everNew(5)},
		{"fading", api.Settings{HalfLife: 100}, everNew(5)},
		{"noise", api.Settings{}, noise},
	} {
		b.Run(stream.name, func(b *testing.B) {
			for b.Loop() {
				d := memtest.New[api.ConceptsAnswer](b, Kind, stream.settings)
				for _, half := range []string{"first", "second"} {
					live, seconds := 0.0, 0.0
					peak := peakHeap(func() {
						for i := range rows / 2 / batch {
							lessons := body(generate(batch, stream.source)...)
							if seconds += cpuSeconds(func() { d.Learn(lessons) }); i%7 == 0 {
								live = max(live, liveHeap())
							}
						}
					})
					b.ReportMetric(live/mebibyte, half+"-live-MiB")
					b.ReportMetric(peak/mebibyte, half+"-peak-MiB")
					b.ReportMetric(rows/2/seconds, half+"-learned/cpu-s")
					if live > 128*mebibyte || d.Memory.Describe().Size.Elements > maxNodes {
						b.Errorf("%.0f bytes are live for %+v", live, d.Memory.Describe())
					}
				}
				d.Restart()
			}
		})
	}
}
