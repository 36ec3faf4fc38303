package rules

import (
	"slices"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
)

type shifted struct {
	In  []int `json:"in"`
	Out []int `json:"label"`
}

// shifts generates Redozubov's task: five letters, in 8-of-256 codes at ten cyclic positions, move one position on.
func shifts(n int) []shifted {
	random := seeded(1)
	var codes [26][10][]int
	for letter := range codes {
		for position := range codes[letter] {
			codes[letter][position] = random.Perm(256)[:8]
		}
	}
	examples := make([]shifted, n)
	for i := range examples {
		e, start := &examples[i], random.IntN(10)
		for position := start; position < start+5; position++ {
			code := codes[random.IntN(26)]
			e.In, e.Out = append(e.In, code[position%10]...), append(e.Out, code[(position+1)%10]...)
		}
		e.In, e.Out = slices.Compact(slices.Sorted(slices.Values(e.In))), slices.Compact(slices.Sorted(slices.Values(e.Out)))
	}
	return examples
}

// shiftScores learns some examples and sleeps. It returns the F1 over bits and the share of exact codes on new ones.
func shiftScores(t testing.TB, lessons int) (f1, exact float64) {
	const cues = 1000
	examples, d := shifts(cues+lessons), newDriver(t, declared{"in": "bits", "label": "bits"})
	d.Learn(memtest.Rows(examples[cues:]...))
	d.Sleep()
	var both, all int
	for i, a := range d.Recall(memtest.Rows(examples[:cues]...)) {
		right := 0
		for _, bit := range examples[i].Out {
			if slices.Contains(a.Label.List, api.NumberSymbol(bit)) {
				right++
			}
		}
		size := len(a.Label.List) + len(examples[i].Out)
		if both, all = both+2*right, all+size; 2*right == size {
			exact++
		}
	}
	return float64(both) / float64(all), exact / cues
}

func BenchmarkShift(b *testing.B) {
	f1, _ := shiftScores(b, 1000)
	atLeast(b, "f1-1000", f1, 0.98)
	_, exact := shiftScores(b, 5000)
	atLeast(b, "exact-5000", exact, 0.94)
}
