package rules

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/basindb/basin/index"
)

const (
	// A finding echoes a stronger one that has this share of the rows which bear it out, unless it is more precise
	// by a margin.
	echoShare, echoMargin = 0.9, 0.05
	// Echoes are sought of only so many findings for a label, which bounds the time that a long list takes.
	maxEchoed = 64
	// A reason after the first must lift its label by this share of what the first does.
	leastLift = 0.4
)

// byEvidence puts the strongest finding first. Of two equals it prefers fewer terms, and then the longer word, which
// tends to say more.
func (q *inquiry) byEvidence(a, b finding) int {
	if a.evidence != b.evidence {
		return cmp.Compare(b.evidence, a.evidence)
	}
	letters := func(f finding) int {
		if !f.condition[0].IsBit() {
			return 0
		}
		return len(q.Dictionary.Spellings[f.condition[0].Bit()])
	}
	return cmp.Or(len(a.condition.Receptors())-len(b.condition.Receptors()), letters(b)-letters(a),
		slices.Compare(a.condition[:], b.condition[:]), cmp.Compare(a.label, b.label))
}

// ranked returns the findings that each say something new, strongest evidence first.
func (q *inquiry) ranked() []finding {
	findings := withoutRecuts(q.withoutEchoes())
	slices.SortFunc(findings, q.byEvidence)
	return findings
}

// telling returns the findings as reasons: the most precise first, and none that is feeble beside it.
func (q *inquiry) telling() []finding {
	findings := q.withoutEchoes()
	slices.SortFunc(findings, func(a, b finding) int { return cmp.Or(cmp.Compare(b.precision, a.precision), q.byEvidence(a, b)) })
	if len(findings) == 0 {
		return nil
	}
	first := findings[0]
	return slices.DeleteFunc(withoutRecuts(findings), func(f finding) bool {
		return f.hits < min(2, first.hits) || q.lift(f) < leastLift*q.lift(first)
	})
}

// lift is how much of the way from its label's base rate to certainty a finding goes.
func (q *inquiry) lift(f finding) float64 {
	base := q.baseRate(f.label)
	return (f.precision - base) / (1 - base)
}

// withoutEchoes returns the findings by label and then by evidence, less those that repeat a stronger one.
func (q *inquiry) withoutEchoes() []finding {
	slices.SortFunc(q.findings, func(a, b finding) int {
		if a.label != b.label {
			return cmp.Compare(a.label, b.label)
		}
		return q.byEvidence(a, b)
	})
	type voice struct {
		finding
		rows *bitset.BitSet
	}
	var voices []voice
	kept := q.findings[:0]
	for _, f := range slices.CompactFunc(q.findings, q.alike) {
		if len(voices) > 0 && voices[0].label != f.label {
			voices = voices[:0]
		}
		if !f.fromRecord {
			rows := q.bearingOut(f)
			if slices.ContainsFunc(voices, func(v voice) bool {
				return f.mayEcho(&v.finding) && float64(rows.IntersectionCardinality(v.rows)) >= echoShare*float64(f.hits)
			}) {
				continue
			}
			if len(voices) < maxEchoed {
				voices = append(voices, voice{f, rows.Clone()})
			}
		}
		kept = append(kept, f)
	}
	return kept
}

// alike says whether two findings say the same, as a cell and its only word do, or two words that go together.
func (q *inquiry) alike(a, b finding) bool {
	single := func(f finding) bool { return f.condition[1] == 0 && f.condition[0].IsBit() }
	if single(a) && single(b) {
		first, second := &q.Dictionary.Bits[a.condition[0].Bit()], &q.Dictionary.Bits[b.condition[0].Bit()]
		if first.Field == second.Field && first.LastRow == second.LastRow {
			b.condition = a.condition
		}
	}
	return a == b
}

// bearingOut returns, as scratch, the rows of the window that bear a finding out.
func (q *inquiry) bearingOut(f finding) *bitset.BitSet {
	q.Window.index.Cover(&q.cover, f.condition.Receptors(), &q.other)
	if labelled := &q.Window.labels[f.label].rows; f.against {
		q.cover.InPlaceDifference(labelled)
	} else {
		q.cover.InPlaceIntersection(labelled)
	}
	return &q.cover
}

// mayEcho says whether f adds nothing to a stronger finding that has its rows. A part of those rows is still news
// if it is picked out by other means, as one payee among the direct debits is.
func (f *finding) mayEcho(stronger *finding) bool {
	if f.against != stronger.against || f.precision > stronger.precision+echoMargin || float64(stronger.hits) < echoShare*float64(f.hits) {
		return false
	}
	return float64(f.hits) >= echoShare*float64(stronger.hits) || slices.ContainsFunc(f.condition.Receptors(), func(r index.Receptor) bool {
		return slices.ContainsFunc(stronger.condition.Receptors(), func(other index.Receptor) bool { return uncut(r) == uncut(other) })
	})
}

// withoutRecuts keeps the first of the findings that differ only in where one number is cut.
func withoutRecuts(findings []finding) []finding {
	seen := map[finding]bool{}
	return slices.DeleteFunc(findings, func(f finding) (repeats bool) {
		for i, r := range f.condition.Receptors() {
			if !r.IsBit() {
				shape := finding{condition: f.condition, label: f.label, against: f.against}
				shape.condition[i] = uncut(r)
				repeats, seen[shape] = repeats || seen[shape], true
			}
		}
		return repeats
	})
}

// uncut returns the same receptor for all thresholds on one side in one column.
func uncut(r index.Receptor) index.Receptor {
	if r.IsBit() {
		return r
	}
	column, _, below := r.Threshold()
	return index.ThresholdReceptor(column, 0, below)
}
