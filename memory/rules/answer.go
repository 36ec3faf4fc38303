package rules

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// decimals rounds probabilities and precisions, whose later digits mean nothing.
const decimals = 1e6

type recaller struct {
	memory *Memory
	schema *row.Schema
	query  memory.Query

	ids  []labelID
	json []byte
}

// Recaller implements memory.Memory.
func (m *Memory) Recaller(schema *row.Schema, query memory.Query) memory.Recaller {
	return &recaller{memory: m, schema: schema, query: query}
}

// Answer implements memory.Recaller. It spells an api.RulesAnswer itself, because reflection would take longer
// than the prediction.
func (c *recaller) Answer(out *jsontext.Encoder, id string, cue row.Row) error {
	var r *reading
	m := c.memory.model
	if c.query.Following {
		r = c.memory.ownReading()
		defer c.memory.latest.Store(r)
		r.cue, r.version = append(r.cue[:0], cue...), m.version
	} else {
		r = readings.Get().(*reading)
		defer readings.Put(r)
	}
	r.read(m, c.schema, cue)
	r.consider(m, &r.Pattern, r.values)

	b := c.json[:0]
	b = append(b, '{')
	if id != "" {
		b = append(appendQuoted(append(b, `"id":`...), id), ',')
	}
	if !r.informed {
		return out.WriteValue(append(b, `"label":null,"candidates":[]}`...))
	}
	b = c.appendCandidates(append(b, `"candidates":`...), m, r)
	b = c.appendLabel(append(b, `,"label":`...), m, r)
	if c.query.Explain {
		because, err := json.Marshal(m.explain(c.schema, r, c.ids))
		if err != nil {
			return err
		}
		b = append(append(b, `,"because":`...), because...)
	}
	b = append(b, '}')
	c.json = b
	return out.WriteValue(b)
}

func (c *recaller) appendCandidates(b []byte, m *model, r *reading) []byte {
	// The next row's label may be one that no row has had.
	seen := 1.0
	if !m.target.several() {
		seen = float64(m.Rows) / float64(m.Rows+1)
	}
	c.ids = r.likeliest(c.ids[:0], c.query.Top)
	return appendList(b, c.ids, func(b []byte, id labelID) []byte {
		b = m.appendSymbol(append(b, `{"label":`...), id)
		return append(appendProbability(append(b, `,"probability":`...), float64(r.reported[id])*seen), '}')
	})
}

// appendLabel leaves the chosen labels in c.ids: bits in ascending order, and tags likeliest first.
func (c *recaller) appendLabel(b []byte, m *model, r *reading) []byte {
	c.ids = r.chosen(m, c.ids[:0])
	switch m.target.kind {
	case row.Bits:
		slices.SortFunc(c.ids, func(a, b labelID) int { return m.symbol(a).Number - m.symbol(b).Number })
	case row.Tags:
		slices.SortStableFunc(c.ids, func(a, b labelID) int { return cmp.Compare(r.reported[b], r.reported[a]) })
	default:
		return m.appendSymbol(b, c.ids[0])
	}
	return appendList(b, c.ids, m.appendSymbol)
}

func appendList(b []byte, ids []labelID, appendOne func([]byte, labelID) []byte) []byte {
	b = append(b, '[')
	for i, id := range ids {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendOne(b, id)
	}
	return append(b, ']')
}

func (m *model) appendSymbol(b []byte, id labelID) []byte {
	if m.target.kind == row.Bits {
		return append(b, m.Labels.Spellings[id]...)
	}
	return appendQuoted(b, m.Labels.Spellings[id])
}

func appendQuoted(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text) // it replaces invalid UTF-8, which rows do not hold anyway
	return b
}

// appendProbability rounds down, and so never writes 1.
func appendProbability(b []byte, p float64) []byte {
	start := len(b)
	// With a leading 1, the digits after the point keep their zeros. The point then takes its place.
	b = strconv.AppendInt(append(b, '0'), decimals+min(int64(p*decimals), decimals-1), 10)
	b[start+1] = '.'
	return b
}
