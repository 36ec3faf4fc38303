package rules

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/row"
)

type (
	driver   = memtest.Driver[api.RulesAnswer]
	declared = map[string]api.FieldType
)

func newDriver(t testing.TB, fields declared) *driver {
	t.Helper()
	return memtest.New[api.RulesAnswer](t, Kind, api.Settings{Target: "label", Fields: fields})
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// table holds records whose last cell is the label.
type table dataset.Table

func generate(header string, n int, record func(i int) []string) table {
	t := table{Header: strings.Split(header+",label", ",")}
	for i := range n {
		t.Records = append(t.Records, record(i))
	}
	return t
}

func labelOf(record []string) string { return record[len(record)-1] }

func (t table) body() row.Body { return dataset.CSV(t.Header, t.Records) }

func (t table) split(at int) (table, table) {
	return table{t.Name, t.Header, t.Records[:at]}, table{t.Name, t.Header, t.Records[at:]}
}

func (t table) shuffled() table {
	t.Records = slices.Clone(t.Records)
	seeded(1).Shuffle(len(t.Records), func(i, j int) { t.Records[i], t.Records[j] = t.Records[j], t.Records[i] })
	return t
}

func (t table) sorted() table {
	t.Records = slices.SortedStableFunc(slices.Values(t.Records), func(a, b []string) int { return strings.Compare(labelOf(a), labelOf(b)) })
	return t
}

func (t table) accuracy(answers []api.RulesAnswer) float64 {
	right := 0
	for i, a := range answers {
		if a.Label != nil && a.Label.Text == labelOf(t.Records[i]) {
			right++
		}
	}
	return float64(right) / float64(len(answers))
}

// score is the accuracy of recall on the records, without their labels.
func (t table) score(d *driver) float64 {
	return t.accuracy(d.Recall(dataset.CSV(t.Header[:len(t.Header)-1], t.Records)))
}
