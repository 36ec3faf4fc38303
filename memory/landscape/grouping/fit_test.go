package grouping

import (
	"bytes"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/internal/shapes"
)

var fitTo = flag.String("fit", "", "file to which BenchmarkFit writes the judge")

// A lesson is the evidence on two parts, whether they are one class, and about how much score hangs on that.
type lesson struct {
	evidence
	oneWell bool
	stake   float64
}

// BenchmarkFit fits a judge from nothing, on the tuning families and on samples of the labelled tables in the folder
// "fit" of BASIN_SETS. After a first round led by the truth, the lessons come from the merges that the judge itself
// makes, so that it also learns what follows its mistakes.
func BenchmarkFit(b *testing.B) {
	if *fitTo == "" {
		b.Skip("-fit names no file")
	}
	const rounds, seedsPerRound, samplesPerRound = 4, 12, 6
	tables, random := dataset.Tables(b, "fit"), rand.New(rand.NewPCG(1, 0))
	var j *judge
	var lessons []lesson
	for round := range uint64(rounds) {
		for _, family := range shapes.Tuning {
			for seed := round * seedsPerRound; seed < (round+1)*seedsPerRound; seed++ {
				lessons = append(lessons, j.lessons(family.Generate(seed))...)
			}
		}
		for _, table := range slices.Repeat(tables, samplesPerRound) {
			lessons = append(lessons, j.lessons(sample(b, table, random))...)
		}
		j = study(lessons)
	}
	b.ReportMetric(j.errorRate(lessons), "errors")
	text, err := json.Marshal(j)
	if err == nil {
		err = os.WriteFile(*fitTo, append(bytes.ReplaceAll(text, []byte(`{"Clues"`), []byte("\n"+`{"Clues"`)), '\n'), 0o644)
	}
	if err != nil {
		b.Fatal(err)
	}
}

// sample returns some rows of a table, in half the cases of only some of its classes.
func sample(b *testing.B, table dataset.Table, random *rand.Rand) (set shapes.Set) {
	const fewestRows, mostRows = 100, 3000
	rows := int(fewestRows * math.Pow(mostRows/fewestRows, random.Float64()))
	classes, kept := map[string]int{}, math.MaxInt
	if random.IntN(2) == 0 {
		kept = 2 + random.IntN(6)
	}
	for _, i := range random.Perm(len(table.Records)) {
		record := table.Records[i]
		label := record[len(record)-1]
		if classes[label] == 0 {
			classes[label] = len(classes) + 1
		}
		if classes[label] > kept || len(set.Rows) == rows {
			continue
		}
		values := make([]float64, len(record)-1)
		for j := range values {
			var err error
			if values[j], err = strconv.ParseFloat(record[j], 64); err != nil {
				b.Fatal(err)
			}
		}
		set.Rows, set.Labels = append(set.Rows, values), append(set.Labels, classes[label])
	}
	return set
}

// pressed returns about the dents that a landscape would make of the rows, and each row's dent.
func pressed(rows [][]float64) (Dents, []int) {
	const mostDents, likeRatio = 1300, 5
	deviations := make([]float64, len(rows[0]))
	for j := range deviations {
		mean := 0.0
		for _, r := range rows {
			mean += r[j] / float64(len(rows))
		}
		for _, r := range rows {
			deviations[j] += math.Abs(r[j]-mean) + tiny
		}
	}
	if slices.Max(deviations) > likeRatio*slices.Min(deviations) && len(deviations) < 64 {
		for _, r := range rows {
			for j := range r {
				r[j] *= float64(len(rows)) / deviations[j]
			}
		}
	}
	if len(rows) <= mostDents {
		return table(rows)
	}
	// Each row goes to the nearest of the first ones, and each of those moves to the mean of its rows.
	seedOf, means, counts := make([]int, len(rows)), map[int][]float64{}, map[int]float64{}
	for i, r := range rows {
		for seed, least := 0, math.Inf(1); seed < mostDents; seed++ {
			if d := squaredDistance(r, rows[seed]); d < least {
				seedOf[i], least = seed, d
			}
		}
		if counts[seedOf[i]]++; counts[seedOf[i]] == 1 {
			means[seedOf[i]] = make([]float64, len(r))
		}
		for j, mean := range means[seedOf[i]] {
			means[seedOf[i]][j] += (r[j] - mean) / counts[seedOf[i]]
		}
	}
	centres, spreads := make([][]float64, len(rows)), make([]float64, len(rows))
	for i, r := range rows {
		centres[i], spreads[i] = means[seedOf[i]], squaredDistance(r, means[seedOf[i]])
	}
	return spreadTable(centres, spreads)
}

// lessons groups a set by the judge, or by the truth if that is nil.
func (j *judge) lessons(set shapes.Set) (lessons []lesson) {
	const alike, smallStake = 0.6, 0.15 // the cosine of class counts from which parts are one; a floor for small parts
	dents, dentOf := pressed(set.Rows)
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
	newPartition(weave(dents, nil)).mergeJudged(func(small, large *part, e *evidence) bool {
		var ab, aa, bb float64
		a, b := count(small), count(large)
		for i := range a {
			ab, aa, bb = ab+a[i]*b[i], aa+a[i]*a[i], bb+b[i]*b[i]
		}
		lead := ab/math.Sqrt(aa*bb+tiny) - alike
		if aa*bb > 0 {
			stake := 2*float64(classes)*math.Sqrt(aa*bb) + smallStake*math.Sqrt(min(aa, bb))
			lessons = append(lessons, lesson{*e, lead > 0, math.Abs(lead) * stake})
		}
		if j == nil {
			return lead > 0 || aa*bb == 0
		}
		return j.verdict(e) > 0
	})
	return lessons
}

// study descends the logistic loss from a seeded start, drawing lessons by their stakes. It works on standardised clues,
// blurred a little so that the judge leans on none too finely.
func study(lessons []lesson) *judge {
	const steps, firstRate, decay, blur = 3_000_000, 0.01, 3e-4, 0.15
	random, sofar, total := rand.New(rand.NewPCG(1, 1)), make([]float64, len(lessons)), 0.0
	var mean, deviation evidence
	for i := range lessons {
		total += lessons[i].stake
		sofar[i] = total
		for c, clue := range lessons[i].evidence {
			mean[c], deviation[c] = mean[c]+clue/float64(len(lessons)), deviation[c]+clue*clue/float64(len(lessons))
		}
	}
	j := &judge{}
	for c := range mean {
		deviation[c] = math.Sqrt(deviation[c] - mean[c]*mean[c])
		for i := range j.Traits {
			j.Traits[i].Clues[c], j.Traits[i].Vote = random.NormFloat64()/5, random.NormFloat64()/3
		}
	}
	for step := range steps {
		at, _ := slices.BinarySearch(sofar, total*random.Float64())
		l := lessons[at]
		for c, clue := range l.evidence {
			l.evidence[c] = (clue-mean[c])/deviation[c] + blur*random.NormFloat64()
		}
		j.learn(&l, firstRate*(1-float64(step)/steps), decay)
	}
	round := func(x float64) float64 { return math.Round(x*1e4) / 1e4 }
	for i := range j.Traits {
		t := &j.Traits[i]
		for c := range t.Clues {
			t.Clues[c] = round(t.Clues[c] / deviation[c])
			t.Threshold += t.Clues[c] * mean[c]
		}
		t.Threshold, t.Vote = round(t.Threshold), round(t.Vote)
	}
	j.Prior = round(j.Prior)
	return j
}

func (j *judge) learn(l *lesson, rate, decay float64) {
	miss := -1 / (1 + math.Exp(-j.verdict(&l.evidence)))
	if l.oneWell {
		miss++
	}
	j.Prior += rate * miss
	for i := range j.Traits {
		t := &j.Traits[i]
		if presence := t.presence(&l.evidence); presence > 0 {
			for c, clue := range l.evidence {
				t.Clues[c] += rate * (miss*t.Vote*clue - decay*t.Clues[c])
			}
			t.Threshold -= rate * miss * t.Vote
			t.Vote += rate * (miss*presence - decay*t.Vote)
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
