// Package memtest drives one memory as the engine would, without a disk, for the tests of its kind.
package memtest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// Driver holds a memory whose answers are of type A. Any error fails the test.
type Driver[A any] struct {
	Memory memory.Memory
	Schema *row.Schema
	Query  memory.Query // for the answers to come
	Pace   pace.Pace    // of sleeps and restarts

	t        testing.TB
	kind     memory.Kind
	settings api.Settings
}

// New returns a driver of an empty memory.
func New[A any](t testing.TB, kind memory.Kind, settings api.Settings) *Driver[A] {
	t.Helper()
	settings.Kind = kind.Name
	d := &Driver[A]{t: t, kind: kind, Query: memory.Query{Top: 3}}
	plan, err := kind.Plan(settings)
	d.check(err)
	d.settings, d.Memory, d.Schema = plan.Settings, kind.New(plan.Settings), row.NewSchema(plan.Rules, row.Known{})
	return d
}

// JSON returns a body of JSON or NDJSON.
func JSON(text string) row.Body { return row.Body{Data: []byte(text)} }

// CSV returns a body of CSV.
func CSV(text string) row.Body { return row.Body{Data: []byte(text), Format: row.CSV} }

// Rows returns a body that holds the given maps or structs.
func Rows[R any](rows ...R) row.Body {
	data, err := json.Marshal(rows, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return row.Body{Data: data}
}

// Learn learns the rows of a body.
func (d *Driver[A]) Learn(body row.Body) {
	d.t.Helper()
	d.run(body, true, false)
}

// Follow answers each row of a body and then learns it.
func (d *Driver[A]) Follow(body row.Body) []A {
	d.t.Helper()
	return d.run(body, true, true)
}

// Recall answers the rows of a body.
func (d *Driver[A]) Recall(body row.Body) []A {
	d.t.Helper()
	return d.run(body, false, true)
}

func (d *Driver[A]) run(body row.Body, learn, answer bool) (answers []A) {
	d.t.Helper()
	read := d.Schema.ReadCues
	if learn {
		read = d.Schema.ReadLessons
	}
	batch, err := read(body)
	d.check(err)
	d.Schema = batch.Schema
	var out bytes.Buffer
	query := d.Query
	query.Following = learn
	encoder, recaller := memory.NewAnswerEncoder(&out), d.Memory.Recaller(d.Schema, query)
	var r row.Row
	for i := range batch.Len() {
		var teaches bool
		if r, teaches = batch.Row(i, r); answer {
			var a A
			if err = recaller.Answer(encoder, batch.ID(i), r); err == nil {
				err = json.Unmarshal(out.Bytes(), &a)
			}
			d.check(err)
			out.Reset()
			answers = append(answers, a)
		}
		if learn && teaches && d.Memory.Learn(d.Schema, r) {
			d.Memory.Nap()()
		}
	}
	return answers
}

// Sleep consolidates the memory.
func (d *Driver[A]) Sleep() memory.Counts {
	swap, counts := d.Memory.Sleep(d.Pace)
	swap()
	return counts
}

// Configure changes the memory's settings.
func (d *Driver[A]) Configure(settings api.Settings) {
	d.t.Helper()
	settings.Kind = d.kind.Name
	plan, err := d.kind.Plan(settings)
	d.check(err)
	d.Schema, err = d.Schema.Redeclare(plan.Rules)
	d.check(err)
	d.settings = plan.Settings
	d.Memory.Configure(d.settings, d.Schema)()
}

// Restart replaces the memory by one restored from its snapshot, and returns the snapshot's size.
func (d *Driver[A]) Restart() int {
	d.t.Helper()
	var snapshot bytes.Buffer
	d.check(d.Memory.Snapshot(&snapshot, d.Pace))
	d.Memory = d.kind.New(d.settings)
	d.check(d.Memory.Restore(d.Schema, snapshot.Bytes(), d.Pace))
	return snapshot.Len()
}

// Digest hashes the learned state.
func (d *Driver[A]) Digest() string {
	d.t.Helper()
	hash := sha256.New()
	d.check(d.Memory.Digest(hash))
	return hex.EncodeToString(hash.Sum(nil))
}

func (d *Driver[A]) check(err error) {
	if err != nil {
		d.t.Helper()
		d.t.Fatal(err)
	}
}
