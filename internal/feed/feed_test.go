package feed

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/row"
)

var (
	numeric   = row.Rules{Undeclared: row.Number}
	labelled  = row.Rules{Undeclared: row.Mixed, Declared: map[string]row.Type{"label": row.Category}, Required: "label"}
	sequences = row.Rules{Undeclared: row.Ignore, Declared: map[string]row.Type{"items": row.Items, "text": row.Text}}
	// padding makes a few rows fill several parts.
	padding = strings.Repeat(" ", partBytes/100)
)

func check(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func inputOf(t testing.TB, rules row.Rules, layout Layout, text string) *Input {
	path := filepath.Join(t.TempDir(), "rows")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	source, err := Open(path)
	check(t, err)
	t.Cleanup(func() { check(t, source.Close()) })
	return &Input{Source: source, Layout: layout, Schema: row.NewSchema(rules, row.Known{}), TakesLines: rules.Undeclared == row.Ignore}
}

func survey(t testing.TB, in *Input) (Survey, error) {
	if err := in.Settle(t.Context()); err != nil {
		return Survey{}, err
	}
	return Check(t.Context(), in.Schema, in.Parts(t.Context()), "label", func() {})
}

func recordsOf(t testing.TB, in *Input, parts Parts) (records []row.Record) {
	for entry, err := range Entries(in.Schema, parts) {
		check(t, err)
		records = append(records, entry.Record)
	}
	return records
}

func TestTheLastRowCanSettleTheDecimalMark(t *testing.T) {
	in := inputOf(t, numeric, Layout{}, "a;b\n"+strings.Repeat("1.234;1"+padding+"\n", 250)+"2,5;1\n")
	_, err := survey(t, in)
	check(t, err)
	for part := range in.Parts(t.Context()) {
		batch, err := in.Schema.ReadPart(part)
		check(t, err)
		if first, _ := batch.Row(0, nil); first[0].Number != 1234 || part.Decimal != ',' || part.Delimiter != ';' {
			t.Errorf("read %v with %q and %q", first, part.Delimiter, part.Decimal)
		}
	}
}

func TestACheckFollowsTheFieldsFromPartToPart(t *testing.T) {
	_, err := survey(t, inputOf(t, numeric, Layout{}, "Title\n\na,b\n1,2\n"+strings.Repeat("1,"+padding+"\n", 150)+"1,x\n"))
	if problem, ok := errors.AsType[*api.Problem](err); !ok || problem.Line != 155 || problem.Field != "b" {
		t.Errorf("got %v", err)
	}
}

func TestSortedRowsAreSpreadEvenly(t *testing.T) {
	stretch := func(label string, rows int) string { return strings.Repeat("\"two\nlines\","+label+padding+"\n", rows) }
	in := inputOf(t, labelled, Layout{}, "note,label\n"+stretch("", 1)+stretch("a", 149)+stretch("B", 50)+stretch("b", 50)+stretch("c", 50))
	found, err := survey(t, in)
	if check(t, err); !slices.Equal(found.Runs, []int{150, 100, 50}) || found.Rows != 300 || found.Skipped != 1 {
		t.Fatalf("got %+v", found)
	}
	records := recordsOf(t, in, Skip(in.Schema, Interleave(in.Schema, in.Parts(t.Context()), found.Runs), 6))
	lines := map[int]bool{}
	for round := range slices.Chunk(records, 6) {
		var labels string
		for _, r := range round {
			labels, lines[r.Line] = labels+strings.ToLower(r.Cells[1].Text), true
			if (r.Line >= 502) != (r.Cells[1].Text == "c") {
				t.Fatalf("line %d has %s", r.Line, r.Cells[1].Text)
			}
		}
		if labels != "abacba" {
			t.Fatalf("a round is %s", labels)
		}
	}
	if len(lines) != 294 {
		t.Errorf("%d rows are left", len(lines))
	}
}

func TestMixedRowsAreLeftInOrder(t *testing.T) {
	for _, labels := range []string{"abababababab", "aaaaaaaaaaaa", "abcdefghijkl", "aaabbbaaabbbaaabbb"} {
		found, err := survey(t, inputOf(t, labelled, Layout{}, "label\n"+strings.Join(strings.Split(labels, ""), "\n")))
		if err != nil || found.Runs != nil {
			t.Errorf("%s: %v, %v", labels, found.Runs, err)
		}
	}
}

func TestALongLogEndsItsQuietestGroups(t *testing.T) {
	const sessions = 2 * openGroupBytes / partBytes * 40
	var log strings.Builder
	log.WriteString("who,what\n")
	for i := range sessions {
		fmt.Fprintf(&log, "s%d,%s\nregular,x\n", i, strings.Repeat("y", partBytes/50))
	}
	in := inputOf(t, sequences, Layout{GroupBy: "who", Item: "what"}, log.String())
	var last row.Record
	groups := 0
	for entry, err := range in.groups(func(yield func(row.Part, error) bool) {
		check(t, in.split(t.Context(), func(part row.Part, _ splitter) bool { return yield(part, nil) }))
	}) {
		check(t, err)
		last, groups = entry.Record, groups+1
	}
	if groups != sessions+1 || in.ClosedEarly == 0 || last.Line != 3 || strings.Count(last.Text, `"x"`) != sessions {
		t.Errorf("%d groups, %d ended early, and the last is %.50s on line %d", groups, in.ClosedEarly, last.Text, last.Line)
	}
}

// FuzzInput checks that any file is either refused, or has as many records as rows, on lines that it has.
func FuzzInput(f *testing.F) {
	for i, seed := range []string{"a b\r\n\r\nc\rd", "x,\"y, z\"\nw\n", "label;b\nx;1,5\n", "[{\"label\":1,\"b\":2}]", "\xff\xfea\x00\n\x00", "\x1f\x8b\x08"} {
		f.Add(seed, uint8(i))
	}
	layouts := []Layout{{}, {Form: Text}, {GroupBy: "label", Item: "b"}, {Form: Lines, Delimiter: ','}}
	f.Fuzz(func(t *testing.T, text string, way uint8) {
		in := inputOf(t, sequences, layouts[int(way)%len(layouts)], text)
		if way%5 == 4 {
			in = inputOf(t, labelled, Layout{}, text)
		}
		if !in.IsFile() {
			return
		}
		found, err := survey(t, in)
		if err != nil {
			return
		}
		parts := in.Parts(t.Context())
		if found.Runs != nil {
			parts = Interleave(in.Schema, parts, found.Runs)
		}
		records := recordsOf(t, in, parts)
		if len(records) != found.Rows || slices.ContainsFunc(records, func(r row.Record) bool { return r.Line < 1 || r.Line > len(text) }) {
			t.Fatalf("%d rows, and the records %+v", found.Rows, records)
		}
	})
}
