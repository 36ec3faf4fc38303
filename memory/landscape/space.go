package landscape

import (
	"iter"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/basindb/basin/api"
	"github.com/basindb/basin/index"
	"github.com/basindb/basin/row"
)

const (
	// missing stands in a stimulus for a value that is not known. No row holds a number as large.
	missing = math.MaxFloat64
	// Scaled values are clipped to this, so that sums of their squares fit a float32.
	maxScaled = 1e15
	// A row is sparse if it holds fewer than one in so many axes.
	sparseRatio = 16
)

// space lays out the points of a landscape. Each number of a row is an axis, and each axis has Window dimensions,
// oldest first. Points are kept in the fields' own units; only distances are scaled.
type space struct {
	Window int     `cbor:"window"`
	Fields []field `cbor:"fields"` // in the order in which they were first learned
	Axes   []axis  `cbor:"axes"`

	firstAxis []int32 // by the schema's field index, plus one; 0 for a field that is not here
}

type field struct {
	Index  int32 `cbor:"index"` // in the schema
	Width  int   `cbor:"width"` // 0 for one number
	Vector bool  `cbor:"vector"`
}

func (f field) axes() int { return max(1, f.Width) }

type axis struct {
	Origin float64 `cbor:"origin"`
	Gain   float64 `cbor:"gain"`   // scaled units in one of the field's own
	Steady float64 `cbor:"steady"` // the rows that have all held Origin; 0 if they vary
}

func (a *axis) scale(x float64) float32 { return clip((x - a.Origin) * a.Gain) }

func clip(z float64) float32 {
	if z > maxScaled || z < -maxScaled {
		z = math.Copysign(maxScaled, z)
	}
	return float32(z)
}

func (s *space) dimensions() int { return len(s.Axes) * s.Window }

func (s *space) sparse(r row.Row) bool { return len(r)*sparseRatio < len(s.Axes) }

// locate rebuilds firstAxis.
func (s *space) locate() {
	s.firstAxis = nil
	first := 0
	for _, f := range s.Fields {
		s.place(f, first)
		first += f.axes()
	}
}

func (s *space) place(f field, first int) {
	s.firstAxis = padded(s.firstAxis, int(f.Index)+1, 0)
	s.firstAxis[f.Index] = int32(first) + 1
}

// find returns the first axis of a field, or -1.
func (s *space) find(field int32) int {
	if int(field) >= len(s.firstAxis) {
		return -1
	}
	return int(s.firstAxis[field]) - 1
}

// admit adds axes for the row's new fields, with its own values as their origins.
func (s *space) admit(schema *row.Schema, r row.Row, gain float64) {
	for i, v := range r {
		if s.find(v.Field) >= 0 || v.Form == row.FormText {
			continue
		}
		known := &schema.Fields[v.Field]
		f := field{Index: v.Field, Width: known.Width, Vector: known.Type == row.Vector}
		s.place(f, len(s.Axes))
		s.Fields = append(s.Fields, f)
		for _, element := range r[i:][:f.axes()] {
			a := axis{Gain: gain}
			if !f.Vector && element.Form == row.FormNumber {
				a.Origin, a.Steady = element.Number, math.SmallestNonzeroFloat64 // steady, over no rows yet
			}
			s.Axes = append(s.Axes, a)
		}
	}
}

// read fills values with the row's number on each axis. It returns the key of the row's stream, and how many
// axes there are up to the last that the row holds.
func (s *space) read(schema *row.Schema, r row.Row, values []float64) (stream uint64, known int) {
	for i := range values {
		values[i] = missing
	}
	for i := 0; i < len(r); i++ {
		v := &r[i]
		first := s.find(v.Field)
		if first < 0 {
			if v.Form == row.FormText {
				stream = streamKey(schema.Fields[v.Field].Type, v.Text)
			}
			continue
		}
		f := &schema.Fields[v.Field]
		known = max(known, first+max(1, f.Width))
		if f.Width == 0 {
			values[first] = v.Number
			continue
		}
		for j, element := range r[i:][:f.Width] {
			if element.Form == row.FormNumber {
				values[first+j] = element.Number
			}
		}
		if i += f.Width - 1; f.Type == row.Vector {
			normalise(values[first:][:f.Width])
		}
	}
	return stream, known
}

func streamKey(fieldType row.Type, name string) uint64 {
	if fieldType == row.Category {
		name = row.Fold(name)
	}
	return xxhash.Sum64String(name)
}

// normalise gives a vector that is not all zero the length 1.
func normalise(vector []float64) {
	var largest, squares float64
	for _, x := range vector {
		if x = math.Abs(x); x > largest {
			largest = x
		}
	}
	for i, x := range vector {
		vector[i] = x / largest // or the squares might underflow
		squares += float64(vector[i] * vector[i])
	}
	shrink := 1 / math.Sqrt(squares)
	for i := range vector {
		vector[i] *= shrink
	}
}

// cue returns the known dimensions of a point, scaled, over scratch.
func (s *space) cue(point []float64, scratch []index.Cell) []index.Cell {
	cue, known := resized(scratch, len(point)), 0
	for i, a, lag := 0, 0, 0; i < len(point); i++ {
		if x := point[i]; x != missing {
			cue[known] = index.Cell{Dimension: int32(i), Value: s.Axes[a].scale(x)}
			known++
		}
		if lag++; lag == s.Window {
			a, lag = a+1, 0
		}
	}
	return cue[:known]
}

// scaled returns a whole point in scaled units, over scratch.
func (s *space) scaled(point []float64, scratch []float32) []float32 {
	scaled := resized(scratch, len(point))
	for i, a, lag := 0, 0, 0; i < len(point); i++ {
		scaled[i] = s.Axes[a].scale(point[i])
		if lag++; lag == s.Window {
			a, lag = a+1, 0
		}
	}
	return scaled
}

// spans yields each field that the schema can name, with its first axis. A recall that began before a field was
// first learned has a schema without it.
func (s *space) spans(schema *row.Schema) iter.Seq2[field, int] {
	return func(yield func(field, int) bool) {
		for _, f := range s.Fields {
			if int(f.Index) < len(schema.Fields) && !yield(f, s.find(f.Index)) {
				return
			}
		}
	}
}

// spell returns a point by field name.
func (s *space) spell(schema *row.Schema, point []float64) api.Point {
	spelled := make(api.Point, len(s.Fields))
	for f, first := range s.spans(schema) {
		spelled[schema.Fields[f.Index].Name] = s.coordinate(point, f, first, s.Window)
	}
	return spelled
}

// coordinate returns a field's values in the last so many rows of a point.
func (s *space) coordinate(point []float64, f field, first, rows int) api.Coordinate {
	if f.Width == 0 && rows == 1 {
		return api.Coordinate{Number: point[(first+1)*s.Window-1]}
	}
	list := make([]float64, 0, rows*f.axes())
	for lag := s.Window - rows; lag < s.Window; lag++ {
		for a := range f.axes() {
			list = append(list, point[(first+a)*s.Window+lag])
		}
	}
	return api.Coordinate{List: list}
}

// resized returns a slice of length n, whose content is arbitrary.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}

// padded returns s with the filler appended until its length is at least n.
func padded[T any](s []T, n int, filler T) []T {
	s = slices.Grow(s, max(0, n-len(s)))
	for len(s) < n {
		s = append(s, filler)
	}
	return s
}
