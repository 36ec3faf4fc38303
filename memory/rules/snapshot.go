package rules

import (
	"errors"
	"fmt"
	"io"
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
		memory.SliceAt("bits", &s.Dictionary.Bits), memory.SliceAt("spellings", &s.Dictionary.Spellings),
		memory.SliceAt("columns", &s.Numbers.Columns), memory.SliceAt("labels", &s.Labels.All),
		memory.SliceAt("rows", &s.Window.Rows), memory.SliceAt("clusters", &s.Space.Clusters),
	}
}

// Snapshot implements memory.Memory.
func (m *Memory) Snapshot(w io.Writer, p pace.Pace) error {
	return memory.EncodeWithLists(w, snapshot{snapshotVersion, m.state}, (*snapshot).lists, p)
}

// Digest implements memory.Memory.
func (m *Memory) Digest(w io.Writer) error {
	unspelled := m.state
	unspelled.Dictionary.Spellings, unspelled.Labels.Spellings = nil, nil
	return memory.Encode(w, &unspelled)
}

// Restore implements memory.Memory.
func (m *Memory) Restore(schema *row.Schema, data []byte, p pace.Pace) error {
	s, err := memory.DecodeWithLists(data, snapshotVersion, (*snapshot).lists, p)
	if err != nil {
		return fmt.Errorf("decode rules snapshot: %w", err)
	}
	restored := &model{state: s.State, target: m.target}
	if !restored.sound(len(schema.Fields)) {
		return errors.New("rules snapshot refers to something that it does not hold")
	}
	restored.reindex(p)
	m.model = restored
	m.latest.Store(nil)
	return nil
}

// clone returns a copy that shares nothing which either may change.
func (m *model) clone(p pace.Pace) *model {
	c := &model{state: m.state, target: m.target, version: m.version}
	c.Fields, c.Numbers.Columns = slices.Clone(c.Fields), slices.Clone(c.Numbers.Columns)
	c.Trust.Standings, c.Drift.Previous = slices.Clone(c.Trust.Standings), slices.Clone(c.Drift.Previous)
	c.Dictionary.Spellings, c.Labels.Spellings = slices.Clone(c.Dictionary.Spellings), slices.Clone(c.Labels.Spellings)
	c.Labels.Regulars = slices.Clone(c.Labels.Regulars)
	c.Dictionary.Bits = cloneEach(p, c.Dictionary.Bits, func(b *bit) { b.Synapses = slices.Clone(b.Synapses) })
	c.Labels.All = cloneEach(p, c.Labels.All, func(l *label) { l.Slopes = slices.Clone(l.Slopes) })
	c.Space.Clusters = cloneEach(p, c.Space.Clusters, func(c *cluster) { c.Synapses = slices.Clone(c.Synapses) })
	c.Window = window{Hand: m.Window.Hand}
	c.Window.Rows = cloneEach(p, m.Window.Rows, func(l *lesson) {
		l.Bits, l.Bins, l.Values = slices.Clone(l.Bits), slices.Clone(l.Bins), slices.Clone(l.Values)
		l.Labels, l.Doubts = slices.Clone(l.Labels), slices.Clone(l.Doubts)
	})
	c.reindex(p)
	return c
}

func cloneEach[T any](p pace.Pace, list []T, deepen func(*T)) []T {
	list = slices.Clone(list)
	for i := range list {
		p.Step()
		deepen(&list[i])
	}
	return list
}

func every[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(element T) bool { return !holds(element) })
}

// sound says whether every reference in a decoded state is in range, given the number of fields in the schema.
func (m *model) sound(fields int) bool {
	d, l, w, columns := &m.Dictionary, &m.Labels, &m.Window, m.Numbers.Columns
	isField := func(at int32) bool { return 0 <= at && int(at) < len(m.Fields) }
	isBit := func(id int32) bool { return 0 <= id && int(id) < len(d.Bits) }
	isLabel := func(id labelID) bool { return int(id) < len(l.All) }
	isLabelOrZero := func(id labelID) bool { return id == 0 || isLabel(id) }
	connected := func(s synapses) bool { return every(s, func(s synapse) bool { return isLabel(s.Label) }) }
	isReceptor := func(r index.Receptor) bool {
		if r.IsBit() {
			return isBit(r.Bit())
		}
		at, bin, _ := r.Threshold()
		return at < len(columns) && 0 < bin && bin <= len(columns[at].Edges)
	}
	return len(m.Fields) <= fields && len(d.Spellings) == len(d.Bits) && len(l.Spellings) == len(l.All) &&
		m.Rows >= int64(len(w.Rows)) && len(w.Rows) <= windowRows && 0 <= w.Hand && w.Hand < max(1, len(w.Rows)) &&
		isLabelOrZero(l.Commonest) && every(l.Regulars, isLabel) && every(m.Drift.Previous, isLabel) &&
		(m.target.several() || len(m.Fields) == 0 || len(l.Regulars) > 0) &&
		every(m.Fields, func(f field) bool { return min(f.Column, f.Width) >= 0 && int(f.Column)+int(f.Width) <= len(columns) }) &&
		every(columns, func(c column) bool { return isField(c.Field) && len(c.Edges) < index.MaxBins }) &&
		every(l.All, func(l label) bool { return len(l.Slopes) <= len(columns) }) &&
		every(d.Bits, func(b bit) bool {
			r := b.Record
			return isField(b.Field) && b.Form < forms && connected(b.Synapses) &&
				(r.Rows == 0 || isLabel(r.Leader) && isLabel(r.Rival) && r.Origin < origins)
		}) &&
		every(m.Space.Clusters, func(c cluster) bool {
			return c.If[0] != 0 && every(c.If.Receptors(), isReceptor) && isLabel(c.Trial.Label) &&
				len(c.Synapses) <= clusterReach && connected(c.Synapses)
		}) &&
		every(w.Rows, func(r lesson) bool {
			return len(r.Values) <= len(columns) && len(r.Bins) == len(r.Values) && every(r.Bins, func(bin uint8) bool { return bin <= index.NoBin }) &&
				every(r.Bits, isBit) && every(r.Labels, isLabel) && (m.target.several() || len(r.Labels) == 1) &&
				(r.Hint.Potential == 0 || isLabel(r.Hint.Label)) &&
				every(r.Doubts, func(d doubt) bool { return isLabel(d.Label) })
		})
}
