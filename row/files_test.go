package row_test

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/row"
)

const cleanFile = "town,temp,sales\nOslo,1.5,1234.5\nКиїв,-0.25,\nNew York,1.125,12000\n"

func savedFiles() map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(cleanFile, ",", "\t"))
	return map[string]string{
		"byte-order mark":              "\ufeff" + cleanFile,
		"UTF-16 with tabs":             utf16,
		"CRLF":                         strings.ReplaceAll(cleanFile, "\n", "\r\n"),
		"CR":                           strings.ReplaceAll(cleanFile, "\n", "\r"),
		"semicolons":                   strings.ReplaceAll(cleanFile, ",", ";"),
		"pipes":                        strings.ReplaceAll(cleanFile, ",", "|"),
		"separator hint":               "sep=;\r\n" + strings.ReplaceAll(cleanFile, ",", ";"),
		"spaces":                       strings.ReplaceAll(cleanFile, ",", " , "),
		"trailing separators":          strings.ReplaceAll(cleanFile, "\n", ",\n"),
		"empty lines":                  "\n \n" + strings.ReplaceAll(cleanFile, "\n", "\n\n  \n"),
		"a title":                      "Weather report\n\n" + cleanFile,
		"padded titles":                "\"Weather, 2024\",,\n,,\nby Ann,,\n" + cleanFile,
		"a title with commas":          "Weather, sales, and more\n" + strings.ReplaceAll(cleanFile, ",", ";"),
		"a title as wide as the table": "Weather, Oslo, 2024\n\n" + cleanFile,
		"a shorter title":              "Weather, 2024\n" + cleanFile,
		"comments":                     "# by Ann, Bo, Cy\n# today\n" + cleanFile,
		"joined files":                 strings.Replace(cleanFile, "New", "\ufeff\"Town\",temp,sales\nNew", 1),
		"money and shares":             "town,temp,sales\nOslo,150%,\"$1,234.50\"\nКиїв,(25%),\nNew York,112.5 %,１２０００\n",
		"other letter case":            strings.Replace(cleanFile, "town,temp", " TOWN,Temp ", 1),
		"decimal commas":               "town;temp;sales\nOslo;1,5;1.234,5\nКиїв;−0,25;\nNew York;1,125;12.000\n",
		"quoted commas":                "town,temp,sales\nOslo,\"1,5\",\"1 234,5\"\nКиїв,\"-0,25\",\nNew York,\"1,125\",12000\n",
		"thousands":                    "town,temp,sales\nOslo,1.5,\"1,234.5\"\nКиїв,-.25,\nNew York,+1.125,\"12,000\"\n",
		"NDJSON":                       "\ufeff" + `{"sales":1234.5,"temp":1.5,"town":"Oslo"}` + "\r\n\r\n" + `{"town":"Київ","temp":"-0.25"}{"town":"New\u0020York","temp":1.125,"sales":12e3}`,
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	schema := row.NewSchema(mixed, row.Known{})
	clean, _ := schema.ReadLessons(body(cleanFile))
	for name, file := range savedFiles() {
		b := body(file)
		if name == "NDJSON" {
			b.Format = row.JSON
		}
		if batch, err := schema.ReadLessons(b); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got, want := spell(t, batch), spell(t, clean); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestOneColumnFiles(t *testing.T) {
	for _, c := range []struct {
		rules row.Rules
		body  row.Body
		want  string
	}{
		{numeric, body("a\n1|2\n3|4"), "a=1 a=2; a=3 a=4"},
		{numeric, body("Readings\n\na\n1\n2"), "a=1; a=2"},
		{numeric, body("# exported today\na\n1\n2"), "a=1; a=2"},
		{numeric, body("Readings, hourly\na\n1\n2"), "a=1; a=2"},
		{numeric, body("a\n1,5\n2,25"), "a=1.5; a=2.25"},
		{numeric, body("a\n" + strings.Repeat("NA\n", 50) + "1,5"), strings.Repeat("~; ", 50) + "a=1.5"},
		{declared(row.Text), body("A\n\na\nx, y\nz, w"), "a=<a>; a=<x> a=<y>; a=<z> a=<w>"},
		{declared(row.Items), body("a\nx|y\nz|w"), "a=<x> a=<y>; a=<z> a=<w>"},
		{numeric, row.Body{Data: []byte("a\n1,5\n1.000"), Format: row.CSV, Delimiter: ';', Decimal: ','}, "a=1.5; a=1000"},
	} {
		if batch, err := row.NewSchema(c.rules, row.Known{}).ReadLessons(c.body); err != nil {
			t.Errorf("%q: %v", c.body.Data, err)
		} else if got := spell(t, batch); got != c.want {
			t.Errorf("%q: got %s, want %s", c.body.Data, got, c.want)
		}
	}
}

func TestNumbersAreReadAsStrconvReadsThem(t *testing.T) {
	var random exact.Stream
	cells := []string{"a"}
	for range 100_000 {
		cells = append(cells, strconv.FormatFloat((random.Float64()-0.5)*math.Pow10(random.IntN(32)-10), 'f', random.IntN(31)-1, 64))
	}
	// Halfway between two floats and just beyond, and the edges of a uint64.
	cells = append(cells, "9007199254740993", "9007199254740993.001", "4503599627370497.5", "9999999999999999999", "18446744073709551616.5", "-0.000", "-.5", "5.")
	batch, err := row.NewSchema(numeric, row.Known{}).ReadLessons(body(strings.Join(cells, "\n")))
	if err != nil || batch.Len() != len(cells)-1 {
		t.Fatal(err)
	}
	for i, cell := range cells[1:] {
		want, _ := strconv.ParseFloat(cell, 64)
		if r, _ := batch.Row(i, nil); r[0].Number != want {
			t.Fatalf("%s was read as %v", cell, r[0].Number)
		}
	}
}

// FuzzRead checks that any body gives either a problem, or rows that keep the promises made to the kinds.
func FuzzRead(f *testing.F) {
	for _, file := range savedFiles() {
		f.Add([]byte(file), true)
	}
	f.Add([]byte(`[{"a":[1,null],"n":{"x":"1|2"},"id":1},{"v":[1,2],"b":[3],"t":"x y"}]`), false)
	declarations := map[string]row.Type{"v": row.Vector, "b": row.Bits, "t": row.Text, "n": row.Number, "i": row.Items, "c": row.Code}
	f.Fuzz(func(t *testing.T, data []byte, csv bool) {
		b := row.Body{Data: data}
		if csv {
			b.Format = row.CSV
		}
		for _, undeclared := range []row.Type{row.Number, row.Mixed, row.Intensity} {
			schema := row.NewSchema(row.Rules{Undeclared: undeclared, Declared: declarations}, row.Known{})
			batch, err := schema.ReadLessons(b)
			if err != nil {
				if _, ok := errors.AsType[*api.Problem](err); !ok {
					t.Fatalf("%v is no problem", err)
				}
				continue
			}
			again, err := schema.ReadLessons(b) // by a reader that has been used
			if err != nil || spell(t, again) != spell(t, batch) || !slices.Equal(again.Omitted, batch.Omitted) {
				t.Fatalf("a second reading differs: %v", err)
			}
			for i := range batch.Len() {
				r, _ := batch.Row(i, nil)
				checkRow(t, batch.Schema, r)
			}
		}
	})
}

func checkRow(t *testing.T, schema *row.Schema, r row.Row) {
	values := map[int32]int{}
	for i, v := range r {
		if values[v.Field]++; i > 0 && v.Field < r[i-1].Field || !(math.Abs(v.Number) <= row.MaxMagnitude) {
			t.Fatalf("bad value in %v", r)
		}
	}
	for index, n := range values {
		if f := schema.Fields[index]; (f.Type == row.Number || f.Type == row.Vector) && n != max(1, f.Width) {
			t.Fatalf("%d values of %v", n, f)
		}
	}
}

// FuzzDecodeBatch checks that no bytes make the decoder panic, or yield a field that the schema lacks.
func FuzzDecodeBatch(f *testing.F) {
	clean, _ := row.NewSchema(mixed, row.Known{}).ReadLessons(body(cleanFile))
	f.Add(clean.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if batch, err := row.DecodeBatch(clean.Schema, data); err == nil {
			spell(t, batch)
		}
	})
}

// Split at commas, the lines within the long cells would pass for more rows than the file has.
func TestLongCellsDoNotHideTheDelimiter(t *testing.T) {
	file := "a;note\n" + strings.Repeat("1,5;\""+strings.Repeat("one, two\n", 800)+"\"\n", 20)
	if batch, err := row.NewSchema(numeric, row.Known{}).ReadLessons(body(file)); err != nil || spell(t, batch) != strings.Repeat("a=1.5; ", 19)+"a=1.5" {
		t.Errorf("got %v", err)
	}
}
