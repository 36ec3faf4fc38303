package rules

import (
	"slices"

	"github.com/basindb/basin/index"
)

const (
	// Rows of the window that are replayed for each row of a sorted file, so that earlier labels hold their ground.
	counterweights = 2
	insistence     = 8       // replays of a correction, at most
	recutRun       = 8       // rows of a new label, after which the numbers are cut again, since its range may be new too
	longStreak     = 1 << 15 // rows running, beyond which they are not counted
)

// returns says whether the row's one label comes back after another, as it never does in a file sorted by label.
func (m *model) returns(l *lesson) bool { return l.Run == 0 && m.Labels.All[l.Labels[0]].Rows > 1 }

// inOrder says whether all rows so far have come label by label, in runs too long for chance or a lookup table.
func (m *model) inOrder() bool {
	const leastRun, grace = 2, 6 // rows to a label, and rows more
	return !m.Drift.Mixed && m.Rows >= int64(leastRun*len(m.Labels.All)+grace)
}

// counterweigh keeps a row of a sorted file from teaching that all rows are like it. A correction is instead learned
// until it holds, since no vote has yet earned the trust to carry it.
func (m *model) counterweigh(r *reading, slot int) {
	if m.Window.Rows[slot].Run == recutRun {
		m.cutSoon()
	}
	if m.judgeOverruled(slot) || m.Window.repeats(slot) {
		for range insistence {
			if m.replay(r, slot) <= surprising {
				break
			}
		}
		return
	}
	for range counterweights {
		if other := m.Random.IntN(len(m.Window.Rows)); m.replay(r, other) > surprising {
			m.breed(r, &m.Window.Rows[other], m.effort())
		}
	}
}

// judgeOverruled looks at the bits of a row that have changed their label. It silences those that the labels merely
// share, and says whether any is being corrected: every row since the change has had it.
func (m *model) judgeOverruled(slot int) (correction bool) {
	bits, l := m.Dictionary.Bits, &m.Window.Rows[slot]
	// A label that has values of its own is not just a new name for an old one.
	distinct := slices.ContainsFunc(l.Bits, func(id int32) bool {
		r := &bits[id].Record
		return r.Origin != corrected && r.Leader == l.Labels[0] && r.Hits > 1
	})
	for _, id := range l.Bits {
		b := &bits[id]
		constant := int64(b.Streak) == min(m.Rows, longStreak)
		switch {
		case b.Record.Origin != corrected:
		case uint32(b.Streak) >= b.Record.Rows && (!distinct || !constant) && m.hadOneLabelBefore(id, l.Labels[0]):
			correction = true
		case distinct:
			b.Record.Doubt = maxDoubt
		}
	}
	return correction
}

// hadOneLabelBefore says whether the rows with a bit agree on their label, those with its present one aside.
func (m *model) hadOneLabelBefore(id int32, present labelID) bool {
	rows, former := &m.nursery.cover, present
	m.Window.index.Active(rows, index.BitReceptor(id))
	rows.InPlaceDifference(&m.Window.labels[present].rows)
	if slot, found := rows.NextSet(0); found {
		former = m.Window.Rows[slot].Labels[0]
	}
	return rows.DifferenceCardinality(&m.Window.labels[former].rows) == 0
}

// repeats says whether a row is the same as the one just before it.
func (w *window) repeats(slot int) bool {
	l, last := &w.Rows[slot], &w.Rows[max(slot-1, 0)]
	return l.Number == last.Number+1 && l.Run > 0 && slices.Equal(l.Values, last.Values) && slices.Equal(l.Bits, last.Bits)
}
