//go:build linux

package bench

import (
	"fmt"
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

// askers are clients that each ask one row at a time, without pause.
type askers struct {
	on      *testbed.Process
	path    string
	cue     row.Body
	clients int
}

// during returns the milliseconds of the recalls that begin while meanwhile runs.
func (a askers) during(b *testing.B, meanwhile func()) []float64 {
	times := make([][]float64, a.clients)
	var done atomic.Bool
	var asking sync.WaitGroup
	for client := range times {
		asking.Go(func() {
			for !done.Load() {
				start := time.Now()
				if reply, err := a.on.Try("POST", a.path+"/recall", a.cue); err != nil || reply.Status != http.StatusOK {
					b.Errorf("%s, %v", reply.Body, err)
					return
				}
				times[client] = append(times[client], time.Since(start).Seconds()*1000)
			}
		})
	}
	meanwhile()
	done.Store(true)
	asking.Wait()
	return slices.Concat(times...)
}

func p99(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)*99/100] }

// BenchmarkRecallLatency times the recalls of a full memory that, round after round, learns new rows in bulk, sleeps on
// them, and rests for as long. Its twin in another server then does the same, to show what the machine alone adds.
func BenchmarkRecallLatency(b *testing.B) {
	const fullRows, rounds, roundRows = 50_000, 20, 10_000
	for _, s := range subject.OneOfEachKind {
		for _, clients := range []int{1, 4, 32} {
			b.Run(fmt.Sprintf("%s/%d-at-once", s.Name, clients), func(b *testing.B) {
				on, twin := testbed.Serve(b, binary, b.TempDir()), testbed.Serve(b, binary, b.TempDir())
				ask := askers{on: on, cue: subject.NDJSON(s.Records(2, 200, 201)), clients: clients}
				for _, server := range []*testbed.Process{on, twin} {
					ask.path = create(b, server, s.Name, s.Settings)
					learn(b, server, ask.path, subject.NDJSON(s.Records(1, 0, fullRows)))
				}
				sleep := func(server *testbed.Process) func() {
					return func() { testbed.Call[api.SleepReport](b, server.Caller, "POST", ask.path+"/sleep", row.Body{}) }
				}
				for b.Loop() {
					var learning, sleeping, resting, beside []float64
					for round := range rounds {
						from := fullRows + round*roundRows
						rows := subject.NDJSON(s.Records(1, from, from+roundRows))
						learning = append(learning, ask.during(b, func() { learn(b, on, ask.path, rows) })...)
						start := time.Now()
						sleeping = append(sleeping, ask.during(b, sleep(on))...)
						slept := time.Since(start)
						resting = append(resting, ask.during(b, func() { time.Sleep(slept) })...)
						learn(b, twin, ask.path, rows)
						beside = append(beside, ask.during(b, sleep(twin))...)
					}
					b.ReportMetric(p99(resting), "ms-p99-at-rest")
					b.ReportMetric(p99(beside), "ms-p99-in-twin's-sleep")
					atMost(b, p99(sleeping), 3*p99(resting), "ms-p99-in-sleep")
					atMost(b, p99(learning), 50, "ms-p99-in-bulk-learn")
					if b.Failed() { // metrics are printed only for a pass
						b.Logf("p99 is %.3g ms at rest, %.3g in the twin's sleep and %.3g in a bulk learn", p99(resting), p99(beside), p99(learning))
					}
				}
			})
		}
	}
}
