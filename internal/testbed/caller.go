package testbed

import (
	"bytes"
	"io"
	"net/http"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/basindb/basin/row"
)

// Key is the admin key of the servers in tests.
const Key = "key-for-tests"

// Caller makes requests of a server.
type Caller struct {
	URL    string
	Client *http.Client
}

// Reply is a whole response.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Try makes a request, with the key and any headers given as name and value.
func (c Caller) Try(method, path string, body row.Body, headers ...string) (Reply, error) {
	request, err := http.NewRequest(method, c.URL+path, bytes.NewReader(body.Data))
	if err != nil {
		return Reply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+Key)
	request.Header.Set("Content-Type", map[row.Format]string{row.JSON: "application/json", row.CSV: "text/csv"}[body.Format])
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.Client.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return Reply{response.StatusCode, response.Header, text}, err
}

// Call makes a request that must succeed, and returns its reply as a T.
func Call[T any](t testing.TB, c Caller, method, path string, body row.Body, headers ...string) (value T) {
	t.Helper()
	reply, err := c.Try(method, path, body, headers...)
	if err != nil || reply.Status >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %d %s %v", method, path, reply.Status, reply.Body, err)
	}
	if len(reply.Body) > 0 {
		Check(t, json.Unmarshal(reply.Body, &value))
	}
	return value
}

// Get is Call for a GET.
func Get[T any](t testing.TB, c Caller, path string) T {
	t.Helper()
	return Call[T](t, c, http.MethodGet, path, row.Body{})
}

// Value returns a body that holds one value as JSON.
func Value[T any](value T) row.Body {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return row.Body{Data: data}
}
