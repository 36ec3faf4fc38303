// Package consolidate runs sleeps: on request and by each memory's schedule, one at a time, and keeps their history.
package consolidate

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/storage"
)

const (
	// MaxHistory is how many reports a memory keeps.
	MaxHistory = 60
	// lookEvery is how often schedules are looked at. It is short beside cron's minute.
	lookEvery = 5 * time.Second
)

// Store keeps the histories. Package storage describes its methods.
type Store interface {
	History(storage.ID) []byte
	SetHistory(storage.ID, []byte) error
	Allocated() int64
}

// Sleeper puts the memories of an engine to sleep. It is safe for concurrent use.
type Sleeper struct {
	// Done, Skipped and Failed count the runs since the start.
	Done, Skipped, Failed atomic.Int64

	engine *engine.Engine
	store  Store
	log    *slog.Logger
	bed    chan struct{} // holds a token while a run is under way
}

// history is what is stored of a memory's sleeps.
type history struct {
	// Served is when the schedule was last acted on, by a sleep or a skip. A run is owed if one has come due since.
	Served  time.Time         `cbor:"served"`
	Reports []api.SleepReport `cbor:"reports"` // newest first
}

// New returns a sleeper. It keeps to the schedules while Run runs.
func New(e *engine.Engine, store Store, log *slog.Logger) *Sleeper {
	return &Sleeper{engine: e, store: store, log: log, bed: make(chan struct{}, 1)}
}

func (s *Sleeper) history(m *engine.Memory) (h history) {
	if stored := s.store.History(m.ID()); stored != nil {
		if _, err := memory.Decode(stored, &h); err != nil {
			s.log.Error("reading a sleep history", "memory", m.Name(), "error", err)
		}
	}
	return h
}

// Reports returns a memory's latest sleeps, newest first.
func (s *Sleeper) Reports(m *engine.Memory) []api.SleepReport { return s.history(m).Reports }

// Times returns when a memory last slept, and when its schedule is next due. Either may be zero.
func (s *Sleeper) Times(m *engine.Memory) (last, due time.Time) {
	h, status := s.history(m), m.Status()
	if at := slices.IndexFunc(h.Reports, func(r api.SleepReport) bool { return r.Error == "" }); at >= 0 {
		last = h.Reports[at].StartedAt
	}
	return last, next(status.Settings.Sleep, slices.MaxFunc([]time.Time{h.Served, status.ScheduledAt}, time.Time.Compare)).UTC()
}

// Sleep puts a memory to sleep as soon as no other is asleep. Once begun, the run goes on to its end.
func (s *Sleeper) Sleep(ctx context.Context, m *engine.Memory) (report api.SleepReport, err error) {
	err = s.alone(ctx, m, func(h *history) error { return s.run(m, h, &report) })
	return report, err
}

// alone does something to a memory's history while no run is under way, and stores the result even after an error.
func (s *Sleeper) alone(ctx context.Context, m *engine.Memory, do func(*history) error) error {
	select {
	case s.bed <- struct{}{}:
		defer func() { <-s.bed }()
	case <-ctx.Done():
		return ctx.Err()
	}
	h := s.history(m)
	err := do(&h)
	var encoded bytes.Buffer
	if err := errors.Join(memory.Encode(&encoded, h), s.store.SetHistory(m.ID(), encoded.Bytes())); err != nil {
		s.log.Error("storing a sleep history", "memory", m.Name(), "error", err)
	}
	return err
}

// run is one sleep from start to end.
func (s *Sleeper) run(m *engine.Memory, h *history, report *api.SleepReport) error {
	start := time.Now()
	report.StartedAt, report.DiskBefore = start.UTC(), s.store.Allocated()
	err := m.Sleep(report)
	if err == nil {
		err = s.engine.Reclaim()
	}
	report.Seconds, report.DiskAfter = time.Since(start).Seconds(), s.store.Allocated()
	if err != nil {
		report.Error = err.Error()
		s.Failed.Add(1)
		s.log.Error("a sleep failed", "memory", m.Name(), "error", err)
	} else {
		s.Done.Add(1)
		s.log.Info("slept", "memory", m.Name(), "seconds", report.Seconds, "before", report.Before.Elements, "after", report.After.Elements)
	}
	h.Reports = slices.Insert(h.Reports[:min(len(h.Reports), MaxHistory-1)], 0, *report)
	return err
}

// Run keeps to the schedules until ctx ends. A run that came due while the server was down happens at once.
func (s *Sleeper) Run(ctx context.Context) {
	var known agenda
	for tick := time.Tick(lookEvery); ; {
		known = s.serveDue(ctx, known, time.Now)
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

// agenda holds when each memory is next due, so that a look at the schedules reads no history.
type agenda map[storage.ID]appointment

type appointment struct {
	scheduledAt time.Time // tells that the schedule has changed
	due         time.Time
}

// serveDue serves every memory that is due, and returns the new agenda.
func (s *Sleeper) serveDue(ctx context.Context, old agenda, now func() time.Time) agenda {
	fresh := make(agenda, len(old))
	for _, m := range s.engine.Memories() {
		status := m.Status()
		a := old[m.ID()]
		if !a.scheduledAt.Equal(status.ScheduledAt) {
			a.scheduledAt = status.ScheduledAt
			_, a.due = s.Times(m)
		}
		if !a.due.IsZero() && !a.due.After(now()) && ctx.Err() == nil {
			// A failure is in the report and the log, and the next run is the retry.
			_ = s.alone(ctx, m, func(h *history) error {
				defer func() { h.Served = now() }()
				if m.Status().Rested {
					s.Skipped.Add(1)
					return nil
				}
				return s.run(m, h, &api.SleepReport{Scheduled: true})
			})
			a.due = next(status.Settings.Sleep, now())
		}
		fresh[m.ID()] = a
	}
	return fresh
}
