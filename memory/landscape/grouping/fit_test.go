package grouping

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/basindb/basin/internal/shapes"
)

var fitTo = flag.String("fit", "", "file to which BenchmarkFit writes a refitted judge")

// A lesson is the evidence on two parts, whether they are one class, and about how much score hangs on that.
type lesson struct {
	evidence
	oneWell bool
	stake   float64
}

// BenchmarkFit moves the judge towards the right verdicts on the tuning families. The lessons come from the merges
// that the judge itself makes, so that it also learns what follows its mistakes.
func BenchmarkFit(b *testing.B) {
	if *fitTo == "" {
		b.Skip("-fit names no file")
	}
	const rounds, seedsPerRound, mostRows = 3, 10, 1536
	j := fitted
	var lessons []lesson
	for round := range uint64(rounds) {
		for _, family := range shapes.Tuning {
			for seed := round * seedsPerRound; seed < (round+1)*seedsPerRound; seed++ {
				lessons = append(lessons, j.lessons(family.GenerateBetween(seed, 50, mostRows))...)
			}
		}
		j.study(lessons)
	}
	before, after := fitted.errorRate(lessons), j.errorRate(lessons)
	b.ReportMetric(before, "errors-before")
	b.ReportMetric(after, "errors-after")
	text, err := json.Marshal(j)
	if err == nil {
		err = os.WriteFile(*fitTo, text, 0o644)
	}
	if err != nil {
		b.Fatal(err)
	}
}

func (j *judge) lessons(set shapes.Set) (lessons []lesson) {
	const alike, smallStake = 0.6, 0.15 // the cosine of class counts from which parts are one; a floor for small parts
	dents, dentOf := table(set.Rows)
	if arePatterns(dents) {
		return nil
	}
	labels := make([]int, len(dents.Mass))
	for row, dent := range dentOf {
		labels[dent] = set.Labels[row]
	}
	classes := slices.Max(labels)
	count := func(p *part) []float64 {
		rows := make([]float64, classes+1)
		for _, dent := range p.dents {
			rows[labels[dent]] += dents.Mass[dent] / float64(len(set.Rows))
		}
		return rows[shapes.Noise+1:]
	}
	newPartition(weave(dents)).mergeJudged(func(small, large *part, e *evidence) bool {
		var ab, aa, bb float64
		a, b := count(small), count(large)
		for i := range a {
			ab, aa, bb = ab+a[i]*b[i], aa+a[i]*a[i], bb+b[i]*b[i]
		}
		if aa*bb > 0 {
			lead := ab/math.Sqrt(aa*bb) - alike
			stake := 2*float64(classes)*math.Sqrt(aa*bb) + smallStake*math.Sqrt(min(aa, bb))
			lessons = append(lessons, lesson{*e, lead > 0, math.Abs(lead) * stake})
		}
		return j.verdict(e) > 0
	})
	return lessons
}

// study descends the logistic loss, drawing lessons by their stakes.
func (j *judge) study(lessons []lesson) {
	const steps, firstRate = 2_000_000, 2e-4
	random, sofar, total := rand.New(rand.NewPCG(1, 1)), make([]float64, len(lessons)), 0.0
	for i := range lessons {
		total += lessons[i].stake
		sofar[i] = total
	}
	for step := range steps {
		at, _ := slices.BinarySearch(sofar, total*random.Float64())
		l := &lessons[at]
		miss := -1 / (1 + math.Exp(-j.verdict(&l.evidence)))
		if l.oneWell {
			miss++
		}
		miss *= firstRate * (1 - float64(step)/steps)
		j.Prior += miss
		for i := range j.Traits {
			t := &j.Traits[i]
			if presence := t.presence(&l.evidence); presence > 0 {
				for c, clue := range l.evidence {
					t.Clues[c] += miss * t.Vote * clue
				}
				t.Threshold -= miss * t.Vote
				t.Vote += miss * presence
			}
		}
	}
}

// errorRate is the share of the stakes on which the judge is wrong.
func (j *judge) errorRate(lessons []lesson) float64 {
	var wrong, total float64
	for _, l := range lessons {
		if total += l.stake; j.verdict(&l.evidence) > 0 != l.oneWell {
			wrong += l.stake
		}
	}
	return wrong / total
}
