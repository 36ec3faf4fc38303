package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/row"
)

const (
	maxLabels     = 4096    // a nap evicts the stalest beyond this
	maxLabelBytes = 4 << 20 // of all their keys and spellings, likewise
	maxRowLabels  = 1024    // read from one row
	maxSlopes     = 1 << 21 // of all labels together; later labels go without

	// The commonest labels are regulars, in play on every row. The rest come into play when a bit or a cluster
	// speaks for them. Numbers speak for none, so a memory with many numbers keeps more regulars.
	fewRegulars       = 16
	regularsPerColumn = 8
	manyRegulars      = 512

	// With no more labels than this, a bit may keep to one by chance, so the vote of a category counts
	// only once it has proved itself.
	fewLabels = 3

	biasVariance  float32 = 1
	slopeVariance float32 = 0.1
	// lowestStart bounds how unlikely a new one of several labels is at first, so that it is soon learned.
	lowestStart = -3
)

// label is one value of the target.
type label struct {
	Key     string              `cbor:"key"`
	Rows    int64               `cbor:"rows"`
	LastRow int64               `cbor:"last_row"`
	Bias    weight              `cbor:"bias"`
	Slopes  []weight            `cbor:"slopes"` // by column
	Mood    [moodScales]float32 `cbor:"mood"`   // running means of its residual, if it is a regular
}

type labels struct {
	All       []label   `cbor:"all"`
	Spellings []string  `cbor:"spellings"`
	Regulars  []labelID `cbor:"regulars"` // in ascending order
	Commonest labelID   `cbor:"commonest"`

	ids       map[string]labelID
	textBytes int
	slopes    int
	spread    float32 // the log of their number: the potential that lifts one label to even odds
	rivalry   float32 // from 0 with few labels towards 1 with many
}

func (l *labels) reindex() {
	l.ids, l.textBytes, l.slopes = make(map[string]labelID, len(l.All)), 0, 0
	for id := range l.All {
		l.index(labelID(id))
	}
}

func (l *labels) index(id labelID) {
	l.ids[l.All[id].Key] = id
	l.textBytes += l.size(int(id))
	l.slopes += len(l.All[id].Slopes)
	l.spread, l.rivalry = float32(exact.Log(float64(id)+1)), max(0, 1-fewLabels/float32(id+1))
}

func (l *labels) size(id int) int { return len(l.All[id].Key) + len(l.Spellings[id]) }

func (l *labels) full() bool { return len(l.All) > maxLabels || l.textBytes > maxLabelBytes }

// intern returns the label that a value of the target names, adding it if it is new.
func (m *model) intern(v *row.Value) labelID {
	l, spelling := &m.Labels, v.Text
	if m.target.kind == row.Bits {
		spelling = strconv.Itoa(int(v.Number))
	}
	key := spelling
	if m.target.kind != row.Code {
		key = row.Fold(spelling)
	}
	id, known := l.ids[key]
	if known {
		return id
	}
	added := label{Key: strings.Clone(key), Bias: weight{Variance: biasVariance}}
	if m.target.several() {
		added.Bias.Potential = float32(max(lowestStart, -exact.Log(float64(m.Rows+1))))
	}
	id = labelID(len(l.All))
	l.All, l.Spellings = append(l.All, added), append(l.Spellings, strings.Clone(spelling))
	if l.index(id); len(l.Regulars) < m.maxRegulars() {
		l.Regulars = append(l.Regulars, id)
	}
	m.Window.labels = append(m.Window.labels, labelRows{})
	m.version++
	return id
}

func (m *model) maxRegulars() int {
	if m.target.several() {
		return manyRegulars
	}
	return min(fewRegulars+regularsPerColumn*len(m.Numbers.Columns), manyRegulars)
}

// electRegulars chooses the labels that are commonest in the window.
func (m *model) electRegulars() {
	held := make([]int, len(m.Labels.All))
	for id := range held {
		held[id] = m.Window.labels[id].count
	}
	m.Labels.Regulars = m.Labels.Regulars[:0]
	for id, elected := range best(held, m.maxRegulars()) {
		if elected {
			m.Labels.Regulars = append(m.Labels.Regulars, labelID(id))
		} else {
			m.Labels.All[id].Mood = [moodScales]float32{}
		}
	}
}

// count notes that a row had the label.
func (l *labels) count(id labelID, rowNumber int64) {
	l.All[id].Rows++
	l.All[id].LastRow = rowNumber
	if l.All[id].Rows > l.All[l.Commonest].Rows {
		l.Commonest = id
	}
}

// slopesOf returns a label's slopes, one for each column if there is room.
func (l *labels) slopesOf(id labelID, columns int) []weight {
	slopes := &l.All[id].Slopes
	for ; len(*slopes) < columns && l.slopes < maxSlopes; l.slopes++ {
		*slopes = append(*slopes, weight{Variance: slopeVariance})
	}
	return *slopes
}

func (m *model) symbol(id labelID) api.Symbol {
	spelling := m.Labels.Spellings[id]
	if m.target.kind == row.Bits {
		number, _ := strconv.Atoi(spelling) // intern wrote it
		return api.NumberSymbol(number)
	}
	return api.TextSymbol(spelling)
}

// best marks the n highest scores. The earlier of two equals wins.
func best[S cmp.Ordered](scores []S, n int) []bool {
	return bestWithin(scores, n, 0, func(int) int { return 0 })
}

// bestWithin is best, but stops once the sizes of those marked have passed a budget.
func bestWithin[S cmp.Ordered](scores []S, n, budget int, size func(i int) int) []bool {
	order, marked := make([]int, len(scores)), make([]bool, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	for _, i := range order[:min(n, len(order))] {
		marked[i] = true
		if budget -= size(i); budget < 0 {
			break
		}
	}
	return marked
}
