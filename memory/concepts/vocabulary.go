package concepts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/basindb/basin/row"
)

// item numbers the things that rows hold, in order of arrival.
type item uint32

const (
	vacant item = iota
	rowEnd      // follows the last item of a sequence
	firstItem
)

const (
	// maxRowItems bounds a row. It is the most that package row reads into one field.
	maxRowItems = row.MaxListLength
	// minNameLoad is what a name counts for at least, in bytes, against maxNameLoad.
	minNameLoad = 128
	// maxNameLoad allows 65,536 items of ordinary length.
	maxNameLoad = minNameLoad << 16
)

// name is what an item is matched by, and how it is shown if that differs.
type name struct{ key, spelling string }

// load leaves the spelling out, since that must have no effect on what is learned.
func (n name) load() int { return max(minNameLoad, len(n.key)) }

// vocabulary holds the items that a memory knows.
type vocabulary struct {
	index     keyIndex
	keys      []string        // by item, from firstItem
	lastSeen  []uint64        // likewise: the number of the row
	spellings map[item]string // of the few items that are not shown as their key
	folds     bool            // some items come from fields that are matched folded
	load      int
	bytes     int
}

// size returns the number of ids in use, the reserved ones included.
func (v *vocabulary) size() int { return int(firstItem) + len(v.keys) }

func (v *vocabulary) name(x item) name { return name{v.keys[x-firstItem], v.spellings[x]} }

func (v *vocabulary) spell(x item) string { return cmp.Or(v.spellings[x], v.keys[x-firstItem]) }

func (v *vocabulary) spellAll(items []item) []string {
	names := make([]string, len(items))
	for i, x := range items {
		names[i] = v.spell(x)
	}
	return names
}

func (v *vocabulary) find(key string) (x item, known bool) {
	if len(v.index) > 0 {
		x = *v.index.slot(v.keys, key)
	}
	return x, x != vacant
}

// lookUp returns the item that a user names outside a row.
func (v *vocabulary) lookUp(text string) (item, bool) {
	x, known := v.find(text)
	if !known && v.folds {
		x, known = v.find(row.Fold(text))
	}
	return x, known
}

func (v *vocabulary) add(n name, lastSeen uint64) {
	if v.spellings == nil {
		v.spellings = map[item]string{}
	}
	if 2*len(v.keys) >= len(v.index) {
		v.index = newKeyIndex(v.keys, len(v.keys))
	}
	x := item(v.size())
	*v.index.slot(v.keys, n.key) = x
	if n.spelling != "" {
		v.spellings[x] = n.spelling
	}
	v.keys, v.lastSeen = append(v.keys, n.key), append(v.lastSeen, lastSeen)
	v.load, v.bytes = v.load+n.load(), v.bytes+len(n.key)+len(n.spelling)
}

// reading is a row as items. Those that the vocabulary lacks have the ids that learning the row would give them.
type reading struct {
	items    []item
	fresh    []name
	freshIDs map[string]item
	folded   bool
}

// read fills r from a row. The values of several fields follow each other.
func (v *vocabulary) read(r *reading, schema *row.Schema, values row.Row) {
	r.items, r.folded = r.items[:0], false
	for i := range values {
		if values[i].Form == row.FormBlank || len(r.items) == maxRowItems {
			continue
		}
		n := name{key: values[i].Text}
		switch schema.Fields[values[i].Field].Type {
		case row.Text:
			n.key, r.folded = row.Fold(n.key), true
		case row.Tags, row.Category:
			if n.key, r.folded = row.Fold(n.key), true; n.key != values[i].Text {
				n.spelling = values[i].Text
			}
		default:
		}
		x, known := v.find(n.key)
		if !known {
			x, known = r.freshIDs[n.key]
		}
		if !known {
			x = item(v.size() + len(r.fresh))
			r.fresh, r.freshIDs[n.key] = append(r.fresh, n), x
		}
		r.items = append(r.items, x)
	}
}

// sortFresh numbers the new items of a reading by name, so that the order in which a set is sent has no effect.
func (v *vocabulary) sortFresh(r *reading) {
	if len(r.fresh) < 2 {
		return
	}
	asMet := slices.Clone(r.fresh)
	slices.SortFunc(r.fresh, func(a, b name) int { return cmp.Compare(a.key, b.key) })
	for i, n := range r.fresh {
		r.freshIDs[n.key] = item(v.size() + i)
	}
	for i, x := range r.items {
		if fresh := int(x) - v.size(); fresh >= 0 {
			r.items[i] = r.freshIDs[asMet[fresh].key]
		}
	}
}

// release lets go of the row's text.
func (r *reading) release() {
	for _, n := range r.fresh {
		delete(r.freshIDs, n.key)
	}
	clear(r.fresh)
	r.fresh = r.fresh[:0]
}

// spellRead spells an item of a reading, known or not.
func (v *vocabulary) spellRead(r *reading, x item) string {
	if fresh := int(x) - v.size(); fresh >= 0 {
		return cmp.Or(r.fresh[fresh].spelling, r.fresh[fresh].key)
	}
	return v.spell(x)
}

// learn takes in the new items of a reading.
func (v *vocabulary) learn(r *reading, rowNumber uint64) {
	for _, n := range r.fresh {
		v.add(name{strings.Clone(n.key), strings.Clone(n.spelling)}, rowNumber)
	}
	for _, x := range r.items {
		v.lastSeen[x-firstItem] = rowNumber
	}
	v.folds = v.folds || r.folded
}

// sifted returns the vocabulary of the items that pass the sieve.
func (v *vocabulary) sifted(s sieve) vocabulary {
	if s.size == v.size() {
		return *v
	}
	next := vocabulary{
		index: newKeyIndex(nil, s.room()), folds: v.folds,
		keys: make([]string, 0, s.room()), lastSeen: make([]uint64, 0, s.room()),
	}
	for i, lastSeen := range v.lastSeen {
		s.pace.Step()
		if x := firstItem + item(i); s.items[x] != vacant {
			next.add(v.name(x), lastSeen)
		}
	}
	return next
}
