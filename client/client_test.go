package client_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/basindb/basin"
	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/consolidate"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/server"
)

// proxy stands between a client and a real server.
type proxy func(w http.ResponseWriter, r *http.Request, server http.Handler)

func direct(w http.ResponseWriter, r *http.Request, server http.Handler) { server.ServeHTTP(w, r) }

func serve(t *testing.T, between proxy, options ...client.Option) *client.Client {
	bed := testbed.Open(t, t.TempDir(), subject.Kinds...)
	handler := must(server.New(bed.Store, bed.Engine, consolidate.New(bed.Engine, bed.Store, testbed.Quiet), testbed.Key, testbed.Quiet))
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { between(w, r, handler) }))
	t.Cleanup(web.Close)
	return must(client.New(web.URL+"/", testbed.Key, options...))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(t *testing.T, what string, holds bool) {
	t.Helper()
	if !holds {
		t.Errorf("expected %s", what)
	}
}

func problemOf(err error) api.Problem {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		return *problem
	}
	return api.Problem{}
}

func rowsOf(name string, from, to int) client.Rows {
	for _, s := range subject.All {
		if s.Name == name {
			return client.JSON(subject.NDJSON(s.Records(1, from, to)).Data)
		}
	}
	panic(name)
}

func TestEveryOperationHasAMethod(t *testing.T) {
	document := must(openapi3.NewLoader().LoadFromData(basin.Spec))
	document.Servers = nil
	router := must(legacy.NewRouter(document))
	var called sync.Map
	c := serve(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if route, _, err := router.FindRoute(r); err == nil {
			called.Store(route.Operation.OperationID, true)
		}
		server.ServeHTTP(w, r)
	})
	useLandscape(t, c)
	useOtherKinds(t, c)
	useServer(t, c)
	for _, path := range document.Paths.Map() {
		for _, operation := range path.Operations() {
			_, ok := called.Load(operation.OperationID)
			expect(t, "a call of "+operation.OperationID, ok)
		}
	}
}

func useLandscape(t *testing.T, c *client.Client) {
	ctx, m := t.Context(), c.Landscape("machines")
	expect(t, "the settings", must(m.Create(ctx, client.LandscapeSettings{HalfLife: 5000, Sleep: "off"})).Settings.HalfLife == 5000)
	expect(t, "no fading", must(m.Change(ctx, api.SettingsChange{HalfLife: new(0.0)})).Settings.HalfLife == 0)
	expect(t, "every answer", len(must(m.LearnAndAnswer(ctx, rowsOf("landscape", 0, 400))).Answers) == 400)
	must(m.Sleep(ctx))
	expect(t, "one sleep", len(must(client.Collect(m.Sleeps(ctx), 0))) == 1)
	expect(t, "every dent, over several pages", len(must(client.Collect(m.Dents(ctx), 0))) == max(101, must(m.Describe(ctx)).Size.Elements))

	recalled := must(m.Recall(ctx, client.CSV([]byte("heat;colour\n20,125;red")).WithDialect(';', ',')))
	id := *recalled.Answers[0].Attractor
	expect(t, "an unknown field", len(recalled.Unknown) == 1)
	must(m.NameAttractor(ctx, id, "idle"))
	expect(t, "the name", must(m.Attractor(ctx, id)).Name == "idle")
	expect(t, "two attractors", len(must(client.Collect(m.Attractors(ctx), 2))) == 2)
	expect(t, "a walk", len(must(m.Wander(ctx, api.Wander{Steps: 5})).Path) == 5)
	expect(t, "a digest", must(m.Digest(ctx)) != "")

	_, err := c.Rules("machines").Recall(ctx, client.Values(map[string]int{"heat": 20}))
	expect(t, "the wrong kind to be refused", problemOf(err).Code == api.CodeWrongKind)
	_, err = m.Learn(ctx, client.CSV([]byte("heat\n1\nwarm")))
	problem := problemOf(err)
	expect(t, "the bad row, said once", problem.Status == 400 && problem.Line == 3 && problem.Field == "heat" && strings.Count(err.Error(), "line 3") == 1)
	testbed.Check(t, m.Delete(ctx))
	_, err = client.Collect(m.Dents(ctx), 0)
	expect(t, "no memory", problemOf(err).Code == api.CodeNotFound)
}

func useOtherKinds(t *testing.T, c *client.Client) {
	ctx, rules, concepts, pathways := t.Context(), c.Rules("r"), c.Concepts("c"), c.Pathways("p")
	must(rules.Create(ctx, client.RulesSettings{Target: "label"}))
	must(rules.Learn(ctx, rowsOf("rules", 0, 300)))
	answer := must(rules.Recall(ctx, rowsOf("rules", 1, 2), client.Top(2), client.Explain())).Answers[0]
	expect(t, "an explained label", len(answer.Candidates) == 2 && answer.Because != nil)
	expect(t, "rules", must(client.Collect(rules.Rules(ctx), 0)) != nil)

	expect(t, "sets", !*must(concepts.Create(ctx, client.ConceptsSettings{Unordered: true})).Settings.Ordered)
	must(concepts.Learn(ctx, rowsOf("concepts", 0, 300)))
	expect(t, "concepts", must(client.Collect(concepts.Concepts(ctx), 0)) != nil)
	expect(t, "one tree", len(must(client.Collect(concepts.Trees(ctx, "page1", 1), 0))) == 1)

	must(pathways.Create(ctx, client.PathwaysSettings{Side: 8}))
	expect(t, "no rows to be no error", must(pathways.Learn(ctx, client.Values[int]())).Learned == 0)
	expect(t, "the grid", must(pathways.Grid(ctx)).Side == 8)
}

func useServer(t *testing.T, c *client.Client) {
	ctx := t.Context()
	testbed.Check(t, c.Health(ctx))
	expect(t, "the contract", string(must(c.Contract(ctx))) == string(basin.Spec))
	expect(t, "metrics", strings.Contains(string(must(c.Metrics(ctx))), "basin_"))
	backup := must(c.Backup(ctx))
	defer backup.Close()
	expect(t, "every memory in the backup", must(engine.VerifyBackup(backup)) == len(must(c.Memories(ctx))))
	must(io.Copy(io.Discard, backup))

	key := must(c.CreateKey(ctx, api.KeyRequest{Role: api.RoleRead}))
	expect(t, "one key", len(must(c.Keys(ctx))) == 1)
	testbed.Check(t, c.RevokeKey(ctx, key.ID))
	_, err := must(client.New(c.URL(), key.Key)).Memories(ctx)
	expect(t, "a revoked key", problemOf(err).Code == api.CodeUnauthorized)
}

func TestTheSDKCompilesNoServer(t *testing.T) {
	imports := string(must(exec.Command("go", "list", "-deps", ".").Output()))
	expect(t, "the list to have api", strings.Contains(imports, "basin/api\n"))
	for _, unwanted := range []string{"labstack", "badger", "bbolt", "basin/server", "basin/engine"} {
		expect(t, "no "+unwanted, !strings.Contains(imports, unwanted))
	}
}

func TestBadURLsAreRefused(t *testing.T) {
	for _, url := range []string{"", "localhost:7411", "ftp://example.test", "http://user:secret@example.test", "http://example.test/?a"} {
		_, err := client.New(url, "key")
		expect(t, "a refusal of "+url, err != nil && !strings.Contains(err.Error(), "secret"))
	}
}
