package rules

import (
	"io"
	"math"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// followRate answers and learns each row as the server does, and returns the rows per CPU second, parsing included.
func followRate(b testing.TB, d *driver, body row.Body) float64 {
	start := cpuSeconds()
	batch, err := d.Schema.ReadLessons(body)
	if err != nil {
		b.Fatal(err)
	}
	d.Schema = batch.Schema
	out, recaller := memory.NewAnswerEncoder(io.Discard), d.Memory.Recaller(d.Schema, memory.Query{Top: 1, Following: true})
	var r row.Row
	for i := range batch.Len() {
		r, _ = batch.Row(i, r)
		if err := recaller.Answer(out, "", r); err != nil {
			b.Fatal(err)
		}
		if d.Memory.Learn(d.Schema, r) {
			d.Memory.Nap()()
		}
	}
	return float64(batch.Len()) / (cpuSeconds() - start)
}

// publicSets returns the sets with one label a row, or those with several.
func publicSets(b *testing.B, several bool) (sets []table) {
	for _, set := range dataset.Tables(b, "classify") {
		set.Header[len(set.Header)-1] = "label"
		if several == slices.ContainsFunc(set.Records, func(r []string) bool { return strings.Contains(labelOf(r), "|") }) {
			sets = append(sets, table(set))
		}
	}
	return sets
}

// calibrationError is the mean gap between claimed and true accuracy, over ten bins of probability.
func calibrationError(answers []api.RulesAnswer, t table) (total float64) {
	var gaps [10]float64
	for i, a := range answers {
		if a.Label != nil {
			p := a.Candidates[0].Probability
			if gaps[int(p*10)] += p; a.Label.Text == labelOf(t.Records[i]) {
				gaps[int(p*10)]--
			}
		}
	}
	for _, gap := range gaps {
		total += math.Abs(gap)
	}
	return total / float64(len(answers))
}

// atLeast reports a figure, and fails if it is below its bound.
func atLeast(b *testing.B, name string, value, bound float64) {
	if b.ReportMetric(value, name); value < bound {
		b.Errorf("%s is %.4f, want at least %v", name, value, bound)
	}
}

// atMost reports a figure, and fails if it is above its bound.
func atMost(b *testing.B, name string, value, bound float64) {
	if b.ReportMetric(value, name); value > bound {
		b.Errorf("%s is %.4f, want at most %v", name, value, bound)
	}
}

func BenchmarkClassify(b *testing.B) {
	sets := publicSets(b, false)
	var accuracy, miscalibration, logRate float64
	for _, set := range sets {
		answers := newDriver(b, nil).Follow(set.body())
		right, gap, rate := set.accuracy(answers), calibrationError(answers, set), followRate(b, newDriver(b, nil), set.body())
		b.Logf("%-12s accuracy %.4f, calibration error %.4f, %.0f rows/s", set.Name, right, gap, rate)
		accuracy, miscalibration, logRate = accuracy+right, miscalibration+gap, logRate+math.Log(rate)
	}
	n := float64(len(sets))
	atLeast(b, "accuracy", accuracy/n, 0.92)
	atMost(b, "calibration-error", miscalibration/n, 0.015)
	b.ReportMetric(math.Exp(logRate/n), "rows/s")
}

func BenchmarkSleep(b *testing.B) {
	sets := publicSets(b, false)
	var before, after, lost float64
	for _, set := range sets {
		d := newDriver(b, nil)
		lessons, heldBack := set.split(len(set.Records) * 4 / 5)
		d.Learn(lessons.body())
		awake, clusters, start := heldBack.score(d), d.Memory.Describe().Size.Elements, cpuSeconds()
		d.Sleep()
		seconds, rested, left := cpuSeconds()-start, heldBack.score(d), d.Memory.Describe().Size.Elements
		b.Logf("%-12s accuracy %.4f to %.4f, clusters %d to %d, %.2f s", set.Name, awake, rested, clusters, left, seconds)
		before, after, lost = before+float64(clusters), after+float64(left), lost+awake-rested
	}
	atLeast(b, "pruned", 1-after/before, 0.4)
	atMost(b, "points-lost", 100*lost/float64(len(sets)), 0.3)
}

func BenchmarkSortedByLabel(b *testing.B) {
	sets := publicSets(b, false)
	var lost, lostAwake float64
	for _, set := range sets {
		lessons, heldBack := set.shuffled().split(len(set.Records) * 4 / 5)
		var awake, scores [2]float64
		for i, order := range []table{lessons, lessons.sorted()} {
			d := newDriver(b, nil)
			d.Learn(order.body())
			awake[i] = heldBack.score(d)
			d.Sleep()
			scores[i] = heldBack.score(d)
		}
		b.Logf("%-12s shuffled %.4f, sorted %.4f, and %.4f before sleep", set.Name, scores[0], scores[1], awake[1])
		lost, lostAwake = lost+scores[0]-scores[1], lostAwake+awake[0]-awake[1]
	}
	atMost(b, "points-lost-awake", 100*lostAwake/float64(len(sets)), 12)
	atMost(b, "points-lost", 100*lost/float64(len(sets)), 5)
}

func BenchmarkSeveralLabels(b *testing.B) {
	for _, set := range publicSets(b, true) {
		var both, all int
		for i, a := range newDriver(b, declared{"label": "tags"}).Follow(set.body()) {
			truth := strings.Split(labelOf(set.Records[i]), "|")
			if all += len(truth); a.Label == nil {
				continue
			}
			for _, said := range a.Label.List {
				if all++; slices.Contains(truth, said.Text) {
					both += 2
				}
			}
		}
		atLeast(b, set.Name+"-f1", float64(both)/float64(all), 0.6)
		b.ReportMetric(followRate(b, newDriver(b, declared{"label": "tags"}), set.body()), set.Name+"-rows/s")
	}
}

// BenchmarkRotation gives every row from the 8,000th on the next label, in the sets that it had mastered by then.
func BenchmarkRotation(b *testing.B) {
	const at, span = 8000, 500
	for _, set := range publicSets(b, false) {
		if len(set.Records) < at+2*span {
			continue
		}
		d, labels := newDriver(b, nil), []string(nil)
		before, after := set.split(at)
		if d.Learn(before.body()); d.Memory.Describe().Accuracy.Running < 0.95 {
			continue
		}
		for _, record := range set.sorted().Records {
			labels = slices.Compact(append(labels, labelOf(record)))
		}
		for _, record := range after.Records {
			record[len(record)-1] = labels[(slices.Index(labels, labelOf(record))+1)%len(labels)]
		}
		first, rest := after.split(span)
		second, _ := rest.split(span)
		d.Learn(first.body())
		atLeast(b, set.Name+"-accuracy", second.accuracy(d.Follow(second.body())), 0.88)
	}
}
