package display_test

import (
	"strings"
	"testing"

	"github.com/basindb/basin/internal/display"
)

func TestCellsStayText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-2+3": "'-2+3", "@x": "'@x", "\t=x": "'\t=x", "\n=x": "'\n=x", "＝x": "'＝x", "\r=x": `\r=x`,
		"-1.5": "-1.5", "-1,5e-3": "-1,5e-3", "-$12": "-$12", "a=b": "a=b", "two\nlines": "two\nlines", "": "",
	} {
		if got := display.Cell(text); got != want {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
}

func TestControlsAreSpelledOut(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\x7f\u202e\n👨\u200d💻"
	if got, want := display.Line(hostile+"\x9b"), `a\x1b[2J\u009b\x7f\u202e\n`+"👨\u200d💻\ufffd"; got != want {
		t.Errorf("got %q", got)
	}
	var out strings.Builder
	if err := display.JSON(&out, hostile); err != nil || out.String() != `"a\u001b[2J\u009b\u007f\u202e\n`+"👨\u200d💻\"\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestTablesLineUpInAnyScript(t *testing.T) {
	var table display.Table
	var out strings.Builder
	table.Add("town", "n")
	table.Add(display.Shorten("東京都新宿区", 8), "1")
	table.Add("e\u0301\t", "")
	if err := table.Flush(&out); err != nil || out.String() != "town     n\n東京都…  1\ne\u0301\\t\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
