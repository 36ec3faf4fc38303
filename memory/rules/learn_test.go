package rules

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
	"github.com/basindb/basin/memory"
)

// planted generates columns of letters and a label by the rule. One label in twenty is flipped.
func planted(seed uint64, rows, columns, letters int, rule func(x string) bool) table {
	random, names := seeded(seed), make([]string, columns)
	for i := range names {
		names[i] = fmt.Sprintf("c%02d", i)
	}
	return generate(strings.Join(names, ","), rows, func(int) (record []string) {
		for range columns {
			record = append(record, string(rune('a'+random.IntN(letters))))
		}
		return append(record, strconv.FormatBool(rule(strings.Join(record, "")) != (random.IntN(20) == 0)))
	})
}

func threeRules(x string) bool { return x[:3] == "abc" || x[3:6] == "abc" || x[6:9] == "abc" }

func topRules(d *driver, n int) []api.Rule {
	return d.Memory.(*Memory).Rules(d.Schema, memory.Page{Limit: n}).Rules
}

func wantAtLeast(t *testing.T, name string, got, want float64) {
	t.Helper()
	if t.Logf("%s: %.4f", name, got); got < want {
		t.Errorf("%s is below %v", name, want)
	}
}

func TestPlantedRulesComeOutOnTop(t *testing.T) {
	want := []string{"c00 = a and c01 = b and c02 = c", "c03 = a and c04 = b and c05 = c", "c06 = a and c07 = b and c08 = c"}
	for seed := range uint64(5) {
		d := newDriver(t, nil)
		d.Learn(planted(seed, 5000, 39, 3, threeRules).body())
		for _, when := range []string{"awake", "after sleep"} {
			var got []string
			for _, r := range topRules(d, 3) {
				if got = append(got, r.Rule); r.Label.Text != "true" || r.Against || r.Precision < 0.88 || r.Support < 100 {
					t.Errorf("seed %d, %s: %+v", seed, when, r)
				}
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("seed %d, %s: the top rules are %q", seed, when, got)
			}
			d.Sleep()
		}
	}
}

func TestParityIsLearned(t *testing.T) {
	for seed := range uint64(5) {
		d := newDriver(t, nil)
		lessons, cues := planted(seed, 6000, 33, 2, func(x string) bool { return (x[0]^x[1]^x[2])&1 == 1 }).split(5000)
		d.Learn(lessons.body())
		wantAtLeast(t, "accuracy, where 0.95 is perfect", cues.score(d), 0.92)
	}
}

// graded generates rows whose label, one of four, follows from several of their categories and is rotated by turn.
func graded(seed uint64, rows, turn int) table {
	random := seeded(seed)
	return generate("a,b,c,d,e,f", rows, func(int) (record []string) {
		var x [6]int
		for i := range x {
			x[i] = random.IntN(3)
			record = append(record, string(rune('a'+x[i])))
		}
		grade := 1 + min(2, (x[1]*x[2]+x[3]+x[0])/2)
		if x[0] == 0 {
			grade = 0
		}
		return append(record, fmt.Sprint("grade ", (grade+turn)%4))
	})
}

func TestAccuracyReturnsAfterLabelsRotate(t *testing.T) {
	d := newDriver(t, nil)
	d.Learn(graded(1, 8000, 0).body())
	if alarms := d.Memory.Describe().Counts["drift_alarms"]; alarms != 0 {
		t.Errorf("%d alarms in a steady stream", alarms)
	}
	d.Learn(graded(2, 500, 1).body())
	next := graded(3, 500, 1)
	wantAtLeast(t, "accuracy on rows 501 to 1,000", next.accuracy(d.Follow(next.body())), 0.88)
	if alarms := d.Memory.Describe().Counts["drift_alarms"]; alarms == 0 {
		t.Error("no alarm")
	}
}

// blobs generates points around the places on a grid with so many on each side, each labelled by its own.
func blobs(seed uint64, rows, side int) table {
	random := seeded(seed)
	return generate("x,y", rows, func(int) []string {
		x, y := random.IntN(side), random.IntN(side)
		near := func(centre int) string { return fmt.Sprintf("%.2f", float64(10*centre)+random.NormFloat64()) }
		return []string{near(x), near(y), fmt.Sprintf("%d/%d", x, y)}
	})
}

func TestSleepUndoesSortingByLabel(t *testing.T) {
	// The longer streams push their first labels far beyond the reach of the window.
	for name, set := range map[string]table{"tiny": blobs(1, 1030, 2), "short": blobs(1, 2500, 2), "long": blobs(1, 21_000, 3), "categories": graded(1, 13_000, 0)} {
		d := newDriver(t, nil)
		cues, lessons := set.split(1000)
		d.Learn(lessons.sorted().body())
		if counts := d.Sleep(); counts["reshuffled"] == 0 {
			t.Errorf("%s: the first sleep did not reshuffle", name)
		}
		wantAtLeast(t, name, cues.score(d), 0.98)
		if counts := d.Sleep(); counts["reshuffled"] != 0 {
			t.Errorf("%s: the second sleep reshuffled", name)
		}
	}
}

func TestManyLabelsFromNumbersOrCategories(t *testing.T) {
	random := seeded(1)
	pairs := generate("row,column", 9000, func(int) []string {
		a, b := string(rune('a'+random.IntN(12))), string(rune('a'+random.IntN(12)))
		return []string{a, b, a + b}
	})
	for name, set := range map[string]table{"numbers": blobs(1, 9000, 12), "categories": pairs} {
		d := newDriver(t, nil)
		cues, lessons := set.split(1000)
		d.Learn(lessons.body())
		wantAtLeast(t, "accuracy over 144 labels from "+name, cues.score(d), 0.9)
	}
}

func TestVectorsAreComparedByDirection(t *testing.T) {
	type embedded struct {
		Vector []float64 `json:"vector"`
		Label  string    `json:"label"`
	}
	random, rows := seeded(1), make([]embedded, 1200)
	for i := range rows {
		topic, length := random.IntN(40), math.Exp(5*random.NormFloat64())
		centre := seeded(uint64(topic) + 2)
		for range 48 {
			rows[i].Vector = append(rows[i].Vector, length*(centre.NormFloat64()+random.NormFloat64()))
		}
		rows[i].Label = fmt.Sprint(topic)
	}
	d, right := newDriver(t, declared{"vector": "vector"}), 0.0
	d.Learn(memtest.Rows(rows[200:]...))
	for i, a := range d.Recall(memtest.Rows(rows[:200]...)) {
		if a.Label.Text == rows[i].Label {
			right++
		}
	}
	wantAtLeast(t, "accuracy", right/200, 0.9)
}

func TestManySleepsDoNoHarm(t *testing.T) {
	d := newDriver(t, nil)
	lessons, cues := planted(1, 4000, 15, 3, threeRules).split(2000)
	d.Learn(lessons.body())
	awake, before := cues.score(d), d.Memory.Describe().Size.Elements
	counts := d.Sleep()
	if after := d.Memory.Describe().Size.Elements; after >= before || before-after != counts["pruned"]+counts["merged"] {
		t.Errorf("%d clusters became %d, with %v", before, after, counts)
	}
	for night := range 40 {
		d.Learn(planted(uint64(night)+2, 25, 15, 3, threeRules).body())
		d.Sleep()
	}
	wantAtLeast(t, "accuracy after 40 nights", cues.score(d), awake-0.005)
}

func TestFieldsAndLabelsMayAppearMidStream(t *testing.T) {
	d, random := newDriver(t, nil), seeded(1)
	d.Learn(blobs(1, 3000, 2).body())
	cues, lessons := generate("x,y,heat", 2000, func(int) []string {
		record, heat := blobs(random.Uint64(), 1, 2).Records[0], random.IntN(100)
		if heat >= 70 {
			record[2] = "fire"
		}
		return slices.Insert(record, 2, strconv.Itoa(heat))
	}).split(500)
	d.Learn(lessons.body())
	wantAtLeast(t, "accuracy", cues.score(d), 0.95)
}

func TestAConstantNumberMayStartToMatter(t *testing.T) {
	d, random := newDriver(t, nil), seeded(1)
	flagged := func(rows, odds int) table {
		return generate("x,y,flag", rows, func(int) []string {
			record := blobs(random.Uint64(), 1, 2).Records[0]
			if odds > 0 && random.IntN(odds) == 0 {
				return append(record[:2], "1", "flagged")
			}
			return slices.Insert(record, 2, "7")
		})
	}
	d.Learn(flagged(4200, 0).body())
	d.Learn(flagged(1000, 30).body())
	wantAtLeast(t, "accuracy on flagged rows", flagged(100, 1).score(d), 0.95)
}

func TestAWildNumberDoesNotSetTheScale(t *testing.T) {
	d := newDriver(t, nil)
	d.Learn(memtest.CSV("x,y,label\n1e100,-1e100,0/0\n"))
	cues, lessons := blobs(1, 1500, 3).split(500)
	d.Learn(lessons.body())
	wantAtLeast(t, "accuracy", cues.score(d), 0.98)
}

func TestALookupTableIsLearned(t *testing.T) {
	for _, labels := range []uint64{2, 50} {
		random := seeded(1)
		list := generate("customer_id,noise", 3000, func(i int) []string {
			return []string{strconv.Itoa(i), string(rune('a' + random.IntN(3))), fmt.Sprint(exact.Mix(uint64(i)) % labels)}
		})
		d := newDriver(t, nil)
		d.Learn(list.body())
		if labels == 2 { // agreement on one of two labels must prove itself first
			d.Learn(list.shuffled().body())
		}
		wantAtLeast(t, fmt.Sprintf("accuracy over %d labels", labels), list.score(d), 0.99)
	}
}

func TestShiftIsLearned(t *testing.T) {
	f1, _ := shiftScores(t, 1000)
	wantAtLeast(t, "F1", f1, 0.98)
}
