package score

import (
	"math"
	"testing"
)

func TestMeasuresOnWorkedExamples(t *testing.T) {
	for name, c := range map[string]struct{ got, want float64 }{
		"the same groups, renamed": {AdjustedRand([]int{1, 1, 2, 2}, []string{"b", "b", "a", "a"}), 1},
		"one group split":          {AdjustedRand([]int{0, 0, 1, 1}, []int{0, 0, 1, 2}), 4.0 / 7},
		"AUC with a tie":           {AUC([]float64{2, 3}, []float64{2, 1}), 3.5 / 4},
		"F1 cannot part a tie":     {BestF1([]float64{2, 2}, []float64{2, 1}), 4.0 / 5},
		"F1 gives up a low row":    {BestF1([]float64{9, 0}, []float64{1, 2, 3, 4}), 2.0 / 3},
	} {
		if math.Abs(c.got-c.want) > 1e-12 {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
