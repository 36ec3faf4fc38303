//go:build linux

package compare

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
)

var (
	parts = flag.String("parts", "quality targets features", "the parts to run")
	only  = flag.String("only", "", "a pattern for the suites, groups of targets and kinds to run")
	peers = flag.String("peers", "", "the prefix in which the peers are installed")
	quick = flag.Bool("quick", false, "use small inputs")

	basinBinary string
)

func TestMain(m *testing.M) { os.Exit(testbed.Build(m, &basinBinary)) }

// BenchmarkParts is what bench/run runs.
func BenchmarkParts(b *testing.B) {
	pattern, err := regexp.Compile(*only)
	testbed.Check(b, err)
	for b.Loop() {
		run := &Run{TB: b, Out: os.Stdout, Binary: basinBinary, Peers: *peers, Only: pattern, Quick: *quick}
		for part := range strings.FieldsSeq(*parts) {
			map[string]func(){"quality": run.Quality, "targets": run.Targets, "features": run.Features}[part]()
		}
	}
}

// writeSets makes a folder with one easy set for each job.
func writeSets(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("BASIN_SETS", dir)
	write := func(name, header string, line func(i int) string) {
		var packed bytes.Buffer
		text := gzip.NewWriter(&packed)
		fmt.Fprint(text, header)
		for i := range 300 {
			fmt.Fprintln(text, line(i))
		}
		path := filepath.Join(dir, name+".gz")
		testbed.Check(t, text.Close())
		testbed.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testbed.Check(t, os.WriteFile(path, packed.Bytes(), 0o600))
	}
	near := func(centre, i int) float64 { return float64(centre) + float64(splitMix(i)%1000)/1000 }
	twoGroups := func(i int) string { return fmt.Sprintf("%.3f,%.3f,%d", near(i%2*50, i), near(i%2*50, -i), 1+i%2) }
	odd := func(i int) int { return i % 70 / 69 }
	items := func(i int) string {
		return fmt.Sprintf(`{"items":["a%d","b%d","c%d"],"label":%d}`, i%3, i%3+odd(i)*i, i%3, odd(i))
	}
	chain := func(i int) string { return fmt.Sprintf(`{"items":["a%d","b%[1]d","c%[1]d"]}`, i%3) }
	write("clusters/real_two.csv", "x,y,label\n", twoGroups)
	write("classify/two.csv", "x,y,label\n", twoGroups)
	write("anomaly/far.csv", "x,y,label\n", func(i int) string { return fmt.Sprintf("%.3f,%.3f,%d", near(odd(i)*i, i), near(0, -i), odd(i)) })
	write("series/spike.csv", "x,label\n", func(i int) string { return fmt.Sprintf("%.3f,%d", near(i/299*100, i), i/299) })
	write("sequences/chains.ndjson", "", chain)
	write("baskets/chains.ndjson", "", chain)
	write("logs/chains.ndjson", "", items)
}

func TestEveryPartRunsWithoutPeers(t *testing.T) {
	writeSets(t)
	var out strings.Builder
	run := &Run{TB: t, Out: &out, Binary: basinBinary, Only: regexp.MustCompile(""), Quick: true}
	run.Quality()
	for _, s := range suites {
		for _, f := range run.scored[s.name][0].means() {
			goodness := f.value
			if f.metric == "rmse" {
				goodness = 1 - f.value
			}
			if !(goodness > 0.9 && goodness <= 1) {
				t.Errorf("%s has %s %v on an easy set", s.name, f.metric, f.value)
			}
		}
	}
	run.Targets()
	run.Only = regexp.MustCompile("rules")
	run.Features()
	for line, want := range map[string]int{"| no peer |": 21, "| Echo, bare JSON echo |": len(subject.OneOfEachKind), " rows/s (": 4*len(interfaces) - 1} {
		if got := strings.Count(out.String(), line); got != want {
			t.Errorf("%q is printed %d times, want %d, in:\n%s", line, got, want, &out)
		}
	}
}

// complaints counts the errors of a run, instead of failing a test.
type complaints struct {
	testing.TB
	count int
}

func (c *complaints) Errorf(string, ...any) { c.count++ }

func TestGrowthIsJudged(t *testing.T) {
	toured := func(wall, cpu time.Duration, mib float64) tour {
		return tour{[]timing{{"learn", 1, cost{wall, cpu}}}, mib, 1}
	}
	for name, c := range map[string]struct {
		large tour
		want  int
	}{
		"linear":         {toured(10*time.Second, 10*time.Second, 110), 0},
		"a busy machine": {toured(30*time.Second, 10*time.Second, 100), 0},
		"quadratic":      {toured(100*time.Second, 100*time.Second, 100), 1},
		"a leak":         {toured(10*time.Second, 10*time.Second, 300), 1},
	} {
		heard := &complaints{TB: t}
		if (&Run{TB: heard}).compareTours(name, toured(time.Second, time.Second, 100), c.large); heard.count != c.want {
			t.Errorf("%s: %d errors, want %d", name, heard.count, c.want)
		}
	}
}

func TestRedisRepliesAreReadWhole(t *testing.T) {
	replies := bufio.NewReader(strings.NewReader("*2\r\n$3\r\n1\n2\r\n:1\r\n-ERR unknown command\r\n"))
	testbed.Check(t, readRedis(replies))
	if err := readRedis(replies); err == nil || !strings.Contains(err.Error(), "unknown command") {
		t.Errorf("got %v, want the error that Redis sent", err)
	}
}
