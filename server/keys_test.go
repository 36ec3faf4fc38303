package server_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
)

func makeKey(t *testing.T, caller testbed.Caller, request api.KeyRequest) api.Key {
	return testbed.Call[api.Key](t, caller, "POST", "/v1/keys", testbed.Value(request))
}

func statusWith(t *testing.T, caller testbed.Caller, authorization, method, path string) int {
	reply, err := caller.Try(method, path, row.Body{}, "Authorization", authorization)
	testbed.Check(t, err)
	return reply.Status
}

func TestEveryOperationWithEveryKindOfKey(t *testing.T) {
	caller, checked := serve(t)
	reading := strings.Fields(`listMemories getMemory recall listSleeps digest wander listAttractors getAttractor listDents
		listRules listConcepts listTrees getPathways`)
	writing := append(strings.Fields("createMemory changeMemory learn sleep nameAttractor"), reading...)
	for _, c := range []struct {
		request api.KeyRequest
		may     []string
	}{
		{api.KeyRequest{Role: api.RoleRead}, append([]string{"metrics"}, reading...)},
		{api.KeyRequest{Role: api.RoleWrite}, append([]string{"metrics"}, writing...)},
		{api.KeyRequest{Role: api.RoleAdmin}, append(strings.Fields("metrics deleteMemory backup listKeys createKey revokeKey"), writing...)},
		{api.KeyRequest{Role: api.RoleRead, Prefix: "shop-"}, reading},
		{api.KeyRequest{Role: api.RoleAdmin, Prefix: "shop-"}, append([]string{"deleteMemory"}, writing...)},
		{api.KeyRequest{Role: api.RoleAdmin, Prefix: "bank-"}, []string{"listMemories"}},
	} {
		key := makeKey(t, caller, c.request)
		for path, item := range checked.document.Paths.Map() {
			path = strings.NewReplacer("{name}", "shop-1", "{id}", "1").Replace(path)
			for method, operation := range item.Operations() {
				public := operation.Security != nil
				status := statusWith(t, caller, "bearer "+key.Key, method, path)
				if status == http.StatusUnauthorized || (status != http.StatusForbidden) != (public || slices.Contains(c.may, operation.OperationID)) {
					t.Errorf("%s %s with %+v: %d", method, path, c.request, status)
				}
				for _, bad := range []string{"", "Bearer " + key.ID, "Basic " + key.Key} {
					if status := statusWith(t, caller, bad, method, path); (status == http.StatusUnauthorized) == public {
						t.Errorf("%s %s with %q: %d", method, path, bad, status)
					}
				}
			}
		}
	}
}

func TestAPrefixHidesTheOtherMemories(t *testing.T) {
	caller := serveMachine(t)
	testbed.Call[api.Memory](t, caller, "PUT", "/v1/memories/shop-1", memtest.JSON(`{"kind":"concepts"}`))
	key := makeKey(t, caller, api.KeyRequest{Role: api.RoleRead, Prefix: "shop-"})
	list := testbed.Call[api.MemoryList](t, caller, "GET", "/v1/memories", row.Body{}, "Authorization", "Bearer "+key.Key)
	if len(list.Memories) != 1 || list.Memories[0].Name != "shop-1" {
		t.Errorf("got %+v", list)
	}
}

func TestAKeyEndsWhenRevokedOrLapsed(t *testing.T) {
	caller, _ := serve(t)
	revoked, brief := makeKey(t, caller, api.KeyRequest{Role: api.RoleRead}), makeKey(t, caller, api.KeyRequest{Role: api.RoleRead, ExpiresIn: 1})
	if listed := testbed.Get[api.KeyList](t, caller, "/v1/keys").Keys; listed[0].ID != revoked.ID || listed[0].Key != "" {
		t.Errorf("listed %+v", listed)
	}
	testbed.Call[struct{}](t, caller, "DELETE", "/v1/keys/"+revoked.ID, row.Body{})
	time.Sleep(time.Until(brief.ExpiresAt) + time.Millisecond)
	for _, key := range []api.Key{revoked, brief} {
		if status := statusWith(t, caller, "Bearer "+key.Key, "GET", "/v1/memories"); status != http.StatusUnauthorized {
			t.Errorf("%+v: %d", key, status)
		}
	}
}

func TestMetrics(t *testing.T) {
	caller := serveMachine(t)
	recall(t, caller, "", memtest.JSON(`{} {}`))
	testbed.Call[api.SleepReport](t, caller, "POST", path+"/sleep", row.Body{})
	statusWith(t, caller, "", "INVENTED", path)
	reply, err := caller.Try("GET", "/metrics", row.Body{})
	testbed.Check(t, err)
	for _, line := range []string{
		`basin_request_seconds_count{method="POST",route="/v1/memories/:name/learn",status="200"} 1`,
		`basin_request_seconds_count{method="other",route="/v1/memories/:name",status="405"} 1`,
		`basin_rows_learned_total 400`, `basin_rows_recalled_total 2`, `basin_journal_commits_total 2`,
		`basin_sleeps_total{outcome="done"} 1`, `basin_sleeps_total{outcome="failed"} 0`,
		`basin_memory_rows{kind="landscape",memory="m"} 400`, `basin_memory_damaged{kind="landscape",memory="m"} 0`,
	} {
		if !strings.Contains(string(reply.Body), line+"\n") {
			t.Errorf("missing: %s", line)
		}
	}
}
