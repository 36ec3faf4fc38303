package landscape_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/score"
	"github.com/basindb/basin/row"
)

// These benchmarks score the public sets in BASIN_SETS. Run them with -benchtime 1x, and -v to see each set.

type means map[string][]float64

func (m means) add(b *testing.B, set, metric string, value float64) {
	m[metric] = append(m[metric], value)
	if testing.Verbose() {
		b.Logf("%-36s %-10s %.4f", set, metric, value)
	}
}

// expect reports the mean of a metric, and fails unless it lies between the bounds.
func (m means) expect(b *testing.B, metric string, low, high float64) float64 {
	value := mean(m[metric])
	if b.ReportMetric(value, metric); value < low || value > high {
		b.Errorf("mean %s = %.4f, want %g to %g", metric, value, low, high)
	}
	return value
}

func mean(values []float64) (mean float64) {
	for _, v := range values {
		mean += v / float64(len(values))
	}
	return mean
}

func open(set dataset.Table) (header []string, body row.Body, labels []string) {
	header = set.Header[:len(set.Header)-1]
	for _, record := range set.Records {
		labels = append(labels, record[len(header)])
	}
	return header, dataset.CSV(header, set.Records), labels
}

func noveltyAUC(answers []answer, labels []string) float64 {
	scores := map[bool][]float64{}
	for i, a := range answers {
		scores[labels[i] == "1"] = append(scores[labels[i] == "1"], *a.Novelty)
	}
	return score.AUC(scores[true], scores[false])
}

func BenchmarkClusters(b *testing.B) {
	results := means{}
	for _, set := range dataset.Tables(b, "clusters") {
		_, body, labels := open(set)
		d := newDriver(b, api.Settings{})
		agreement := func() float64 {
			var found []int
			for i, id := range ids(d.Recall(body)) {
				if labels[i] != "0" { // noise
					found = append(found, id)
				}
			}
			return score.AdjustedRand(found, slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == "0" }))
		}
		d.Learn(body)
		results.add(b, set.Name, "ARI-awake", agreement())
		d.Sleep()
		results.add(b, set.Name, "ARI", agreement())
	}
	results.expect(b, "ARI-awake", results.expect(b, "ARI", 0.79, 1)-0.04, 1)
}

func BenchmarkFreshRows(b *testing.B) {
	results := means{}
	for _, set := range dataset.Tables(b, "clusters") {
		header, _, _ := open(set)
		d, half := newDriver(b, api.Settings{}), len(set.Records)/2
		d.Learn(dataset.CSV(header, set.Records[:half]))
		answers := d.Recall(dataset.CSV(header, set.Records[half:]))
		results.add(b, set.Name, "above-0.95", share(answers, isNovel))
		results.add(b, set.Name, "outside", share(answers, isOutside))
	}
	results.expect(b, "above-0.95", 0.03, 0.07)
	results.expect(b, "outside", 0, 0.01)
}

func BenchmarkAnomaly(b *testing.B) {
	results := means{}
	for _, set := range dataset.Tables(b, "anomaly") {
		_, body, labels := open(set)
		d := newDriver(b, api.Settings{})
		d.Learn(body)
		d.Sleep()
		results.add(b, set.Name, "AUC", noveltyAUC(d.Recall(body), labels))
	}
	results.expect(b, "AUC", 0.88, 1)
}

func BenchmarkSeries(b *testing.B) {
	const window, warmUpPercent = 16, 15
	results := means{}
	for _, set := range dataset.Tables(b, "series") {
		_, body, labels := open(set)
		skip := window - 1 + (len(labels)-window+1)*warmUpPercent/100
		results.add(b, set.Name, "AUC", noveltyAUC(newDriver(b, api.Settings{Window: window}).Follow(body)[skip:], labels[skip:]))
	}
	results.expect(b, "AUC", 0.72, 1)
}

// BenchmarkCompletion hides a fifth of the cells of the last fifth of the rows.
func BenchmarkCompletion(b *testing.B) {
	results := means{}
	for _, set := range dataset.Tables(b, "clusters") {
		if !strings.HasPrefix(set.Name, "real_") {
			continue
		}
		header, _, _ := open(set)
		d, cut := newDriver(b, api.Settings{}), len(set.Records)*4/5
		d.Learn(dataset.CSV(header, set.Records[:cut]))
		d.Sleep()
		var cues [][]string
		for i, record := range set.Records[cut:] {
			cues = append(cues, slices.Clone(record))
			for j := range header {
				if exact.Mix(uint64(i*len(header)+j))%5 == 0 {
					cues[i][j] = "NA"
				}
			}
		}
		answers := d.Recall(dataset.CSV(header, cues))
		var errors []float64
		for j, name := range header {
			column := make([]float64, len(set.Records))
			for i, record := range set.Records {
				column[i], _ = strconv.ParseFloat(record[j], 64)
			}
			centre, variance := mean(column[:cut]), 0.0
			for _, x := range column[:cut] {
				variance += (x - centre) * (x - centre) / float64(cut)
			}
			for i, a := range answers {
				if filled, ok := a.Filled[name]; ok && variance > 1e-24 {
					errors = append(errors, (filled.Number-column[cut+i])*(filled.Number-column[cut+i])/variance)
				}
			}
		}
		results.add(b, set.Name, "RMSE", math.Sqrt(mean(errors)))
	}
	results.expect(b, "RMSE", 0, 0.56)
}
