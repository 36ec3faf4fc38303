package concepts

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/exact"
)

func wander(t *testing.T, d *driver, request api.Wander, from ...string) (path []string, signs string) {
	t.Helper()
	for _, text := range from {
		request.From = append(request.From, api.TextSymbol(text))
	}
	walk, err := memoryOf(d).Wander(request)
	if err != nil {
		t.Fatal(err)
	}
	for _, symbol := range walk.Path {
		path = append(path, symbol.Text)
	}
	return path, walk.Signs
}

// frequencies returns how often each item follows each other, as a share of the moves from that one.
func frequencies(rows [][]string) map[[2]string]float64 {
	moves, from := map[[2]string]float64{}, map[string]float64{}
	for _, items := range rows {
		items = slices.Concat([]string{"start"}, items, []string{"end"})
		for i := 1; i < len(items); i++ {
			moves[[2]string{items[i-1], items[i]}]++
			from[items[i-1]]++
		}
	}
	for move := range moves {
		moves[move] /= from[move[0]]
	}
	return moves
}

func TestWanderFollowsTheLearnedFrequencies(t *testing.T) {
	const states = 8
	var random exact.Stream
	chain := func() (items []string) {
		for state := 0; len(items) == 0 || random.IntN(50) > 0; state = (state + []int{1, 1, 1, 1, 2, 2, 3, 5, 6, 0}[random.IntN(10-state/2)]) % states {
			items = append(items, strconv.Itoa(state))
		}
		return items
	}
	d := newDriver(t, true)
	var rows [][]string
	learn := func() {
		rows = append(rows, generate(1000, chain)...)
		d.Learn(body(rows[len(rows)-1000:]...))
	}
	for _, stage := range []func(){learn, func() { d.Sleep() }, learn} {
		stage()
		digest, seed := d.Digest(), int64(0)
		walked := frequencies(generate(6000, func() []string {
			seed++
			path, _ := wander(t, d, api.Wander{Steps: 100_000, Seed: seed})
			return path
		}))
		learned, worst := frequencies(rows), 0.0
		for move := range walked {
			if learned[move] == 0 {
				t.Errorf("the move %v was never seen", move)
			}
		}
		for move, share := range learned {
			worst = max(worst, math.Abs(share-walked[move]))
		}
		if t.Logf("worst error %.4f", worst); worst > 0.01 {
			t.Error("want 0.01")
		}
		wantEqual(t, "digest", d.Digest(), digest)
	}
}

func TestWanderKeepsToLearnedPaths(t *testing.T) {
	d := newDriver(t, true)
	d.Learn(lines(1, "D A B E", "A B C", "A B C", "A B C"))
	for range 2 {
		long := 0
		for seed := range int64(4000) {
			switch path, _ := wander(t, d, api.Wander{Steps: 20, Seed: seed}); strings.Join(path, " ") {
			case "D A B E":
				long++
			case "A B C":
			default:
				t.Fatalf("walked %v", path)
			}
		}
		if long < 920 || long > 1080 {
			t.Errorf("a quarter of the rows made %d of 4000 walks", long)
		}
		d.Sleep()
	}
	path, _ := wander(t, d, api.Wander{Steps: 2}, "D")
	wantEqual(t, "two steps from D", path, []string{"A", "B"})
	path, _ = wander(t, d, api.Wander{Steps: 2}, "D", "unknown")
	wantEqual(t, "from an unknown item", path, nil)
	path, _ = wander(t, newDriver(t, true), api.Wander{Steps: 2})
	wantEqual(t, "in an empty memory", path, nil)
}

func TestSignsReplayAWalk(t *testing.T) {
	d := newDriver(t, true)
	d.Learn(body(generate(500, clicks(1, 20))...))
	for seed := range int64(20) {
		path, signs := wander(t, d, api.Wander{Steps: 50, Seed: seed})
		d.Restart()
		again, _ := wander(t, d, api.Wander{Steps: 50, Signs: &signs})
		wantEqual(t, "replayed", again, path)
		start, _ := wander(t, d, api.Wander{Steps: 50, Signs: new(signs[:len(signs)/2])})
		if len(start) > len(path) || !slices.Equal(start, path[:len(start)]) {
			t.Errorf("half the signs walk %v, and all walk %v", start, path)
		}
	}
}

func TestSetsCannotBeWandered(t *testing.T) {
	_, err := memoryOf(newDriver(t, false)).Wander(api.Wander{Steps: 1})
	if problem, ok := errors.AsType[*api.Problem](err); !ok || problem.Code != api.CodeWrongKind {
		t.Errorf("got %v", err)
	}
}
