//go:build linux

package bench

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

// crowd is the clients of a memory. Each sends one row at a time.
type crowd struct {
	name    string
	askers  int
	pause   time.Duration // of an asker, after each answer
	writers int           // whose writes wait for a sleep, so that it does not rest
}

var crowds = []crowd{
	{name: "1-at-once", askers: 1},
	{name: "4-at-once", askers: 4},
	{name: "32-at-once", askers: 32},
	{name: "1-with-pauses", askers: 1, pause: time.Millisecond},
	{name: "1-and-a-writer", askers: 1, writers: 1},
}

const writerPause = 5 * time.Millisecond

// during returns the milliseconds of the recalls that begin while meanwhile runs.
func (c crowd) during(b *testing.B, on *testbed.Process, path string, one row.Body, meanwhile func()) []float64 {
	var done atomic.Bool
	send := func(to string, pause time.Duration) (times []float64) {
		for ; !done.Load(); time.Sleep(pause) {
			start := time.Now()
			if reply, err := on.Try("POST", path+to, one); err != nil || reply.Status != http.StatusOK {
				b.Errorf("%s, %v", reply.Body, err)
				break
			}
			times = append(times, time.Since(start).Seconds()*1000)
		}
		return times
	}
	var clients sync.WaitGroup
	times := make([][]float64, c.askers)
	for asker := range times {
		clients.Go(func() { times[asker] = send("/recall", c.pause) })
	}
	for range c.writers {
		clients.Go(func() { send("/learn", writerPause) })
	}
	meanwhile()
	done.Store(true)
	clients.Wait()
	return slices.Concat(times...)
}

func p99(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)*99/100] }

// BenchmarkRecallLatency times the recalls of a full memory that, round after round, learns new rows in bulk, sleeps on
// them, and is left alone for as long.
func BenchmarkRecallLatency(b *testing.B) {
	const fullRows, roundRows = 50_000, 10_000
	const fewestRounds, fewestRecalls = 20, 3000 // in sleeps, so that a p99 does not hang on a handful
	for _, s := range subject.OneOfEachKind {
		for _, c := range crowds {
			b.Run(s.Name+"/"+c.name, func(b *testing.B) {
				on := testbed.Serve(b, binary, b.TempDir())
				path, one := create(b, on, s.Name, s.Settings), subject.NDJSON(s.Records(2, 200, 201))
				learn(b, on, path, subject.NDJSON(s.Records(1, 0, fullRows)))
				for b.Loop() {
					var learning, sleeping, resting []float64
					var rounds int
					var asleep time.Duration
					for ; (rounds < fewestRounds || len(sleeping) < fewestRecalls) && !b.Failed(); rounds++ {
						from := fullRows + rounds*roundRows
						rows := subject.NDJSON(s.Records(1, from, from+roundRows))
						learning = append(learning, c.during(b, on, path, one, func() { learn(b, on, path, rows) })...)
						var slept time.Duration
						sleeping = append(sleeping, c.during(b, on, path, one, func() {
							start := time.Now()
							testbed.Call[api.SleepReport](b, on.Caller, "POST", path+"/sleep", row.Body{})
							slept = time.Since(start)
						})...)
						resting = append(resting, c.during(b, on, path, one, func() { time.Sleep(slept) })...)
						asleep += slept
					}
					b.ReportMetric(asleep.Seconds()*1000/float64(rounds), "ms-a-sleep")
					b.ReportMetric(p99(resting), "ms-p99-at-rest")
					atMost(b, p99(sleeping), 3*p99(resting), "ms-p99-in-sleep")
					atMost(b, p99(learning), 50, "ms-p99-in-bulk-learn")
					if b.Failed() { // metrics are printed only for a pass
						b.Logf("p99 is %.3g ms at rest and %.3g in a bulk learn", p99(resting), p99(learning))
					}
				}
			})
		}
	}
}
