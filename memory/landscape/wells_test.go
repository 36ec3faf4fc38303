package landscape_test

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/memory/landscape"
)

func name(t *testing.T, d *driver, id int, name string) {
	t.Helper()
	swap, err := land(d).Command(land(d).NameCommand(id, name))
	if err != nil {
		t.Fatal(err)
	}
	swap()
}

func TestNamesFollowTheirRows(t *testing.T) {
	d, r := newDriver(t, api.Settings{Sigma: 2, HalfLife: 3000}), random(1)
	left, right := []float64{0}, []float64{10}
	expect := func(when, wantLeft, wantRight string, wells int) {
		t.Helper()
		d.Sleep()
		d.Restart()
		if l, r := ask(d, left...).Name, ask(d, right...).Name; l != wantLeft || r != wantRight || len(major(d)) != wells {
			t.Errorf("%s the names are %q and %q, in %d wells", when, l, r, len(major(d)))
		}
	}
	learnBlobs(d, r, 300, left, left, right)
	before, digest := ids(d.Recall(table(left, right))), d.Digest()
	name(t, d, before[0], "idle")
	name(t, d, before[1], "busy")
	if d.Digest() != digest {
		t.Error("names changed the digest")
	}
	expect("at first", "idle", "busy", 2)

	learnBlobs(d, r, 3000, []float64{2}, []float64{4}, []float64{4}, []float64{4}, []float64{6}, []float64{6}, []float64{8})
	expect("with the ridge filled in", "idle", "idle", 1)
	if heir, err := land(d).Attractor(d.Schema, before[1]); err != nil || heir.ID != before[0] {
		t.Errorf("the merged id leads to %d, %v; want %d", heir.ID, err, before[0])
	}

	learnBlobs(d, r, 10_000, left, right)
	expect("with the wells apart again", "idle", "busy", 2)
	name(t, d, *ask(d, left...).Attractor, "")
	expect("with one name removed", "", "busy", 2)
}

func TestBadCommands(t *testing.T) {
	d := newDriver(t, api.Settings{})
	d.Learn(table(blobA))
	m := land(d)
	for command, want := range map[string]api.Code{
		string(m.NameCommand(2, "idle")):                   api.CodeNotFound,
		string(m.NameCommand(1, strings.Repeat("é", 201))): api.CodeBadRequest,
		"\xff": api.CodeBadRequest,
	} {
		if _, err := m.Command([]byte(command)); problem(err).Code != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for _, c := range []struct {
		field    string
		settings api.Settings
	}{
		{"half_life", api.Settings{HalfLife: -5}},
		{"sigma", api.Settings{Sigma: -1}},
		{"window", api.Settings{Window: landscape.MaxWindow + 1}},
		{"stream", api.Settings{Stream: " "}},
		{"stream", api.Settings{Stream: "s", Fields: map[string]api.FieldType{"S": api.FieldTypeNumber}}},
	} {
		if _, err := landscape.Kind.Plan(c.settings); problem(err).Code != api.CodeBadSettings || problem(err).Field != c.field {
			t.Errorf("%+v gives %v", c.settings, err)
		}
	}
}

func TestListsAreHeaviestFirst(t *testing.T) {
	d := newDriver(t, api.Settings{})
	d.Learn(memtest.CSV("Load\n" + strings.Repeat("1\n5\n5\n9\n9\n9\n", 10)))
	page := memory.Page{Offset: 1, Limit: 1}
	list, dents := land(d).Attractors(d.Schema, page), land(d).Dents(d.Schema, page)
	centre, id := api.Point{"Load": {Number: 5}}, *d.Recall(memtest.JSON(`{"load":5}`))[0].Attractor
	if want := (api.AttractorList{Total: 3, Attractors: []api.Attractor{{ID: id, Mass: 20, Share: 1.0 / 3, Dents: 1, Center: centre}}}); !reflect.DeepEqual(list, want) {
		t.Errorf("got %+v, want %+v", list, want)
	}
	if want := (api.DentList{Total: 3, Dents: []api.Dent{{Attractor: id, Mass: 20, Center: centre}}}); !reflect.DeepEqual(dents, want) {
		t.Errorf("got %+v, want %+v", dents, want)
	}
}

func TestWanderFollowsTheStreams(t *testing.T) {
	// Two interleaved streams, each a Markov chain among four noisy states, in which only some moves occur.
	next := [][]int{{0, 1, 1, 2}, {2}, {0, 0, 0, 3}, {3, 0}}
	d, r := newDriver(t, api.Settings{Stream: "machine"}), random(2)
	var text strings.Builder
	var states [2]int
	var learned, walked [4][4]float64
	text.WriteString("machine,x0\n")
	for i := range 40_000 {
		from := states[i%2]
		to := next[from][r.IntN(len(next[from]))]
		states[i%2] = to
		learned[from][to]++
		fmt.Fprintf(&text, "m%d,%.3f\n", i%2, 30*float64(to)+r.NormFloat64())
	}
	d.Learn(memtest.CSV(text.String()))
	d.Sleep()

	stateOf := map[int]int{}
	for _, a := range attractors(d) {
		stateOf[a.ID] = int(math.Round(a.Center["x0"].Number / 30))
	}
	start := []api.Symbol{api.NumberSymbol(*ask(d, 0).Attractor)}
	walk, from := wander(t, d, api.Wander{Steps: 100_000, Seed: 7, From: start}), 0
	for _, step := range walk.Path {
		walked[from][stateOf[step.Number]]++
		from = stateOf[step.Number]
	}
	worst := 0.0
	for from := range learned {
		for to := range learned {
			want, got := learned[from][to]/mean(learned[from][:])/4, walked[from][to]/mean(walked[from][:])/4
			if worst = max(worst, math.Abs(got-want)); !(worst <= 0.01) || want == 0 && got > 0 {
				t.Errorf("it moves from %d to %d with frequency %.4f, want %.4f", from, to, got, want)
			}
		}
	}
	t.Logf("the worst frequency is off by %.4f", worst)

	if again := wander(t, d, api.Wander{Steps: 100_000, Signs: &walk.Signs, From: start}); !reflect.DeepEqual(again, walk) {
		t.Error("the signs do not replay the walk")
	}
	if _, err := land(d).Wander(api.Wander{Steps: 1, From: []api.Symbol{api.NumberSymbol(-3)}}); problem(err).Code != api.CodeBadRequest {
		t.Errorf("an unknown start gives %v", err)
	}
	if empty := wander(t, newDriver(t, api.Settings{}), api.Wander{Steps: 5}); len(empty.Path) > 0 {
		t.Errorf("an empty landscape walks %v", empty.Path)
	}
}

func TestDamagedSnapshotsDoNotPanic(t *testing.T) {
	settings := api.Settings{Window: 2}
	d := newDriver(t, settings)
	d.Learn(table(gappy(1, 6, 2)...))
	var whole bytes.Buffer
	if err := d.Memory.Snapshot(&whole, nil); err != nil {
		t.Fatal(err)
	}
	refused := 0
	for at := range whole.Len() {
		damaged := bytes.Clone(whole.Bytes())
		damaged[at] ^= 0x14
		if landscape.Kind.New(settings).Restore(d.Schema, damaged[:at], nil) == nil {
			t.Fatalf("the first %d bytes were accepted", at)
		}
		if m := landscape.Kind.New(settings); m.Restore(d.Schema, damaged, nil) != nil {
			refused++
		} else {
			m.Sleep(nil)
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func TestSmallMemoriesAreSmall(t *testing.T) {
	d := newDriver(t, api.Settings{})
	empty := d.Memory.Describe().Size.Bytes
	d.Learn(table(gappy(1, 100, 16)...))
	if size := d.Memory.Describe().Size; empty != 0 || size.Elements != 100 || size.Bytes > 64<<10 {
		t.Errorf("it takes %d bytes when empty, and %+v with 100 rows", empty, size)
	}
}
