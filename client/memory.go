package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"iter"
	"net/http"
	"net/url"

	"github.com/basindb/basin/api"
)

// Memory names a memory of any kind, which need not exist yet.
type Memory struct {
	client *Client
	name   string
}

// Memory names a memory. It makes no request.
func (c *Client) Memory(name string) Memory { return Memory{c, name} }

// Name returns the memory's name.
func (m Memory) Name() string { return m.name }

func (m Memory) path(route string) string { return "/v1/memories/" + url.PathEscape(m.name) + route }

// Create makes the memory unless it exists. One that exists with other settings is an [api.CodeConflict].
func (m Memory) Create(ctx context.Context, settings api.Settings) (api.Memory, error) {
	return call[api.Memory](ctx, m.client, withJSON(request{method: http.MethodPut, path: m.path(""), effect: idempotent}, settings))
}

// Describe returns the memory's settings, fields and size.
func (m Memory) Describe(ctx context.Context) (api.Memory, error) {
	return call[api.Memory](ctx, m.client, get(m.path("")))
}

// Change changes the settings that may change.
func (m Memory) Change(ctx context.Context, change api.SettingsChange) (api.Memory, error) {
	return call[api.Memory](ctx, m.client, withJSON(request{method: http.MethodPatch, path: m.path(""), effect: idempotent}, change))
}

// Delete deletes the memory and all that it has learned. After a lost reply it returns [ErrOutcomeUnknown].
func (m Memory) Delete(ctx context.Context) error {
	_, err := m.client.fetch(ctx, request{method: http.MethodDelete, path: m.path(""), effect: cumulative})
	return err
}

// Learn teaches all of the rows or none, and returns once they are on disk and in every answer.
func (m Memory) Learn(ctx context.Context, rows Rows, options ...RowsOption) (api.Learned, error) {
	return call[api.Learned](ctx, m.client, m.lesson(rows, options))
}

func (m Memory) lesson(rows Rows, options []RowsOption) request {
	r := rows.post(m.path("/learn"), options)
	r.effect, r.idempotencyKey = idempotent, cmp.Or(r.idempotencyKey, rand.Text())
	return r
}

// Recall answers each row, and changes nothing. The answers are left as JSON; a memory named with its kind decodes them.
func (m Memory) Recall(ctx context.Context, cues Rows, options ...RowsOption) (api.Recalled, error) {
	return call[api.Recalled](ctx, m.client, cues.post(m.path("/recall"), options))
}

// Sleep consolidates the memory now. After a lost reply it returns [ErrOutcomeUnknown], and Sleeps tells what happened.
func (m Memory) Sleep(ctx context.Context) (api.SleepReport, error) {
	return call[api.SleepReport](ctx, m.client, request{method: http.MethodPost, path: m.path("/sleep"), effect: cumulative})
}

// Sleeps yields the latest sleeps, newest first.
func (m Memory) Sleeps(ctx context.Context) iter.Seq2[api.SleepReport, error] {
	return pages(ctx, m, "/sleeps", nil, func(l api.SleepList) ([]api.SleepReport, int) { return l.Sleeps, l.Total })
}

// Digest returns a hash of the learned state alone.
func (m Memory) Digest(ctx context.Context) (string, error) {
	reply, err := call[api.Digest](ctx, m.client, get(m.path("/digest")))
	return reply.Digest, err
}

// Wander walks among a landscape's attractors, or along ordered concepts, at the learned frequencies.
func (m Memory) Wander(ctx context.Context, wander api.Wander) (api.Walk, error) {
	return call[api.Walk](ctx, m.client, withJSON(request{method: http.MethodPost, path: m.path("/wander")}, wander))
}
