package feed

import (
	"slices"
	"strings"

	"github.com/basindb/basin/row"
)

// overlapBytes bounds the rows that an Overlap keeps.
const overlapBytes = 32 << 20

// Overlap remembers the last cues of each stream of a windowed memory. A recall leaves the memory as it was, so
// each request of a long one must begin with the cues that came just before it.
type Overlap struct {
	Rows   int    // one less than the window
	Stream string // the folded name of the field that tells streams apart, if any

	tails map[string][]row.Record
	bytes int
}

// Lead returns the earlier cues that must precede these, and remembers these in turn.
func (o *Overlap) Lead(cues []row.Record) (lead []row.Record) {
	if o.Rows <= 0 {
		return nil
	}
	if o.tails == nil || o.bytes > overlapBytes { // far more streams than a memory keeps
		o.tails, o.bytes = map[string][]row.Record{}, 0
	}
	led := map[string]bool{}
	for _, cue := range cues {
		var stream string
		if o.Stream != "" {
			stream, _ = cue.Value(o.Stream)
		}
		tail := o.tails[stream]
		if !led[stream] {
			lead, led[stream] = append(lead, tail...), true
		}
		if len(tail) == o.Rows {
			o.bytes, tail = o.bytes-groupOverhead-len(tail[0].Text), slices.Delete(tail, 0, 1)
		}
		o.tails[strings.Clone(stream)] = append(tail, row.Record{Line: cue.Line, Text: strings.Clone(cue.Text)})
		o.bytes += groupOverhead + len(cue.Text)
	}
	return lead
}
