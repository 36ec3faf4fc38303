// Package subject lists the memories that the shared tests put through their paces: every kind in each of its main
// settings, with an endless seeded stream of rows for it.
package subject

import (
	"slices"
	"strconv"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/memory/concepts"
	"github.com/basindb/basin/memory/landscape"
	"github.com/basindb/basin/memory/pathways"
	"github.com/basindb/basin/memory/rules"
)

// Kinds are all the kinds.
var Kinds = []memory.Kind{landscape.Kind, rules.Kind, concepts.Kind, pathways.Kind}

// Subject is a memory and what it is taught.
type Subject struct {
	Name     string
	Settings api.Settings
	// Rows is enough to fill its tables and to set off its upkeep.
	Rows   int
	record func(draw *dice, i int) Record
}

// All are the subjects. The first of each kind has that kind's name.
var All = []Subject{
	{"landscape", api.Settings{Kind: api.KindLandscape}, 2500, machine},
	{"fading", api.Settings{Kind: api.KindLandscape, HalfLife: 200}, 2000, machine},
	{"sigma", api.Settings{Kind: api.KindLandscape, Sigma: 3}, 400, lattice},
	{"window", api.Settings{Kind: api.KindLandscape, Window: 3, Stream: "sensor"}, 600, reading},
	{"vector", api.Settings{Kind: api.KindLandscape, Fields: map[string]api.FieldType{"embedding": api.FieldTypeVector}}, 600, embedding},
	{"rules", api.Settings{Kind: api.KindRules, Target: "label", Fields: map[string]api.FieldType{"flags": api.FieldTypeTags}}, 4500, payment},
	{"tags", api.Settings{Kind: api.KindRules, Target: "flags", Fields: map[string]api.FieldType{"flags": api.FieldTypeTags, "payee": api.FieldTypeText}}, 600, payment},
	{"concepts", api.Settings{Kind: api.KindConcepts}, 1200, clicks},
	{"baskets", api.Settings{Kind: api.KindConcepts, Ordered: new(false), HalfLife: 300}, 1200, clicks},
	{"pathways", api.Settings{Kind: api.KindPathways, Side: 8}, 1200, alerts},
}

// OneOfEachKind are the subjects that have their kind's name.
var OneOfEachKind = slices.DeleteFunc(slices.Clone(All), func(s Subject) bool { return s.Name != string(s.Settings.Kind) })

// Kind returns the subject's kind.
func (s Subject) Kind() memory.Kind {
	return Kinds[slices.IndexFunc(Kinds, func(k memory.Kind) bool { return k.Name == s.Settings.Kind })]
}

// Records returns the rows from one number up to another of the stream with the given seed. The very first always
// teaches something. They are made with whole numbers only, so they are the same in every build.
func (s Subject) Records(seed uint64, from, to int) (records []Record) {
	for i := from; i < to; i++ {
		records = append(records, s.record(&dice{exact.Stream(exact.Mix(exact.Mix(seed) + uint64(i)))}, i))
	}
	return records
}

type dice struct{ exact.Stream }

func (d *dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// around spells a number with two decimals, bell-shaped about centre with a standard deviation of 1.
func (d *dice) around(centre int) string {
	hundredths := centre*100 + d.IntN(201) + d.IntN(201) + d.IntN(201) - 300
	return strconv.FormatFloat(float64(hundredths)/100, 'f', 2, 64)
}

func (d *dice) word(prefix string, n int) string { return prefix + strconv.Itoa(d.IntN(n)) }

// machine has three states, holes, text to leave out, a field that comes late, and rows with nothing to learn.
func machine(d *dice, i int) Record {
	state := d.IntN(3)
	r := Record{{Name: "note", Text: d.word("note", 5)}}
	if i > 0 && d.oneIn(50) {
		return r
	}
	r = append(r, Cell{Name: "heat", Text: d.around(20 + 15*state)}, Cell{Name: "pos.x", Text: d.around(12 * (state % 2))})
	if !d.oneIn(20) {
		r = append(r, Cell{Name: "load", Text: d.around(-9 * state)})
	}
	if i > 150 {
		r = append(r, Cell{Name: "axes", List: []string{d.around(state), d.around(0)}})
	}
	return r
}

// lattice is full of repeats and of ties.
func lattice(d *dice, _ int) Record {
	return Record{{Name: "x", Text: strconv.Itoa(d.IntN(3) + 20*d.IntN(2))}, {Name: "y", Text: strconv.Itoa(d.IntN(3))}}
}

func reading(d *dice, i int) Record {
	return Record{{Name: "sensor", Text: "s" + strconv.Itoa(i%3)}, {Name: "value", Text: d.around(10 * (i / 3 % 4))}}
}

func embedding(d *dice, _ int) Record {
	topic, vector := d.IntN(4), make([]string, 40)
	for j := range vector {
		vector[j] = d.around(5 * min(1, (j+topic)%4))
	}
	return Record{{Name: "embedding", List: vector}}
}

// payment has words, numbers, a column of both, unique references, late labels and rows without one.
func payment(d *dice, i int) Record {
	shop, size := d.IntN(min(12, 3+i/20)), d.IntN(4)
	r := Record{
		{Name: "payee", Text: d.word("card", 3) + " shop" + strconv.Itoa(shop) + " " + d.word("town", 9)},
		{Name: "amount", Text: d.around(30 * size)},
		{Name: "people", Text: []string{"1", "2", "more"}[d.IntN(3)]},
		{Name: "reference", Text: d.word("ref", 1<<30)},
	}
	if i == 0 || !d.oneIn(30) {
		r = append(r, Cell{Name: "label", Text: "kind" + strconv.Itoa((shop+size/3+d.IntN(30)/29)%5)},
			Cell{Name: "flags", List: []string{"size" + strconv.Itoa(size), "parity" + strconv.Itoa(shop%2)}})
	}
	return r
}

func clicks(d *dice, _ int) Record {
	page := d.IntN(5)
	var items []string
	for range 2 + d.IntN(7) {
		items = append(items, "page"+strconv.Itoa(page))
		if page = (2*page + 1 + d.IntN(4)/3) % 23; d.oneIn(25) {
			items = append(items, d.word("ad", 400))
		}
	}
	return Record{{Name: "items", List: items}}
}

func alerts(d *dice, i int) Record {
	pair := strconv.Itoa(d.IntN(min(6, 2+i/50)))
	r := Record{{Name: "disk" + pair, Text: "1"}, {Name: "lag" + pair, Text: "0." + strconv.Itoa(5+d.IntN(5))}}
	if d.oneIn(5) {
		r = append(r, Cell{Name: "items", List: []string{d.word("stray", 4)}})
	}
	return r
}
