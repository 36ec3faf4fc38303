package memory_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// The conformance suite: what every kind owes the engine.

func forEachSubject(t *testing.T, test func(*testing.T, subject.Subject)) {
	for _, s := range subject.All {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

func drive(t *testing.T, s subject.Subject) *memtest.Driver[jsontext.Value] {
	d := memtest.New[jsontext.Value](t, s.Kind(), s.Settings)
	d.Query.Explain = true
	return d
}

// cues are fresh rows, some with holes, and some of fields and values never seen.
func cues(s subject.Subject, seed uint64) row.Body {
	records := s.Records(seed+1000, s.Rows, s.Rows+24)
	for i := 0; i < len(records); i += 3 {
		records[i] = records[i][1:]
	}
	return subject.NDJSON(append(records, subject.Record{{Name: "unheard", Text: "1"}}, subject.Record{{Name: "items", List: []string{"unheard"}}}))
}

// history is a stream of rows with the sleeps and changes of settings between them.
type history struct {
	records []subject.Record
	events  map[int]func(*testbed.Bed) // by the number of rows before them
}

func drawHistory(t *testing.T, s subject.Subject, seed uint64) history {
	random := rand.New(rand.NewPCG(seed, 0))
	h := history{records: s.Records(seed, 0, s.Rows), events: map[int]func(*testbed.Bed){}}
	for _, within := range []int{30, s.Rows / 2, s.Rows - 1} {
		h.events[1+random.IntN(within)] = func(bed *testbed.Bed) { bed.Sleep("m") }
	}
	change := api.SettingsChange{Fields: map[string]api.FieldType{"load": api.FieldTypeIgnore, "people": api.FieldTypeIgnore, "lag1": api.FieldTypeIgnore}}
	if s.Settings.HalfLife > 0 {
		change.HalfLife = new(s.Settings.HalfLife * 2)
	}
	h.events[s.Rows*3/4] = func(bed *testbed.Bed) { testbed.Check(t, bed.Memory("m").Change(change)) }
	return h
}

// play teaches the history in batches of the sizes that cut gives, each in the way of teach.
func (h history) play(bed func() *testbed.Bed, cut func() int, teach func([]subject.Record)) {
	from := 0
	for _, stop := range append(slices.Sorted(maps.Keys(h.events)), len(h.records)) {
		for from < stop {
			to := min(stop, from+cut())
			teach(h.records[from:to])
			from = to
		}
		if event := h.events[stop]; event != nil {
			event(bed())
		}
	}
}

// The state is a function of the entries alone: not of batch size, format, key order, spelling, recalls, snapshots,
// replays or backups.
func TestTheSameEntriesGiveTheSameMemory(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject.Subject) {
		for seed := range uint64(2) {
			h := drawHistory(t, s, seed)
			bed := testbed.Open(t, t.TempDir(), subject.Kinds...)
			current := func() *testbed.Bed { return bed }
			bed.Create("m", s.Settings)
			h.play(current, func() int { return s.Rows }, func(batch []subject.Record) { bed.Learn("m", subject.NDJSON(batch)) })
			digest, answers := bed.Digest("m"), bed.Recall("m", cues(s, seed))
			testbed.Check(t, bed.Engine.Delete("m"))

			random := rand.New(rand.NewPCG(seed, 1))
			bed.Create("m", s.Settings)
			h.play(current, func() int { return 1 + random.IntN([]int{1, 10, s.Rows / 4}[random.IntN(3)]) }, func(batch []subject.Record) {
				lesson := engine.Lesson{Body: subject.Disguise(batch, random)}
				if random.IntN(3) == 0 {
					lesson.Question = &engine.Question{Query: memory.Query{Top: 2}}
				}
				learned, _, err := bed.Memory("m").Learn(lesson)
				if testbed.Check(t, err); learned.Truncated {
					t.Error("an answer failed")
				}
				bed = disturb(t, bed, random, cues(s, seed))
			})
			if got := bed.Digest("m"); got != digest {
				t.Fatalf("seed %d: the digests differ", seed)
			}
			if got := bed.Recall("m", cues(s, seed)); unspelled(t, got) != unspelled(t, answers) {
				t.Fatalf("seed %d: the answers differ:\n%.2000s\n%.2000s", seed, got, answers)
			}
		}
	})
}

// unspelled rids answers of the first spelling of names, and of the order of keys that follows from it.
func unspelled(t *testing.T, answers string) string {
	list := jsontext.Value("[" + strings.ToLower(answers) + "0]")
	testbed.Check(t, list.Canonicalize())
	return string(list)
}

// disturb may do something that must not matter, and returns the bed on which to go on.
func disturb(t *testing.T, bed *testbed.Bed, random *rand.Rand, cues row.Body) *testbed.Bed {
	switch random.IntN(12) {
	case 0:
		bed.Crash()
		bed.Start()
	case 1:
		bed.Stop()
		bed.Start()
	case 2:
		var backup bytes.Buffer
		testbed.Check(t, bed.Engine.Backup(&backup))
		bed.Crash()
		dir := t.TempDir()
		_, err := engine.Restore(&backup, dir)
		testbed.Check(t, err)
		return testbed.Open(t, dir, subject.Kinds...)
	case 3, 4, 5:
		bed.Recall("m", cues)
	}
	return bed
}

func TestTheDigestFollowsWhatIsLearned(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject.Subject) {
		seen := map[string]bool{}
		for seed := range uint64(3) {
			d := drive(t, s)
			for from := 0; from < 60; from += 20 {
				d.Learn(subject.NDJSON(s.Records(seed, from, from+20)))
				seen[d.Digest()] = true
			}
		}
		if len(seen) != 9 {
			t.Errorf("nine states have %d digests", len(seen))
		}
	})
}

func TestAskingAndDroppedSwapsChangeNothing(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject.Subject) {
		asked, left := drive(t, s), drive(t, s)
		for from := 0; from < 400; from += 200 {
			rows := subject.NDJSON(s.Records(1, from, from+200))
			asked.Learn(rows)
			left.Learn(rows)
			first := asked.Recall(cues(s, 1))
			asked.Memory.Sleep(nil)
			asked.Memory.Configure(s.Settings, asked.Schema)
			asked.Memory.Describe()
			if again := asked.Recall(cues(s, 1)); fmt.Sprint(first) != fmt.Sprint(again) {
				t.Fatal("the answers changed")
			}
		}
		if asked.Digest() != left.Digest() {
			t.Error("the digest changed")
		}
	})
}

func TestLongWorkGoesInStepsThatChangeNothing(t *testing.T) {
	const fewestSteps = 50
	forEachSubject(t, func(t *testing.T, s subject.Subject) {
		paced, plain, steps := drive(t, s), drive(t, s), 0
		paced.Pace = func() { steps++ }
		for _, d := range []*memtest.Driver[jsontext.Value]{paced, plain} {
			d.Learn(subject.NDJSON(s.Records(1, 0, 400)))
			d.Sleep()
		}
		if steps < fewestSteps && s.Settings.Kind != api.KindPathways { // whose sleep is brief
			t.Errorf("the sleep had %d steps", steps)
		}
		steps = 0
		if paced.Restart(); steps < fewestSteps {
			t.Errorf("the snapshot and its restore had %d steps", steps)
		}
		if paced.Digest() != plain.Digest() {
			t.Error("the digest changed")
		}
	})
}

func TestFollowingIsRecallThenLearn(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject.Subject) {
		records, stepping := s.Records(2, 0, 160), drive(t, s)
		for i, followed := range drive(t, s).Follow(subject.NDJSON(records)) {
			one := subject.NDJSON(records[i : i+1])
			if recalled := stepping.Recall(one)[0]; !bytes.Equal(recalled, followed) {
				t.Fatalf("row %d:\nfollowed %.600s\nrecalled %.600s", i, followed, recalled)
			}
			stepping.Learn(one)
		}
	})
}

func TestAnEmptyMemoryAnswersNothing(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject.Subject) {
		d := drive(t, s)
		d.Sleep()
		if size := d.Restart(); size > 4096 {
			t.Errorf("its snapshot has %d bytes", size)
		}
		var answer map[string]jsontext.Value
		testbed.Check(t, json.Unmarshal(d.Recall(subject.NDJSON(s.Records(1, 0, 1)))[0], &answer))
		for name, value := range answer {
			if !slices.Contains([]string{"null", "[]", "{}", "0"}, string(value)) {
				t.Errorf("%s is %s", name, value)
			}
		}
	})
}

func TestANonsensicalSnapshotIsAnError(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject.Subject) {
		d := drive(t, s)
		d.Learn(subject.NDJSON(s.Records(1, 0, 50)))
		var snapshot bytes.Buffer
		testbed.Check(t, d.Memory.Snapshot(&snapshot, nil))
		plan, err := s.Kind().Plan(s.Settings)
		testbed.Check(t, err)
		const emptyMap = 0xa0
		for _, bad := range [][]byte{snapshot.Bytes()[:snapshot.Len()/2], {emptyMap}} {
			if s.Kind().New(plan.Settings).Restore(d.Schema, bad, nil) == nil {
				t.Errorf("%d bytes were taken for a snapshot", len(bad))
			}
		}
	})
}

// This one is for the race detector above all.
func TestRecallsRunBesideEverything(t *testing.T) {
	forEachSubject(t, func(t *testing.T, s subject.Subject) {
		bed, alone := testbed.Open(t, t.TempDir(), subject.Kinds...), drive(t, s)
		m := bed.Create("m", s.Settings)
		many, done := subject.NDJSON(s.Records(9, 100, 250)), make(chan struct{})
		var readers sync.WaitGroup
		for _, explain := range []bool{false, true} {
			readers.Go(func() {
				for {
					answers, _, err := m.Recall(t.Context(), many, engine.Question{Query: memory.Query{Top: 3, Explain: explain}})
					var list []jsontext.Value
					if err = errors.Join(err, json.Unmarshal(slices.Concat([]byte("["), slices.Concat(answers...), []byte("0]")), &list)); err != nil || len(list) != 151 {
						t.Errorf("%d answers, %v", len(list)-1, err)
					}
					select {
					case <-done:
						return
					default:
						m.Describe()
					}
				}
			})
		}
		defer readers.Wait()
		defer close(done)
		for from := 0; from < 300; from += 100 {
			rows := subject.NDJSON(s.Records(1, from, from+100))
			bed.Learn("m", rows)
			bed.Sleep("m")
			alone.Learn(rows)
			alone.Sleep()
		}
		if got, want := bed.Recall("m", cues(s, 1)), alone.Recall(cues(s, 1)); !strings.HasPrefix(got, string(want[0])+","+string(want[1])) {
			t.Errorf("beside recalls it learned otherwise:\n%.500s\n%.500s", got, want[0])
		}
	})
}
