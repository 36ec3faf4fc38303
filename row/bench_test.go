package row_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/row"
)

// numberTables returns about 1 MB of the same numbers as CSV, as NDJSON, and as NDJSON with one list a row.
func numberTables(columns, decimals int) map[string]string {
	var random exact.Stream
	names := make([]string, columns)
	for i := range names {
		names[i] = "x" + strconv.Itoa(i)
	}
	var csv, objects, lists strings.Builder
	csv.WriteString(strings.Join(names, ",") + "\n")
	for csv.Len() < 1<<20 {
		var cells, members []string
		for _, name := range names {
			cell := strconv.FormatFloat(20*random.Float64()-10, 'f', decimals, 64)
			cells, members = append(cells, cell), append(members, `"`+name+`":`+cell)
		}
		csv.WriteString(strings.Join(cells, ",") + "\n")
		objects.WriteString("{" + strings.Join(members, ",") + "}\n")
		lists.WriteString(`{"x":[` + strings.Join(cells, ",") + "]}\n")
	}
	return map[string]string{"csv": csv.String(), "ndjson": objects.String(), "list": lists.String()}
}

func benchmarkCues(b *testing.B, rules row.Rules, text string, columns int) {
	cues := body(text)
	learned, err := row.NewSchema(rules, row.Known{}).ReadLessons(cues)
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := learned.Schema.ReadCues(cues); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*learned.Len()*columns), "ns/cell")
}

func BenchmarkRead(b *testing.B) {
	for _, shape := range []struct{ columns, decimals int }{{2, 5}, {16, 5}, {768, 5}, {768, -1}} {
		tables := numberTables(shape.columns, shape.decimals)
		for _, format := range []string{"csv", "ndjson", "list"} {
			b.Run(fmt.Sprintf("%s/columns=%d/decimals=%d", format, shape.columns, shape.decimals), func(b *testing.B) {
				benchmarkCues(b, numeric, tables[format], shape.columns)
			})
		}
	}
	b.Run("statement", func(b *testing.B) {
		benchmarkCues(b, labelled, "day,payee,amount,label\n"+strings.Repeat("2024-03-01,\"Shell, pump 12\",-45.20,Fuel\n", 20_000), 4)
	})
	b.Run("one row", func(b *testing.B) { benchmarkCues(b, numeric, `{"heat":20.5,"load":0.25}`, 2) })
	b.Run("one wide row", func(b *testing.B) {
		lines := strings.SplitAfterN(numberTables(768, 5)["csv"], "\n", 3)
		benchmarkCues(b, numeric, lines[0]+lines[1], 768)
	})
}
