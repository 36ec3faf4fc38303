package index

import (
	"math"
	"slices"
)

// Lanes is the number of rows in a block.
const Lanes = 32

// A key orders a row by its distance: the leading bits of the distance, and then the row's number. Keys are
// distinct, so every way of selecting the smallest gives the same rows. Distances within one part in 8,192
// may tie, and then the earlier row wins.
const (
	rowBits = 11
	rowMask = 1<<rowBits - 1
	vacant  = math.MaxUint32 // the row number, and so the key, of a lane that holds nothing

	// MaxRows is the most rows that a table holds.
	MaxRows = rowMask
)

// Cell is one known coordinate of a cue.
type Cell struct {
	Dimension int32
	Value     float32
}

// block holds up to Lanes rows by dimension, so that each lane of a vector register sums one row in plain
// order of dimension. Vector code therefore gives the same bits as the portable loop.
type block struct {
	values [][Lanes]float32
	bias   [Lanes]float32
	rows   [Lanes]uint32
	size   int
}

func newBlock(dimensions int) block {
	b := block{values: make([][Lanes]float32, dimensions)}
	for lane := range b.rows {
		b.rows[lane] = vacant
	}
	return b
}

func (b *block) set(lane int, point []float32, bias float32) {
	for dimension, value := range point[:len(b.values)] {
		b.values[dimension][lane%Lanes] = value
	}
	b.bias[lane] = bias
}

// scanPortable writes each lane's squared distance from the cue, and the key of that distance plus the lane's bias.
func scanPortable(values [][Lanes]float32, cue []Cell, bias *[Lanes]float32, rows *[Lanes]uint32, distances *[Lanes]float32, keys *[Lanes]uint32) {
	for lane := 0; lane < Lanes; lane += 4 {
		var a, b, c, d float32
		for _, cell := range cue {
			v := values[cell.Dimension][lane : lane+4]
			da, db, dc, dd := cell.Value-v[0], cell.Value-v[1], cell.Value-v[2], cell.Value-v[3]
			a, b, c, d = a+float32(da*da), b+float32(db*db), c+float32(dc*dc), d+float32(dd*dd)
		}
		distances[lane], distances[lane+1], distances[lane+2], distances[lane+3] = a, b, c, d
	}
	for lane, distance := range distances {
		keys[lane] = keyOf(distance+bias[lane], rows[lane])
	}
}

func keyOf(distance float32, row uint32) uint32 { return math.Float32bits(distance)<<1&^rowMask | row }

// ceiling returns a distance beyond which no row has a key as small as the given one.
func ceiling(key uint32) float32 { return math.Float32frombits((key | rowMask) >> 1) }

// smallestPortable fills out with the smallest keys that are at least from, ascending. There must be enough of them.
func smallestPortable(keys [][Lanes]uint32, from uint32, out []uint32) {
	for i := range out {
		out[i] = vacant
	}
	for i := range keys {
		for _, key := range &keys[i] {
			if key >= from && key < out[len(out)-1] {
				at, _ := slices.BinarySearch(out, key)
				copy(out[at+1:], out[at:])
				out[at] = key
			}
		}
	}
}

// SquaredDistance returns that of two points. It sums in four strands, so its last bits differ from a search's.
func SquaredDistance(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		d0, d1, d2, d3 := a[0]-b[0], a[1]-b[1], a[2]-b[2], a[3]-b[3]
		s0, s1, s2, s3 = s0+float32(d0*d0), s1+float32(d1*d1), s2+float32(d2*d2), s3+float32(d3*d3)
	}
	for i, value := range a {
		s0 += float32((value - b[i]) * (value - b[i]))
	}
	return (s0 + s1) + (s2 + s3)
}
