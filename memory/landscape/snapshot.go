package landscape

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/basindb/basin/index"
	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/memory"
	"github.com/basindb/basin/row"
)

const snapshotVersion = 1

type snapshot struct {
	Version int   `cbor:"version"`
	State   state `cbor:"state"`
}

func (saved *snapshot) lists() []memory.List {
	s := &saved.State
	return []memory.List{
		memory.SliceAt("dents", &s.Pressed), memory.SliceAt("regions", &s.Regions), memory.SliceAt("wells", &s.Wells),
		memory.SliceAt("heirs", &s.Heirs), memory.SliceAt("probes", &s.Probes), memory.SliceAt("moves", &s.Moves),
		memory.MapAt("streams", &s.Streams),
	}
}

// Snapshot implements memory.Memory.
func (m *Memory) Snapshot(w io.Writer, p pace.Pace) error {
	return memory.EncodeWithLists(w, snapshot{snapshotVersion, m.state}, (*snapshot).lists, p)
}

// Digest implements memory.Memory.
func (m *Memory) Digest(w io.Writer) error {
	unnamed := m.state
	unnamed.Pressed, unnamed.Wells, unnamed.Names = slices.Clone(m.Pressed), slices.Clone(m.Wells), nil
	for i := range unnamed.Pressed {
		unnamed.Pressed[i].Label = 0
	}
	for i := range unnamed.Wells {
		unnamed.Wells[i].Label = 0
	}
	return memory.Encode(w, unnamed)
}

// Restore implements memory.Memory.
func (m *Memory) Restore(schema *row.Schema, data []byte, p pace.Pace) error {
	saved, err := memory.DecodeWithLists(data, snapshotVersion, (*snapshot).lists, p)
	if err != nil {
		return fmt.Errorf("read a landscape: %w", err)
	}
	restored := Memory{state: saved.State, sigma: m.sigma, growth: m.growth}
	if err := restored.check(schema, m.Space.Window); err != nil {
		return fmt.Errorf("read a landscape: %w", err)
	}
	restored.Space.locate()
	_, centres := restored.scaledCentres(p)
	restored.buildTable(centres, p)
	*m = restored
	return nil
}

// check finds what in a restored state would make the memory panic, loop or answer NaN.
func (m *Memory) check(schema *row.Schema, window int) error {
	axes, dimensions := 0, m.Space.dimensions()
	isField := func(f field) bool {
		axes += f.axes()
		return within(f.Index, len(schema.Fields)) && f.Width == schema.Fields[f.Index].Width
	}
	isPoint := func(point []float64) bool { return len(point) == dimensions && all(point, finite) }
	isDent := func(i int32) bool { return within(i, len(m.Pressed)) }
	members := make([]int, len(m.Regions))
	switch {
	case m.Space.Window != window || !all(m.Space.Fields, isField) || axes != len(m.Space.Axes) || dimensions > MaxDimensions ||
		!all(m.Space.Axes, func(a axis) bool { return finite(a.Origin) && positive(a.Gain) && finite(a.Steady) }):
		return errors.New("its fields do not match the memory's")
	case !positive(m.Unit) || len(m.Pressed) > 0 && (!positive(m.Total) || dimensions == 0) || !all(m.Gauge.Energies, finite) ||
		!positive(m.Gauge.FirstRung) || m.Gauge.FirstRung > 1:
		return errors.New("its masses or energies are unsound")
	case len(m.Regions) > maxRegions || !all(m.Regions, func(r region) bool { return len(r.Centre) == dimensions && finite(r.Mass) && r.Spread >= 0 }):
		return errors.New("a region is unsound")
	case len(m.Pressed) > MaxDents || !all(m.Pressed, func(d dent) bool {
		if !within(d.Region, len(members)) {
			return false
		}
		members[d.Region]++
		return isPoint(d.Centre) && positive(d.Mass) && d.Spread >= 0 && within(d.Well, len(m.Wells)) && within(d.Known, axes+1) &&
			(d.Down == none || isDent(d.Down)) && members[d.Region] <= index.Lanes
	}) || !all(m.linksToGo(), func(links int) bool { return links < len(m.Pressed) }):
		return errors.New("a dent is unsound")
	case !all(m.Wells, func(w well) bool { return isPoint(w.Centre) && finite(w.Mass) }):
		return errors.New("a well is unsound")
	case !all(m.Probes, func(p probe) bool {
		return isPoint(p.Point) && finite(p.Mass) && isDent(p.Dent) && within(p.Known, axes+1)
	}):
		return errors.New("a probe is unsound")
	case !all(m.Moves, func(mv move) bool { return isDent(mv.From) && isDent(mv.To) && finite(mv.Mass) }):
		return errors.New("a transition is unsound")
	}
	for _, s := range m.Streams {
		if s == nil || len(s.Window) > dimensions || len(s.Window)%window != 0 || !all(s.Window, finite) || s.Dent != none && !isDent(s.Dent) {
			return errors.New("a stream is unsound")
		}
	}
	return nil
}

func all[T any](list []T, ok func(T) bool) bool {
	return !slices.ContainsFunc(list, func(element T) bool { return !ok(element) })
}

func within(i int32, n int) bool { return 0 <= i && int(i) < n }

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func positive(x float64) bool { return x > 0 && finite(x) }
