package row_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/row"
)

var (
	numeric   = row.Rules{Undeclared: row.Number}
	mixed     = row.Rules{Undeclared: row.Mixed}
	labelled  = row.Rules{Undeclared: row.Mixed, Declared: map[string]row.Type{"label": row.Category}, Required: "label"}
	intensity = row.Rules{Undeclared: row.Intensity}
)

func declared(fieldType row.Type) row.Rules {
	return row.Rules{Undeclared: row.Ignore, Declared: map[string]row.Type{"a": fieldType}, MaxList: 4}
}

// body takes text for JSON if it starts like it.
func body(text string) row.Body {
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		return row.Body{Data: []byte(text)}
	}
	return row.Body{Data: []byte(text), Format: row.CSV}
}

// spell writes rows as `a=1 b="text" c=<item> d=_; ...`, by way of their binary form. A skipped row starts with "~".
func spell(t testing.TB, batch *row.Batch) string {
	t.Helper()
	decoded, err := row.DecodeBatch(batch.Schema, batch.Bytes())
	if err != nil || decoded.Skipped != batch.Skipped {
		t.Fatalf("decoding: %v", err)
	}
	var rows []string
	for i := range decoded.Len() {
		r, teaches := decoded.Row(i, nil)
		var words []string
		if !teaches {
			words = append(words, "~")
		}
		for _, v := range r {
			words = append(words, batch.Schema.Fields[v.Field].Key+"="+map[row.Form]string{
				row.FormNumber: fmt.Sprint(v.Number), row.FormText: strconv.Quote(v.Text), row.FormItem: "<" + v.Text + ">", row.FormBlank: "_",
			}[v.Form])
		}
		rows = append(rows, strings.Join(words, " "))
	}
	return strings.Join(rows, "; ")
}

func TestTyping(t *testing.T) {
	for name, c := range map[string]struct {
		rules         row.Rules
		body          string
		want, ignored string
	}{
		"absent is not zero":     {numeric, `{"a":1,"b":2} {"a":1} {"a":null} {}`, "a=1 b=2; a=1; ~; ~", ""},
		"marks for missing":      {numeric, "a,b\n1,NA\n2,n/a\n3,NaN\n4,null\n5,?\n6,\n7,8", "a=1; a=2; a=3; a=4; a=5; a=6; a=7 b=8", ""},
		"text spells a number":   {numeric, `{"a":" 1.5e2 ","b":true,"c":"FALSE"}`, "a=150 b=1 c=0", ""},
		"objects flatten":        {numeric, `[{"pos":{"y":2,"x":{"Z":1}}}]`, "pos.x.z=1 pos.y=2", ""},
		"names fold":             {numeric, `{" Straße":1} {"STRASSE":2} {"e\u0301":3} {"É":4}`, "strasse=1; strasse=2; é=3; é=4", ""},
		"spaces fold":            {numeric, `{"a b":1} {"A  b":2} {"a\u00a0 b":3} {"a\tb":4}`, "a b=1; a b=2; a b=3; a b=4", ""},
		"a row of units":         {numeric, "a,b,c\nkg,m,x\n1,2,y", "~; a=1 b=2", "c"},
		"a band over the header": {labelled, "Details,,Values\na,b,label\nx,y,z\nx,y,z", `a="x" b="y" label="z"; a="x" b="y" label="z"`, ""},
		"curly quotes fold":      {numeric, `{"it’s–a":1} {"It's-a":2}`, "it's-a=1; it's-a=2", ""},
		"new fields go by name":  {numeric, `{"z":1} {"c":2,"z":3,"b":4}`, "z=1; z=3 b=4 c=2", ""},
		"lists of numbers":       {numeric, `{"a":[1,null]} {"a":"3|4"} {"a":"[5, 6]"} {"a":[]}`, "a=1 a=_; a=3 a=4; a=5 a=6; ~", ""},
		"a list first as text":   {numeric, "a,b\n1|2,x|y", "a=1 a=2", "b"},
		"text is left out":       {numeric, `{"a":1,"b":"x","c":["x"],"d":[{}]} {"a":2,"b":"NA"}`, "a=1; a=2", "b c d"},
		"bookkeeping":            {numeric, ",id,user_id,ts,created_at,day,a\n0,7,8,1700000000,1700000000123456789,2024-01-02,5", "a=5", "(unnamed) id user_id ts created_at day"},
		"a duration is learned":  {numeric, "time,price\n12.5,1700000000", "price=1.7e+09 time=12.5", ""},
		"declared bookkeeping":   {row.Rules{Declared: map[string]row.Type{"id": row.Number}}, "id\n7", "id=7", ""},
		"cell by cell":           {mixed, "a\n1\nmore\nNA\n12e999", `a=1; a="more"; ~; a="12e999"`, ""},
		"NA among categories":    {mixed, "a\nEU\nNA", `a="EU"; a="NA"`, ""},
		"dates among categories": {mixed, "a,b\nx,02/01/2024\nx,\"Jan 2, 2024\"\nx,2024-01-02T10:00:00+01:00\nx,2 Jan 24\nx,10:30 PM\nx,1.2.10", `a="x"; a="x"; a="x"; a="x"; a="x"; a="x" b="1.2.10"`, "b"},
		"codes are not parsed":   {mixed, `{"shop_id":"007"} {"shop_id":7}`, `shop_id="007"; shop_id="7"`, ""},
		"a list is tags":         {mixed, `{"a":["x", 1, null]}`, "a=<x> a=<1>", ""},
		"labels are not parsed":  {labelled, "label\n007\nNA", `label="007"; label="NA"`, ""},
		"no label, no new field": {labelled, `{"a":1} {"b":2,"label":"x"} {"b":3}`, `~; b=2 label="x"; ~ b=3`, ""},
		"tags":                   {declared(row.Tags), `{"a":"x | y"} {"a":[]}`, "a=<x> a=<y>; ~ a=_", ""},
		"items stay exact":       {declared(row.Items), `{"a":["A"," ","007"],"b":1}`, "a=<A> a=< > a=<007>", "b"},
		"words":                  {declared(row.Text), `{"a":"The cat,東京"}`, "a=<The> a=<cat> a=<東> a=<京>", ""},
		"bits":                   {declared(row.Bits), "a\n3|1\n0", "a=3 a=1; a=0", ""},
		"a vector":               {declared(row.Vector), "a\n\"[0, -1.5]\"\nNA\n1|0", "a=0 a=-1.5; ~; a=1 a=0", ""},
		"money and shares":       {mixed, "a\n$5\n-€1.5\n7 ₽\n($2)\n3-\n12.3%\n65+\n$\n5 kg", `a=5; a=-1.5; a=7; a=-2; a=-3; a=0.123; a="65+"; a="$"; a="5 kg"`, ""},
		"money in JSON":          {mixed, `{"a":"$1,234.50"} {"a":"1,234"} {"a":"1,5"}`, `a=1234.5; a="1,234"; a="1,5"`, ""},
		"spreadsheet errors":     {numeric, "a,b\n1,#DIV/0!\n2,3", "a=1; a=2 b=3", ""},
		"lists beside points":    {mixed, "a,b\n\"1,2\",1.5", `a="1,2" b=1.5`, ""},
		"lists of three":         {mixed, "a,b\n\"1,2\",1\n\"3,4,5\",2", `a="1,2" b=1; a="3,4,5" b=2`, ""},
		"a quote in a bare cell": {mixed, "a,b\n5\" disk,x\nz, \"x \"\"y\"\"\"", `a="5\" disk" b="x"; a="z" b="x \"y\""`, ""},
		"a shop named Total":     {mixed, "a,b\nx,4\ny,5\nTotal,6", `a="x" b=4; a="y" b=5; a="Total" b=6`, ""},
		"a row like its header":  {numeric, "0,1\n0,1", "0=0 1=1", ""},
		"intensities":            {intensity, `{"a":0.5,"b":true,"note":"x"}`, "a=0.5 b=1", "note"},
	} {
		t.Run(name, func(t *testing.T) {
			batch, err := row.NewSchema(c.rules, row.Known{}).ReadLessons(body(c.body))
			if err != nil {
				t.Fatal(err)
			}
			if got := spell(t, batch); got != c.want {
				t.Errorf("rows:\n got %s\nwant %s", got, c.want)
			}
			if got := strings.Join(batch.Omitted, " "); got != c.ignored {
				t.Errorf("ignored %q, want %q", got, c.ignored)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		rules      row.Rules
		body       string
		line       int
		field, say string
	}{
		"text after numbers":       {numeric, "a,b\n1,2\n\n3,x", 4, "b", `"x" is not a number`},
		"a number after text":      {numeric, "{\"a\":1,\"b\":\"x\"}\n{\"a\":1,\"b\":2}", 2, "b", "declare"},
		"infinity":                 {numeric, "a\n1\n-Inf", 3, "a", "out of range"},
		"infinity first":           {numeric, "a\nInf", 2, "a", "out of range"},
		"too large":                {numeric, `{"a":1e308}`, 1, "a", "out of range"},
		"hexadecimal":              {numeric, "a\n1\n0x1p2", 3, "a", "not a number"},
		"one line, many rows":      {numeric, `[{"a":1},{"a":2},{"a":"x"}]`, 1, "a", "row 3"},
		"an indented array":        {numeric, "[\n {\"a\":1},\n {\"a\":[1]}\n]", 3, "a", "list"},
		"another length":           {numeric, "{\"a\":[1,2]}\n{\"a\":[1]}", 2, "a", "1 numbers here and 2"},
		"a repeated key":           {numeric, `{"a":1,"A":2}`, 1, "a", "twice"},
		"a repeated column":        {numeric, "a,A\n1,2", 1, "a", "twice"},
		"a broken line":            {numeric, "{\"a\":1}\n{\"a\":\n{\"a\":2}", 2, "", "not valid JSON"},
		"an open array":            {numeric, `[{"a":1}`, 1, "", "not valid JSON"},
		"no object":                {numeric, `[[1,2]]`, 1, "", "object"},
		"a short row":              {numeric, "a,b\n1,2\n3\n4,5", 3, "b", "this row has 1"},
		"a long row":               {numeric, "a,b\n1,2,3", 2, "b", "this row has 3"},
		"a stray quote":            {mixed, "a,b\n1,2\n3,\"x\"y", 3, "", "quote"},
		"text after a quote":       {mixed, "a,b\n1,2\n5\" disk,\"x\"y", 3, "", "quote"},
		"an open quote":            {mixed, "a,b\n1,\"2\n3,4", 2, "", "never closes"},
		"both marks":               {mixed, "a;b\n1.5;x\n2;1,2", 3, "b", `"1,2" and "1.5"`},
		"a point among semicolons": {numeric, "a;b\n1.234;5", 2, "a", "decimal"},
		"a list among numbers":     {numeric, "a,b\n1.5,1\n2,\"1,2\"", 3, "b", "not a number"},
		"totals":                   {numeric, "town,a\nx,1\ny,2.5\nTotal,3.5\n,\n", 4, "town", "add up"},
		"totals as a label":        {labelled, "label;a\nx;1\ny;2,5\nSumme;3,5", 4, "label", "add up"},
		"a workbook":               {mixed, "PK\x03\x04\x00", 1, "", "workbook"},
		"Latin-1 after a mark":     {mixed, "\ufeffa\ncaf\xe9", 2, "", "UTF-8"},
		"no header":                {numeric, "1.5,2\n3,4", 1, "", "header"},
		"Latin-1":                  {mixed, "a\nx\ncaf\xe9", 3, "", "UTF-8"},
		"two separators":           {mixed, "a,b;c\nx,y;z", 1, "", "delimiter"},
		"an unclear mark":          {numeric, "a;b\n1,234;5", 2, "a", "decimal"},
		"deep objects":             {numeric, strings.Repeat(`{"a":`, 40) + "1" + strings.Repeat("}", 40), 1, "", "nest"},
		"a long name":              {numeric, `{"` + strings.Repeat("n", 300) + `":1}`, 1, "", "longer"},
		"a long list":              {declared(row.Items), "a\n1|2|3|4|5", 2, "a", "limit of 4"},
		"a long text":              {declared(row.Text), "a\none two three four five", 2, "a", "limit of 4"},
		"a holed vector":           {declared(row.Vector), `{"a":[1,null]}`, 1, "a", "missing"},
		"a zero vector":            {declared(row.Vector), `{"a":[0,0]}`, 1, "a", "direction"},
		"a bad bit":                {declared(row.Bits), `{"a":[1.5]}`, 1, "a", "bit"},
		"a list of labels":         {labelled, `{"label":["x"]}`, 1, "label", "tags"},
		"too intense":              {intensity, `{"a":2}`, 1, "a", "0 to 1"},
		"too many numbers":         {row.Rules{Undeclared: row.Number, MaxNumbers: 2}, `{"a":[1,2],"b":3}`, 1, "b", "takes 2"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := row.NewSchema(c.rules, row.Known{}).ReadLessons(body(c.body))
			problem, ok := errors.AsType[*api.Problem](err)
			if !ok || problem.Code != api.CodeBadRow || problem.Line != c.line || problem.Field != c.field || !strings.Contains(problem.Detail, c.say) {
				t.Errorf("got %#v, want line %d, field %q and %q", err, c.line, c.field, c.say)
			}
		})
	}
}

func TestFieldsAreBounded(t *testing.T) {
	var rows strings.Builder
	for i := range row.MaxFields + 1 {
		fmt.Fprintf(&rows, "{\"f%d\":1}\n", i)
	}
	_, err := row.NewSchema(numeric, row.Known{}).ReadLessons(body(rows.String()))
	if problem, ok := errors.AsType[*api.Problem](err); !ok || problem.Line != row.MaxFields+1 {
		t.Errorf("got %v", err)
	}
}

func TestCuesChangeNothing(t *testing.T) {
	empty := row.NewSchema(numeric, row.Known{})
	learned, err := empty.ReadLessons(body("A,note,ts\n1,x,1700000000"))
	if err != nil || len(empty.Fields) != 0 || learned.Schema.Fields[0].Name != "A" {
		t.Fatalf("%v; schemas %v and %v", err, empty.Fields, learned.Schema.Fields)
	}
	cues, err := learned.Schema.ReadCues(body(`{"a":2,"note":"y","ts":1,"typo":3} {"id":"007"}`))
	if err != nil {
		t.Fatal(err)
	}
	if got := spell(t, cues); got != "a=2; ~" || cues.Schema != learned.Schema || !slices.Equal(cues.Omitted, []string{"typo"}) || cues.ID(0) != "" || cues.ID(1) != "007" {
		t.Errorf("rows %s, unknown %v, ids %q and %q", got, cues.Omitted, cues.ID(0), cues.ID(1))
	}
}

func TestOneBodyLeavesNoTraceInTheNext(t *testing.T) {
	learned, _ := row.NewSchema(numeric, row.Known{}).ReadLessons(body(`{"a":1}`))
	for _, name := range []string{"Typo", "TYPO", " typo"} {
		for _, text := range []string{`{"a":1,"` + name + `":2}`, "a," + name + "\n1,2"} {
			cues, err := learned.Schema.ReadCues(body(text))
			if want := strings.TrimSpace(name); err != nil || !slices.Equal(cues.Omitted, []string{want}) || !slices.Equal(cues.Names, []string{"a", want}) {
				t.Fatalf("%s: %+v, %v", text, cues, err)
			}
			if _, err := learned.Schema.ReadLessons(body(`{"typo":1} {"a":"x"}`)); err == nil {
				t.Fatal("text was taken for a number")
			}
		}
	}
}

func TestALearnedFieldCanOnlyBeIgnored(t *testing.T) {
	learned, _ := row.NewSchema(mixed, row.Known{}).ReadLessons(body("a,b\n1,2"))
	if _, err := learned.Schema.Redeclare(declared(row.Code)); err == nil {
		t.Error("a learned field was given another type")
	}
	schema, err := learned.Schema.Redeclare(declared(row.Ignore))
	if err != nil {
		t.Fatal(err)
	}
	if batch, _ := schema.ReadLessons(body("a,b\n3,4")); spell(t, batch) != "b=4" {
		t.Errorf("got %s", spell(t, batch))
	}
}
