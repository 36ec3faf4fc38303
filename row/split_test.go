package row_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/row"
)

// split reads a file in blocks, the first of which has at least the given length. It returns the rows as spell does, and their lines.
func split(t *testing.T, file row.Body, first, block int) (rows string, lines []int, err error) {
	schema := row.NewSchema(mixed, row.Known{})
	splitter, first := schema.Splitter(file), min(first, len(file.Data))
	blocks := slices.AppendSeq([][]byte{file.Data[:first]}, slices.Chunk(file.Data[first:], block))
	var spelled []string
	for i, block := range blocks {
		part, err := splitter.Add(block, i == len(blocks)-1)
		if err != nil {
			return "", nil, err
		} else if part.IsEmpty() {
			continue
		}
		batch, err := schema.ReadPart(part)
		if err != nil {
			return "", nil, err
		}
		before := len(lines)
		for record, err := range schema.Records(part) {
			if err != nil {
				t.Fatalf("the records of %q: %v", part.Data, err)
			}
			lines = append(lines, record.Line)
		}
		if len(lines)-before != batch.Len() {
			t.Fatalf("%q has %d records and %d rows", part.Data, len(lines)-before, batch.Len())
		}
		if schema = batch.Schema; batch.Len() > 0 {
			spelled = append(spelled, spell(t, batch))
		}
	}
	return strings.Join(spelled, "; "), lines, nil
}

func TestPartsReadAsTheWholeFile(t *testing.T) {
	for file, wantLines := range map[string][]int{
		"Title\n\na;b\n1;\"x\n;y\"\r\n\n2,5;5\" disk\na;b\n1.000;z": {4, 7, 9},
		"a,b\r1,x\r2,y\r": {2, 3},
		"{\"a\":1}\r\n\r\n{\"a\":\"}\\n{\"}\n{\n\"a\":[1,\n2]} {\"b\":2}": {1, 3, 4, 6},
		"[{\"a\":1}\n,\n {\"a\":{\"b\":\"é]\"}}, {\"a\":3}\n]\n[{}]":      {1, 3, 3, 5},
	} {
		whole, err := row.NewSchema(mixed, row.Known{}).ReadLessons(body(file))
		if err != nil {
			t.Fatal(err)
		}
		for block := 1; block <= len(file); block++ {
			rows, lines, err := split(t, body(file), strings.Index(file, "1;")+len("1;\"x\n;y\"\r\n"), block)
			if want := spell(t, whole); err != nil || rows != want || !slices.Equal(lines, wantLines) {
				t.Fatalf("%q in blocks of %d: %s on lines %v, %v; want %s", file, block, rows, lines, err, want)
			}
		}
	}
}

func TestPartsNameTheLinesOfTheFile(t *testing.T) {
	for file, want := range map[string]string{
		"\na,b\n1,2\n\n\"3\n\",4\n5,6,7\n":                  "line 7: the header, which starts with \"a\", has 2 cells, but this row has 3",
		"a;b\n1,5;2\n3;4\n5.25;6\n":                         `line 4: field "a": "5.25" and "1,5"`,
		"a,b\n1,2\n3,\"4\n5,6\n":                            "line 3: the row is not valid CSV",
		"a,b\n1,2\n3,caf\xe9\n":                             "line 3: the text is not UTF-8",
		"{\"a\":1}\n{\"a\":2\n{\"a\":\"é\"}\n":              "line 2: the row is not valid JSON",
		`[{"a":1},{"a":2},{"a":3},{"a":4,"A":4},{"a":5}]`:   "line 1: row 4: the row has",
		"a,b\n1,2\n3,\"" + strings.Repeat("x", 9<<20) + "y": "line 3: the row is longer",
	} {
		for _, block := range []int{1, 3, 8, 20} {
			_, _, err := split(t, body(file), 0, max(block, len(file)/20))
			if err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%.60q in blocks of %d: got %v, want %s", file, block, err, want)
			}
		}
	}
}

// FuzzSplit checks that where a file is cut makes no difference to its records.
func FuzzSplit(f *testing.F) {
	f.Add("1,\"x\n\"\"y\"\r\n\n2,5\" disk\n", uint8(3), true)
	f.Add("{\"a\":1}\n{\"a\":[1,2]} [{\"b\":\"}\"},\n{}]", uint8(5), false)
	f.Fuzz(func(t *testing.T, rows string, block uint8, csv bool) {
		file := row.Body{Data: []byte("{}" + rows)}
		if csv {
			file = row.Body{Data: []byte("1a,b\n1,2\n" + rows), Format: row.CSV, Delimiter: ',', Decimal: '.'}
		}
		want, wantLines, wantErr := split(t, file, len(file.Data), 1)
		got, lines, err := split(t, file, 0, int(block)+1)
		if _, ok := errors.AsType[*api.Problem](err); err != nil && !ok {
			t.Fatalf("%v is no problem", err)
		}
		if wantErr == nil && (err != nil || got != want || !slices.Equal(lines, wantLines)) {
			t.Fatalf("got %s on lines %v, %v; want %s on lines %v", got, lines, err, want, wantLines)
		}
	})
}
