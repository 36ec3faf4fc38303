package landscape_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory/landscape"
	"github.com/basindb/basin/row"
)

func TestBookkeepingIsNotLearned(t *testing.T) {
	points, _ := blobs(random(1), 300, blobA, blobB)
	text := []byte("id,ts,when,x0,x1\n")
	for i, p := range points {
		text = fmt.Appendf(text, "%d,%d,2024-05-%02dT10:00:00Z,%v,%v\n", i, 1_700_000_000+60*i, 1+i%28, p[0], p[1])
	}
	plain, kept := newDriver(t, api.Settings{}), newDriver(t, api.Settings{})
	plain.Learn(table(points...))
	kept.Learn(memtest.CSV(string(text)))
	if answers := kept.Recall(memtest.CSV(string(text))); !slices.Equal(ids(answers), ids(plain.Recall(table(points...)))) || answers[7].ID != "7" {
		t.Error("an id and two timestamps changed the grouping, or the id was not echoed")
	}
}

func TestOneColumnInOtherUnits(t *testing.T) {
	for _, factor := range []float64{1000, 0.001} {
		r := random(2)
		points, labels := blobs(r, 600, scatter(r, 5, 70, 4)...)
		for _, p := range points {
			p[13] *= factor
		}
		d := newDriver(t, api.Settings{})
		d.Learn(table(points...))
		expectGroups(t, d, table(points...), labels)
	}
}

func TestOneTellingColumnAmongNoise(t *testing.T) {
	for _, dimensions := range []int{12, 70} {
		far := make([]float64, dimensions)
		far[3] = 60
		points, labels := blobs(random(7), 600, make([]float64, dimensions), far)
		d := newDriver(t, api.Settings{})
		d.Learn(table(points...))
		expectGroups(t, d, table(points...), labels)
	}
}

func TestFieldThatAppearsLater(t *testing.T) {
	d, r := newDriver(t, api.Settings{}), random(3)
	learnBlobs(d, r, 2000, blobA, blobB)
	before := ids(d.Recall(table(blobA, blobB)))
	learnBlobs(d, r, 150, []float64{0, 0, 500}, []float64{20, 0, 530})
	for range 2 {
		answers := d.Recall(table(blobA, blobB))
		a, b := answers[0].Filled["x2"].Number, answers[1].Filled["x2"].Number
		if math.Abs(a-500) > 2 || math.Abs(b-530) > 2 || !slices.Equal(ids(answers), before) {
			t.Errorf("x2 is filled with %g and %g; ids went from %v to %v", a, b, before, ids(answers))
		}
		d.Sleep()
	}
	if found := major(d); len(found) != 2 {
		t.Errorf("old and new rows make the wells %v, want two", found)
	}
}

func TestEveryRowBringsAField(t *testing.T) {
	var text strings.Builder
	const rows = 400
	for i := range rows {
		fmt.Fprintf(&text, `{"x0":%d,"f%d":1}`+"\n", i%7, i)
	}
	d := newDriver(t, api.Settings{})
	d.Learn(memtest.JSON(text.String()))
	if naps := d.Memory.Describe().Counts["naps"]; naps > rows/8 {
		t.Errorf("%d rows took %d naps", rows, naps)
	}
	d.Restart()
}

func TestIgnoringAField(t *testing.T) {
	for _, window := range []int{1, 2} {
		d, r := newDriver(t, api.Settings{Window: window}), random(4)
		var points [][]float64
		for _, centre := range [][]float64{blobA, blobC} {
			run, _ := blobs(r, 200, centre)
			points = append(points, run...)
		}
		d.Learn(table(points...))
		d.Sleep()
		before := major(d)
		d.Configure(api.Settings{Window: window, Fields: map[string]api.FieldType{"X1": api.FieldTypeIgnore}})
		d.Restart()
		after := major(d)
		if _, kept := after[0].Center["x1"]; len(before) != 2 || len(after) != 1 || kept {
			t.Fatalf("window %d: attractors went from %v to %v", window, before, after)
		}
		for _, old := range before {
			if heir, err := land(d).Attractor(d.Schema, old.ID); err != nil || heir.ID != after[0].ID {
				t.Errorf("window %d: id %d leads to %d, %v", window, old.ID, heir.ID, err)
			}
		}

		d.Configure(api.Settings{Window: window, Fields: map[string]api.FieldType{"x0": api.FieldTypeIgnore, "x1": api.FieldTypeIgnore}})
		d.Restart()
		d.Learn(memtest.CSV("y\n1\n1\n"))
		if left := attractors(d); len(left) != 1 || left[0].ID <= before[1].ID {
			t.Errorf("window %d: with every field ignored and a new one learned, the attractors are %v", window, left)
		}
	}
}

func TestListWithAGapIsFilledWhole(t *testing.T) {
	d := newDriver(t, api.Settings{})
	d.Learn(memtest.JSON(strings.Repeat(`{"v":[1,2,3],"on":true} {"v":[7,8,9],"on":false}`, 20)))
	filled := d.Recall(memtest.JSON(`{"v":[7,null,9]}`))[0].Filled
	if v := filled["v"].List; len(v) != 3 || v[0] != 7 || math.Abs(v[1]-8) > 0.1 || filled["on"].Number > 0.1 {
		t.Errorf("filled = %v, want about [7 8 9] and 0", filled)
	}
}

var embedded = api.Settings{Fields: map[string]api.FieldType{"v": api.FieldTypeVector}}

// embeddings draws vectors of random length about the topics' directions. Earlier topics are commoner, and rows
// of one topic have a cosine of about 0.3 to 0.6.
func embeddings(r *rand.Rand, n int, topics [][]float64) (body row.Body, labels []int) {
	rows := make([]map[string][]float64, n)
	for i := range rows {
		label := int(float64(len(topics)) * math.Pow(r.Float64(), 1.5))
		vector, length, noise := slices.Clone(topics[label]), math.Exp(r.NormFloat64()), 0.24+0.05*float64(label%5)
		for j := range vector {
			vector[j] = math.Round(1e4 * length * (vector[j] + noise*r.NormFloat64()))
		}
		rows[i], labels = map[string][]float64{"v": vector}, append(labels, label)
	}
	return memtest.Rows(rows...), labels
}

func TestEmbeddings(t *testing.T) {
	var novelShares []float64
	for seed, size := range []struct{ rows, topics int }{{500, 5}, {1200, 10}, {3200, 20}} {
		d, r := newDriver(t, embedded), random(uint64(seed))
		topics := scatter(r, size.topics+5, 384, 1)
		lessons, _ := embeddings(r, size.rows, topics[:size.topics])
		d.Learn(lessons)

		fresh, labels := embeddings(r, 600, topics[:size.topics])
		unseen, _ := embeddings(r, 100, topics[size.topics:])
		expectGroups(t, d, fresh, labels)
		ordinary, odd := d.Recall(fresh), d.Recall(unseen)
		novel, lost, refused := share(ordinary, isNovel), share(ordinary, isOutside), share(odd, isOutside)
		t.Logf("%d rows: %.3f of fresh rows score above 0.95 and %.3f get no attractor; of unseen topics, %.3f get none", size.rows, novel, lost, refused)
		if novelShares = append(novelShares, novel); lost > 0.01 || refused < 0.98 || share(odd, isNovel) < 0.999 {
			t.Error("want an attractor for ordinary rows, and none, with high novelty, for unseen topics")
		}
	}
	if novel := mean(novelShares); novel < 0.03 || novel > 0.07 {
		t.Errorf("%.3f of fresh rows score above 0.95, want about 0.05", novel)
	}
}

func TestLongEmbeddingsFit(t *testing.T) {
	d, r := newDriver(t, embedded), random(6)
	body, labels := embeddings(r, 40, scatter(r, 2, landscape.MaxDimensions/2, 1))
	d.Learn(body)
	expectGroups(t, d, body, labels)
}
