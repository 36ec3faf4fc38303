// Package landscape is a memory of numeric rows as an energy landscape, after Janson and Marsden.
//
// Each row presses a dent into the landscape or deepens one. Dents that lie together form a well, whose lowest
// point is an attractor. A cue falls into a well, which is its category; the height at which it starts is its
// novelty; and the dents around it fill in what it lacks.
//
// To read the package, start with the state below, and then learn.go, nap.go and recall.go.
package landscape

import (
	"math"
	"unsafe"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/exact"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

// Limits of a landscape.
const (
	MaxDents      = 1536 // a category that touches another needs about 40
	MaxDimensions = 8192 // the numbers in a row, times the window
	MaxWindow     = 1024

	minSigma    = 1 / row.MaxMagnitude
	minHalfLife = 1
)

// Kind makes landscapes.
var Kind = memory.Kind{
	Name:     api.KindLandscape,
	Settings: []string{"half_life", "sigma", "window", "stream"},
	Plan:     plan,
	New:      func(settings api.Settings) memory.Memory { return newMemory(settings) },
}

func plan(settings api.Settings) (memory.Plan, error) {
	refuse := func(setting, format string, args ...any) (memory.Plan, error) {
		return memory.Plan{}, api.Errorf(api.CodeBadSettings, format, args...).In(setting)
	}
	switch {
	case settings.HalfLife != 0 && !(settings.HalfLife >= minHalfLife):
		return refuse("half_life", "half_life is a number of rows, at least %d; leave it out to forget nothing", minHalfLife)
	case settings.Sigma != 0 && !(minSigma <= settings.Sigma && settings.Sigma <= row.MaxMagnitude):
		return refuse("sigma", "sigma must be from %g to %g; leave it out to let the landscape find its own scale", minSigma, row.MaxMagnitude)
	case settings.Window < 0 || settings.Window > MaxWindow:
		return refuse("window", "window must be from 1 to %d rows", MaxWindow)
	}
	rules := row.Rules{
		Declared:   row.Declare(settings.Fields, row.Number, row.Vector),
		Undeclared: row.Number,
		Auxiliary:  row.Fold(settings.Stream),
		Wanted:     "a number, a boolean or a list of numbers",
		MaxNumbers: MaxDimensions / max(1, settings.Window),
	}
	if settings.Stream != "" {
		if rules.Auxiliary == "" {
			return refuse("stream", "stream must name a field")
		}
		streamType, declared := row.Declare(settings.Fields, row.Code, row.Category)[rules.Auxiliary]
		if streamType == row.Ignore {
			return refuse("stream", `field %q tells streams apart, so it can only be declared as "code" or "category"`, settings.Stream)
		}
		if !declared {
			streamType = row.Code
		}
		rules.Declared[rules.Auxiliary] = streamType
	}
	return memory.Plan{Settings: settings, Rules: rules, Sequential: settings.Window > 1}, nil
}

// Memory is one landscape.
type Memory struct {
	state
	sigma  float64      // 0 if the landscape finds its own scale
	growth float64      // how many times heavier each row is than the one before
	table  *index.Table // the dents' scaled centres, a block for each region
}

// state is what a landscape has learned, and what a snapshot holds.
//
// Old rows fade because new ones weigh more. Masses are relative to Unit, which each nap brings back to 1.
// Distances are squared, and in scaled units.
type state struct {
	Rows  int64   `cbor:"rows"`
	Unit  float64 `cbor:"unit"`  // the mass of the newest row
	Total float64 `cbor:"total"` // the mass of all dents

	Space   space    `cbor:"space"`
	Pressed []dent   `cbor:"dents"` // Dents is the method that lists them
	Regions []region `cbor:"regions"`
	Gap     float32  `cbor:"gap"`   // the reach of a well that a row has just opened
	Pitch   float32  `cbor:"pitch"` // the median of the dents'
	Fence   float32  `cbor:"fence"` // in pitches; 0 for none
	Cheap   float64  `cbor:"cheap"` // the cost below which a merge need not wait for the table to fill

	Wells  []well         `cbor:"wells"`
	LastID int            `cbor:"last_id"`
	Heirs  []heir         `cbor:"heirs"`
	Names  map[int]string `cbor:"names"` // by label

	Probes []probe `cbor:"probes"`
	Gauge  gauge   `cbor:"gauge"`

	Streams streams `cbor:"streams"`
	Moves   []move  `cbor:"moves"`

	Schedule schedule `cbor:"schedule"`
	Tally    tally    `cbor:"tally"`
}

// tally counts upkeep and what it has cost.
type tally struct {
	Naps           int `cbor:"naps"`
	MergedDents    int `cbor:"merged_dents"`
	FadedDents     int `cbor:"faded_dents"`
	EvictedStreams int `cbor:"evicted_streams"`
	EvictedMoves   int `cbor:"evicted_moves"`
}

func newMemory(settings api.Settings) *Memory {
	m := &Memory{sigma: settings.Sigma, growth: growth(settings.HalfLife), table: index.NewTable(0)}
	m.Unit, m.Gauge.FirstRung, m.Space.Window = 1, 1, max(1, settings.Window)
	return m
}

func growth(halfLife float64) float64 {
	if halfLife == 0 {
		return 1
	}
	return exact.Exp(math.Ln2 / halfLife)
}

// Describe implements memory.Memory.
func (m *Memory) Describe() memory.Description {
	point := m.Space.dimensions() * int(unsafe.Sizeof(float64(0)))
	bytes := m.table.Bytes() + len(m.Pressed)*(point+int(unsafe.Sizeof(dent{}))) + len(m.Wells)*(point+int(unsafe.Sizeof(well{}))) +
		len(m.Probes)*(point+int(unsafe.Sizeof(probe{}))) + len(m.Moves)*int(unsafe.Sizeof(move{})) + len(m.Streams)*int(unsafe.Sizeof(stream{}))
	if m.Space.Window > 1 {
		bytes += len(m.Streams) * point
	}
	return memory.Description{
		Size: api.Size{Elements: len(m.Pressed), Bytes: bytes},
		Counts: memory.Counts{
			"attractors":          len(m.Wells),
			"streams":             len(m.Streams),
			"naps":                m.Tally.Naps,
			"evictions":           m.Tally.MergedDents + m.Tally.FadedDents,
			"evicted_streams":     m.Tally.EvictedStreams,
			"evicted_transitions": m.Tally.EvictedMoves,
		},
	}
}
