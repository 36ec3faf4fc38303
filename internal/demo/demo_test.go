package demo_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/consolidate"
	"github.com/basindb/basin/internal/demo"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/server"
)

// serve starts a server that calls wrote after each request that is not a GET.
func serve(t *testing.T, wrote func()) *client.Client {
	bed := testbed.Open(t, t.TempDir(), subject.Kinds...)
	handler, err := server.New(bed.Store, bed.Engine, consolidate.New(bed.Engine, bed.Store, testbed.Quiet), testbed.Key, testbed.Quiet)
	testbed.Check(t, err)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler.ServeHTTP(w, r); r.Method != http.MethodGet {
			wrote()
		}
	}))
	t.Cleanup(web.Close)
	c, err := client.New(web.URL, testbed.Key)
	testbed.Check(t, err)
	return c
}

func digest(t *testing.T, memory client.Memory) string {
	digest, err := memory.Digest(t.Context())
	testbed.Check(t, err)
	return digest
}

func TestEachKindGivesItsAnswer(t *testing.T) {
	c, ctx := serve(t, func() {}), t.Context()
	for _, exhibit := range demo.Exhibits {
		testbed.Check(t, exhibit.Teach(ctx, c))
	}
	cues := func(text string) client.Rows { return client.JSON([]byte(text)) }

	var names []string
	for attractor, err := range c.Landscape("demo-pump").Attractors(ctx) {
		testbed.Check(t, err)
		if attractor.Share > 0.01 {
			names = append(names, attractor.Name)
		}
	}
	if slices.Sort(names); !slices.Equal(names, []string{"blocked filter", "cruising", "full load", "idle", "worn bearing"}) {
		t.Errorf("the pump's states are %q", names)
	}
	bank, err := c.Rules("demo-bank").Recall(ctx, cues(`{"payee":"Northway Fuel Leeds","amount":4.2} {"payee":"Northway Fuel Leeds","amount":62}`))
	if err != nil || bank.Answers[0].Candidates[0].Label.String() != "Snacks" || bank.Answers[1].Candidates[0].Label.String() != "Fuel" {
		t.Errorf("got %+v, %v", bank, err)
	}
	clicks, err := c.Concepts("demo-clicks").Recall(ctx, cues(`{"items":"newsletter|product|cart"} {"items":"search|product|cart"}`))
	if err != nil || clicks.Answers[0].Next[0].Item != "coupon" || clicks.Answers[1].Next[0].Item != "checkout" {
		t.Errorf("got %+v, %v", clicks, err)
	}
	alerts, err := c.Pathways("demo-alerts").Recall(ctx, cues(`{"items":"disk_full"}`))
	if err != nil || len(alerts.Answers[0].Responses) != 3 || alerts.Answers[0].Responses[0].Channel != "db_slow" {
		t.Errorf("got %+v, %v", alerts, err)
	}
}

func TestAnInterruptedDemoEndsAsAnUnbrokenOneDoes(t *testing.T) {
	exhibit, unbroken := demo.Exhibits[2], serve(t, func() {})
	testbed.Check(t, exhibit.Teach(t.Context(), unbroken))

	// Each run ends before it hears of its second write. Its first is the request that creates the memory.
	writes := make(chan func(), 2)
	c := serve(t, func() { (<-writes)() })
	for run := 0; ; run++ {
		ctx, interrupt := context.WithCancel(t.Context())
		writes <- func() {}
		writes <- interrupt
		err := exhibit.Teach(ctx, c)
		if interrupt(); err == nil && run > 2 {
			break
		} else if !errors.Is(err, context.Canceled) || run > 20 {
			t.Fatalf("run %d: %v", run, err)
		}
	}
	if digest(t, c.Memory(exhibit.Name)) != digest(t, unbroken.Memory(exhibit.Name)) {
		t.Error("the memories differ")
	}
}

func TestAUsersMemoryOfTheSameNameIsLeftAlone(t *testing.T) {
	c := serve(t, func() {})
	for i, exhibit := range demo.Exhibits {
		settings := exhibit.Settings // even the very same
		if i == 1 {
			settings = api.Settings{Kind: api.KindConcepts}
		}
		_, err := c.Memory(exhibit.Name).Create(t.Context(), settings)
		testbed.Check(t, err)
		refusal := exhibit.Teach(t.Context(), c)
		after, err := c.Memory(exhibit.Name).Describe(t.Context())
		if err != nil || !errors.Is(refusal, demo.ErrNotOurs) || after.Rows != 0 || !after.LastSleep.IsZero() || len(after.Settings.Fields) > 0 {
			t.Errorf("%s: %v, and then %+v, %v", exhibit.Name, refusal, after, err)
		}
	}
}
