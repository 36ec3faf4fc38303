package console_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/consolidate"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/server"
	"github.com/basindb/basin/server/console"
)

// markup would make an element, and run a script, wherever it was not kept as text.
const markup = `<img src=x onerror=alert(1)>`

// patience is how long a page may take to show something on a busy machine.
const patience = time.Minute

var stopBrowser = func() {}

func TestMain(m *testing.M) {
	code := m.Run()
	stopBrowser()
	os.Exit(code)
}

// browser starts the one Chromium that the tests share.
var browser = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ := chromedp.NewContext(allocator)
	stopBrowser = func() {
		_ = chromedp.Cancel(ctx) // stop ends it in any case
		stop()
	}
	return ctx, chromedp.Do(ctx)
})

// interceptor stands in front of the server.
type interceptor func(w http.ResponseWriter, r *http.Request, server http.Handler)

// tab is a browser's tab and a server of its own. Any failure, and any error on the page, fails the test.
type tab struct {
	*client.Client
	t         testing.TB
	ctx       context.Context
	intercept atomic.Pointer[interceptor]
}

func newTab(t testing.TB) *tab {
	if _, err := exec.LookPath("chromium"); err != nil {
		testbed.Lacking(t, "chromium on the PATH")
	}
	shared, err := browser()
	testbed.Check(t, err)
	bed := testbed.Open(t, t.TempDir(), subject.Kinds...)
	handler, err := server.New(bed.Store, bed.Engine, consolidate.New(bed.Engine, bed.Store, testbed.Quiet), testbed.Key, testbed.Quiet)
	testbed.Check(t, err)

	p := &tab{t: t}
	p.setInterceptor(func(w http.ResponseWriter, r *http.Request, server http.Handler) { server.ServeHTTP(w, r) })
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.RequestURI+r.Referer(), testbed.Key) {
			t.Errorf("the key is in the address or the referrer of %s", r.URL.Path)
		}
		(*p.intercept.Load())(w, r, handler)
	}))
	t.Cleanup(web.Close)
	p.Client, err = client.New(web.URL, testbed.Key)
	testbed.Check(t, err)

	var closeTab func()
	p.ctx, closeTab = chromedp.NewContext(shared)
	messages := chromedp.Console(p.ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for message, err := range messages {
			if err == nil && message.Source != "network" && (message.Type == "error" || message.Type == chromedp.ConsoleException) {
				t.Errorf("the page reports: %s (%s:%d)", message.Text, message.URL, message.Line+1)
			}
		}
	})
	t.Cleanup(watching.Wait)
	t.Cleanup(closeTab)
	return p
}

func (p *tab) setInterceptor(intercept interceptor) { p.intercept.Store(&intercept) }

// teach creates a memory, and teaches it what the function writes for each of so many rows.
func (p *tab) teach(name string, settings api.Settings, rows int, row func(i int) map[string]any) {
	p.t.Helper()
	_, err := p.Memory(name).Create(p.ctx, settings)
	testbed.Check(p.t, err)
	writer := p.Memory(name).Writer(p.ctx)
	for i := range rows {
		testbed.Check(p.t, writer.Write(row(i)))
	}
	_, err = writer.Flush()
	testbed.Check(p.t, err)
}

func (p *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	testbed.Check(p.t, chromedp.Do(ctx, actions...))
}

// open signs in by a link, and goes to a page.
func (p *tab) open(page string) {
	p.t.Helper()
	p.do(chromedp.Navigate(console.Link(p.URL(), testbed.Key)))
	p.see("h1", "Memories")
	p.visit(page)
}

func (p *tab) visit(page string) { p.run(fmt.Sprintf("location.hash = %q", "/"+page)) }

func (p *tab) run(script string) {
	p.t.Helper()
	p.do(chromedp.Evaluate[chromedp.Void](script))
}

// until waits for a JavaScript expression to be true.
func (p *tab) until(condition string) {
	p.t.Helper()
	for start := time.Now(); ; time.Sleep(25 * time.Millisecond) {
		if met, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")); met {
			return
		} else if time.Since(start) > patience {
			text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			p.t.Fatalf("never true: %s (%v). The page says:\n%s", condition, err, text)
		}
	}
}

// element is JavaScript for the first match of a selector that holds the text.
func element(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q))", selector, text)
}

// see waits for a match of the selector that holds the text, and checks that no text has become markup.
func (p *tab) see(selector, text string) {
	p.t.Helper()
	p.until(element(selector, text) + ` && !document.querySelector("main img")`)
}

// press sends keys to an element, as the keyboard would.
func (p *tab) press(selector, text, keys string) {
	p.t.Helper()
	p.see(selector, text)
	p.run(element(selector, text) + ".focus()")
	p.do(chromedp.KeyEvent(keys))
}

// enter types over the value of the input with a label, and then any further keys.
func (p *tab) enter(label, keys string) {
	p.t.Helper()
	p.see("label > span", label)
	p.run("{ const input = " + element("label > span", label) + ".nextSibling; input.focus(); input.select() }")
	p.do(chromedp.KeyEvent(keys))
}

// click clicks with the mouse, a number of pixels to the right of an element's middle.
func (p *tab) click(element string, right int) {
	p.t.Helper()
	p.until(element)
	at, err := chromedp.Run(p.ctx, chromedp.Evaluate[[2]float64](
		"{ const box = "+element+".getBoundingClientRect(); [box.x + box.width / 2 + "+strconv.Itoa(right)+", box.y + box.height / 2] }"))
	testbed.Check(p.t, err)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// fitsAPhone checks that the page does not scroll sideways at a phone's width.
func (p *tab) fitsAPhone() {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(360, 740))
	p.until("innerWidth === 360 && document.documentElement.scrollWidth <= 360")
	p.do(chromedp.EmulateViewport(1280, 900))
}
