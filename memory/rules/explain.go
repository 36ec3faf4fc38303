package rules

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/index"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

const (
	maxReasons    = 5  // in one answer
	maxExplained  = 16 // labels of one answer for which reasons are sought
	maxSlopeTerms = 3  // numbers that are offered as reasons for a label
	// A single value is listed as a rule only with this much evidence, since any value leans a little by chance.
	leastEvidence = 3
)

// finding is a condition's bearing on a label, as the window shows it.
type finding struct {
	condition     index.Conjunction
	label         labelID
	against       bool
	support, hits int
	evidence      float64 // support times the divergence of its precision from the label's base rate
}

// inquiry measures conditions on the window.
type inquiry struct {
	*model
	cover, other bitset.BitSet
	findings     []finding
}

// measure records how a condition bears on each of the labels, unless the window contradicts the synapse.
func (q *inquiry) measure(condition index.Conjunction, to ...synapse) {
	if len(to) == 0 {
		return
	}
	q.Window.index.Cover(&q.cover, condition.Receptors(), &q.other)
	for _, s := range to {
		f := finding{condition: condition, label: s.Label, against: s.Weight.Potential < 0, support: int(q.cover.Count())}
		if f.against && len(q.Labels.All) == 2 && !q.target.several() { // against one of two is for the other
			f.label, f.against = 1-f.label, false
		}
		f.hits = int(q.cover.IntersectionCardinality(&q.Window.labels[f.label].rows))
		q.record(f)
	}
}

// measureVote records a bit's vote. Its own record speaks if the window has lost its rows, or holds rows that a
// correction has overruled.
func (q *inquiry) measureVote(id int32) {
	r, condition := &q.Dictionary.Bits[id].Record, index.Conjunction{index.BitReceptor(id)}
	if r.Rows == 0 || r.Doubt > vocalDoubt {
		return
	}
	q.Window.index.Active(&q.cover, condition[0])
	if held := q.cover.Count(); held == 0 || r.Origin == corrected && held > uint(r.Rows) && q.lostTo(r.Leader) {
		q.record(finding{condition: condition, label: r.Leader, support: int(r.Rows), hits: int(r.Hits)})
	} else {
		q.measure(condition, synapse{Label: r.Leader})
	}
}

// lostTo says whether most of the cover has another label.
func (q *inquiry) lostTo(id labelID) bool {
	return 2*q.cover.IntersectionCardinality(&q.Window.labels[id].rows) < q.cover.Count()
}

func (q *inquiry) record(f finding) {
	base := (float64(q.Window.labels[f.label].count) + 0.5) / float64(len(q.Window.Rows)+1)
	p := (float64(f.hits) + base) / float64(f.support+1)
	if f.support > 0 && f.against == (p < base) {
		f.evidence = float64(float64(f.support) * (float64(p*math.Log(p/base)) + float64((1-p)*math.Log((1-p)/(1-base)))))
		q.findings = append(q.findings, f)
	}
}

// ranked returns the findings, each once, strongest first.
func (q *inquiry) ranked() []finding {
	slices.SortFunc(q.findings, func(a, b finding) int {
		if a.evidence != b.evidence {
			return cmp.Compare(b.evidence, a.evidence)
		}
		return cmp.Or(len(a.condition.Receptors())-len(b.condition.Receptors()), slices.Compare(a.condition[:], b.condition[:]), cmp.Compare(a.label, b.label))
	})
	return slices.CompactFunc(q.findings, q.alike)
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

// Rules lists what the clusters and single values say of the labels, strongest evidence first.
func (m *Memory) Rules(schema *row.Schema, page memory.Page) api.RuleList {
	q := inquiry{model: m.model}
	for id := range m.Dictionary.Bits {
		if b := &m.Dictionary.Bits[id]; b.Seen > 1 {
			q.measureVote(int32(id))
			if len(b.Synapses) > 0 {
				strongest := slices.MaxFunc(b.Synapses, func(a, b synapse) int { return cmp.Compare(a.Weight.Potential, b.Weight.Potential) })
				q.measure(index.Conjunction{index.BitReceptor(int32(id))}, strongest)
			}
		}
	}
	q.findings = slices.DeleteFunc(q.findings, func(f finding) bool { return f.evidence < leastEvidence })
	for _, c := range m.Space.Clusters {
		q.measure(c.If, c.Synapses...)
	}
	findings := q.ranked()
	return api.RuleList{Rules: m.spell(schema, memory.Cut(findings, page)), Total: len(findings)}
}

// explain returns the strongest reasons for the chosen labels: fired clusters, votes and terms of the floor.
func (m *model) explain(schema *row.Schema, r *reading, chosen []labelID) []api.Rule {
	q := inquiry{model: m}
	chosen = chosen[:min(len(chosen), maxExplained)]
	var relevant synapses
	favouring := func(all synapses) synapses {
		relevant = relevant[:0]
		for _, s := range all {
			if slices.Contains(chosen, s.Label) == (s.Weight.Potential > 0) && (s.Weight.Potential > 0 || len(m.Labels.All) == 2) {
				relevant = append(relevant, s)
			}
		}
		return relevant
	}
	for _, id := range r.fired {
		q.measure(m.Space.Clusters[id].If, favouring(m.Space.Clusters[id].Synapses)...)
	}
	for _, id := range r.Bits {
		q.measure(index.Conjunction{index.BitReceptor(id)}, favouring(m.Dictionary.Bits[id].Synapses)...)
		q.measureVote(id)
	}
	for _, id := range chosen {
		q.measureSlopes(r, id)
	}
	q.findings = slices.DeleteFunc(q.findings, func(f finding) bool { return f.against || !slices.Contains(chosen, f.label) })
	return m.spell(schema, memory.Cut(q.ranked(), memory.Page{Limit: maxReasons}))
}

// measureSlopes offers the numbers that add most to a label's potential, each as a threshold halfway to the mean.
func (q *inquiry) measureSlopes(r *reading, id labelID) {
	slopes := q.Labels.All[id].Slopes
	terms := make([]float32, len(slopes))
	for i := range terms {
		terms[i] = slopes[i].Potential * r.grades[i]
	}
	for i, large := range best(terms, maxSlopeTerms) {
		if c := &q.Numbers.Columns[i]; large && terms[i] > 0 {
			bin := c.nearestBin((c.Mean + r.values[i]) / 2)
			q.measure(index.Conjunction{index.ThresholdReceptor(i, bin, int(r.Bins[i]) < bin)}, synapse{Label: id})
		}
	}
}

func (m *model) spell(schema *row.Schema, findings []finding) []api.Rule {
	rules := make([]api.Rule, len(findings))
	for i, f := range findings {
		var terms []string
		for _, r := range m.inReadingOrder(f.condition.Receptors()) {
			terms = append(terms, m.spellReceptor(schema, r))
		}
		if f.against {
			f.hits = f.support - f.hits
		}
		rules[i] = api.Rule{
			Rule: strings.Join(terms, " and "), Label: m.symbol(f.label), Against: f.against,
			Support: f.support, Precision: math.Round(float64(f.hits)/float64(f.support)*decimals) / decimals,
		}
	}
	return rules
}

// inReadingOrder sorts values by field, and leaves thresholds after them.
func (m *model) inReadingOrder(receptors []index.Receptor) []index.Receptor {
	place := func(r index.Receptor) int32 {
		if r.IsBit() {
			return m.Dictionary.Bits[r.Bit()].Field
		}
		return row.MaxFields
	}
	return slices.SortedStableFunc(slices.Values(receptors), func(a, b index.Receptor) int { return cmp.Compare(place(a), place(b)) })
}

func (m *model) spellReceptor(schema *row.Schema, r index.Receptor) string {
	if r.IsBit() {
		b, text := &m.Dictionary.Bits[r.Bit()], m.Dictionary.Spellings[r.Bit()]
		switch name := schema.Fields[b.Field].Name; b.Form {
		case formAbsent:
			return name + " is missing"
		case formWhole:
			return name + " = " + text
		case formWord, formNumeral:
			return name + " has " + row.Fold(text)
		default:
			return name + " has " + text
		}
	}
	at, bin, below := r.Threshold()
	c := &m.Numbers.Columns[at]
	name, relation, edge := schema.Fields[c.Field].Name, " >= ", c.Edges[bin-1]
	if schema.Fields[c.Field].Width > 0 {
		name = fmt.Sprintf("%s[%d]", name, at-int(m.Fields[c.Field].Column))
	}
	if below {
		relation = " < "
	}
	format := byte('f')
	if size := math.Abs(edge); size != 0 && (size < 1e-6 || size >= 1e21) { // as JSON does
		format = 'g'
	}
	return name + relation + strconv.FormatFloat(edge, format, -1, 64)
}
