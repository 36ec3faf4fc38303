// Package killrun kills a busy server again and again, and holds what it comes back with against a run that nothing disturbed.
package killrun

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

// maxUptime is the longest that the server lives between two kills: some requests of each client.
const maxUptime = 250 * time.Millisecond

// step is one request, and the state of the memory after it.
type step struct {
	name, method, route string
	body                row.Body
	after               state
}

type state struct {
	exists bool
	rows   int64
	digest string
}

// client takes one memory round and round a cycle: create, learn and sleep, delete.
type client struct {
	path  string
	cycle []step
	next  int // the first step that has not been acknowledged
}

func newClient(s subject.Subject) *client {
	c := &client{path: "/v1/memories/" + s.Name}
	s.Settings.Sleep = "off"
	c.cycle = []step{{name: "create", method: http.MethodPut, body: testbed.Value(s.Settings)}}
	from := 0
	for i, rows := range []int{1, 200, 3, 150, 1, 300, 40, 2, 200, 1} {
		c.cycle = append(c.cycle, step{name: "learn", method: http.MethodPost, route: "/learn", body: subject.NDJSON(s.Records(1, from, from+rows))})
		if from += rows; i%4 == 3 {
			c.cycle = append(c.cycle, step{name: "sleep", method: http.MethodPost, route: "/sleep"})
		}
	}
	c.cycle = append(c.cycle, step{name: "delete", method: http.MethodDelete})
	return c
}

// advance sends the next request, and says whether it was acknowledged.
func (c *client) advance(t testing.TB, server testbed.Caller) bool {
	s := c.cycle[c.next]
	reply, err := server.Try(s.method, c.path+s.route, s.body, "Idempotency-Key", strconv.Itoa(c.next))
	if err != nil {
		return false
	}
	if reply.Status >= http.StatusMultipleChoices {
		t.Errorf("%s %s: %s", s.name, c.path, reply.Body)
		return false
	}
	c.next = (c.next + 1) % len(c.cycle)
	return true
}

func (c *client) observe(t testing.TB, server testbed.Caller) state {
	reply, err := server.Try(http.MethodGet, c.path, row.Body{})
	if testbed.Check(t, err); reply.Status == http.StatusNotFound {
		return state{}
	}
	var m api.Memory
	testbed.Check(t, json.Unmarshal(reply.Body, &m))
	return state{true, m.Rows, testbed.Get[api.Digest](t, server, c.path+"/digest").Digest}
}

// resume checks that the request in flight was carried out whole or not at all, and names the case.
func (c *client) resume(t testing.TB, server testbed.Caller) string {
	inFlight, acknowledged := c.cycle[c.next], c.cycle[(c.next+len(c.cycle)-1)%len(c.cycle)]
	switch found := c.observe(t, server); found {
	case acknowledged.after:
		return inFlight.name + "-undone"
	case inFlight.after:
		if inFlight.name != "learn" { // which is sent again, and must then count once
			c.next = (c.next + 1) % len(c.cycle)
		}
		return inFlight.name + "-done"
	default:
		t.Fatalf("%s, killed in step %d (%s), is %+v: neither %+v nor %+v", c.path, c.next, inFlight.name, found, acknowledged.after, inFlight.after)
		return ""
	}
}

// Run kills the binary so many times while a client of each kind works, and counts what the kills interrupted.
func Run(t testing.TB, binary string, kills int) map[string]int {
	var clients []*client
	calm := testbed.Serve(t, binary, t.TempDir())
	for _, s := range subject.All {
		if s.Name == string(s.Settings.Kind) {
			c := newClient(s)
			for i := range c.cycle {
				if !c.advance(t, calm.Caller) {
					t.Fatal("the undisturbed run failed")
				}
				c.cycle[i].after = c.observe(t, calm.Caller)
			}
			clients = append(clients, c)
		}
	}
	calm.Kill()

	dir, random, interrupted := t.TempDir(), rand.New(rand.NewPCG(1, 1)), map[string]int{}
	server := testbed.Serve(t, binary, dir)
	for kill := 0; kill < kills && !t.Failed(); kill++ {
		var working sync.WaitGroup
		for _, c := range clients {
			working.Go(func() {
				for acknowledged := true; acknowledged; {
					acknowledged = c.advance(t, server.Caller)
				}
			})
		}
		time.Sleep(time.Duration(random.Int64N(int64(maxUptime))))
		server.Kill()
		working.Wait()
		server = testbed.Serve(t, binary, dir)
		for _, c := range clients {
			interrupted[c.resume(t, server.Caller)]++
		}
	}
	if interrupted["create-undone"] == kills*len(clients) {
		t.Error("no client got anywhere")
	}
	return interrupted
}
