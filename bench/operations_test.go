//go:build linux

// Package bench measures the built binary through its public interfaces. Each benchmark fails if it misses a bound that
// the manual promises.
package bench

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/killrun"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
	"github.com/basindb/basin/server"
)

const mib = 1 << 20

var binary string

func TestMain(m *testing.M) { os.Exit(testbed.Build(m, &binary)) }

func create(b *testing.B, on *testbed.Process, name string, settings api.Settings) (path string) {
	path, settings.Sleep = "/v1/memories/"+name, "off"
	testbed.Call[api.Memory](b, on.Caller, "PUT", path, testbed.Value(settings))
	return path
}

func learn(b *testing.B, on *testbed.Process, path string, rows row.Body) {
	testbed.Call[api.Learned](b, on.Caller, "POST", path+"/learn", rows)
}

func atMost(b *testing.B, value, bound float64, unit string) {
	if b.ReportMetric(value, unit); value > bound {
		b.Errorf("%.4g %s, above the bound of %.4g", value, unit, bound)
	}
}

func BenchmarkKills(b *testing.B) {
	for b.Loop() {
		for interrupted, n := range killrun.Run(b, binary, 500) {
			b.ReportMetric(float64(n), interrupted)
		}
	}
}

func allocatedMiB(dir string) (mibs float64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Name() != "ballast" {
			mibs += float64(info.Sys().(*syscall.Stat_t).Blocks) * 512 / mib
		}
		return nil
	})
	return mibs
}

// BenchmarkDisk takes a landscape through ten rounds of two million rows and a sleep.
func BenchmarkDisk(b *testing.B) {
	const requests, requestRows = 40, 50_000
	var bodies []row.Body
	for i := range requests {
		var text bytes.Buffer
		text.WriteString("a,b,c,d\n")
		for _, r := range subject.All[0].Records(1, 200+i*requestRows, 200+(i+1)*requestRows) {
			if axes := r[len(r)-1].List; axes != nil {
				fmt.Fprintf(&text, "%s,%s,%s,%s\n", r[1].Text, r[2].Text, axes[0], axes[1])
			} else {
				text.WriteString("20,0,0,0\n")
			}
		}
		bodies = append(bodies, row.Body{Data: text.Bytes(), Format: row.CSV})
	}
	for b.Loop() {
		dir := b.TempDir()
		on := testbed.Serve(b, binary, dir)
		path := create(b, on, "m", subject.All[0].Settings)
		var awake, rested float64
		for range 10 {
			for _, body := range bodies {
				learn(b, on, path, body)
				awake = max(awake, allocatedMiB(dir))
			}
			testbed.Call[api.SleepReport](b, on.Caller, "POST", path+"/sleep", row.Body{})
			rested = max(rested, allocatedMiB(dir))
		}
		atMost(b, rested, 100, "MiB-after-sleep")
		atMost(b, awake, 100, "MiB-between")
		b.ReportMetric(on.PeakMiB(b), "MiB-RSS")
	}
}

// BenchmarkRecovery kills a server after each of many bulk requests, at ever different points of its snapshot cycle.
func BenchmarkRecovery(b *testing.B) {
	for _, s := range subject.OneOfEachKind {
		b.Run(s.Name, func(b *testing.B) {
			for b.Loop() {
				dir := b.TempDir()
				on := testbed.Serve(b, binary, dir)
				path, longest, from := create(b, on, s.Name, s.Settings), time.Duration(0), 0
				for range 8 {
					for start := time.Now(); time.Since(start) < time.Second; from += 5000 {
						learn(b, on, path, subject.NDJSON(s.Records(1, from, from+5000)))
					}
					on.Kill()
					start := time.Now()
					on = testbed.Serve(b, binary, dir)
					longest = max(longest, time.Since(start))
				}
				atMost(b, longest.Seconds(), 2.5, "s-longest-restart")
			}
		})
	}
}

func BenchmarkManyMemories(b *testing.B) {
	for b.Loop() {
		dir := b.TempDir()
		on := testbed.Serve(b, binary, dir)
		for i := range 1000 {
			s := subject.OneOfEachKind[i%len(subject.OneOfEachKind)]
			learn(b, on, create(b, on, fmt.Sprint(s.Name, i), s.Settings), subject.NDJSON(s.Records(uint64(i), 0, 100)))
		}
		peak := on.PeakMiB(b)
		for _, after := range []string{"kill", "stop"} {
			if after == "kill" {
				on.Kill()
			} else {
				testbed.Check(b, on.Stop())
			}
			start := time.Now()
			on = testbed.Serve(b, binary, dir)
			atMost(b, time.Since(start).Seconds(), 5, "s-reopen-after-"+after)
			peak = max(peak, on.PeakMiB(b))
		}
		atMost(b, peak, 256, "MiB-RSS")
	}
}

// BenchmarkFlood has 64 clients send the largest bodies at once, of ordinary rows and of the shortest possible.
func BenchmarkFlood(b *testing.B) {
	const clients = 64
	ordinary := subject.NDJSON(subject.All[0].Records(1, 0, 250_000)).Data[:server.MaxBodyBytes]
	for name, body := range map[string]row.Body{
		"ordinary": {Data: ordinary[:bytes.LastIndexByte(ordinary, '\n')]},
		"shortest": {Data: append([]byte("x\n"), bytes.Repeat([]byte("1\n"), server.MaxBodyBytes/2-1)...), Format: row.CSV},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				on := testbed.Serve(b, binary, b.TempDir())
				statuses := make([]int, clients)
				var sending sync.WaitGroup
				for i := range clients {
					path := create(b, on, fmt.Sprint("m", i%4), subject.All[0].Settings) + []string{"/learn", "/learn?answers=true", "/recall"}[i%3]
					sending.Go(func() {
						reply, err := on.Try("POST", path, body)
						if statuses[i] = reply.Status; err != nil {
							b.Error(err)
						}
					})
				}
				sending.Wait()
				counts := map[int]float64{}
				for _, status := range statuses {
					counts[status]++
					b.ReportMetric(counts[status], fmt.Sprint("status-", status))
				}
				if counts[http.StatusOK] == 0 || counts[http.StatusOK]+counts[http.StatusTooManyRequests]+counts[http.StatusRequestEntityTooLarge] != clients {
					b.Errorf("the statuses are %v", counts)
				}
				atMost(b, on.PeakMiB(b), 1024, "MiB-RSS")
			}
		})
	}
}
