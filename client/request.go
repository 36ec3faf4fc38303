package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/basindb/basin/api"
)

const (
	// RetryWindow is how long after its start a failed call may still be repeated. A memory remembers an idempotency
	// key for longer than this, even at the most requests that a server takes.
	RetryWindow = 25 * time.Second

	firstPause, longestPause = 50 * time.Millisecond, 2 * time.Second
	// maxProblemBytes bounds what is read of an error's body, which may be a proxy's page.
	maxProblemBytes = 1 << 20
)

// ErrOutcomeUnknown is in the chain of an error when a request that changes something may have been carried out,
// but no reply said so. After any other error, nothing was changed.
var ErrOutcomeUnknown = errors.New("the server may or may not have carried out the request")

// effect is what a request does to the server, which decides whether it may be sent again.
type effect uint8

const (
	harmless   effect = iota // it changes nothing
	idempotent               // twice is the same as once
	cumulative               // a repeat would act again
)

type request struct {
	method, path   string
	query          url.Values
	body           []byte
	contentType    string
	idempotencyKey string
	effect         effect
	err            error // from encoding the body
}

func get(path string) request { return request{method: http.MethodGet, path: path} }

func withJSON[T any](r request, value T) request {
	r.body, r.err = json.Marshal(value)
	r.contentType = "application/json"
	return r
}

// trustNames saves looking for a name twice in an object, which is much of the work of decoding answers.
var trustNames = jsontext.AllowDuplicateNames(true)

// call makes a request whose reply is a T in JSON.
func call[T any](ctx context.Context, c *Client, r request) (value T, err error) {
	reply, err := c.fetch(ctx, r)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(reply, &value, trustNames); err != nil {
		return value, fmt.Errorf("%s does not answer as a Basin server does: %w", c.url, err)
	}
	return value, nil
}

// fetch makes a request and returns its whole reply.
func (c *Client) fetch(ctx context.Context, r request) ([]byte, error) {
	var reply bytes.Buffer
	err := c.do(ctx, r, func(body io.ReadCloser) error {
		defer body.Close()
		reply.Reset()
		_, err := reply.ReadFrom(body)
		return err
	})
	return reply.Bytes(), err
}

// failure is why one attempt failed.
type failure struct {
	err     error
	passing bool          // another attempt may succeed
	unknown bool          // the server may have acted
	wait    time.Duration // as the server asks
}

// do makes a request until it succeeds or may be repeated no more. It hands a successful reply to take, which closes it.
func (c *Client) do(ctx context.Context, r request, take func(io.ReadCloser) error) error {
	if r.err != nil {
		return r.err
	}
	deadline, unknown := time.Now().Add(c.retryWindow), false
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		failed := c.attempt(ctx, r, take)
		if failed.err == nil {
			return nil
		}
		unknown = unknown || failed.unknown && r.effect != harmless
		wait := failed.wait + pause/2 + rand.N(pause/2)
		if failed.passing && (!unknown || r.effect != cumulative) && time.Until(deadline) > wait && ctx.Err() == nil {
			select {
			case <-time.After(wait):
				continue
			case <-ctx.Done():
				failed.err = fmt.Errorf("%w, after: %w", ctx.Err(), failed.err)
			}
		}
		if unknown {
			return fmt.Errorf("%w; %w", failed.err, ErrOutcomeUnknown)
		}
		return failed.err
	}
}

func (c *Client) attempt(ctx context.Context, r request, take func(io.ReadCloser) error) failure {
	target := c.url + r.path
	if len(r.query) > 0 {
		target += "?" + r.query.Encode()
	}
	// The transport may itself send a request twice, so its last error does not tell whether the server saw one.
	var written atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { written.Store(true) }})
	outgoing, err := http.NewRequestWithContext(ctx, r.method, target, bytes.NewReader(r.body))
	if err = errors.Join(err, ctx.Err()); err != nil {
		return failure{err: err}
	}
	if c.key != "" {
		outgoing.Header.Set("Authorization", "Bearer "+c.key)
	}
	if r.contentType != "" {
		outgoing.Header.Set("Content-Type", r.contentType)
	}
	if r.idempotencyKey != "" {
		outgoing.Header.Set("Idempotency-Key", r.idempotencyKey)
	}
	response, err := c.http.Do(outgoing) //nolint:bodyclose // take or refusal does
	switch {
	case err != nil:
		return lost(err, written.Load())
	case response.StatusCode >= http.StatusMultipleChoices:
		return refusal(response)
	}
	return failure{err: take(response.Body), passing: true, unknown: true}
}

// lost judges an attempt that got no reply.
func lost(err error, written bool) failure {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return failure{err: err}
	}
	network, ok := errors.AsType[*net.OpError](err)
	return failure{err: err, passing: true, unknown: written || !ok || network.Op != "dial"}
}

// refusal judges a reply that is no success. One that is not Basin's own, such as a proxy's, becomes a problem with no code.
func refusal(response *http.Response) failure {
	defer response.Body.Close()
	problem, status := &api.Problem{}, response.StatusCode
	if json.UnmarshalRead(io.LimitReader(response.Body, maxProblemBytes), problem) != nil || problem.Code == "" {
		problem = &api.Problem{Title: http.StatusText(status), Detail: response.Request.URL.Host + " answered " + response.Status}
		if location := response.Header.Get("Location"); location != "" {
			problem.Detail += fmt.Sprintf(", pointing to %.200q; redirects are not followed, so name that server if you trust it", location)
		}
	}
	problem.Status = status
	problem.Detail = strings.TrimPrefix(problem.Detail, fmt.Sprintf("line %d: ", problem.Line)) // Error says it

	failed := failure{err: problem, unknown: status >= http.StatusInternalServerError && problem.Code != api.CodeDiskFull}
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		failed.passing, failed.wait = true, time.Duration(seconds)*time.Second
	}
	return failed
}
