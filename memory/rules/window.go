package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/pace"
)

const (
	windowRows  = 4096
	windowCells = 1 << 20 // bits, numbers and labels of all rows together; wide rows make a shorter window

	// A run of one label is a block, as in a file sorted by label, once its odds are below one in a million.
	blockSurprise = 14
	// Rows of blocks are spared while their label holds less than its share of the window. Part of the window is
	// shared out by how common each label is, and part equally.
	sharedByRows  = 0.75
	sharedEqually = 0.2

	maxDoubts     = 256 // residuals kept for one row
	residualScale = math.MaxInt8
)

// lesson is a learned row.
type lesson struct {
	index.Pattern
	Values []float64 `cbor:"values"`
	Labels []labelID `cbor:"labels"` // in ascending order
	Number int64     `cbor:"number"`
	Run    int64     `cbor:"run"` // how many rows just before it had the same labels
	Hint   hint      `cbor:"hint"`
	Doubts []doubt   `cbor:"doubts"`
}

func (l *lesson) cells() int { return len(l.Bits) + len(l.Values) + len(l.Labels) }

// doubt is a label's latest residual on a row, in units of 1/residualScale. Those that round to nothing are left out.
type doubt struct {
	_        struct{} `cbor:",toarray"`
	Label    labelID
	Residual int8
}

// level rounds the residual for the index. Each slot has its own dither, so that sums over rows are unbiased.
func (d doubt) level(slot int) int {
	const goldenRatio = 0x9e3779b9
	dither := int(uint64(uint32(slot+1)*goldenRatio) * residualScale >> 32)
	if d.Residual < 0 {
		dither = -dither
	}
	return (int(d.Residual)*index.MaxLevel + dither) / residualScale
}

// window holds the recent rows, against which clusters are born and judged.
type window struct {
	Rows []lesson `cbor:"rows"`
	Hand int      `cbor:"hand"` // the slot to be replaced next

	index  index.Window
	labels []labelRows
	cells  int

	bitRoom   slab[int32]
	binRoom   slab[uint8]
	valueRoom slab[float64]
	labelRoom slab[labelID]
}

// slab hands out empty slices that share an allocation.
type slab[T any] []T

func (s *slab[T]) take(n int) []T {
	const rowsAtOnce, most = 32, 512
	if len(*s) < n {
		*s = make([]T, max(n, min(n*rowsAtOnce, most)))
	}
	taken := (*s)[:0:n]
	*s = (*s)[n:]
	return taken
}

// labelRows indexes the window for one label.
type labelRows struct {
	rows      bitset.BitSet // those that have it
	count     int
	residuals index.Residuals
}

func (w *window) reindex(labels int, p pace.Pace) {
	w.index, w.labels, w.cells = index.Window{}, make([]labelRows, labels), 0
	for slot := range w.Rows {
		p.Step()
		w.replace(slot, &lesson{}, &w.Rows[slot])
		for _, d := range w.Rows[slot].Doubts {
			w.labels[d.Label].residuals.Set(slot, d.level(slot))
		}
	}
}

// replace updates the indexes for a change of row, residuals aside.
func (w *window) replace(slot int, old, l *lesson) {
	w.index.Put(slot, &old.Pattern, &l.Pattern)
	for _, id := range old.Labels {
		w.labels[id].rows.Clear(uint(slot))
		w.labels[id].count--
	}
	for _, id := range l.Labels {
		w.labels[id].rows.Set(uint(slot))
		w.labels[id].count++
	}
	w.cells += l.cells() - old.cells()
}

func (w *window) overfull() bool { return w.cells > windowCells+windowCells/4 }

// remember copies a row into the window, and returns its slot. Its residuals are still to be set.
func (m *model) remember(l *lesson) int {
	w := &m.Window
	slot := len(w.Rows)
	if slot < windowRows && w.cells < windowCells {
		w.Rows = append(roomy(w.Rows), lesson{
			Pattern: index.Pattern{Bits: w.bitRoom.take(len(l.Bits)), Bins: w.binRoom.take(len(l.Bins))},
			Values:  w.valueRoom.take(len(l.Values)), Labels: w.labelRoom.take(len(l.Labels)),
		})
	} else {
		slot = m.vacate()
	}
	held := &w.Rows[slot]
	w.replace(slot, held, l)
	held.Bits, held.Bins = refill(held.Bits, l.Bits), refill(held.Bins, l.Bins)
	held.Values, held.Labels = refill(held.Values, l.Values), refill(held.Labels, l.Labels)
	held.Number, held.Run, held.Hint = l.Number, l.Run, l.Hint
	return slot
}

// refill copies from into the room of old, unless that would waste much of it.
func refill[T any](old, from []T) []T {
	const slack = 32
	if cap(old) > 2*len(from)+slack {
		old = nil
	}
	return append(old[:0], from...)
}

// vacate returns the slot of the oldest row that need not be spared.
func (m *model) vacate() (slot int) {
	w := &m.Window
	for range w.Rows {
		slot, w.Hand = w.Hand, (w.Hand+1)%len(w.Rows)
		if !m.spared(&w.Rows[slot]) {
			break
		}
	}
	return slot
}

func (m *model) spared(l *lesson) bool {
	if l.Run == 0 || len(l.Labels) != 1 {
		return false
	}
	id := l.Labels[0]
	share := float64(sharedByRows*m.frequency(id)) + sharedEqually/float64(len(m.Labels.All))
	return float64(m.Window.labels[id].count) <= share*float64(len(m.Window.Rows)) && m.inBlock(l)
}

func (m *model) frequency(id labelID) float64 {
	return float64(m.Labels.All[id].Rows) / float64(m.Rows)
}

// inBlock says whether the row came in a run of its labels that was too long for chance.
func (m *model) inBlock(l *lesson) bool {
	rarest := 1.0
	for _, id := range l.Labels {
		rarest = min(rarest, m.frequency(id))
	}
	return float64(l.Run)*-exact.Log(rarest) > blockSurprise
}

// setResiduals records the residuals of the labels in play on a row.
func (w *window) setResiduals(slot int, play []labelID, residual []float32) {
	l := &w.Rows[slot]
	for _, d := range l.Doubts {
		w.labels[d.Label].residuals.Set(slot, 0)
	}
	l.Doubts = l.Doubts[:0]
	for _, id := range play {
		d := doubt{Label: id, Residual: int8(residual[id] * residualScale)}
		if d.Residual == 0 {
			continue
		}
		if level := d.level(slot); level != 0 && len(l.Doubts) < maxDoubts {
			l.Doubts = append(l.Doubts, d)
			w.labels[id].residuals.Set(slot, level)
		}
	}
}

// discount changes a row's residual as if the label's odds had been multiplied by factor.
func (w *window) discount(slot int, id labelID, factor float32) {
	doubts := w.Rows[slot].Doubts
	d := &doubts[slices.IndexFunc(doubts, func(d doubt) bool { return d.Label == id })]
	r := float32(float32(d.Residual) / (residualScale + 1))
	if r > 0 {
		r /= r + float32((1-r)*factor)
	} else {
		r = r * factor / (1 + r - float32(r*factor))
	}
	before := d.level(slot)
	d.Residual = int8(clamp(math.RoundToEven(float64(r*(residualScale+1))), residualScale))
	if level := d.level(slot); level != before {
		w.labels[id].residuals.Set(slot, level)
	}
}

// keepNewest forgets all rows up to a number, and then the oldest until the rest fit. The indexes must be rebuilt.
func (w *window) keepNewest(after int64) {
	slices.SortFunc(w.Rows, func(a, b lesson) int { return cmp.Compare(a.Number, b.Number) })
	first := len(w.Rows)
	for cells := 0; first > 0 && cells < windowCells && w.Rows[first-1].Number > after; first-- {
		cells += w.Rows[first-1].cells()
	}
	w.Rows, w.Hand = slices.Delete(w.Rows, 0, first), 0
}
