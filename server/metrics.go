package server

import (
	"strconv"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/consolidate"
	"github.com/basindb/basin/engine"
	"github.com/basindb/basin/storage"
)

// metrics shows the server's figures to Prometheus.
type metrics struct {
	serve    echo.HandlerFunc
	requests *prometheus.HistogramVec
}

func newMetrics(store *storage.Store, e *engine.Engine, sleeper *consolidate.Sleeper) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), memoryGauges{e, sleeper})
	made := promauto.With(registry)
	counter := func(name, help string, labels prometheus.Labels, count *atomic.Int64) {
		made.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(count.Load()) })
	}
	counter("basin_rows_learned_total", "Rows learned.", nil, &e.Learned)
	counter("basin_rows_recalled_total", "Rows sent to recall.", nil, &e.Recalled)
	counter("basin_journal_commits_total", "Synced commits of the journal.", nil, &store.Syncs)
	counter("basin_journal_bytes_total", "Bytes appended to the journal.", nil, &store.Appended)
	for outcome, count := range map[string]*atomic.Int64{"done": &sleeper.Done, "skipped": &sleeper.Skipped, "failed": &sleeper.Failed} {
		counter("basin_sleeps_total", "Sleeps by their outcome.", prometheus.Labels{"outcome": outcome}, count)
	}
	made.NewGaugeFunc(prometheus.GaugeOpts{Name: "basin_disk_bytes", Help: "Bytes allocated to the store, ballast aside."},
		func() float64 { return float64(store.Allocated()) })
	return &metrics{
		serve: echo.WrapHandler(promhttp.HandlerFor(registry, promhttp.HandlerOpts{})),
		requests: made.NewHistogramVec(prometheus.HistogramOpts{
			Name: "basin_request_seconds", Help: "Requests and how long they took.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 4, 9), // from a one-row recall to a long sleep
		}, []string{"method", "route", "status"}),
	}
}

// counting sees every request to its end, so it is here that an error becomes a reply.
func (m *metrics) counting(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		start, method := time.Now(), c.Request().Method
		defer func() {
			m.requests.WithLabelValues(method, c.Path(), strconv.Itoa(c.Response().Status)).Observe(time.Since(start).Seconds())
		}()
		if err := next(c); err != nil {
			if isUnrouted(err) {
				method = "other" // or anyone could add labels without end
			}
			c.Error(err)
		}
		return nil
	}
}

// memoryGauges collects the figures of each memory.
type memoryGauges struct {
	engine  *engine.Engine
	sleeper *consolidate.Sleeper
}

func memoryDesc(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("basin_memory_"+name, help, []string{"memory", "kind"}, nil)
}

var (
	memoryRows      = memoryDesc("rows", "Rows that the memory has learned.")
	memoryElements  = memoryDesc("elements", "Its dents, clusters, nodes or links.")
	memoryBytes     = memoryDesc("bytes", "About how much RAM it takes.")
	memoryDamaged   = memoryDesc("damaged", "1 if it is damaged.")
	memoryLastSleep = memoryDesc("last_sleep_timestamp_seconds", "When it last slept.")
)

// Describe implements prometheus.Collector. Saying nothing leaves the set of memories open.
func (memoryGauges) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (g memoryGauges) Collect(out chan<- prometheus.Metric) {
	for _, m := range g.engine.Memories() {
		gauge := func(desc *prometheus.Desc, value int64) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), m.Name(), string(m.Kind()))
		}
		described := m.Describe()
		gauge(memoryRows, described.Rows)
		gauge(memoryElements, int64(described.Size.Elements))
		gauge(memoryBytes, int64(described.Size.Bytes))
		gauge(memoryDamaged, map[api.State]int64{api.StateDamaged: 1}[described.State])
		if last, _ := g.sleeper.Times(m); !last.IsZero() {
			gauge(memoryLastSleep, last.Unix())
		}
	}
}
