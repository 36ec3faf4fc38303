package client_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/testbed"
)

// dropReply lets the server do its work, and then breaks the connection.
func dropReply(_ http.ResponseWriter, r *http.Request, server http.Handler) {
	server.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func cutReply(w http.ResponseWriter, r *http.Request, server http.Handler) {
	server.ServeHTTP(httptest.NewRecorder(), r)
	_, _ = io.WriteString(w, `{"lea`)
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

func answer(status int, body string, headers ...string) proxy {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		if headers != nil {
			w.Header().Set(headers[0], headers[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// inTurn takes the POST requests through each of the proxies in turn, over and over, and counts them.
func inTurn(posts *atomic.Int32, proxies ...proxy) proxy {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodPost {
			server.ServeHTTP(w, r)
			return
		}
		proxies[int(posts.Add(1)-1)%len(proxies)](w, r, server)
	}
}

func TestLostRepliesTeachNoRowTwice(t *testing.T) {
	var posts atomic.Int32
	busy := answer(http.StatusTooManyRequests, `{"code":"overloaded"}`)
	lossy := inTurn(&posts, dropReply, direct, cutReply, dropReply, direct, busy, answer(http.StatusServiceUnavailable, "down"), direct)
	var digests []string
	for _, between := range []proxy{direct, lossy} {
		m := serve(t, between).Landscape("m")
		must(m.Create(t.Context(), client.LandscapeSettings{}))
		for i := range 9 {
			learned := must(m.Learn(t.Context(), rowsOf("sigma", 10*i, 10*i+10)))
			expect(t, "the first counts", learned.Learned == 10)
		}
		expect(t, "90 rows", must(m.Describe(t.Context())).Rows == 90)
		digests = append(digests, must(m.Digest(t.Context())))
	}
	expect(t, "the same state after 24 requests", digests[0] == digests[1] && posts.Load() == 24)
}

func TestMissingAnswersAreErrors(t *testing.T) {
	var posts atomic.Int32
	m := serve(t, inTurn(&posts, dropReply, direct, answer(http.StatusOK, `{"learned":2,"truncated":true,"answers":[{}]}`))).Landscape("m")
	must(m.Create(t.Context(), client.LandscapeSettings{}))
	got, err := m.LearnAndAnswer(t.Context(), rowsOf("sigma", 0, 2))
	expect(t, "lost answers", errors.Is(err, client.ErrAnswersLost) && got.Learned == 2 && got.Answers == nil)
	got, err = m.LearnAndAnswer(t.Context(), rowsOf("sigma", 0, 2))
	expect(t, "truncated answers", errors.Is(err, client.ErrAnswersTruncated) && got.Learned == 2 && len(got.Answers) == 1)
}

func TestWhatIsUnsafeToRepeatIsNotRepeated(t *testing.T) {
	var posts atomic.Int32
	c := serve(t, inTurn(&posts, answer(http.StatusTooManyRequests, "", "Retry-After", "0"), dropReply))
	must(c.Landscape("m").Create(t.Context(), client.LandscapeSettings{}))
	_, err := c.Memory("m").Sleep(t.Context())
	expect(t, "one sleep, in doubt", errors.Is(err, client.ErrOutcomeUnknown) && len(must(client.Collect(c.Memory("m").Sleeps(t.Context()), 0))) == 1)
	_, err = c.CreateKey(t.Context(), api.KeyRequest{Role: api.RoleRead})
	expect(t, "one key, in doubt", errors.Is(err, client.ErrOutcomeUnknown) && len(must(c.Keys(t.Context()))) == 1)
}

func TestRetriesEnd(t *testing.T) {
	var posts atomic.Int32
	_, err := serve(t, inTurn(&posts, answer(http.StatusTooManyRequests, "", "Retry-After", "60"))).Memory("m").Learn(t.Context(), client.Values[int]())
	expect(t, "no wait beyond the window", posts.Load() == 1 && problemOf(err).Status == http.StatusTooManyRequests && !errors.Is(err, client.ErrOutcomeUnknown))

	_, err = serve(t, dropReply, client.WithRetryWindow(100*time.Millisecond)).Memory("m").Learn(t.Context(), client.Values[int]())
	expect(t, "an unknown outcome", errors.Is(err, client.ErrOutcomeUnknown))

	ctx, cancel := context.WithCancel(t.Context())
	_, err = serve(t, func(http.ResponseWriter, *http.Request, http.Handler) { cancel(); panic(http.ErrAbortHandler) }).Memories(ctx)
	expect(t, "the context's error", errors.Is(err, context.Canceled) && !errors.Is(err, client.ErrOutcomeUnknown))

	gone := httptest.NewServer(nil)
	gone.Close()
	_, err = must(client.New(gone.URL, "key", client.WithRetryWindow(0))).Memory("m").Sleep(t.Context())
	expect(t, "a refused connection to be certain", err != nil && !errors.Is(err, client.ErrOutcomeUnknown))
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was asked") }))
	defer other.Close()
	_, err := serve(t, answer(http.StatusTemporaryRedirect, "", "Location", other.URL), client.WithHTTPClient(&http.Client{})).Memories(t.Context())
	expect(t, "the redirect to be named", strings.Contains(problemOf(err).Detail, other.URL))
}

func TestAWriterBatchesAndKeepsCount(t *testing.T) {
	type reading struct {
		X    any    `json:"x"`
		Note string `json:"note"`
	}
	const writers, each = 4, 1000
	var posts atomic.Int32
	m := serve(t, inTurn(&posts, direct, dropReply)).Landscape("m")
	must(m.Create(t.Context(), client.LandscapeSettings{}))
	w := m.Writer(t.Context())
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			for i := range each {
				expect(t, "no error", w.Write(reading{i % 3, strings.Repeat("n", 1000)}) == nil)
			}
		})
	}
	all.Wait()
	total := must(w.Flush())
	expect(t, "each row once", total.Learned == writers*each && must(m.Describe(t.Context())).Rows == writers*each && len(total.Ignored) == 1)
	expect(t, "batches", posts.Load() < writers*each/2)

	expect(t, "a refusal of what is no row", w.Write([]int{1}) != nil)
	testbed.Check(t, w.Write(reading{X: "warm"}))
	total, err := w.Flush()
	expect(t, "the bad row's number", problemOf(err).Line == writers*each+1 && total.Learned == writers*each)
	expect(t, "the failure to last", errors.Is(w.Write(reading{X: 1}), err))
}
