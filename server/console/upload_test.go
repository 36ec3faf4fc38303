package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/testbed"
)

var channels = api.Settings{Kind: api.KindPathways, Fields: client.Fields{"note": api.FieldTypeIgnore}}

func (p *tab) upload(name, content string) {
	p.t.Helper()
	path := filepath.Join(p.t.TempDir(), name)
	testbed.Check(p.t, os.WriteFile(path, []byte(content), 0o600))
	p.see(".drop-zone", "")
	p.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
}

func (p *tab) digest(name string) string {
	digest, err := p.Memory(name).Digest(p.ctx)
	testbed.Check(p.t, err)
	return digest
}

func TestDroppingASmallFile(t *testing.T) {
	p := newTab(t)
	p.teach("m", landscape, 0, nil)
	p.open("")
	p.see("tbody tr", "m")
	p.run(fmt.Sprintf(`{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([%q], %q));
		document.querySelector("tbody tr").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
	}`, "x,y\n1,2\n3,"+markup+"\n", markup))
	p.see(".notice", "Line 3: ")
	p.see(".notice", markup)
	p.see("p", "No row was learned")

	good := "x,y," + markup + "\n1,2,a\n3,4,b\n,,c\n"
	p.upload("good.csv", good)
	p.see(".notice", "Learned 2 rows")
	p.see(".hint", "Skipped 1 row")
	p.see(".chip", markup)
	p.press("select", "Comma", "Comma")
	p.upload("again.csv", good)
	p.see(".hint", "did not count twice")
	p.press("button", "Learn it again", kb.Enter)
	p.see(".figures", "Rows4")
	p.fitsAPhone()
}

// Each file is above the limit of a body, and most of it is quoted text that looks like the ends of records.
func TestALargeFileIsLearnedInParts(t *testing.T) {
	const rows, badRow = 2200, 600
	csvNote := `"` + strings.Repeat("a;b \"\"é😀\"\";\r\nc;d;"+strings.Repeat("x", 1000), 8) + `"`
	jsonNote := `"` + strings.Repeat(`\\\"},{\"é😀\":[\n`+strings.Repeat("x", 1000), 8) + `\\"`
	csvRow := func(i int, level string) string {
		return fmt.Sprintf("c%d|c%d;%s;%s\r\n", i%5, i%7, strings.Replace(level, ".", ",", 1), csvNote)
	}
	jsonRow := func(i int, level string) string {
		return fmt.Sprintf("{\"items\": [\"c%d\", \"c%d\"], \"level\": %s, \"note\": %s},\n", i%5, i%7, level, jsonNote)
	}
	const titled = "Alerts as exported\r\n\r\n;;\r\nitems;level;note\r\n"
	plain := func(text string) (string, error) { return text, nil }

	p := newTab(t)
	p.teach("whole", channels, rows, func(i int) map[string]any {
		return map[string]any{"items": []string{fmt.Sprint("c", i%5), fmt.Sprint("c", i%7)}, "level": 0.5}
	})
	p.open("")
	for _, file := range []struct {
		name, head, tail string
		row              func(i int, level string) string
		encode           func(string) (string, error)
	}{
		{"titled.csv", titled, "", csvRow, plain},
		{"utf16.txt", "items;level;note\r\n", "", csvRow, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String},
		{"array.json", "[\n", "{}]", jsonRow, plain},
	} {
		content := func(badLevel string) (encoded string, badLine int) {
			text := []string{file.head}
			for i := range rows {
				text = append(text, file.row(i, "0.5"))
			}
			text[1+badRow] = file.row(badRow, badLevel)
			encoded, err := file.encode(strings.Join(text, "") + file.tail)
			if err != nil || len(encoded) <= 16<<20 {
				t.Fatalf("%s has %d bytes: %v", file.name, len(encoded), err)
			}
			return encoded, 1 + strings.Count(strings.Join(text[:1+badRow], ""), "\n")
		}
		p.teach(file.name, channels, 0, nil)
		p.visit(file.name + "/learn")
		p.see("h1", file.name)
		p.loseOneReply()

		bad, badLine := content("7.5")
		p.upload(file.name, bad)
		p.see(".notice", "Line "+humanize.Comma(int64(badLine))+": ")
		partly, err := p.Memory(file.name).Describe(p.ctx)
		if err != nil || partly.Rows == 0 || partly.Rows > badRow {
			t.Fatalf("%s: %d rows are learned: %v", file.name, partly.Rows, err)
		}
		p.see("p", "Learned "+humanize.Comma(partly.Rows)+" rows before this error")

		corrected, _ := content("0.5")
		p.upload(file.name, corrected)
		p.see(".notice", "Learned "+humanize.Comma(rows-partly.Rows)+" rows.")
		if p.digest(file.name) != p.digest("whole") {
			t.Errorf("%s did not teach the same as its rows do", file.name)
		}
	}
}

func TestStoppingAndCarryingOn(t *testing.T) {
	p, stopped := newTab(t), make(chan struct{})
	p.teach("m", channels, 0, nil)
	p.open("m/learn")
	p.setInterceptor(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/learn") {
			select {
			case <-stopped:
			case <-t.Context().Done():
			}
		}
		server.ServeHTTP(w, r)
	})
	p.upload("rows.ndjson", strings.Repeat(`{"a": 1, "b": 1, "note": "`+strings.Repeat("x", 17_000)+"\"}\n", 1000))
	p.see("progress", "")
	p.press("button", "Stop", kb.Enter)
	close(stopped)
	p.see(".notice", "Stopped after")
	p.press("button", "Carry on", kb.Enter)
	p.see(".notice", "Learned")
	p.see(".figures", "Rows1,000Size")
}

// loseOneReply lets the server carry out the next learn, and tells the page that it failed.
func (p *tab) loseOneReply() {
	var lost atomic.Bool
	p.setInterceptor(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/learn") && !lost.Swap(true) {
			w.WriteHeader(http.StatusBadGateway)
			w = httptest.NewRecorder()
		}
		server.ServeHTTP(w, r)
	})
}
