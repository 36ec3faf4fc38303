package rules

import (
	"sync/atomic"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// Memory is a rules memory.
type Memory struct {
	*model
	// latest is the reading of the last cue. When a row is answered and then learned, Learn takes it up instead
	// of doing the same work again.
	latest atomic.Pointer[reading]
}

// model is the learned state with its indexes. Sleep works on a copy.
type model struct {
	state
	target  target
	version uint64 // counts changes, so that a stale reading can be told
	nursery nursery
}

// state is what a snapshot holds. The unexported fields of its parts are indexes, which reindex rebuilds.
type state struct {
	Rows        int64        `cbor:"rows"`
	Slept       int64        `cbor:"slept"` // rows at the last sleep
	Random      exact.Stream `cbor:"random"`
	Fields      []field      `cbor:"fields"` // by index in the schema
	Dictionary  dictionary   `cbor:"dictionary"`
	Numbers     numbers      `cbor:"numbers"`
	Labels      labels       `cbor:"labels"`
	Window      window       `cbor:"window"`
	Space       space        `cbor:"space"`
	Trust       trust        `cbor:"trust"`
	Calibration calibration  `cbor:"calibration"`
	Drift       drift        `cbor:"drift"`
	Accuracy    accuracy     `cbor:"accuracy"`
	Tally       tally        `cbor:"tally"`
}

// target is the field that holds the labels.
type target struct {
	key  string
	kind row.Type
}

// several says whether a row has any number of labels, rather than one.
func (t target) several() bool { return t.kind == row.Tags || t.kind == row.Bits }

// tally counts what the memory has let go.
type tally struct {
	EvictedValues   int `cbor:"evicted_values"`
	EvictedLabels   int `cbor:"evicted_labels"`
	EvictedClusters int `cbor:"evicted_clusters"`
	UnreadValues    int `cbor:"unread_values"`
	DriftAlarms     int `cbor:"drift_alarms"`
}

func newMemory(settings api.Settings) *Memory {
	key := row.Fold(settings.Target)
	m := &model{target: target{key, declare(settings)[key]}}
	m.Space.Bar, m.Calibration = startBar, newCalibration()
	m.reindex(nil)
	return &Memory{model: m}
}

// About how many bytes each part takes, with its share of the indexes.
const (
	bytesPerBit     = 220
	bytesPerSynapse = 16
	bytesPerColumn  = 600
	bytesPerLabel   = 250
	bytesPerRow     = 200
	bytesPerCell    = 12
	bytesPerCluster = 250
)

// Describe implements memory.Memory.
func (m *Memory) Describe() memory.Description {
	clusters, bits, labels := len(m.Space.Clusters), len(m.Dictionary.Bits), len(m.Labels.All)
	bytes := bits*bytesPerBit + (m.Dictionary.synapses+m.Labels.slopes)*bytesPerSynapse +
		len(m.Numbers.Columns)*bytesPerColumn + labels*bytesPerLabel + m.Labels.textBytes +
		len(m.Window.Rows)*bytesPerRow + m.Window.cells*bytesPerCell + clusters*bytesPerCluster
	description := memory.Description{
		Size: api.Size{Elements: clusters, Bytes: bytes},
		Counts: memory.Counts{
			"clusters": clusters, "labels": labels, "values": bits, "remembered_rows": len(m.Window.Rows),
			"evicted_clusters": m.Tally.EvictedClusters, "evicted_labels": m.Tally.EvictedLabels,
			"evicted_values": m.Tally.EvictedValues, "unread_values": m.Tally.UnreadValues,
			"drift_alarms": m.Tally.DriftAlarms,
		},
	}
	if m.Rows > 0 {
		description.Accuracy = &api.Accuracy{Running: m.Accuracy.Running, Baseline: m.Accuracy.Baseline, Rows: int(min(m.Rows, accuracySpan))}
	}
	return description
}

// changing returns a swap that makes a change, and so outdates all readings.
func (m *Memory) changing(change func()) memory.Swap {
	return func() {
		change()
		m.version++
	}
}

// reindex rebuilds every index from the state.
func (m *model) reindex(p pace.Pace) {
	m.Dictionary.reindex()
	m.Numbers.reindex()
	m.Labels.reindex()
	m.Window.reindex(len(m.Labels.All), p)
	m.Space.reindex(&m.Numbers, p)
}
