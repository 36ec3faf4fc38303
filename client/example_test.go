package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/consolidate"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/migrations"
	"github.com/basindb/basin/server"
)

// TestMain gives the examples a server.
func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "basin"))
	defer os.RemoveAll(dir) //nolint:errcheck // only temporary files
	store := must(migrations.Open(dir, testbed.Quiet))
	defer store.Close()
	memories := must(engine.Open(store, subject.Kinds, testbed.Quiet))
	defer memories.Close()
	web := httptest.NewServer(must(server.New(store, memories, consolidate.New(memories, store, testbed.Quiet), testbed.Key, testbed.Quiet)))
	defer web.Close()
	must(0, errors.Join(os.Setenv("BASIN_URL", web.URL), os.Setenv("BASIN_KEY", testbed.Key)))
	m.Run()
}

func Example() {
	type payment struct {
		Payee    string  `json:"payee"`
		Amount   float64 `json:"amount"`
		Category string  `json:"category,omitempty"`
	}
	ctx := context.Background()
	c, err := client.New(os.Getenv("BASIN_URL"), os.Getenv("BASIN_KEY"))
	if err != nil {
		panic(err)
	}
	spending := c.Rules("spending")
	if _, err := spending.Create(ctx, client.RulesSettings{Target: "category"}); err != nil {
		panic(err)
	}
	if _, err := spending.Learn(ctx, client.Values(
		payment{"Corner Grocer", 31.20, "Groceries"}, payment{"City Rail", 2.90, "Travel"},
		payment{"Corner Grocer", 18.75, "Groceries"}, payment{"City Rail", 5.80, "Travel"},
	)); err != nil {
		panic(err)
	}
	recalled, err := spending.Recall(ctx, client.Values(payment{Payee: "City Rail", Amount: 3.10}))
	if err != nil {
		panic(err)
	}
	fmt.Println(recalled.Answers[0].Label.Text)
	// Output: Travel
}

func ExampleWriter() {
	ctx := context.Background()
	c, err := client.New(os.Getenv("BASIN_URL"), os.Getenv("BASIN_KEY"))
	if err != nil {
		panic(err)
	}
	visits := c.Concepts("visits")
	if _, err := visits.Create(ctx, client.ConceptsSettings{}); err != nil {
		panic(err)
	}
	w := visits.Writer(ctx)
	for range 100 {
		if err := w.Write(map[string][]string{"items": {"/home", "/search"}}); err != nil {
			panic(err)
		}
	}
	if _, err := w.Flush(); err != nil {
		panic(err)
	}
	for tree, err := range visits.Trees(ctx, "/home", 1) {
		if err != nil {
			panic(err)
		}
		fmt.Println(tree.Item, tree.Count, tree.Children[0].Item)
	}
	// Output: /home 100 /search
}

func Example_problems() {
	ctx := context.Background()
	c, err := client.New(os.Getenv("BASIN_URL"), os.Getenv("BASIN_KEY"))
	if err != nil {
		panic(err)
	}
	machines := c.Landscape("machines")
	if _, err := machines.Create(ctx, client.LandscapeSettings{}); err != nil {
		panic(err)
	}
	_, err = machines.Learn(ctx, client.CSV([]byte("heat\n21.5\nwarm\n")))
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		fmt.Println(problem.Code, problem.Line, problem.Field)
	}
	// Output: bad_row 3 heat
}
