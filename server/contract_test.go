package server_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/basindb/basin"
	"github.com/basindb/basin/api"
	"github.com/basindb/basin/consolidate"
	"github.com/basindb/basin/internal/memtest"
	"github.com/basindb/basin/internal/subject"
	"github.com/basindb/basin/internal/testbed"
	"github.com/basindb/basin/row"
	"github.com/basindb/basin/server"
)

// contract is a transport that holds every reply against api.yaml.
type contract struct {
	t         *testing.T
	document  *openapi3.T
	router    routers.Router
	succeeded sync.Map // operation ids
}

func (c *contract) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	if route, params, unlisted := c.router.FindRoute(request); unlisted == nil {
		input := &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, PathParams: params, Route: route},
			Status:                 response.StatusCode, Header: response.Header, Options: &openapi3filter.Options{IncludeResponseStatus: true},
		}
		if err := openapi3filter.ValidateResponse(request.Context(), input.SetBodyBytes(body)); err != nil {
			c.t.Errorf("%s %s breaks the contract: %.1500v", request.Method, request.URL.Path, err)
		}
		if response.StatusCode < http.StatusMultipleChoices {
			c.succeeded.Store(route.Operation.OperationID, true)
		}
	}
	return response, err
}

// serve starts a server whose every reply is checked.
func serve(t *testing.T) (testbed.Caller, *contract) {
	bed := testbed.Open(t, t.TempDir(), subject.Kinds...)
	handler, err := server.New(bed.Store, bed.Engine, consolidate.New(bed.Engine, bed.Store, testbed.Quiet), testbed.Key, testbed.Quiet)
	testbed.Check(t, err)
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	document, err := openapi3.NewLoader().LoadFromData(basin.Spec)
	testbed.Check(t, err)
	document.Servers = nil
	router, err := legacy.NewRouter(document) // which validates the document too
	testbed.Check(t, err)
	checked := &contract{t: t, document: document, router: router}
	return testbed.Caller{URL: web.URL, Client: &http.Client{Transport: checked}}, checked
}

func TestEveryOperationKeepsTheContract(t *testing.T) {
	caller, checked := serve(t)
	try := func(method, path string, body row.Body) {
		if reply, err := caller.Try(method, path, body); err != nil || reply.Status >= http.StatusInternalServerError {
			t.Errorf("%s %s: %d %s %v", method, path, reply.Status, reply.Body, err)
		}
	}
	kinds := map[string]bool{}
	for _, s := range subject.All {
		path, cues := "/v1/memories/"+s.Name, subject.NDJSON(s.Records(2, 200, 220))
		kinds[string(s.Settings.Kind)] = true
		testbed.Call[api.Memory](t, caller, "PUT", path, testbed.Value(s.Settings))
		for from := 0; from < 600; from += 300 { // empty, and then taught
			testbed.Call[api.Recalled](t, caller, "POST", path+"/recall?explain=true", cues)
			for _, listing := range []string{"", "/digest", "/sleeps", "/attractors", "/attractors/1", "/dents", "/rules", "/concepts", "/trees", "/pathways"} {
				try("GET", path+listing, row.Body{})
			}
			try("POST", path+"/wander", memtest.JSON(`{"steps":5,"seed":7}`))
			try("PATCH", path+"/attractors/1", memtest.JSON(`{"name":"idle"}`))
			testbed.Call[api.Learned](t, caller, "POST", path+"/learn?answers=true", subject.NDJSON(s.Records(1, from, from+300)))
			testbed.Call[api.SleepReport](t, caller, "POST", path+"/sleep", row.Body{})
		}
		try("PATCH", path, memtest.JSON(`{"sleep":"off"}`))
	}
	for _, path := range []string{"/healthz", "/api.yaml", "/v1/memories", "/v1/backup", "/v1/keys", "/metrics"} {
		try("GET", path, row.Body{})
	}
	try("DELETE", "/v1/memories/landscape", row.Body{})
	try("DELETE", "/v1/keys/"+makeKey(t, caller, api.KeyRequest{Role: api.RoleRead}).ID, row.Body{})

	for _, item := range checked.document.Paths.Map() {
		for _, operation := range item.Operations() {
			if _, ok := checked.succeeded.Load(operation.OperationID); !ok {
				t.Errorf("%s never succeeded", operation.OperationID)
			}
		}
	}
	if all := checked.document.Components.Schemas["Kind"].Value.Enum; len(all) != len(kinds) {
		t.Errorf("the kinds are %v, but the shared tests have subjects only for %v", all, kinds)
	}
}
