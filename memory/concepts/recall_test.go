package concepts

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/memtest"
)

func TestNothingToGoOnAnswersNulls(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		d := newDriver(t, ordered)
		d.Query.Explain = true
		want := []api.ConceptsAnswer{{ID: "7", Next: []api.NextItem{}}}
		d.Sleep()
		d.Restart()
		wantEqual(t, "empty memory", d.Follow(memtest.JSON(`{"id": "7", "items": ["a", "b"]}`)), want)
		wantEqual(t, "unknown field", d.Recall(memtest.JSON(`{"id": "7", "other": ["a"]}`)), want)
	})
}

func TestProbabilityGrowsWithEvidence(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		d, last := newDriver(t, ordered), 0.0
		for _, copies := range []int{1, 4, 25, 1000} {
			d.Learn(lines(copies, "a b"))
			next := ask(d, "a").Next[0]
			if next.Item != "b" || next.Probability <= last || next.Probability >= 1 || copies == 1 && next.Probability > 0.7 {
				t.Errorf("%d more rows give %v, after %v", copies, next, last)
			}
			last = next.Probability
		}
		if last < 0.99 {
			t.Errorf("a sure thing has probability %v", last)
		}
	})
}

func TestProbabilitiesAreCalibrated(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		rows := generate(7000, source(1, 300, ordered))
		d := newDriver(t, ordered)
		d.Learn(body(rows[:5000]...))
		first, _, claimed := newTrial(rows, 5000, ordered, func(i, n int) int { return 1 + i%(n-1) }).hits(d, 1)
		if t.Logf("right %.3f, claimed %.3f", first, claimed); math.Abs(first-claimed) > 0.05 {
			t.Error("the claim is off")
		}
	})
}

func TestSureThingStandsOutFromNoise(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		var random exact.Stream
		d := newDriver(t, ordered)
		d.Learn(body(generate(5000, func() []string {
			if random.IntN(10) == 0 {
				return []string{"nut", "bolt"}
			}
			return strings.Fields(fmt.Sprint(random.IntN(2000), random.IntN(2000), random.IntN(2000)))
		})...))
		if sure, unsure := ask(d, "nut").Next[0], ask(d, "7").Next[0]; sure.Item != "bolt" || sure.Probability < 0.9 || unsure.Probability > 0.1 {
			t.Errorf("the sure answer is %v, and a guess %v", sure, unsure)
		}
	})
}

func TestSharedSubsequencesKeepTheirContext(t *testing.T) {
	for _, copies := range []int{1, 50} {
		d := newDriver(t, true)
		d.Learn(lines(copies, "D A B E", "A B C"))
		for range 3 {
			wantNext(t, d, "D A B", "E")
			wantNext(t, d, "A B", "C")
			d.Sleep()
		}
	}
}

func TestAnswerThatDependsOnTwoItems(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		var random exact.Stream
		rows := generate(21_000, func() []string {
			a, b := random.IntN(10), random.IntN(10)
			return strings.Fields(fmt.Sprintf("k%d a%d l%d b%d m%d sum%d", random.IntN(30), a, random.IntN(30), b, random.IntN(30), (a+b)%10))
		})
		d := newDriver(t, ordered)
		d.Learn(body(rows[:20_000]...))
		for range 2 {
			right, _, _ := newTrial(rows, 20_000, ordered, func(_, n int) int { return n - 1 }).hits(d, 1)
			if t.Logf("right %.3f", right); right < 0.95 {
				t.Error("want 0.95")
			}
			d.Sleep()
		}
	})
}

func TestSetsAnswerCompanionsInAnyOrder(t *testing.T) {
	d := newDriver(t, false)
	d.Learn(lines(20, "bread butter jam", "beer crisps", "bread bread butter", "milk"))
	wantNext(t, d, "beer", "crisps")
	wantNext(t, d, "butter bread", "jam")
	wantEqual(t, "order and repeats", ask(d, "jam bread jam"), ask(d, "bread jam"))
	d.Query.Top = 100
	if next := nextItems(ask(d, "bread")); slices.Contains(next, "bread") || len(next) != 5 {
		t.Errorf("bread goes with %v, want all five others", next)
	}
}

func TestLongListsOfCandidatesAreFilled(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		d := newDriver(t, ordered)
		for i := range 150 {
			d.Learn(lines(2, "hub spoke"+strconv.Itoa(i)))
		}
		d.Query.Top = 100
		next, sum := ask(d, "hub").Next, 0.0
		for i, candidate := range next {
			if sum += candidate.Probability; i > 0 && candidate.Probability > next[i-1].Probability {
				t.Errorf("candidate %d is out of order", i)
			}
		}
		if len(next) != 100 || sum >= 1 {
			t.Errorf("%d candidates have probability %v", len(next), sum)
		}
	})
}

func TestEmptyCueAsksHowRowsBegin(t *testing.T) {
	d := newDriver(t, true)
	d.Learn(lines(10, "open read read read close"))
	d.Query.Explain = true
	answer := d.Recall(memtest.JSON(`{"items": []}`))[0]
	wantEqual(t, "first item", answer.Next[0].Item, "open")
	wantEqual(t, "completion", answer.Completions[0].Items, strings.Fields("open read read read close"))
}

func TestCompletionsAreThePathsThatEnd(t *testing.T) {
	d := newDriver(t, true)
	d.Learn(lines(30, "login search view buy logout", "login search view buy logout", "login search view leave"))
	d.Learn(body(slices.Repeat([]string{"ping", "pong"}, 500)))
	d.Query.Explain, d.Query.Top = true, 2
	found := ask(d, "login search").Completions
	if len(found) != 2 || math.Abs(found[0].Probability-2.0/3) > 0.1 || math.Abs(found[1].Probability-1.0/3) > 0.1 {
		t.Fatalf("completions are %v", found)
	}
	wantEqual(t, "likeliest", found[0].Items, []string{"view", "buy", "logout"})
	wantEqual(t, "next", found[1].Items, []string{"view", "leave"})
	wantEqual(t, "from an unknown item", ask(d, "login unknown").Completions, nil)
}

func TestSurprisesAreRanks(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		const streams = 4 // the ranks of one stream rest on few samples, so several are averaged
		for _, learned := range []int{400, 3000} {
			var whole, soFar float64
			for stream := range streams {
				next := source(exact.Stream(learned+stream), 100, ordered)
				d := newDriver(t, ordered)
				if d.Learn(body(generate(learned, next)...)); stream%2 == 0 {
					d.Sleep()
				}
				w, s := alarmRates(d, generate(600, next))
				whole, soFar = whole+w/streams, soFar+s/streams
			}
			t.Logf("after %d rows %.3f and %.3f are above 0.95", learned, whole, soFar)
			if min(whole, soFar) < 0.025 || max(whole, soFar) > 0.075 {
				t.Error("want about 0.05")
			}
		}
	})
}

func TestOdderRowsStayInOrder(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		d := newDriver(t, ordered)
		d.Learn(lines(5000, "a b c d e f", "u v w x y z"))
		for range 2 {
			for _, usual := range []string{"a b c d e f", "u v w x y z"} {
				if answer := ask(d, usual); *answer.Surprise > 0.9 || *answer.SurpriseSoFar > 0.9 {
					t.Errorf("%q surprises %v and %v", usual, *answer.Surprise, *answer.SurpriseSoFar)
				}
			}
			last := 0.95
			for _, odd := range []string{"a b c d e f 1", "a b 1 2 e f", "1 2 3 4 5 6"} {
				surprise := *ask(d, odd).Surprise
				if surprise <= last || surprise >= 1 {
					t.Errorf("%q surprises %v, after %v", odd, surprise, last)
				}
				last = surprise
			}
			if mixed := *ask(d, "a b c x y z").SurpriseSoFar; mixed < 0.95 {
				t.Errorf("known items in strange company surprise %v", mixed)
			}
			if start := ask(d, "a b c"); *start.Surprise < 0.95 || *start.SurpriseSoFar > 0.9 {
				t.Errorf("an unfinished row surprises %v, and %v so far", *start.Surprise, *start.SurpriseSoFar)
			}
			d.Sleep()
		}
	})
}

func TestMostSurprisingPosition(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		d := newDriver(t, ordered)
		d.Learn(lines(50, "a a b c d"))
		d.Query.Explain = true
		if at := ask(d, "a a b Oops c d").MostSurprising; at.Position != 3 || *at.Item != "Oops" || at.Probability > 0.05 {
			t.Errorf("most surprising is %+v", at)
		}
		if at := ask(d, "a a b").MostSurprising; ordered && (at.Position != 3 || at.Item != nil) {
			t.Errorf("most surprising is %+v, want the end", at)
		}
	})
}

func TestCompanyOutweighsPopularityInAFewSets(t *testing.T) {
	d := newDriver(t, false)
	d.Learn(lines(1, "bread butter jam", "bread butter milk", "beer chips", "pasta tomato basil", "pasta tomato parmesan"))
	wantNext(t, d, "beer", "chips")
	wantNext(t, d, "jam butter", "bread")
	if next := nextItems(ask(d, "pasta tomato")); next[0] != "basil" && next[0] != "parmesan" {
		t.Errorf("pasta and tomato go with %v", next)
	}
}
