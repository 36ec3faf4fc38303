package concepts

import (
	"bytes"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

func TestSettings(t *testing.T) {
	if plan, err := Kind.Plan(api.Settings{}); err != nil || !*plan.Settings.Ordered {
		t.Errorf("the default is %+v, %v", plan.Settings, err)
	}
	for _, halfLife := range []float64{-1, 0.5, math.Inf(1), math.NaN()} {
		if _, err := Kind.Plan(api.Settings{HalfLife: halfLife}); err == nil {
			t.Errorf("a half-life of %v is taken", halfLife)
		}
	}
}

func TestHowFieldsAreRead(t *testing.T) {
	for name, c := range map[string]struct {
		fields      map[string]api.FieldType
		lesson, cue string
		want        []string
	}{
		"items are exact": {nil, `{"items": ["A", "007", "a", "7", 8], "other": "x"}`, `{"items": ["A"]}`, []string{"007", "a", "7", "8"}},
		"text is folded":  {nil, `{"text": "The Black CAT, sat."}`, `{"text": "THE"}`, []string{"black", "cat", "sat"}},
		"tags keep their first spelling": {
			map[string]api.FieldType{"Basket": "tags"}, `{"basket": ["Tea", "Milk"]}` + "\n" + `{"basket": ["tea", "MILK"]}`, `{"basket": ["TEA"]}`, []string{"Milk"},
		},
		"fields follow each other": {
			map[string]api.FieldType{"body": "text", "author": "code", "size": "number"},
			`{"body": "good day", "size": 3, "author": "X1"}`, `{"author": "X1"}`, []string{"good", "day"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := memtest.New[api.ConceptsAnswer](t, Kind, api.Settings{Fields: c.fields})
			for range 10 {
				d.Learn(memtest.JSON(c.lesson))
			}
			d.Restart()
			d.Query.Explain = true
			wantEqual(t, "completion", d.Recall(memtest.JSON(c.cue))[0].Completions[0].Items, c.want)
		})
	}
}

func TestSpellingAndFormatLeaveTheDigestAlone(t *testing.T) {
	settings := api.Settings{Fields: map[string]api.FieldType{"basket": "tags"}}
	a, b := memtest.New[api.ConceptsAnswer](t, Kind, settings), memtest.New[api.ConceptsAnswer](t, Kind, settings)
	a.Learn(memtest.JSON(`{"basket": ["Tea", "Milk"]}`))
	b.Learn(memtest.CSV("BASKET\ntea|MILK\n"))
	wantEqual(t, "digest", a.Digest(), b.Digest())
	wantEqual(t, "a base in any case", trees(t, a, "TEA", 0), []api.Tree{{Item: "Tea", Count: 1, More: 1}})
}

func TestOrderWithinASetLeavesTheDigestAlone(t *testing.T) {
	rows := generate(300, source(1, 100, false))
	a, b := newDriver(t, false), newDriver(t, false)
	a.Learn(body(rows...))
	for _, items := range rows {
		slices.Reverse(items)
	}
	b.Learn(body(rows...))
	wantEqual(t, "digest", a.Digest(), b.Digest())
}

func TestRestartsRecallsAndDroppedSleepsChangeNothing(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		for _, halfLife := range []float64{0, 300} {
			settings := api.Settings{Ordered: &ordered, HalfLife: halfLife}
			straight, broken := memtest.New[api.ConceptsAnswer](t, Kind, settings), memtest.New[api.ConceptsAnswer](t, Kind, settings)
			straight.Query.Explain, broken.Query.Explain = true, true
			next := clicks(1, 200)
			for round := range 8 {
				lessons, cues := body(generate(1+round*40, next)...), body(append(generate(20, next), []string{"never", "seen"})...)
				straight.Learn(lessons)
				broken.Follow(lessons)
				broken.Memory.Sleep(nil)
				if round%4 == 3 {
					wantEqual(t, "sleep", broken.Sleep(), straight.Sleep())
				}
				broken.Restart()
				wantEqual(t, "answers", broken.Recall(cues), straight.Recall(cues))
				wantEqual(t, "description", broken.Memory.Describe(), straight.Memory.Describe())
				wantEqual(t, "digest", broken.Digest(), straight.Digest())
			}
		}
	})
}

// The race detector judges this test too.
func TestReadersRunTogether(t *testing.T) {
	d := newDriver(t, true)
	d.Learn(body(generate(1000, clicks(1, 50))...))
	d.Query.Explain = true
	cues := body(generate(100, clicks(2, 60))...)
	want, m := d.Recall(cues), memoryOf(d)
	var readers sync.WaitGroup
	for range 3 {
		own := *d
		readers.Go(func() { wantEqual(t, "answers", own.Recall(cues), want) })
	}
	readers.Go(func() { m.Sleep(nil); m.Nap() })
	readers.Go(func() { _ = m.Snapshot(io.Discard, nil) })
	readers.Go(func() { m.Concepts(everything); trees(t, d, "", 2); wander(t, d, api.Wander{Steps: 10}) })
	readers.Wait()
}

func TestRestoreRefusesOrSurvivesDamage(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		d := newDriver(t, ordered)
		d.Learn(lines(12, "a b c d", "a b c", "b c a e"))
		var good bytes.Buffer
		if err := d.Memory.Snapshot(&good, nil); err != nil {
			t.Fatal(err)
		}
		cue := row.Row{{Form: row.FormItem, Text: "a"}, {Form: row.FormItem, Text: "b"}}
		var random exact.Stream
		refused := 0
		for range 2000 {
			data := slices.Clone(good.Bytes())
			data[random.IntN(len(data))] = byte(random.IntN(24)) // CBOR's small integers
			m := newMemory(ordered, 0)
			if m.Restore(d.Schema, data, nil) != nil {
				refused++
				continue
			}
			_ = m.Recaller(d.Schema, memory.Query{Top: 3, Explain: true}).Answer(memory.NewAnswerEncoder(io.Discard), "", cue)
			_, _ = m.Trees("", maxContext, everything)
			m.Learn(d.Schema, cue)
			m.Sleep(nil)
		}
		if refused == 0 || newMemory(ordered, 0).Restore(d.Schema, good.Bytes()[:good.Len()/2], nil) == nil {
			t.Error("damage goes unnoticed")
		}
	})
}

func TestSmallMemoriesAreSmall(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		next := clicks(1, 100)
		lessons := body(generate(100, func() []string { path := next(); return path[:min(len(path), 5)] })...)
		before := liveHeap()
		var kept [20]memory.Memory
		for i := range kept {
			d := newDriver(t, ordered)
			d.Learn(lessons)
			kept[i] = d.Memory
		}
		each, described := (liveHeap()-before)/float64(len(kept)), float64(kept[0].Describe().Size.Bytes)
		if t.Logf("100 rows of up to five items take %.0f bytes, described as %.0f", each, described); each > 100<<10 || math.Abs(described/each-1) > 0.3 {
			t.Error("want under 100 KiB, and a fair description")
		}
		runtime.KeepAlive(kept)
	})
}

func TestLongRowsStayBounded(t *testing.T) {
	bothOrders(t, func(t *testing.T, ordered bool) {
		d := newDriver(t, ordered)
		d.Query.Explain = true
		d.Follow(lines(3, strings.Repeat("A ", 10_000)))
		if size := d.Memory.Describe().Size; size.Elements > 20 {
			t.Errorf("one item repeated takes %+v", size)
		}
		if ordered {
			wantNext(t, d, "A A", "A")
		}
		longest := everNew(maxRowItems)()
		d.Follow(body(longest, longest))
		if size := d.Memory.Describe().Size; size.Elements > 15*maxRowItems {
			t.Errorf("the longest row takes %+v", size)
		}
	})
}
