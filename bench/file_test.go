//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

// readings returns about so many bytes of CSV rows, from eight blobs.
func readings(random *rand.Rand, columns, bytes int) (text []byte) {
	for len(text) < bytes {
		blob := random.IntN(8)
		for column := range columns {
			text = fmt.Appendf(text, "%.3f,", float64(blob*(column+1)%11*10)+random.NormFloat64())
		}
		text[len(text)-1] = '\n'
	}
	return text
}

// BenchmarkLargeFile has basin learn read a gigabyte, beside posting the same rows from RAM in large bodies.
func BenchmarkLargeFile(b *testing.B) {
	const header, columns, bodies, bodyBytes = "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p\n", 16, 125, 8_000_000
	random, blocks := rand.New(rand.NewPCG(1, 2)), [][]byte{[]byte(header)}
	for range bodies {
		blocks = append(blocks, readings(random, columns, bodyBytes))
	}
	file := filepath.Join(b.TempDir(), "readings.csv")
	testbed.Check(b, os.WriteFile(file, bytes.Join(blocks, nil), 0o600))
	testbed.Check(b, exec.Command("sync", file).Run()) // or the server's syncs would wait for it
	for b.Loop() {
		on := testbed.Serve(b, binary, b.TempDir())
		path, start := create(b, on, "posted", api.Settings{Kind: api.KindLandscape}), time.Now()
		for _, block := range blocks[1:] {
			learn(b, on, path, row.Body{Data: slices.Concat(blocks[0], block), Format: row.CSV})
		}
		posting := time.Since(start)

		cli := exec.Command(binary, "learn", "read", file, "--url", on.URL)
		cli.Env, cli.Stderr, start = append(os.Environ(), "BASIN_KEY="+testbed.Key), os.Stderr, time.Now()
		testbed.Check(b, cli.Start())
		peak := testbed.PeakMiB(b, cli.Process)
		for now, running := peak, true; running; now, running = testbed.PeakMiBIfRunning(cli.Process) {
			peak = now
			time.Sleep(50 * time.Millisecond)
		}
		testbed.Check(b, cli.Wait())
		b.ReportMetric(posting.Seconds(), "s-posting")
		atMost(b, time.Since(start).Seconds()/posting.Seconds(), 1.5, "times-as-long")
		atMost(b, peak, 100, "MiB-RSS")
	}
}
