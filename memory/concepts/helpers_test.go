package concepts

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

type driver = memtest.Driver[api.ConceptsAnswer]

func newDriver(t testing.TB, ordered bool) *driver {
	return memtest.New[api.ConceptsAnswer](t, Kind, api.Settings{Ordered: &ordered})
}

func body(rows ...[]string) row.Body {
	events := make([]dataset.Event, len(rows))
	for i, items := range rows {
		events[i].Items = items
	}
	return memtest.Rows(events...)
}

func nextItems(answer api.ConceptsAnswer) (items []string) {
	for _, next := range answer.Next {
		items = append(items, next.Item)
	}
	return items
}

// alarmRates returns the share of the rows whose surprise is above 0.95, and the same so far for a start of each.
func alarmRates(d *driver, rows [][]string) (whole, soFar float64) {
	var starts [][]string
	for i, items := range rows {
		starts = append(starts, items[:1+i%len(items)])
	}
	started := d.Recall(body(starts...))
	for i, answer := range d.Recall(body(rows...)) {
		if *answer.Surprise > 0.95 {
			whole++
		}
		if *started[i].SurpriseSoFar > 0.95 {
			soFar++
		}
	}
	return whole / float64(len(rows)), soFar / float64(len(rows))
}

func memoryOf(d *driver) *Memory { return d.Memory.(*Memory) }

// lines returns so many copies of each row, given as items between spaces, taking turns.
func lines(copies int, rows ...string) row.Body {
	var all [][]string
	for range copies {
		for _, text := range rows {
			all = append(all, strings.Fields(text))
		}
	}
	return body(all...)
}

func ask(d *driver, cue string) api.ConceptsAnswer { return d.Recall(lines(1, cue))[0] }

func wantNext(t *testing.T, d *driver, cue, want string) {
	t.Helper()
	if next := ask(d, cue).Next; len(next) == 0 || next[0].Item != want {
		t.Errorf("after %q comes %v, want %q", cue, next, want)
	}
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

var everything = memory.Page{Limit: math.MaxInt}

func trees(t testing.TB, d *driver, base string, depth int) []api.Tree {
	t.Helper()
	list, err := memoryOf(d).Trees(base, depth, everything)
	if err != nil {
		t.Fatal(err)
	}
	return list.Trees
}

// bothOrders runs a test on sequences and on sets.
func bothOrders(t *testing.T, test func(t *testing.T, ordered bool)) {
	t.Run("sequences", func(t *testing.T) { test(t, true) })
	t.Run("sets", func(t *testing.T) { test(t, false) })
}

func generate(n int, next func() []string) [][]string {
	rows := make([][]string, n)
	for i := range rows {
		rows[i] = next()
	}
	return rows
}

// clicks returns a source of paths among so many pages. Each page mostly leads to one of three others.
func clicks(seed exact.Stream, pages int) func() []string {
	return func() (path []string) {
		page := seed.IntN(1 + seed.IntN(pages))
		for range 2 + seed.IntN(10) {
			path = append(path, "p"+strconv.Itoa(page))
			if page = (7*page + seed.IntN(1+seed.IntN(3))) % pages; seed.IntN(10) == 0 {
				page = seed.IntN(pages)
			}
		}
		return path
	}
}

// source returns click paths for a sequence memory, and for a set memory their distinct pages in random order.
func source(seed exact.Stream, pages int, ordered bool) func() []string {
	paths := clicks(seed, pages)
	if ordered {
		return paths
	}
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	return func() []string {
		items := slices.Compact(slices.Sorted(slices.Values(paths())))
		random.Shuffle(len(items), reflect.Swapper(items))
		return items
	}
}

// everNew returns a source of rows in which no item ever comes again.
func everNew(length int) func() []string {
	var random exact.Stream
	return func() (items []string) {
		for range length {
			items = append(items, strconv.FormatUint(random.Uint64(), 16)+"-0000-0000-00000000")
		}
		return items
	}
}

// trial hides one item of each test row.
type trial struct {
	cues   row.Body
	hidden []string
}

func newTrial(rows [][]string, from int, ordered bool, hide func(row, length int) int) (t trial) {
	var cues [][]string
	for i := from; i < len(rows); i++ {
		if items := rows[i]; len(items) > 1 {
			at := hide(i, len(items))
			cue := items[:at]
			if !ordered {
				cue = slices.Concat(cue, items[at+1:])
			}
			cues, t.hidden = append(cues, cue), append(t.hidden, items[at])
		}
	}
	t.cues = body(cues...)
	return t
}

// hits returns the share of hidden items that come first and among the first n, and the mean probability claimed for the first.
func (t trial) hits(d *driver, n int) (first, among, claimed float64) {
	d.Query.Top = n
	for i, answer := range d.Recall(t.cues) {
		at := slices.Index(nextItems(answer), t.hidden[i])
		if at == 0 {
			first++
		}
		if at >= 0 {
			among++
		}
		claimed += answer.Next[0].Probability
	}
	cases := float64(len(t.hidden))
	return first / cases, among / cases, claimed / cases
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
