// Package score holds the measures by which tests and benchmarks judge answers.
package score

import "slices"

// AdjustedRand is 1 for two equal groupings of the same rows, and about 0 for unrelated ones.
func AdjustedRand[A, B comparable](a []A, b []B) float64 {
	type pair struct {
		a A
		b B
	}
	both := make([]pair, len(a))
	for i := range both {
		both[i] = pair{a[i], b[i]}
	}
	inA, inB := pairsTogether(a), pairsTogether(b)
	chance := inA * inB / float64(max(1, len(a)*(len(a)-1)/2))
	if best := (inA + inB) / 2; best != chance {
		return (pairsTogether(both) - chance) / (best - chance)
	}
	return 1
}

func pairsTogether[T comparable](groups []T) (pairs float64) {
	seen := map[T]float64{}
	for _, g := range groups {
		pairs += seen[g]
		seen[g]++
	}
	return pairs
}

// AUC is the chance that an odd row scores above an ordinary one. A tie counts half.
func AUC(odd, ordinary []float64) float64 {
	sorted := slices.Sorted(slices.Values(ordinary))
	wins := 0.0
	for _, s := range odd {
		below, _ := slices.BinarySearch(sorted, s)
		notAbove, _ := slices.BinarySearchFunc(sorted, s, func(o, s float64) int {
			if o <= s {
				return -1
			}
			return 1
		})
		wins += float64(below+notAbove) / 2
	}
	return wins / float64(len(odd)*len(ordinary))
}

// BestF1 is the highest F1 with which any threshold picks out the odd rows.
func BestF1(odd, ordinary []float64) (best float64) {
	odd, ordinary = slices.Sorted(slices.Values(odd)), slices.Sorted(slices.Values(ordinary))
	for missed, threshold := range odd { // of equal scores, the first gives the true F1 and the others less
		passed, _ := slices.BinarySearch(ordinary, threshold)
		caught := len(odd) - missed
		best = max(best, 2*float64(caught)/float64(caught+len(ordinary)-passed+len(odd)))
	}
	return best
}
