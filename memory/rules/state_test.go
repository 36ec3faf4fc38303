package rules

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory"
)

// eventful is a stream that brings new fields, many labels, a sorted stretch and drift.
func eventful() []table {
	source := newBank(60, 200)
	return []table{source.statement(3), source.statement(1500), blobs(1, 1200, 3).sorted(), graded(1, 2000, 0), graded(2, 400, 1)}
}

func TestOnlyRowsAndSleepsShapeTheState(t *testing.T) {
	for _, fields := range []declared{nil, {"label": "tags"}} {
		straight, troubled := newDriver(t, fields), newDriver(t, fields)
		troubled.Query.Explain = true
		for i, part := range eventful() {
			straight.Learn(part.body())
			first, rest := part.split(min(len(part.Records)/2, 200))
			troubled.Follow(first.body())
			troubled.Restart()
			troubled.Memory.Sleep(nil)
			troubled.Recall(first.body())
			troubled.Learn(rest.body())
			if i%2 == 0 {
				straight.Sleep()
				troubled.Restart()
				troubled.Sleep()
			}
			if straight.Digest() != troubled.Digest() || !reflect.DeepEqual(straight.Memory.Describe(), troubled.Memory.Describe()) {
				t.Fatalf("%v: the states differ after part %d", fields, i)
			}
		}
	}
}

func TestTheDigestLeavesOutSpellings(t *testing.T) {
	lower, upper := newDriver(t, nil), newDriver(t, nil)
	const rows = `{"payee": "café rosa", "label": "food"} {"payee": "shell", "label": "fuel"}`
	repeat(lower, rows, 5)
	repeat(upper, strings.ToUpper(rows), 5)
	if lower.Digest() != upper.Digest() {
		t.Error("the digests differ")
	}
}

func TestReadersRunSideBySide(t *testing.T) {
	d, statement := newDriver(t, nil), newBank(60, 200).statement(500)
	d.Learn(statement.body())
	d.Query.Explain = true
	want, digest := d.Recall(statement.body()), d.Digest()
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			if own := *d; !reflect.DeepEqual(own.Recall(statement.body()), want) {
				t.Error("the answers differ")
			}
		})
	}
	group.Go(func() { d.Memory.Sleep(nil) })
	group.Go(func() { d.Memory.Nap() })
	group.Go(func() { _ = d.Memory.Snapshot(io.Discard, nil) })
	group.Go(func() { topRules(d, 10) })
	if group.Wait(); d.Digest() != digest {
		t.Error("the state changed")
	}
}

func TestRestoreSurvivesDamage(t *testing.T) {
	d, random := newDriver(t, nil), seeded(1)
	statement := newBank(5, 8).statement(30)
	d.Learn(statement.body())
	var whole bytes.Buffer
	if err := d.Memory.Snapshot(&whole, nil); err != nil {
		t.Fatal(err)
	}
	restore := func(data []byte) error { return Kind.New(api.Settings{Target: "label"}).Restore(d.Schema, data, nil) }
	for _, data := range [][]byte{nil, []byte("nonsense"), {0xa0}, whole.Bytes()[:whole.Len()/2]} {
		if restore(data) == nil {
			t.Errorf("restored %d bytes of nonsense", len(data))
		}
	}
	for range 1000 { // a changed number may be harmless, but none may cause a panic
		data := bytes.Clone(whole.Bytes())
		data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		_ = restore(data)
	}
}

func TestAnIgnoredFieldIsForgotten(t *testing.T) {
	d, random := newDriver(t, nil), seeded(1)
	cues, lessons := generate("aleak,bleak,x,y", 2300, func(int) []string {
		record := blobs(random.Uint64(), 1, 2).Records[0]
		return append([]string{record[2][:1], "is " + record[2]}, record...)
	}).split(300)
	first, rest := lessons.split(1000)
	d.Learn(first.body())
	d.Configure(api.Settings{Target: "label", Fields: declared{"aleak": "ignore", "bleak": "ignore"}})
	d.Restart()
	d.Learn(rest.body())
	for _, r := range topRules(d, 2000) {
		if strings.Contains(r.Rule, "leak") {
			t.Errorf("%+v", r)
		}
	}
	wantAtLeast(t, "accuracy", cues.score(d), 0.98)
}

func TestUniqueReferencesNeitherFillTheDictionaryNorHurt(t *testing.T) {
	set, random := planted(1, 30_000, 9, 3, threeRules), seeded(1)
	referenced := generate("ref,"+strings.Join(set.Header[:9], ","), len(set.Records), func(i int) []string {
		return append([]string{fmt.Sprintf("R%x", random.Uint64())}, set.Records[i]...)
	})
	var accuracy [2]float64
	var d *driver
	for i, rows := range []table{set, referenced} {
		cues, lessons := rows.split(2000)
		d = newDriver(t, nil)
		d.Learn(lessons.body())
		accuracy[i] = cues.score(d)
	}
	wantAtLeast(t, "accuracy", accuracy[1], accuracy[0]-0.005)
	if values := d.Memory.Describe().Counts["values"]; values > 9000 {
		t.Errorf("the dictionary holds %d values", values)
	}
}

func TestAFullDictionaryKeepsWhatRecurs(t *testing.T) {
	d := newDriver(t, nil)
	repeat(d, `{"text": "old friend", "label": "kept"} {"text": "any other", "label": "rest"}`, 10)
	d.Learn(generate("text", 4500, func(i int) []string {
		var text strings.Builder
		for j := range 20 {
			fmt.Fprintf(&text, "w%d_%d any ", i*20+j, j)
		}
		return []string{text.String(), "rest"}
	}).body())
	if counts := d.Memory.Describe().Counts; counts["values"] > maxBits || counts["evicted_values"] == 0 {
		t.Errorf("counts are %v", counts)
	}
	d.Restart()
	if a := ask(d, `{"text": "old friend"}`); a.Label.Text != "kept" {
		t.Errorf("%+v", a)
	}
}

// accounts has a label, and a word to go with it, for each number in a range.
func accounts(from, to int) table {
	return generate("text", to-from, func(i int) []string {
		return []string{"pay " + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(from+i)), fmt.Sprint(from + i)}
	})
}

func TestTheStalestLabelsAreEvicted(t *testing.T) {
	d := newDriver(t, nil)
	d.Learn(accounts(0, maxLabels).body())
	d.Learn(accounts(0, 100).body())
	if counts := d.Memory.Describe().Counts; counts["labels"] != maxLabels || counts["evicted_labels"] != 0 {
		t.Errorf("at the limit, counts are %v", counts)
	}
	d.Learn(accounts(maxLabels, maxLabels+100).body())
	if counts := d.Memory.Describe().Counts; counts["labels"] > maxLabels || counts["labels"]+counts["evicted_labels"] != maxLabels+100 {
		t.Errorf("beyond it, counts are %v", counts)
	}
	d.Restart()
	wantAtLeast(t, "accuracy on labels that came again", accounts(0, 100).score(d), 0.99)
	wantAtLeast(t, "accuracy on recent labels", accounts(1000, maxLabels+100).score(d), 0.99)
	if got := accounts(100, 200).score(d); got != 0 {
		t.Errorf("accuracy on the stalest labels is %v", got)
	}
}

func TestHugeRowsStayWithinBounds(t *testing.T) {
	type huge struct {
		Words   []string  `json:"words"`
		Numbers []float64 `json:"numbers"`
		Label   []string  `json:"label"`
	}
	d, random := newDriver(t, declared{"label": "tags", "numbers": "number"}), seeded(1)
	for range 6 {
		var r huge
		for range 4096 {
			r.Words, r.Numbers = append(r.Words, fmt.Sprint(random.IntN(20_000))), append(r.Numbers, random.NormFloat64())
			r.Label = append(r.Label, fmt.Sprint(random.IntN(20_000)))
		}
		d.Follow(memtest.Rows(r))
	}
	if got := d.Memory.Describe(); got.Size.Bytes > 64<<20 || got.Counts["unread_values"] == 0 || got.Counts["labels"] > maxLabels {
		t.Errorf("%+v", got)
	}
}

// heapMiB is the live heap.
func heapMiB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

func TestASmallMemoryIsSmall(t *testing.T) {
	const count = 50
	for name, set := range map[string]table{"numbers": blobs(1, 100, 2), "categories": graded(1, 100, 0), "bank": newBank(20, 50).statement(100)} {
		body, memories, before := set.body(), make([]memory.Memory, count), heapMiB()
		for i := range memories {
			d := newDriver(t, nil)
			d.Learn(body)
			memories[i] = d.Memory
		}
		each := (heapMiB() - before) * 1024 / count
		if t.Logf("%s: %.0f KiB, described as %d", name, each, memories[0].Describe().Size.Bytes>>10); each > 160 {
			t.Errorf("%s: too large", name)
		}
	}
}

func BenchmarkMillionNoiseRows(b *testing.B) {
	d, random, before, peak := newDriver(b, nil), seeded(1), heapMiB(), 0.0
	header := strings.Split("uuid,x,y,kind,note,label", ",")
	for part := range 100 {
		records := make([][]string, 10_000)
		for i := range records {
			records[i] = []string{
				fmt.Sprintf("%08x-%04x-%04x-%016x", random.Uint32(), random.IntN(1<<16), random.IntN(1<<16), random.Uint64()),
				fmt.Sprint(random.NormFloat64()), fmt.Sprint(random.IntN(1000)), fmt.Sprint("k", random.IntN(20)),
				fmt.Sprintf("w%d w%d", random.IntN(100), random.IntN(200_000)), fmt.Sprint(random.IntN(5)),
			}
		}
		rate := followRate(b, d, dataset.CSV(header, records))
		if part%10 == 9 {
			heap := heapMiB() - before
			peak = max(peak, heap)
			b.Logf("%.1f MiB, %.0f rows/s, %v", heap, rate, d.Memory.Describe().Counts)
		}
	}
	atMost(b, "heap-MiB", peak, 64)
}

func TestSamplesOfReferencesDoNotPileUp(t *testing.T) {
	d := newDriver(t, nil)
	var values [2]int
	for part := range values {
		d.Learn(generate("ref", sampleLife*(2-part), func(i int) []string { return []string{fmt.Sprintf("R%d_%d", part, i), "same"} }).body())
		values[part] = d.Memory.Describe().Counts["values"]
	}
	if values[1] > values[0]+200 {
		t.Errorf("the dictionary grew from %d to %d values", values[0], values[1])
	}
}
