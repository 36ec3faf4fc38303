package console_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/testbed"
)

// BenchmarkFullMemories times how long each kind's page takes to show a full memory, and then to answer a key press.
func BenchmarkFullMemories(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	blobs := func(dimensions int) func(int) map[string]any {
		return func(i int) map[string]any {
			vector := make([]float32, dimensions)
			for j := range vector {
				vector[j] = float32(random.NormFloat64() / 40)
			}
			vector[i%min(20, dimensions)]++
			return map[string]any{"e": vector}
		}
	}
	for _, full := range []struct {
		name     string
		settings api.Settings
		rows     int
		row      func(int) map[string]any
		shown    string
		control  string
		keys     string
		answered string
	}{
		{"landscape-5", landscape, 1535, blobs(5), ".attractor", ".map", kb.Enter, ".verdict"},
		{"landscape-768", api.Settings{Kind: api.KindLandscape, Fields: client.Fields{"e": api.FieldTypeVector}}, 1535, blobs(768), ".attractor", ".map", kb.Enter, ".verdict"},
		{"rules", api.Settings{Kind: api.KindRules, Target: "label"}, 20_000, func(int) map[string]any {
			label, words := random.IntN(50), ""
			for range 10 {
				words += fmt.Sprintf("w%dx%d ", label, random.IntN(100))
			}
			return map[string]any{"subject": words, "label": fmt.Sprint("c", label)}
		}, "tbody tr", "input[type=search]", "?", ".pager[hidden]"},
		{"concepts", api.Settings{Kind: api.KindConcepts}, 60_000, func(int) map[string]any {
			return map[string]any{"items": fmt.Sprintf("start|w%d|w%d|w%d|w%d", random.IntN(300), random.IntN(3000), random.IntN(30_000), random.IntN(100_000))}
		}, ".node", ".shares button", kb.Enter, ".reasons"},
		{"pathways", api.Settings{Kind: api.KindPathways, Side: 64}, 40_000, func(int) map[string]any {
			group := random.IntN(1200)
			return map[string]any{"items": []string{fmt.Sprint("a", group), fmt.Sprint("b", group), fmt.Sprint("c", group)}}
		}, ".port", "button.chip", kb.Enter, ".verdict"},
	} {
		b.Run(full.name, func(b *testing.B) {
			p := newTab(b)
			p.teach("m", full.settings, full.rows, full.row)
			described, err := p.Memory("m").Describe(p.ctx)
			testbed.Check(b, err)
			rules, _ := client.Collect(p.Rules("m").Rules(p.ctx), 0) // none for another kind
			p.open("")
			var showing, answering time.Duration
			for b.Loop() {
				start := time.Now()
				p.visit("m")
				p.see(full.shown, "")
				p.painted()
				showing += time.Since(start)
				start = time.Now()
				p.press(full.control, "", full.keys)
				p.see(full.answered, "")
				p.painted()
				answering += time.Since(start)
				p.visit("")
				p.see("h1", "Memories")
			}
			b.Logf("%d elements, %d rules, and %v", described.Size.Elements, len(rules), described.Counts)
			b.ReportMetric(float64(showing.Milliseconds())/float64(b.N), "ms/page")
			b.ReportMetric(float64(answering.Milliseconds())/float64(b.N), "ms/answer")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func (p *tab) painted() {
	p.do(chromedp.Evaluate[chromedp.Void]("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))", chromedp.EvalAwaitPromise))
}
