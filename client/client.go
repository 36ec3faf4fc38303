// Package client is the Go SDK of Basin, a database that learns.
//
// A [Client] reaches one server. Its methods Landscape, Rules, Concepts and Pathways name a memory of that kind, with
// typed settings and answers; Memory names one of any kind. All are safe for concurrent use.
//
// What the server refuses is an [*api.Problem], found with errors.As. A call that fails for a passing reason is
// repeated for up to [RetryWindow], but only where a repeat can do no harm: rows go under one idempotency key, so
// a lost reply never teaches them twice.
package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/basindb/basin/api"
)

// DefaultURL is where basin serve listens unless it is told otherwise.
const DefaultURL = "http://127.0.0.1:7411"

// idleConnections is enough that callers on many goroutines do not each open a connection for every request.
const idleConnections = 64

// Client makes requests of one server.
type Client struct {
	url, key    string
	http        http.Client
	retryWindow time.Duration
}

// Option changes how a client makes its requests.
type Option func(*Client)

// WithHTTPClient sends requests through a copy of h, as for a private certificate authority. The copy follows no redirect.
func WithHTTPClient(h *http.Client) Option { return func(c *Client) { c.http = *h } }

// WithRetryWindow shortens the time for which a failed call is repeated. Zero turns repeats off.
func WithRetryWindow(d time.Duration) Option {
	return func(c *Client) { c.retryWindow = min(d, RetryWindow) }
}

// New returns a client of the server at an http or https URL. It does not connect yet.
func New(serverURL, key string, options ...Option) (*Client, error) {
	parsed, err := url.Parse(serverURL)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || parsed.User != nil || strings.ContainsAny(serverURL, "?#") {
		return nil, fmt.Errorf("the server's URL must look like %s, with no user, query or fragment", DefaultURL)
	}
	c := &Client{url: strings.TrimRight(serverURL, "/"), key: strings.TrimSpace(key), retryWindow: RetryWindow}
	if usual, ok := http.DefaultTransport.(*http.Transport); ok {
		transport := usual.Clone()
		transport.MaxIdleConnsPerHost = idleConnections
		c.http.Transport = transport
	}
	for _, option := range options {
		option(c)
	}
	// The key and the rows go to the server that was named, and nowhere else.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c, nil
}

// URL returns the server's URL, without a final slash.
func (c *Client) URL() string { return c.url }

// Health returns nil if a Basin server answers now. It tries once, and sends no key.
func (c *Client) Health(ctx context.Context) error {
	probe := Client{url: c.url, http: c.http}
	health, err := call[api.Health](ctx, &probe, get("/healthz"))
	if err == nil && health.Status != "ok" {
		return fmt.Errorf("%s reports the status %.40q", c.url, health.Status)
	}
	return err
}

// Contract returns the server's OpenAPI document.
func (c *Client) Contract(ctx context.Context) ([]byte, error) { return c.fetch(ctx, get("/api.yaml")) }

// Metrics returns the server's metrics in Prometheus's text format.
func (c *Client) Metrics(ctx context.Context) ([]byte, error) { return c.fetch(ctx, get("/metrics")) }

// Backup streams a backup of every memory. The caller closes it. A read fails if the stream is cut short.
func (c *Client) Backup(ctx context.Context) (backup io.ReadCloser, err error) {
	err = c.do(ctx, get("/v1/backup"), func(body io.ReadCloser) error {
		backup = body
		return nil
	})
	return backup, err
}

// Memories describes, in order of name, the memories that the key may see.
func (c *Client) Memories(ctx context.Context) ([]api.Memory, error) {
	list, err := call[api.MemoryList](ctx, c, get("/v1/memories"))
	return list.Memories, err
}

// Keys lists the keys that have been made, without their secrets.
func (c *Client) Keys(ctx context.Context) ([]api.Key, error) {
	list, err := call[api.KeyList](ctx, c, get("/v1/keys"))
	return list.Keys, err
}

// CreateKey makes a key. Its secret is in the result and nowhere else. After a lost reply it returns [ErrOutcomeUnknown].
func (c *Client) CreateKey(ctx context.Context, key api.KeyRequest) (api.Key, error) {
	return call[api.Key](ctx, c, withJSON(request{method: http.MethodPost, path: "/v1/keys", effect: cumulative}, key))
}

// RevokeKey revokes a key at once. After a lost reply it returns [ErrOutcomeUnknown].
func (c *Client) RevokeKey(ctx context.Context, id string) error {
	_, err := c.fetch(ctx, request{method: http.MethodDelete, path: "/v1/keys/" + url.PathEscape(id), effect: cumulative})
	return err
}
