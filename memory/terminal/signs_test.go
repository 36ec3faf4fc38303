package terminal_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/memory/terminal"
)

func given(signs string) *terminal.Signs {
	return terminal.NewSigns(api.Wander{Signs: &signs, Seed: 1})
}

func seeded(seed int64) *terminal.Signs { return terminal.NewSigns(api.Wander{Seed: seed}) }

// choices makes up to n choices among the same branches.
func choices(signs *terminal.Signs, n int, counts ...uint32) (branches []int) {
	for range n {
		branch, ok := signs.Choose(counts)
		if !ok {
			break
		}
		branches = append(branches, branch)
	}
	return branches
}

func TestSeedGivesFixedSigns(t *testing.T) {
	signs := seeded(7)
	if got, want := choices(signs, 8, 5, 3, 2), []int{2, 1, 0, 2, 0, 1, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("choices = %v, want %v", got, want)
	}
	choices(signs, 2, 1, 1)
	if want := "++++--+++-+---++"; !strings.HasPrefix(signs.Used(), want) {
		t.Errorf("signs = %s, want them to start with %s", signs.Used(), want)
	}
}

func TestUsedSignsReplayTheChoices(t *testing.T) {
	signs := seeded(-3)
	want := choices(signs, 1000, 7, 0, 1, 90, 2)
	replay := given(signs.Used())
	if got := choices(replay, 2000, 7, 0, 1, 90, 2); !slices.Equal(got, want) || replay.Used() != signs.Used() {
		t.Errorf("the replay made %d choices with %d signs, not the same %d with %d", len(got), len(replay.Used()), len(want), len(signs.Used()))
	}
}

func TestChoose(t *testing.T) {
	const most, none = math.MaxUint32, -1
	for _, c := range []struct {
		name, signs string
		counts      []uint32
		want        int
		used        string
	}{
		{"no branch", "+", nil, none, ""},
		{"no count", "+", []uint32{0, 0}, none, ""},
		{"lone branch", "", []uint32{0, 9, 0}, 1, ""},
		{"no signs", "", []uint32{1, 1}, none, ""},
		{"too few signs", "-+", []uint32{1, 2}, none, ""},
		{"lower half", "-+", []uint32{0, 4, 0, 4, 0}, 1, "-"},
		{"upper half", "+-", []uint32{0, 4, 0, 4, 0}, 3, "+"},
		{"sum beyond 32 bits", "+-+", []uint32{most, most, most, most}, 2, "+-"},
		{"one in 2^33", strings.Repeat("+", 99), []uint32{most, most, 1, 1, 0}, 3, strings.Repeat("+", 33)},
		{"signs that spell a border", strings.Repeat("-+", 99), []uint32{1, 0, 2}, 0, strings.Repeat("-+", 31) + "-"},
	} {
		signs := given(c.signs)
		got, ok := signs.Choose(c.counts)
		if !ok {
			got = none
		}
		if got != c.want || signs.Used() != c.used {
			t.Errorf("%s: branch %d with %q, want %d with %q", c.name, got, signs.Used(), c.want, c.used)
		}
	}
}

func TestWalkFollowsTheCounts(t *testing.T) {
	const states, moves = 8, 400_000
	for _, largest := range []int{100, math.MaxUint32} {
		random := exact.Stream(1)
		var counts, taken [states][states]uint32
		for from := range states {
			for to := range states {
				if to == (from+1)%states || random.Float64() < 0.6 {
					counts[from][to] = uint32(1 + random.IntN(largest))
				}
			}
		}
		signs, state := seeded(7), 0
		for range moves {
			next, _ := signs.Choose(counts[state][:])
			taken[state][next]++
			state = next
		}
		worst := 0.0
		for from := range states {
			for to, count := range counts[from] {
				if count == 0 && taken[from][to] > 0 {
					t.Errorf("moved from %d to %d, which has no count", from, to)
				}
				worst = max(worst, math.Abs(share(counts[from][:], to)-share(taken[from][:], to)))
			}
		}
		t.Logf("counts up to %d: worst error %.4f, %.2f signs a choice", largest, worst, float64(len(signs.Used()))/moves)
		if worst > 0.01 {
			t.Error("the error is above 0.01")
		}
	}
}

func share(counts []uint32, i int) float64 {
	total := 0.0
	for _, count := range counts {
		total += float64(count)
	}
	return float64(counts[i]) / total
}
