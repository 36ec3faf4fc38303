//go:build linux

package compare

import (
	"fmt"
	"net/http"
	"runtime"
	"syscall"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

const (
	// smallRows is two full requests: enough that a request's fixed cost does not hide growth.
	smallRows = 20_000
	growth    = 10 // from the small input to the large
	// explainedShare says that one row in so many is explained, since explanations are long.
	explainedShare = 10

	// Time has grown too much if it passes mostTimeGrowth both on the clock and on the server's CPUs, which leaves room
	// for noise. Anything shorter than shortestTime counts as that long.
	mostTimeGrowth = 15
	shortestTime   = 10 * time.Millisecond
	// RSS has grown too much beyond mostRSSGrowth, which leaves room for the collector and the store's write buffers.
	mostRSSGrowth = 2
)

// timing is what one feature cost. A feature that the interface lacks cost nothing.
type timing struct {
	feature string
	rows    int // none, if it takes no rows
	cost
}

// tour is a pass through every feature, by one interface, on one input.
type tour struct {
	timings []timing
	peakMiB float64 // the server's RSS
	heldMiB float64 // the memory's own size
}

// Features times every feature of every kind through every interface, and fails if time or RSS grows too fast.
func (r *Run) Features() {
	small := r.scaled(smallRows)
	r.heading("## Features", fmt.Sprintf("One client, by wall time, on %s generated rows. In brackets is the time or size as a multiple of that on %s rows.",
		round(float64(growth*small)), round(float64(small))))
	for _, s := range subject.OneOfEachKind {
		if !r.Only.MatchString(s.Name) {
			continue
		}
		rows := s.Records(seed, 0, growth*small)
		header, table := []string{s.Name}, [][]string{}
		for _, way := range interfaces {
			header = append(header, way.name)
			before, after := r.tour(s, rows[:small], way.prepare), r.tour(s, rows, way.prepare)
			for i, line := range r.compareTours(s.Name+" by "+way.name, before, after) {
				if i == len(table) {
					table = append(table, line[:1])
				}
				table[i] = append(table[i], line[1])
			}
		}
		r.columns(header...)
		for _, line := range table {
			r.line(line...)
		}
		fmt.Fprintln(r.Out)
	}
}

func (r *Run) tour(s subject.Subject, rows []subject.Record, prepare func(use) calls) (t tour) {
	u := use{r.serve(r.TempDir()), s, rows, rows[:len(rows)/explainedShare]}
	path, followed, offered := u.create(s.Name, s.Settings), u.create(u.followed(), s.Settings), prepare(u)
	measure := func(feature string, rows int, call func()) {
		var spent cost
		if call != nil {
			runtime.GC() // so that this process's garbage is not collected on the server's time
			spent = u.time(call)
		}
		t.timings = append(t.timings, timing{feature, rows, spent})
	}
	measure("learn with answers", len(rows), offered.learnWithAnswers)
	u.request(http.MethodDelete, followed, row.Body{})
	measure("learn", len(rows), offered.learn)
	t.heldMiB = float64(testbed.Get[api.Memory](r, u.Caller, path).Size.Bytes) / (1 << 20)
	measure("sleep", 0, offered.sleep)
	measure("recall", len(rows), offered.recall)
	measure("explain", len(u.explained), offered.explain)
	measure("listings", 0, offered.list)
	measure("backup", 0, offered.backup)
	t.peakMiB = u.peakMiB()

	began := time.Now()
	u.signal(syscall.SIGTERM)
	again := r.serve(u.dir)
	defer again.discard()
	again.post(path+"/recall", subject.NDJSON(rows[:1]))
	t.timings = append(t.timings, timing{"restart, to first answer", 0, cost{time.Since(began), again.cpu()}})
	return t
}

// compareTours returns the name and the figures of each line of a table, and fails the run if any has grown too much.
func (r *Run) compareTours(name string, small, large tour) (lines [][]string) {
	add := func(line, figure string, multiple float64, tooMuch bool) {
		text := fmt.Sprintf("%s (%.1fx)", figure, multiple)
		if tooMuch && !r.Quick {
			r.Errorf("%s: %s grows %.1f times for %d times the rows", name, line, multiple, growth)
			text = "**" + text + "**"
		}
		lines = append(lines, []string{line, text})
	}
	for i, after := range large.timings {
		before, figure := small.timings[i], round(after.wall.Seconds()*1000)+" ms"
		if after.cost == (cost{}) {
			lines = append(lines, []string{after.feature, "not offered"})
			continue
		}
		if after.rows > 0 {
			figure = round(after.rate(after.rows).wall) + " rows/s"
		}
		add(after.feature, figure, after.wall.Seconds()/before.wall.Seconds(),
			after.wall > mostTimeGrowth*max(before.wall, shortestTime) && after.cpu > mostTimeGrowth*max(before.cpu, shortestTime))
	}
	add("memory's size", round(large.heldMiB)+" MiB", large.heldMiB/small.heldMiB, false)
	add("server's peak RSS", round(large.peakMiB)+" MiB", large.peakMiB/small.peakMiB, large.peakMiB > mostRSSGrowth*small.peakMiB)
	return lines
}
