//go:build linux

package compare

import (
	"bytes"
	"context"
	"io"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/client"
	"github.com/basindb/basin/internal/dataset"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

// listed is the most entries that a listing is asked for: one page.
const listed = 2000

// use is a memory on a server, with the rows that its features are timed on.
type use struct {
	server
	subject.Subject
	rows, explained []subject.Record
}

// followed names a second memory like the subject's, for learning with answers.
func (u use) followed() string { return u.Name + "-followed" }

// calls are the features that an interface offers, with their input made ready. One that it lacks is nil.
type calls struct{ learn, learnWithAnswers, recall, explain, list, sleep, backup func() }

// interfaces are the ways to reach a server.
var interfaces = []struct {
	name    string
	prepare func(use) calls
}{
	{"HTTP, CSV", overHTTP(asCSV)},
	{"HTTP, NDJSON", overHTTP(subject.NDJSON)},
	{"HTTP, JSON array", overHTTP(asArray)},
	{"SDK, maps", throughSDK},
	{"CLI, CSV file", throughCLI},
}

func asCSV(records []subject.Record) row.Body {
	var header []string
	for _, record := range records {
		for _, cell := range record {
			if !slices.Contains(header, cell.Name) {
				header = append(header, cell.Name)
			}
		}
	}
	lines := make([][]string, len(records))
	for i, record := range records {
		lines[i] = make([]string, len(header))
		for _, cell := range record {
			lines[i][slices.Index(header, cell.Name)] = cell.Text + strings.Join(cell.List, "|")
		}
	}
	return dataset.CSV(header, lines)
}

func asArray(records []subject.Record) row.Body {
	objects := bytes.ReplaceAll(bytes.TrimSpace(subject.NDJSON(records).Data), []byte("\n"), []byte(","))
	return row.Body{Data: slices.Concat([]byte("["), objects, []byte("]"))}
}

var listings = map[api.Kind][]string{
	api.KindLandscape: {"/attractors", "/dents"},
	api.KindRules:     {"/rules"},
	api.KindConcepts:  {"/concepts", "/trees"},
}

func overHTTP(spell func([]subject.Record) row.Body) func(use) calls {
	return func(u use) calls {
		path, rows, explained := memoryPath(u.Name), batches(u.rows, spell), batches(u.explained, spell)
		return calls{
			learn:            func() { u.post(path+"/learn", rows...) },
			learnWithAnswers: func() { u.post(memoryPath(u.followed())+"/learn?answers=true", rows...) },
			recall:           func() { u.post(path+"/recall", rows...) },
			explain:          func() { u.post(path+"/recall?explain=true", explained...) },
			sleep:            func() { u.post(path+"/sleep", row.Body{}) },
			backup:           func() { u.request(http.MethodGet, "/v1/backup", row.Body{}) },
			list: func() {
				if u.Settings.Kind == api.KindPathways {
					u.request(http.MethodGet, path+"/pathways", row.Body{})
				}
				for _, route := range listings[u.Settings.Kind] {
					u.request(http.MethodGet, path+route+"?limit="+strconv.Itoa(listed), row.Body{})
				}
			},
		}
	}
}

func throughSDK(u use) calls {
	const treeDepth = 2
	c, err := client.New(u.URL, testbed.Key)
	testbed.Check(u.run, err)
	ctx := u.run.Context()
	var sdk calls
	switch u.Settings.Kind {
	case api.KindLandscape:
		m := c.Landscape(u.Name)
		sdk = typedCalls(ctx, u, m.Typed, c.Landscape(u.followed()).Typed)
		sdk.list = func() { collect(u, m.Attractors(ctx)); collect(u, m.Dents(ctx)) }
	case api.KindRules:
		m := c.Rules(u.Name)
		sdk = typedCalls(ctx, u, m.Typed, c.Rules(u.followed()).Typed)
		sdk.list = func() { collect(u, m.Rules(ctx)) }
	case api.KindConcepts:
		m := c.Concepts(u.Name)
		sdk = typedCalls(ctx, u, m.Typed, c.Concepts(u.followed()).Typed)
		sdk.list = func() { collect(u, m.Concepts(ctx)); collect(u, m.Trees(ctx, "", treeDepth)) }
	case api.KindPathways:
		m := c.Pathways(u.Name)
		sdk = typedCalls(ctx, u, m.Typed, c.Pathways(u.followed()).Typed)
		sdk.list = func() { u.check(m.Grid(ctx)) }
	}
	sdk.backup = func() {
		backup, err := c.Backup(ctx)
		testbed.Check(u.run, err)
		defer backup.Close()
		u.check(io.Copy(io.Discard, backup))
	}
	return sdk
}

// check drops a result that was only made to be timed.
func (u use) check(_ any, err error) { testbed.Check(u.run, err) }

func collect[Entry any](u use, list iter.Seq2[Entry, error]) { u.check(client.Collect(list, listed)) }

// typedCalls send maps and get typed answers, so their times include the SDK's encoding and decoding.
func typedCalls[Answer any](ctx context.Context, u use, m, followed client.Typed[Answer]) calls {
	asMaps := func(records []subject.Record) (maps []map[string]any) {
		testbed.Check(u.run, json.Unmarshal(asArray(records).Data, &maps))
		return maps
	}
	each := func(maps []map[string]any, send func(client.Rows)) func() {
		return func() {
			for batch := range slices.Chunk(maps, batchRows) {
				send(client.Values(batch...))
			}
		}
	}
	rows := asMaps(u.rows)
	return calls{
		learn:            each(rows, func(r client.Rows) { u.check(m.Learn(ctx, r)) }),
		learnWithAnswers: each(rows, func(r client.Rows) { u.check(followed.LearnAndAnswer(ctx, r)) }),
		recall:           each(rows, func(r client.Rows) { u.check(m.Recall(ctx, r)) }),
		explain:          each(asMaps(u.explained), func(r client.Rows) { u.check(m.Recall(ctx, r, client.Explain())) }),
		sleep:            func() { u.check(m.Sleep(ctx)) },
	}
}

func throughCLI(u use) calls {
	dir := u.run.TempDir()
	file := func(name string, records []subject.Record) string {
		path := filepath.Join(dir, name)
		testbed.Check(u.run, os.WriteFile(path, asCSV(records).Data, 0o600))
		return path
	}
	command := func(args ...string) func() {
		return func() {
			var complaint strings.Builder
			cmd := child(u.run.Binary, append(args, "--url", u.URL, "--data", dir)...)
			if cmd.Stderr = &complaint; cmd.Run() != nil {
				u.run.Fatalf("basin %s: %s", strings.Join(args, " "), &complaint)
			}
		}
	}
	rows := file("rows.csv", u.rows)
	return calls{
		learn:   command("learn", u.Name, rows, "--no-sleep"),
		recall:  command("recall", u.Name, rows, "--format", "csv"),
		explain: command("recall", u.Name, file("explained.csv", u.explained), "--explain", "--format", "json"),
		list:    command("show", u.Name, "--top", strconv.Itoa(listed)),
		sleep:   command("sleep", u.Name),
		backup:  command("backup", filepath.Join(dir, "backup.basin")),
	}
}
