package rules

import "math/bits"

const (
	// A miss adds this much doubt to a record, and a hit takes one away. A bit in more than vocalDoubt has no vote.
	missDoubt  = 4
	vocalDoubt = 2 * missDoubt
	maxDoubt   = 12 * missDoubt

	hitGrades   = 5 // 1, 2, 3 to 4, 5 to 8, and more rows
	doubtGrades = 3

	// In a field with this many distinct cells, each is a name rather than a category, and votes as a tag does.
	manyCells = 64

	standingRate float32 = 0.2
	formRate     float32 = 0.2
	maxVote      float32 = 3 // times the spread of the labels
)

// origin says how a record came by its leader.
type origin uint8

const (
	expected   origin = iota // on a row that the memory had right, so the bit may be a bystander
	unexpected               // on a row that surprised it, as the first from a new payee does
	corrected                // two rows running overruled the last leader
	origins
)

// role is the part that a label has in a record.
type role uint8

const (
	leading    role = iota
	challenged      // it leads, but the last row had the rival
	challenging
	roles
)

// record follows the label to which a bit keeps. It learns in a row or two, where a synapse needs many.
type record struct {
	_      struct{} `cbor:",toarray"`
	Leader labelID
	Rival  labelID // the label of the last row
	Rows   uint32  // since the leader took over
	Hits   uint32  // those of them that had it
	Doubt  uint8
	Origin origin
}

// note takes in the label of a row.
func (r *record) note(id labelID, surprised bool) {
	switch {
	case r.Rows == 0:
		*r = record{Leader: id, Hits: 1}
		if surprised {
			r.Origin = unexpected
		}
	case id == r.Leader:
		r.Hits++
		r.Doubt -= min(r.Doubt, 1)
	case id == r.Rival:
		*r = record{Leader: id, Rows: 1, Hits: 2, Doubt: min(r.Doubt+1, maxDoubt), Origin: corrected}
	default:
		r.Doubt = min(r.Doubt+missDoubt, maxDoubt)
	}
	r.Rival = id
	r.Rows++
}

// vote is a bit's word for a label.
type vote struct {
	label     labelID
	standing  uint16
	form      form
	prior     float32
	potential float32
}

// trust holds what votes have proved to be worth: a factor on the prior for each form, and a term for each standing.
type trust struct {
	Forms     [forms]dial `cbor:"forms"`
	Standings []dial      `cbor:"standings"`
}

// Prior worth of a vote, by origin and by role.
var (
	originPrior = [origins]float32{expected: 0.2, unexpected: 0.6, corrected: 1}
	rolePrior   = [roles]float32{leading: 1, challenged: 0.6, challenging: 0.4}
)

func (m *model) appendVotes(votes []vote, from []int32) []vote {
	for _, id := range from {
		b := &m.Dictionary.Bits[id]
		switch r := &b.Record; {
		case r.Doubt > vocalDoubt || r.Rows == 0:
		case r.Rival == r.Leader:
			votes = append(votes, m.vote(b, r.Leader, leading))
		default:
			votes = append(votes, m.vote(b, r.Leader, challenged), m.vote(b, r.Rival, challenging))
		}
	}
	return votes
}

func (m *model) vote(b *bit, id labelID, part role) vote {
	r, f := &b.Record, b.Form
	if f == formWhole && m.Fields[b.Field].Cells == manyCells {
		f = formTag
	}
	hits, doubt := min(bits.Len32(r.Hits-1), hitGrades-1), int(r.Doubt+missDoubt-1)/missDoubt
	standing := (((int(f)*int(origins)+int(r.Origin))*int(roles)+int(part))*hitGrades+hits)*doubtGrades + doubt
	prior := originPrior[r.Origin]
	prior += float32((1 - prior) * float32(hits) / hitGrades)
	prior = float32(prior * rolePrior[part])
	if f == formWhole || f == formAbsent {
		prior = float32(prior * m.Labels.rivalry)
	}
	worth := float32(prior * (1 + m.Trust.Forms[f].Value))
	if standing < len(m.Trust.Standings) {
		worth += m.Trust.Standings[standing].Value
	}
	return vote{id, uint16(standing), f, prior, float32(max(0, min(worth, maxVote)) * m.Labels.spread)}
}

// judgeVotes learns from a new row what the votes on it were worth.
func (m *model) judgeVotes(votes []vote) {
	var byForm [forms]float32
	t := &m.Trust
	for _, v := range votes {
		residual := m.nursery.residual[v.label]
		if abs(residual) <= settled || v.potential == 0 && residual < 0 {
			continue
		}
		for int(v.standing) >= len(t.Standings) {
			t.Standings = append(t.Standings, dial{})
		}
		t.Standings[v.standing].turn(residual, standingRate)
		byForm[v.form] += float32(residual * v.prior)
	}
	for f, gradient := range byForm {
		if gradient != 0 {
			t.Forms[f].turn(gradient, formRate)
		}
	}
}

// hint is the strongest voice among the votes on a row. The window keeps it, because by the time of a replay the
// bits have seen the row's label and would give it away.
type hint struct {
	_         struct{} `cbor:",toarray"`
	Label     labelID
	Potential float32
}

// summarise returns the label with the most votes, and its lead over the next. totals is all zeros, and stays so.
func summarise(votes []vote, totals []float32) (h hint) {
	for _, v := range votes {
		totals[v.label] += v.potential
	}
	var second float32
	for _, v := range votes {
		if total := totals[v.label]; total > h.Potential {
			h, second = hint{Label: v.label, Potential: total}, h.Potential
		} else if total > second {
			second = total
		}
		totals[v.label] = 0
	}
	h.Potential -= second
	return h
}
