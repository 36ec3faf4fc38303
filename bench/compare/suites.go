//go:build linux

package compare

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/internal/score"
	"github.com/basindb/basin/internal/testbed"
)

// suite is a protocol for the public sets of one job.
type suite struct {
	name, about string
	trials      func(testing.TB) []trial
	peers       []string // the first is the peer of its speed target
	learnOnly   bool     // its rates leave recall out
}

// trial is a task on one set.
type trial struct {
	task
	set     string
	rows    int // that its rate counts
	answers int // that it must get
	judge   func([]answer) []figure
}

type figure struct {
	metric string
	value  float64
}

var suites = []suite{
	{name: "clusters", trials: clusters, peers: []string{"HDBSCAN", "Gaussian mixture, told k"},
		about: "Learn, sleep, recall every row. Adjusted Rand index, without the rows labelled as noise."},
	{name: "anomaly", trials: anomaly, peers: []string{"IsolationForest", "5th neighbour"},
		about: "Learn, sleep, recall every row. ROC AUC of novelty."},
	{name: "completion", trials: completion, peers: []string{"KNNImputer"},
		about: "Learn 80%, sleep, fill in a fifth of the cells of the rest. RMSE in standard deviations: lower is better. Rates count the rows filled in."},
	{name: "series", trials: series, peers: []string{"IsolationForest, offline"},
		about: "Answer each window of 16 values, then learn it. ROC AUC after the first 15%. The peer sees the whole series first."},
	{name: "classify", trials: classify, peers: []string{"Vowpal Wabbit with pairs", "Vowpal Wabbit"},
		about: "Answer each row, then learn it. Accuracy, or micro-F1 where a row has several labels."},
	{name: "sequences", trials: sequences, peers: []string{"Kneser-Ney 5", "Kneser-Ney 5, no repeats"}, learnOnly: true,
		about: "Learn 80%, sleep. How often the last item (top) or a middle one (mid) of the rest is among the first 1 or 5 answers. Rates are of learning."},
	{name: "baskets", trials: baskets, peers: []string{"EASE"}, learnOnly: true,
		about: "Learn 80%, sleep. How often a hidden item of the rest is among the first 10 answers. Rates are of learning."},
	{name: "logs", trials: logs, peers: []string{"nearest counts"}, learnOnly: true,
		about: "Learn the normal rows of the first half, sleep. ROC AUC and best F1 of surprise on the second half. Rates are of learning."},
}

var landscape = api.Settings{Kind: api.KindLandscape}

func features(t dataset.Table) []string { return t.Header[:len(t.Header)-1] }

func label(t dataset.Table, i int) string { return t.Records[i][len(t.Header)-1] }

// learned is how many of n rows come before the test rows.
func learned(n int) int { return n * 4 / 5 }

// wholeTable is a trial in which a landscape learns every row, sleeps and recalls them.
func wholeTable(t dataset.Table, judge func([]answer) []figure) trial {
	rows := csvBatches(features(t), t.Records)
	return trial{task{settings: landscape, lessons: rows, cues: rows, sleep: true}, t.Name, len(t.Records), len(t.Records), judge}
}

func (a answer) attractor() int {
	if a.Attractor == nil {
		return math.MinInt
	}
	return *a.Attractor
}

// oddness is novelty or surprise. An answer with neither ranks lowest.
func (a answer) oddness() float64 {
	switch {
	case a.Novelty != nil:
		return *a.Novelty
	case a.Surprise != nil:
		return *a.Surprise
	}
	return math.Inf(-1)
}

// separate parts the oddness of the anomalies from that of the other rows.
func separate(answers []answer, isOdd func(i int) bool) (odd, ordinary []float64) {
	for i, a := range answers {
		if isOdd(i) {
			odd = append(odd, a.oddness())
		} else {
			ordinary = append(ordinary, a.oddness())
		}
	}
	return odd, ordinary
}

func clusters(tb testing.TB) (trials []trial) {
	const noise = "0"
	for _, t := range dataset.Tables(tb, "clusters") {
		var scored []int
		var truth []string
		for i := range t.Records {
			if label(t, i) != noise {
				scored, truth = append(scored, i), append(truth, label(t, i))
			}
		}
		trial := wholeTable(t, func(answers []answer) []figure {
			var found []int
			for _, i := range scored {
				found = append(found, answers[i].attractor())
			}
			return []figure{{"ari", score.AdjustedRand(found, truth)}}
		})
		trial.clusters = len(slices.Compact(slices.Sorted(slices.Values(truth))))
		trials = append(trials, trial)
	}
	return trials
}

func anomaly(tb testing.TB) (trials []trial) {
	for _, t := range dataset.Tables(tb, "anomaly") {
		trials = append(trials, wholeTable(t, func(answers []answer) []figure {
			return []figure{{"auc", score.AUC(separate(answers, func(i int) bool { return label(t, i) == "1" }))}}
		}))
	}
	return trials
}

// completion uses the cluster sets that are measurements rather than drawn shapes.
func completion(tb testing.TB) (trials []trial) {
	const constant = 1e-12 // a column that varies less is not scored
	for _, t := range dataset.Tables(tb, "clusters") {
		if !strings.HasPrefix(t.Name, "real_") {
			continue
		}
		names, cut := features(t), learned(len(t.Records))
		cues, columns := make([]map[string]float64, len(t.Records)-cut), make([][]float64, len(names))
		for i, record := range t.Records {
			if i >= cut {
				cues[i-cut] = map[string]float64{}
			}
			for j, name := range names {
				value, err := strconv.ParseFloat(record[j], 64)
				testbed.Check(tb, err)
				if columns[j] = append(columns[j], value); i >= cut && splitMix((i-cut)*len(names)+j)%5 != 0 {
					cues[i-cut][name] = value
				}
			}
		}
		work := task{settings: landscape, lessons: csvBatches(names, t.Records[:cut]), cues: jsonBatches(cues), sleep: true}
		trials = append(trials, trial{work, t.Name, len(cues), len(cues), func(answers []answer) []figure {
			var squares []float64
			for j, name := range names {
				spread := deviation(columns[j][:cut])
				for i, cue := range cues {
					if _, given := cue[name]; given || len(cue) == 0 || spread <= constant {
						continue
					}
					filled, ok := answers[i].Filled[name]
					if !ok {
						tb.Fatalf("%s: %s of cue %d was not filled in", t.Name, name, i)
					}
					miss := (filled - columns[j][cut+i]) / spread
					squares = append(squares, miss*miss)
				}
			}
			return []figure{{"rmse", math.Sqrt(mean(squares))}}
		}})
	}
	return trials
}

// splitMix is the output of the SplitMix64 generator in state n.
func splitMix(n int) uint64 {
	z := uint64(n) + 0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func deviation(values []float64) float64 {
	centre, squares := mean(values), 0.0
	for _, v := range values {
		squares += (v - centre) * (v - centre)
	}
	return math.Sqrt(squares / float64(len(values)))
}

func series(tb testing.TB) (trials []trial) {
	const window, warmUpPercent = 16, 15
	for _, t := range dataset.Tables(tb, "series") {
		n := len(t.Records)
		skip := window - 1 + (n-window+1)*warmUpPercent/100
		work := task{settings: api.Settings{Kind: api.KindLandscape, Window: window}, lessons: csvBatches(features(t), t.Records)}
		trials = append(trials, trial{work, t.Name, n, n, func(answers []answer) []figure {
			return []figure{{"auc", score.AUC(separate(answers[skip:], func(i int) bool { return label(t, skip+i) == "1" }))}}
		}})
	}
	return trials
}

func classify(tb testing.TB) (trials []trial) {
	for _, t := range dataset.Tables(tb, "classify") {
		work := task{settings: api.Settings{Kind: api.KindRules, Target: "label"}, lessons: csvBatches(t.Header, t.Records)}
		judge := accuracy
		if slices.ContainsFunc(t.Records, func(r []string) bool { return strings.Contains(r[len(r)-1], "|") }) {
			work.settings.Fields, judge = map[string]api.FieldType{"label": api.FieldTypeTags}, microF1
		}
		trials = append(trials, trial{work, t.Name, len(t.Records), len(t.Records), func(answers []answer) []figure {
			return []figure{judge(t, answers)}
		}})
	}
	return trials
}

func accuracy(t dataset.Table, answers []answer) figure {
	right := 0.0
	for i, a := range answers {
		if a.Label.Text == label(t, i) {
			right++
		}
	}
	return figure{"accuracy", right / float64(len(answers))}
}

func microF1(t dataset.Table, answers []answer) figure {
	shared, all := 0, 0
	for i, a := range answers {
		truth := strings.FieldsFunc(label(t, i), func(r rune) bool { return r == '|' })
		all += len(truth) + len(a.Label.List)
		for _, said := range a.Label.List {
			if slices.Contains(truth, said.String()) {
				shared++
			}
		}
	}
	return figure{"micro-f1", 2 * float64(shared) / float64(all)}
}

// hiding is a way to choose which of the n items of row i to hide. It gives a metric for each count of answers.
type hiding struct {
	name   string
	choose func(i, n int) int
	tops   []int
}

func sequences(tb testing.TB) []trial {
	return hiddenItems(tb, "sequences", true,
		hiding{"top", func(_, n int) int { return n - 1 }, []int{1, 5}},
		hiding{"mid", func(i, n int) int { return 1 + i%(n-1) }, []int{1, 5}})
}

func baskets(tb testing.TB) []trial {
	return hiddenItems(tb, "baskets", false, hiding{"hit", func(i, n int) int { return i % n }, []int{10}})
}

func hiddenItems(tb testing.TB, job string, ordered bool, ways ...hiding) (trials []trial) {
	for _, log := range dataset.Logs(tb, job) {
		cut := learned(len(log.Events))
		var cues []dataset.Event // every test row hidden in the first way, then in the next
		var hidden []string
		for _, way := range ways {
			for i, event := range log.Events {
				if i < cut || len(event.Items) < 2 {
					continue
				}
				at := way.choose(i, len(event.Items))
				cue := event.Items[:at]
				if !ordered {
					cue = slices.Concat(cue, event.Items[at+1:])
				}
				cues, hidden = append(cues, dataset.Event{Items: cue}), append(hidden, event.Items[at])
			}
		}
		work := task{settings: api.Settings{Kind: api.KindConcepts, Ordered: &ordered},
			lessons: jsonBatches(log.Events[:cut]), cues: jsonBatches(cues), sleep: true, top: slices.Max(ways[0].tops)}
		trials = append(trials, trial{work, log.Name, cut, len(cues), func(answers []answer) (figures []figure) {
			each := len(cues) / len(ways)
			for w, way := range ways {
				for _, top := range way.tops {
					figures = append(figures, figure{way.name + strconv.Itoa(top), hitRate(answers[w*each:][:each], hidden[w*each:], top)})
				}
			}
			return figures
		}})
	}
	return trials
}

func hitRate(answers []answer, hidden []string, top int) (hits float64) {
	for i, a := range answers {
		if rank := slices.IndexFunc(a.Next, func(n api.NextItem) bool { return n.Item == hidden[i] }); rank >= 0 && rank < top {
			hits++
		}
	}
	return hits / float64(len(answers))
}

func logs(tb testing.TB) (trials []trial) {
	for _, log := range dataset.Logs(tb, "logs") {
		past, future := log.Events[:len(log.Events)/2], log.Events[len(log.Events)/2:]
		normal := slices.DeleteFunc(slices.Clone(past), func(e dataset.Event) bool { return e.Label != 0 })
		var cues []dataset.Event
		for _, event := range future {
			cues = append(cues, dataset.Event{Items: event.Items})
		}
		work := task{settings: api.Settings{Kind: api.KindConcepts}, lessons: jsonBatches(normal), cues: jsonBatches(cues), sleep: true}
		trials = append(trials, trial{work, log.Name, len(normal), len(cues), func(answers []answer) []figure {
			odd, ordinary := separate(answers, func(i int) bool { return future[i].Label == 1 })
			return []figure{{"auc", score.AUC(odd, ordinary)}, {"f1", score.BestF1(odd, ordinary)}}
		}})
	}
	return trials
}
