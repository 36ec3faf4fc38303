package rules

import (
	"cmp"
	"slices"

	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
)

const (
	// Sleep waits until one row in so many of the window is new. Going over the same rows night after night would
	// learn their noise by heart.
	freshOdds   = 4
	sleepPasses = 2
	// A cluster must save this much log loss, in bars, by the last pass. A receptor must save a part of that.
	clusterPrice  = 1.2
	receptorPrice = 0.5
	// The part of its merit, earned on new rows, that shields a cluster from trimming.
	meritToSpare = 0.5

	// With one row in so many from a block, the stream was sorted by label, and the window is learned afresh.
	sortedOdds = 4
	// Passes over the window after that, in which surprises breed clusters. A short one gets more, to make up so many rows.
	fewRehearsals, manyRehearsals, rehearsedRows = 2, 16, 512
)

// Sleep implements memory.Memory.
func (m *Memory) Sleep(p pace.Pace) (memory.Swap, memory.Counts) {
	counts, sorted := memory.Counts{"pruned": 0, "trimmed": 0, "merged": 0, "reshuffled": 0}, m.sorted()
	if !sorted && (m.Rows-m.Slept)*freshOdds <= int64(len(m.Window.Rows)) {
		return func() {}, counts
	}
	dream, r := m.clone(p), new(reading)
	if dream.Slept = m.Rows; sorted {
		dream.relearn(r, p)
		counts["reshuffled"] = len(dream.Window.Rows)
	}
	for pass := range sleepPasses {
		dream.consolidate(r, float64(dream.Space.Bar)*clusterPrice*float64(pass+1)/sleepPasses, counts, p)
		for _, slot := range dream.Window.oldestFirst() {
			p.Step()
			dream.replay(r, slot)
		}
	}
	return m.changing(func() { m.model = dream }), counts
}

func (w *window) oldestFirst() []int {
	slots := make([]int, len(w.Rows))
	for i := range slots {
		slots[i] = i
	}
	slices.SortFunc(slots, func(a, b int) int { return cmp.Compare(w.Rows[a].Number, w.Rows[b].Number) })
	return slots
}

// sorted says whether much of the window came in blocks, or else, as in a short file, each label in one run.
func (m *model) sorted() bool {
	w := &m.Window
	var blocked, runs, labels int
	for i := range w.Rows {
		if w.Rows[i].Run == 0 {
			runs++
		} else if m.inBlock(&w.Rows[i]) {
			blocked++
		}
	}
	for i := range w.labels {
		labels += min(w.labels[i].count, 1)
	}
	return blocked*sortedOdds > len(w.Rows) || 1 < runs && runs <= labels && 2*runs <= len(w.Rows)
}

// relearn forgets what the order of the rows has taught, and learns the window again in a random order. Bits that
// the window no longer holds keep what they know.
func (m *model) relearn(r *reading, p pace.Pace) {
	m.electRegulars()
	m.recut(m.cut())
	rows := m.Window.Rows
	m.Window, m.Space = window{}, space{Bar: startBar}
	m.Trust, m.Calibration, m.Drift = trust{}, newCalibration(), drift{Calm: m.Rows, Mixed: true}
	for i := range m.Labels.All {
		l := &m.Labels.All[i]
		l.Bias, l.Slopes, l.Mood = weight{Variance: biasVariance}, nil, [moodScales]float32{}
	}
	for i := range rows {
		for _, id := range rows[i].Bits {
			m.Dictionary.Bits[id].Record, m.Dictionary.Bits[id].Synapses = record{}, nil
		}
		j := m.Random.IntN(i + 1)
		rows[i], rows[j] = rows[j], rows[i]
	}
	m.reindex(p)
	for i := range rows {
		p.Step()
		l := &rows[i]
		l.Number, l.Run = m.Rows-int64(len(rows)-1-i), 0
		r.consider(m, &l.Pattern, l.Values)
		m.study(r, l)
		m.makeRoom(p)
	}
	for range min(max(fewRehearsals, rehearsedRows/len(rows)), manyRehearsals) {
		for slot := range m.Window.Rows {
			p.Step()
			if m.replay(r, slot) > surprising {
				m.breed(r, &m.Window.Rows[slot], m.effort())
				m.makeRoom(p)
			}
		}
	}
}

func (m *model) makeRoom(p pace.Pace) {
	if keepOnly(&m.Space.Clusters, m.clustersToKeep()) > 0 {
		m.Space.reindex(&m.Numbers, p)
	}
}

// consolidate trims the receptors and prunes the clusters that do not pay their price, refits the rest, and merges
// those that have become equal.
func (m *model) consolidate(r *reading, price float64, counts memory.Counts, p pace.Pace) {
	l, pruned := newLedger(m, r, p), 0
	for i := range slices.Backward(m.Space.Clusters) {
		p.Step()
		c := &m.Space.Clusters[i]
		merit := float64(c.Merit)
		for l.trim(c, float64(price*receptorPrice)-float64(meritToSpare*max(0, merit))) {
			counts["trimmed"]++
		}
		m.Window.index.Cover(&l.cover, c.If.Receptors(), &l.other)
		slots := l.slotsOf(&l.cover)
		if l.harm(slots, c.Synapses, -1)+merit > price {
			l.refit(slots, c.Synapses)
			continue
		}
		for _, s := range c.Synapses {
			l.add(slots, s.Label, -s.Weight.Potential)
		}
		c.Synapses = nil
		pruned++
	}
	left := len(m.Space.Clusters) - pruned
	m.Space.reindex(&m.Numbers, p)
	counts["pruned"] += pruned
	counts["merged"] += left - len(m.Space.Clusters)
}
