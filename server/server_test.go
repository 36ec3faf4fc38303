package server_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
	"github.com/basindb/basin/server"
)

const path = "/v1/memories/m"

// serveMachine starts a server with a landscape that knows an idle and a busy state.
func serveMachine(t *testing.T) testbed.Caller {
	caller, _ := serve(t)
	testbed.Call[api.Memory](t, caller, "PUT", path, memtest.JSON(`{"kind":"landscape"}`))
	rows, random := []byte("Heat,load,note\n"), rand.New(rand.NewPCG(1, 1))
	for i := range 400 {
		rows = fmt.Appendf(rows, "%.2f,%.2f,fine\n", float64(20+60*(i%2))+random.NormFloat64(), float64(5+90*(i%2))+random.NormFloat64())
	}
	if learned := testbed.Call[api.Learned](t, caller, "POST", path+"/learn", memtest.CSV(string(rows))); learned.Learned != 400 || !slices.Equal(learned.Ignored, []string{"note"}) {
		t.Fatalf("got %+v", learned)
	}
	return caller
}

func recall(t *testing.T, caller testbed.Caller, query string, cues row.Body) (answers []api.LandscapeAnswer, unknown []string) {
	t.Helper()
	recalled := testbed.Call[api.Recalled](t, caller, "POST", path+"/recall"+query, cues)
	testbed.Check(t, json.Unmarshal(recalled.Answers, &answers))
	return answers, recalled.Unknown
}

func TestTheMainJob(t *testing.T) {
	caller := serveMachine(t)
	answers, unknown := recall(t, caller, "", memtest.JSON(`{"id":"007","heat":20,"load":5} {"load":95,"colour":1} {"heat":900,"load":-900}`))
	idle, busy, odd := answers[0], answers[1], answers[2]
	if idle.ID != "007" || *idle.Attractor == *busy.Attractor || odd.Attractor != nil || *idle.Novelty > 0.9 || *odd.Novelty < 0.99 ||
		math.Abs(busy.Filled["Heat"].Number-80) > 2 || !slices.Equal(unknown, []string{"colour"}) {
		t.Fatalf("got %+v, unknown %v", answers, unknown)
	}
	testbed.Call[api.Attractor](t, caller, "PATCH", fmt.Sprint(path, "/attractors/", *idle.Attractor), memtest.JSON(`{"name":"<idle>"}`))
	testbed.Call[api.SleepReport](t, caller, "POST", path+"/sleep", row.Body{})
	if answers, _ = recall(t, caller, "?delimiter=;&decimal=,", memtest.CSV("heat;load\n20,125;5")); answers[0].Name != "<idle>" {
		t.Errorf("got %+v", answers)
	}
	if page := testbed.Get[api.AttractorList](t, caller, path+"/attractors?limit=1&offset=1"); page.Total != 2 || len(page.Attractors) != 1 {
		t.Errorf("got %+v", page)
	}
	if m := testbed.Get[api.Memory](t, caller, path); m.Rows != 400 || m.LastSleep.IsZero() || !m.NextSleep.After(m.LastSleep) {
		t.Errorf("got %+v", m)
	}
}

func TestALongRecallKeepsItsOrder(t *testing.T) {
	caller, cues := serveMachine(t), "id,heat,load\n"
	for i := range 3000 {
		cues += fmt.Sprintf("%d,20,5\n", i)
	}
	answers, _ := recall(t, caller, "", memtest.CSV(cues))
	for i := range 3000 {
		if answers[i].ID != fmt.Sprint(i) {
			t.Fatalf("answer %d is that of row %s", i, answers[i].ID)
		}
	}
	if answers, _ = recall(t, caller, "", memtest.JSON("[]")); answers == nil || len(answers) > 0 {
		t.Errorf("no cues got %v", answers)
	}
}

func TestRefusalsSayWhyAndChangeNothing(t *testing.T) {
	caller := serveMachine(t)
	testbed.Call[api.Memory](t, caller, "PUT", "/v1/memories/r", memtest.JSON(`{"kind":"rules","target":"lable"}`))
	testbed.Call[api.Learned](t, caller, "POST", path+"/learn", memtest.JSON(`{"heat":21}`), "Idempotency-Key", "used")
	before := testbed.Get[api.Digest](t, caller, path+"/digest")
	for _, c := range []struct {
		request, body string
		header        []string
		want          string // status, code, line and field
		say           string
	}{
		{"POST m/learn", "{\"heat\":1}\n{\"heat\":2}\n{\"heat\":\"hot\"}", nil, "400 bad_row 3 heat", `"hot"`},
		{"POST m/learn", "heat,load\n1,2\n3,1e308", []string{"Content-Type", "text/csv; charset=utf-8"}, "400 bad_row 3 load", "range"},
		{"POST m/learn", `{"note":5}`, nil, "400 bad_row 1 note", "declare"},
		{"POST m/learn", ``, nil, "400 bad_request 0 ", "empty"},
		{"POST m/learn", `{"heat":22}`, []string{"Idempotency-Key", "used"}, "422 key_reused 0 ", "another body"},
		{"POST m/learn", `{"heat":22}`, []string{"Content-Type", "application/x-www-form-urlencoded"}, "415 unsupported_media_type 0 ", "text/csv"},
		{"POST m/learn", strings.Repeat(" ", server.MaxBodyBytes+1), nil, "413 too_large 0 ", "16 MiB"},
		{"POST m/learn?answer=true", `{"heat":22}`, nil, "400 bad_request 0 ", "answers"},
		{"POST m/recall?top=0", `{}`, nil, "400 bad_request 0 top", "1 to 100"},
		{"POST r/learn", `{"label":"a","x":1}`, nil, "400 nothing_to_learn 0 ", "lable"},
		{"POST nowhere/learn", `{}`, nil, "404 not_found 0 ", "PUT"},
		{"GET %ff", ``, nil, "404 not_found 0 ", "no memory"},
		{"GET m/learn", ``, nil, "405 method_not_allowed 0 ", "POST"},
		{"GET m/nonsense", ``, nil, "404 not_found 0 ", "api.yaml"},
		{"GET m/rules", ``, nil, "400 wrong_kind 0 ", "landscape"},
		{"GET m/attractors/99999", ``, nil, "404 not_found 0 ", "99999"},
		{"PATCH m/attractors/1", `{}`, nil, "400 bad_request 0 name", "name"},
		{"POST m/wander", `{"signs":"+x-"}`, nil, "400 bad_request 0 signs", "+ and -"},
		{"PUT m", `{"kind":"rules","target":"x"}`, nil, "409 conflict 0 kind", "exists"},
		{"PUT .hidden", `{"kind":"landscape"}`, nil, "400 bad_request 0 ", "name"},
		{"PUT n", `{}`, nil, "400 bad_settings 0 kind", "landscape"},
		{"PUT n", `{"kind":"landscape","sigmma":1}`, nil, "400 bad_settings 0 sigmma", "unknown"},
		{"PUT n", `{"kind":"landscape","side":9}`, nil, "400 bad_settings 0 side", "no setting"},
		{"PUT n", `{"kind":"landscape","window":"4"}`, nil, "400 bad_settings 0 window", "type"},
		{"PUT n", `{"kind":"landscape","sigma":-1}`, nil, "400 bad_settings 0 sigma", "sigma"},
		{"PUT n", `{"kind":"landscape","fields":{"a":"float"}}`, nil, "400 bad_settings 0 a", "number"},
		{"PUT n", `{"kind":"landscape","sleep":"nightly"}`, nil, "400 bad_settings 0 sleep", "cron"},
		{"PUT n", `{"kind":"rules"}`, nil, "400 bad_settings 0 target", "target"},
		{"PUT n", `{"kind":`, nil, "400 bad_settings 0 ", "JSON"},
		{"PATCH m", `{"sigma":2}`, nil, "400 bad_settings 0 sigma", "unknown"},
		{"PATCH m", `{"fields":{"heat":"vector"}}`, nil, "409 conflict 0 Heat", "learned"},
		{"PATCH r", `{"fields":{"lable":"ignore"}}`, nil, "400 bad_settings 0 fields", "target"},
	} {
		method, route, _ := strings.Cut(c.request, " ")
		reply, err := caller.Try(method, "/v1/memories/"+route, memtest.JSON(c.body), c.header...)
		testbed.Check(t, err)
		var p api.Problem
		testbed.Check(t, json.Unmarshal(reply.Body, &p))
		if got := fmt.Sprint(reply.Status, " ", p.Code, " ", p.Line, " ", p.Field); got != c.want || !strings.Contains(p.Detail, c.say) || p.Status != reply.Status {
			t.Errorf("%s %.60s:\n got %s: %s\nwant %s: %s", c.request, c.body, got, p.Detail, c.want, c.say)
		}
	}
	if after := testbed.Get[api.Digest](t, caller, path+"/digest"); after != before || len(testbed.Get[api.MemoryList](t, caller, "/v1/memories").Memories) != 2 {
		t.Error("a refused request changed something")
	}
}

// promise opens a request that announces a body, and sends as much of it as it is given.
func promise(t *testing.T, caller testbed.Caller, route string, announced int, sent []byte) *net.TCPConn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(caller.URL, "http://"))
	testbed.Check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %s/%s HTTP/1.1\r\nHost: basin\r\nAuthorization: Bearer %s\r\nContent-Type: text/csv\r\nContent-Length: %d\r\n\r\n%s",
		path, route, testbed.Key, announced, sent)
	testbed.Check(t, err)
	return conn.(*net.TCPConn)
}

// statusOn reads no more of a reply than its status.
func statusOn(t *testing.T, conn net.Conn) int {
	var status int
	_, err := fmt.Fscanf(conn, "HTTP/1.1 %d", &status)
	testbed.Check(t, err)
	return status
}

func TestABodyOverTheLimitIsRefusedHoweverItComes(t *testing.T) {
	caller := serveMachine(t)
	if status := statusOn(t, promise(t, caller, "learn", 1<<40, nil)); status != http.StatusRequestEntityTooLarge {
		t.Errorf("announced: %d", status)
	}
	unannounced := io.MultiReader(bytes.NewReader(make([]byte, server.MaxBodyBytes+1)))
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, caller.URL+path+"/learn", unannounced)
	testbed.Check(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + testbed.Key}, "Content-Type": {"text/csv"}}
	response, err := caller.Client.Do(request)
	testbed.Check(t, err)
	if _ = response.Body.Close(); response.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("chunked: %d", response.StatusCode)
	}
}

// blankRow returns a body of the given size that holds one row.
func blankRow(size int) row.Body {
	return row.Body{Data: append(bytes.Repeat([]byte(" "), size-len(`{"heat":20}`)), `{"heat":20}`...)}
}

func TestPromisedAndVanishedBodiesHoldNothingUp(t *testing.T) {
	caller, start := serveMachine(t), []byte("heat,load\n1,2\n")
	for range 64 {
		promise(t, caller, "learn", server.MaxBodyBytes, start)
	}
	vanished := promise(t, caller, "learn", 1000, start)
	testbed.Check(t, vanished.CloseWrite())
	if status := statusOn(t, vanished); status != http.StatusBadRequest {
		t.Errorf("half a body got %d", status)
	}
	testbed.Call[api.Learned](t, caller, "POST", path+"/learn?answers=true", blankRow(server.MaxBodyBytes))
	if rows := testbed.Get[api.Memory](t, caller, path).Rows; rows != 401 {
		t.Errorf("%d rows", rows)
	}
}

func TestStalledUploadsTurnOnlyTheirLikeAway(t *testing.T) {
	caller := serveMachine(t)
	for range 10 {
		promise(t, caller, "learn", server.MaxBodyBytes, blankRow(server.MaxBodyBytes-1).Data)
	}
	reply, err := caller.Try("POST", path+"/recall", blankRow(server.MaxBodyBytes))
	if err != nil || reply.Status != http.StatusTooManyRequests || reply.Header.Get("Retry-After") == "" {
		t.Errorf("got %d, %v", reply.Status, err)
	}
	recall(t, caller, "", blankRow(server.MaxBodyBytes/4))
}

// A short cue gets a long answer where a long name is filled in.
func TestUnreadAnswersAreBoundedAndTurnOnlyTheirLikeAway(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds hundreds of megabytes of answers")
	}
	caller, _ := serve(t)
	testbed.Call[api.Memory](t, caller, "PUT", path, memtest.JSON(`{"kind":"landscape"}`))
	wide := map[string]int{"heat": 1}
	for i := range 100 {
		wide[fmt.Sprintf("f%0249d", i)] = 1
	}
	testbed.Call[api.Learned](t, caller, "POST", path+"/learn", memtest.Rows(wide))
	cues := func(answerBytes int) []byte { return []byte("heat\n" + strings.Repeat("1\n", answerBytes/(100*255))) }
	ask := func(route string, body []byte) int { return statusOn(t, promise(t, caller, route, len(body), body)) }

	if status := ask("recall", cues(server.MaxAnswerBytes+1<<20)); status != http.StatusRequestEntityTooLarge {
		t.Errorf("too many answers got %d", status)
	}
	var statuses []int
	for range 4 {
		statuses = append(statuses, ask("recall", cues(server.MaxAnswerBytes-1<<20)))
	}
	if !slices.Equal(statuses, []int{200, 200, 429, 429}) {
		t.Errorf("with nobody reading, the largest recalls got %v", statuses)
	}
	recall(t, caller, "", blankRow(server.MaxBodyBytes/2))
	learned := testbed.Call[api.Learned](t, caller, "POST", path+"/learn?answers=true", memtest.CSV(string(cues(server.MaxAnswerBytes))))
	if !learned.Truncated || learned.Learned != server.MaxAnswerBytes/(100*255) {
		t.Errorf("learned %d, truncated: %v", learned.Learned, learned.Truncated)
	}
}
