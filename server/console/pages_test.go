package console_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/demo"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/server/console"
)

var landscape = api.Settings{Kind: api.KindLandscape}

func TestSigningInAndOut(t *testing.T) {
	p := newTab(t)
	key, err := p.CreateKey(p.ctx, api.KeyRequest{Role: api.RoleRead})
	testbed.Check(t, err)
	p.do(chromedp.Navigate(console.Link(p.URL(), key.Key)))
	p.see(".empty", "No memories yet")
	p.until(`location.hash === "#/" && localStorage.length === 0 && document.cookie === ""`)
	if history, err := chromedp.Run(p.ctx, chromedp.NavigationEntries()); err != nil || strings.Contains(history.Entries[len(history.Entries)-1].URL, key.Key) {
		t.Errorf("the key is still in the history: %v", err)
	}
	p.do(chromedp.Reload())
	p.press("button", "New memory", kb.Enter)
	p.enter("Name", "m"+kb.Enter)
	p.see("dialog .notice", "role write")

	testbed.Check(t, p.RevokeKey(p.ctx, key.ID))
	p.visit("m")
	p.see(".sign-in .notice", "revoked")
	p.fitsAPhone()
	p.enter("paste a key", testbed.Key+kb.Enter)
	p.see(".empty", "No such memory")
	p.press("button", "Sign out", kb.Enter)
	p.see("h1", "Sign in")
	p.until("sessionStorage.length === 0")
}

func TestCreatingListingAndSleeping(t *testing.T) {
	p := newTab(t)
	p.open("")
	p.press("button", "New memory", kb.Enter)
	p.press("input[value=rules]", "", " ")
	p.enter("Name", "script.js")
	p.enter("Target", markup)
	p.enter("Sleep", markup+kb.Enter)
	p.see("dialog .notice", "sleep")
	p.enter("Sleep", "off"+kb.Enter)
	p.see("pre", markup)
	p.press(".tabs a", "Rules", kb.Enter)
	p.see(".empty", "Nothing learned yet")

	p.teach("script.js", api.Settings{Kind: api.KindRules, Target: markup}, 50, func(i int) map[string]any { return map[string]any{markup: i % 2, "x": i % 2} })
	p.press(".tabs a", "Details", kb.Enter)
	p.see("dd", markup)
	p.press(".tabs a", "Sleep", kb.Enter)
	p.see(".empty", "No sleep yet")
	p.press("button", "Sleep now", kb.Enter)
	p.see(".notice", "Slept")
	p.see(".chart text", "50 rows")
	p.see(".figures", "just now")
	p.fitsAPhone()
	p.press("a", "Memories", kb.Enter)
	p.see("tr", "script.jsrules50")
	p.see("tr", "readyjust nowoff")
	p.fitsAPhone()
}

func TestADamagedMemoryAndALostServer(t *testing.T) {
	p := newTab(t)
	p.open("")
	p.setInterceptor(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	p.visit("m")
	p.see(".empty", "Basin did not answer")
	p.setInterceptor(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprintf(w, `{"name":"m","kind":"rules","state":"damaged","damage":%q,"rows":0,"size":{"elements":0,"bytes":0},"settings":{},"fields":[]}`, markup)
	})
	p.press("button", "Try again", kb.Enter)
	p.see(".notice", markup)
	p.see("pre", "basin repair")
}

func TestTheLandscapeMap(t *testing.T) {
	p, random := newTab(t), rand.New(rand.NewPCG(1, 1))
	p.teach("m", landscape, 900, func(i int) map[string]any {
		near := func(centre int) float64 { return float64(centre) + random.NormFloat64() }
		return map[string]any{markup: near(20 * (i % 3)), "__proto__": near(40 - 20*(i%3)), "heat": near(100 + 20*(i%3)), "steady": 0.123456789}
	})
	p.open("m")
	p.see(".map", "component 1")
	p.press(".naming input", "", markup[:20]+kb.Enter)
	p.click(element(".attractor", markup[:20])+`?.querySelector("circle")`, 3)
	p.see(".verdict strong", markup[:20])
	p.until(`document.querySelector(".trail")?.getTotalLength() > 1`)
	p.until(`new Set(document.querySelector("canvas").getContext("2d").getImageData(0, 0, 600, 300).data).size > 100`)

	p.enter("heat", "9000"+kb.Enter)
	p.see(".verdict", "No basin")
	p.see(".shares", "heat usually")
	p.enter("heat", markup+kb.Enter)
	p.see(".notice", markup)

	// On two fields, the middle of the map is the middle blob, and the memory fills in the other fields.
	p.press("select", "Principal", "heat")
	p.see(".map", "heat →")
	p.click(element(".map", ""), 150)
	p.see(".verdict", "No basin")
	p.press(".map", "", strings.Repeat(kb.ArrowLeft, 9)+kb.Enter)
	p.see(".verdict", "with 300 rows")
	p.see(".facts", "steady0.1235")
	p.fitsAPhone()
}

func TestLandscapesOfOtherShapes(t *testing.T) {
	p, random := newTab(t), rand.New(rand.NewPCG(1, 1))
	note := func(i int) map[string]any {
		return map[string]any{"pitch": float64(400+80*(i%2)) + random.NormFloat64(), "voice": "alto"}
	}
	p.teach("curve", landscape, 200, note)
	p.teach("sigma", api.Settings{Kind: api.KindLandscape, Sigma: 5}, 200, note)
	p.teach("window", api.Settings{Kind: api.KindLandscape, Window: 3, Stream: "voice"}, 200, note)
	p.teach("one-row", landscape, 1, func(int) map[string]any { return map[string]any{"a": 0, "b": 2, "c": 3} })
	p.teach("vector", api.Settings{Kind: api.KindLandscape, Fields: client.Fields{"e": api.FieldTypeVector}}, 200, func(i int) map[string]any {
		vector := make([]float64, 32)
		for j := range vector {
			vector[j] = random.NormFloat64() / 20
		}
		vector[i%3]++
		return map[string]any{"e": vector}
	})
	p.open("")
	const settled, answered = "with ", "Settles in" // the well of one row is too small to hit
	for name, verdict := range map[string]string{"curve": settled, "sigma": settled, "window": settled, "vector": settled, "one-row": answered} {
		p.visit(name)
		p.see("h1", name)
		p.click(element(".attractor circle", ""), 0)
		p.see(".verdict", verdict)
		p.until(`document.querySelector(".ball") && !document.querySelector(".map").innerHTML.includes("NaN")`)
	}
}

func TestTheRulesPage(t *testing.T) {
	p := newTab(t)
	p.teach("m", api.Settings{Kind: api.KindRules, Target: "label"}, 3000, func(i int) map[string]any {
		return map[string]any{markup: fmt.Sprintf("<i>%d</i>", i%30), "label": fmt.Sprint(markup, i%30), "noise": i % 7}
	})
	p.open("m")
	p.see(".card", "Baseline")
	p.press("button", "Next", kb.Enter)
	p.see(".pager", "16–30 of")
	p.press("input[type=search]", "", "<I>17<")
	p.until(`document.querySelector("tbody tr") && [...document.querySelectorAll("tbody tr")].every((row) => row.textContent.includes("<i>17</i>"))`)
	p.press("input[type=search]", "", "?")
	p.see(".hint", "Nothing matches")

	p.enter(markup, "<i>4</i>"+kb.Enter)
	p.see(".verdict strong", markup+"4")
	p.see(".reasons", "<i>4</i>")
	p.press("button", "Use JSON", kb.Enter)
	p.press("textarea", "", `{"<b>": 1}`+kb.Tab+kb.Enter)
	p.see(".notice", "Not known to this memory: <b>")
	p.fitsAPhone()
}

func TestTheConceptsPage(t *testing.T) {
	p := newTab(t)
	visits := [][]string{{markup, "a&b=c", "cart", "pay"}, {markup, "a&b=c", "cart", "pay"}, {"help", markup}}
	p.teach("m", api.Settings{Kind: api.KindConcepts}, 300, func(i int) map[string]any { return map[string]any{"items": visits[i%3]} })
	p.teach("words", api.Settings{Kind: api.KindConcepts, Ordered: new(false)}, 60, func(i int) map[string]any {
		return map[string]any{"text": []string{"tea milk sugar", "gin tonic"}[i%2]}
	})
	p.open("m")
	p.see("td .chip", markup)
	p.see(".root", markup)
	p.press("summary", "cart", kb.Enter)
	p.see(".below .below .node", "pay")
	p.press(".menu button", "a&b=c", kb.Enter)
	p.see(".root", "a&b=c")
	p.press("input[type=search]", "", "<none>"+kb.Enter)
	p.see(".hint", "No tree starts with “<none>”")

	p.enter("Add to the cue", markup+kb.Enter)
	p.see(".shares li:first-child", "a&b=c")
	p.press(".shares button", "a&b=c", kb.Enter)
	p.see(".shares li:first-child", "cart")
	p.see(".reasons", "cart→pay")
	p.fitsAPhone()

	// The demo's visits have slept, which has linked some branches to other trees.
	clicks := demo.Exhibits[slices.IndexFunc(demo.Exhibits, func(e demo.Exhibit) bool { return e.Settings.Kind == api.KindConcepts })]
	testbed.Check(t, clicks.Teach(p.ctx, p.Client))
	p.visit(clicks.Name)
	p.see("h1", clicks.Name)
	p.until(`(document.querySelectorAll("details").forEach((branch) => (branch.open = true)), document.querySelector(".below > .link"))`)
	p.run(`window.linked = document.querySelector(".below > .link").textContent.replace("goes on as ", "").split(" → ")`)
	p.press(".below > .link", "", kb.Enter)
	p.until(`document.activeElement.matches(".root") && document.activeElement.firstChild.textContent === linked[0]`)

	p.visit("words")
	p.see("h2", "What goes with it?")
	p.enter("Add to the cue", "Gin"+kb.Enter)
	p.see(".shares li:first-child", "tonic")
}

func TestThePathwaysPage(t *testing.T) {
	p := newTab(t)
	rows := []map[string]any{{"items": []string{markup, "partner"}}, {"cpu": 1, "host": "<b>"}}
	p.teach("m", api.Settings{Kind: api.KindPathways, Fields: client.Fields{"host": api.FieldTypeCategory}}, 300, func(i int) map[string]any { return rows[i%2] })
	p.open("m")
	for _, pair := range [][2]string{{"partner", markup}, {"cpu", "host=<b>"}, {"host=<b>", "cpu"}} {
		p.press("button.chip", pair[0], kb.Enter)
		p.see(".shares", pair[1])
		p.see(".port.reached", pair[1])
	}
	p.click(element(".port", markup)+`?.querySelector("circle")`, 0)
	p.see(".shares", "partner")
	p.until(`document.querySelector(".pulse").getTotalLength() > 0`)
	p.press("div.grid", "", kb.ArrowRight+kb.Enter)
	p.until(`!document.querySelector(".verdict").textContent.includes("<img") && document.querySelector(".shares")`)
	p.fitsAPhone()
}
