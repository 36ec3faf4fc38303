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
	fromRecord    bool    // a bit's own record speaks, in place of the window
	support, hits int     // the rows that meet the condition, and those of them that bear it out
	precision     float64 // their ratio, drawn towards the base rate by one more row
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
		q.record(f, int(q.cover.IntersectionCardinality(&q.Window.labels[f.label].rows)))
	}
}

// measureBit records a bit's vote and some of its synapses. Its own record alone speaks if the window has lost its
// rows, or holds rows that a correction has overruled.
func (q *inquiry) measureBit(id int32, to ...synapse) {
	r, condition := &q.Dictionary.Bits[id].Record, index.Conjunction{index.BitReceptor(id)}
	if r.Rows > 0 && r.Doubt <= vocalDoubt {
		q.Window.index.Active(&q.cover, condition[0])
		if held := q.cover.Count(); held == 0 || r.Origin == corrected && held > uint(r.Rows) && q.lostTo(r.Leader) {
			q.record(finding{condition: condition, label: r.Leader, fromRecord: true, support: int(r.Rows)}, int(r.Hits))
			return
		}
		q.measure(condition, synapse{Label: r.Leader})
	}
	q.measure(condition, to...)
}

// lostTo says whether most of the cover has another label.
func (q *inquiry) lostTo(id labelID) bool {
	return 2*q.cover.IntersectionCardinality(&q.Window.labels[id].rows) < q.cover.Count()
}

func (m *model) baseRate(id labelID) float64 {
	return (float64(m.Window.labels[id].count) + 0.5) / float64(len(m.Window.Rows)+1)
}

// record weighs a finding, given how many of its rows have the label, and keeps it if they lean its way.
func (q *inquiry) record(f finding, labelled int) {
	base := q.baseRate(f.label)
	if f.hits = labelled; f.against {
		f.hits, base = f.support-labelled, 1-base
	}
	if !f.fromRecord && q.Window.labels[f.label].count == len(q.Window.Rows) {
		return // nothing is a reason for a label that every row has
	}
	if p := (float64(f.hits) + base) / float64(f.support+1); f.support > 0 && p > base {
		f.precision = p
		f.evidence = float64(float64(f.support) * (float64(p*math.Log(p/base)) + float64((1-p)*math.Log((1-p)/(1-base)))))
		q.findings = append(q.findings, f)
	}
}

// Rules lists what the clusters and single values say of the labels, strongest evidence first.
func (m *Memory) Rules(schema *row.Schema, page memory.Page) api.RuleList {
	q := inquiry{model: m.model}
	for id := range m.Dictionary.Bits {
		if b := &m.Dictionary.Bits[id]; b.Seen > 1 && len(b.Synapses) > 0 {
			q.measureBit(int32(id), slices.MaxFunc(b.Synapses, func(a, b synapse) int { return cmp.Compare(a.Weight.Potential, b.Weight.Potential) }))
		} else if b.Seen > 1 {
			q.measureBit(int32(id))
		}
	}
	q.findings = slices.DeleteFunc(q.findings, func(f finding) bool { return f.evidence < leastEvidence })
	for _, c := range m.Space.Clusters {
		q.measure(c.If, c.Synapses...)
	}
	findings := q.ranked()
	return api.RuleList{Rules: m.spell(schema, memory.Cut(findings, page)), Total: len(findings)}
}

// explain returns the most telling reasons for the chosen labels: fired clusters, votes and terms of the floor.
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
		q.measureBit(id, favouring(m.Dictionary.Bits[id].Synapses)...)
	}
	for _, id := range chosen {
		q.measureSlopes(r, id)
	}
	q.findings = slices.DeleteFunc(q.findings, func(f finding) bool { return f.against || !slices.Contains(chosen, f.label) })
	return m.spell(schema, memory.Cut(q.telling(), memory.Page{Limit: maxReasons}))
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
