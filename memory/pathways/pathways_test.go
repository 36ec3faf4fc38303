package pathways_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory/pathways"
)

// names returns the channels that respond, sorted.
func names(responses []api.ChannelResponse) (channels []string) {
	for _, response := range responses {
		channels = append(channels, response.Channel)
	}
	slices.Sort(channels)
	return channels
}

func TestSide(t *testing.T) {
	for side, want := range map[int]int{0: 12, 2: 2, 64: 64} {
		r := newRig(t, api.Settings{Side: side})
		if picture := r.picture(); picture.Side != want || len(picture.Neurons) != want*want || r.Memory.Describe().Size.Bytes != 0 {
			t.Errorf("side %d gives an empty grid of side %d with %d neurons, or takes memory", side, picture.Side, len(picture.Neurons))
		}
		if r.repeat(200, "A", "B"); r.clean(groups{{"A", "B"}}, asItem) < 1 {
			t.Errorf("side %d does not learn a pair", side)
		}
	}
	for _, side := range []int{-1, 1, 65} {
		var problem *api.Problem
		if _, err := pathways.Kind.Plan(api.Settings{Side: side}); !errors.As(err, &problem) || problem.Field != "side" {
			t.Errorf("side %d: %v", side, err)
		}
	}
}

func TestDeclaredFieldsAreChannels(t *testing.T) {
	r := newRig(t, api.Settings{Fields: map[string]api.FieldType{
		"load": "number", "host": "category", "alerts": "tags", "sku": "code", "note": "text", "flags": "bits", "skip": "ignore",
	}})
	r.Learn(memtest.JSON(strings.Repeat(`{"Load": 1, "up": true, "down": false, "host": "Web", "alerts": ["Disk", "DISK"],
		"sku": "aB", "note": "Oh", "flags": [7], "skip": 1, "items": ["x", "X"]}`, 100)))
	r.Query.Top = 100
	if got, want := names(r.ask(`{"HOST": "web"}`)), []string{"Load", "X", "alerts=Disk", "flags=7", "note=Oh", "sku=aB", "up", "x"}; !slices.Equal(got, want) {
		t.Errorf("responses = %q, want %q", got, want)
	}
	for _, cue := range []string{`{"sku": "ab"}`, `{"load": 0}`, `{"items": []}`, `{"items": ["y"]}`, `{"other": 1}`} {
		if got := r.ask(cue); len(got) > 0 {
			t.Errorf("%s is answered by %v", cue, got)
		}
	}
}

func TestLongItemsAreClippedAndStayDistinct(t *testing.T) {
	r, long := newRig(t, api.Settings{}), strings.Repeat("€", 1000)
	r.repeat(30, long+"1", "A")
	r.repeat(30, long+"2", "B")
	if got := r.Recall(asItem(long + "2"))[0].Responses; !slices.Equal(names(got), []string{"B"}) {
		t.Errorf("responses = %v", got)
	}
	if got := r.ask(`{"items": ["A"]}`); len(got) != 1 || len(got[0].Channel) > 300 || !strings.HasPrefix(got[0].Channel, "€€") {
		t.Errorf("responses = %v", got)
	}
}

func TestCueOfSeveralChannels(t *testing.T) {
	r := newRig(t, api.Settings{})
	r.Learn(memtest.JSON(strings.Repeat(`{"A": 1, "B": 1} {"C": 1, "D": 1}`, 100)))
	for cue, want := range map[string][]string{
		`{"A": 1, "C": 1}`:    {"B", "D"},
		`{"A": 1, "B": 1}`:    nil,
		`{"A": 1, "B": 0.05}`: {"B"},
	} {
		if got := names(r.ask(cue)); !slices.Equal(got, want) {
			t.Errorf("%s is answered by %v, want %v", cue, got, want)
		}
	}
	r.Query.Top = 1
	if got := r.Recall(memtest.JSON(`{"id": "x", "A": 0.4, "C": 0.9}`))[0]; got.ID != "x" || !slices.Equal(names(got.Responses), []string{"D"}) {
		t.Errorf("answer = %+v, want D alone, with the id", got)
	}
}

func TestExplainFollowsThePicture(t *testing.T) {
	r, random := newRig(t, api.Settings{}), seeded(1)
	g := deal(random, 3, 7)
	r.Learn(g.stream(random, 100))
	picture := r.picture()
	ports, links, busy := map[string]int{}, map[[2]int]float64{}, map[int]bool{}
	for _, port := range picture.Ports {
		ports[port.Channel] = port.Node
	}
	for i, link := range picture.Links {
		links[[2]int{link.From, link.To}], busy[link.From], busy[link.To] = link.Strength, true, true
		if i > 0 && link.Strength > picture.Links[i-1].Strength {
			t.Fatal("the links are not strongest first")
		}
	}
	if want := float64(len(busy)-len(ports)) / 144; picture.Occupancy != want || len(links) != r.count("links") {
		t.Errorf("occupancy %g and %d links, but the picture shows %g and %d", picture.Occupancy, r.count("links"), want, len(links))
	}

	r.Query.Top, r.Query.Explain = 6, true
	responses := r.Recall(asItem(g[0][0]))[0].Responses
	if !isClean(responses, g[0][1:]...) {
		t.Fatalf("responses = %v, want %v", responses, g[0][1:])
	}
	for _, response := range responses {
		from, strength := ports[g[0][0]], 0.0
		for _, to := range append(response.Via, ports[response.Channel]) {
			if strength, from = links[[2]int{from, to}], to; strength == 0 {
				t.Errorf("%+v takes a link that is not in the picture", response)
			}
		}
		if strength != response.Strength {
			t.Errorf("%+v ends in a link of strength %g", response, strength)
		}
	}
}

func TestIgnoringAFieldDropsItsChannels(t *testing.T) {
	r := newRig(t, api.Settings{Fields: map[string]api.FieldType{"host": "category"}})
	rows := memtest.JSON(strings.Repeat(`{"A": 1, "B": 1, "host": "web"}`, 50))
	r.Learn(rows)
	r.Configure(api.Settings{Fields: map[string]api.FieldType{"host": "ignore"}})
	for range 2 {
		if got := names(r.ask(`{"A": 1}`)); !slices.Equal(got, []string{"B"}) || len(r.picture().Ports) != 2 {
			t.Errorf("responses %v, ports %v", got, r.picture().Ports)
		}
		r.Restart()
		r.Learn(rows)
	}
}

func TestSpellingAndOrderDoNotMatter(t *testing.T) {
	settings := api.Settings{Fields: map[string]api.FieldType{"tags": "tags"}}
	a, b := newRig(t, settings), newRig(t, settings)
	a.Learn(memtest.JSON(strings.Repeat(`{"x": 0.5, "y": 1, "tags": ["p", "q"], "items": ["i", "j"]}`, 200)))
	for range 200 {
		b.Learn(memtest.CSV("items,TAGS,Y,X\nj|i|j,Q|P,1,0.5\n"))
	}
	if a.Digest() != b.Digest() {
		t.Error("the digests differ")
	}
}
