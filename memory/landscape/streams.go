package landscape

import (
	"maps"
	"slices"
)

// The streams that a landscape follows are bounded both in number and in the values that their windows hold.
const (
	maxStreams      = 1 << 14
	maxWindowValues = 1 << 21
)

// streams holds each stream by the hash of its name.
type streams map[uint64]*stream

type stream struct {
	Window []float64 `cbor:"window"` // the latest rows, laid out as a point; empty for a window of one
	Rows   int       `cbor:"rows"`   // in the window
	Dent   int32     `cbor:"dent"`   // where its last stimulus fell, or none
	Heard  int64     `cbor:"heard"`  // when its last row came
}

// open returns a stream, new if need be. To make room it forgets the quarter that have been silent longest.
func (all *streams) open(key uint64, dimensions int, t *tally) *stream {
	s := (*all)[key]
	limit := min(maxStreams, maxWindowValues/max(1, dimensions))
	if len(*all) > limit || s == nil && len(*all) == limit {
		heard := make([]int64, 0, len(*all))
		for _, other := range *all {
			heard = append(heard, other.Heard)
		}
		slices.Sort(heard)
		oldest := heard[len(heard)-limit*3/4]
		maps.DeleteFunc(*all, func(_ uint64, other *stream) bool { return other.Heard < oldest && other != s })
		t.EvictedStreams += len(heard) - len(*all)
	}
	if s == nil {
		if *all == nil {
			*all = streams{}
		}
		s = &stream{Dent: none}
		(*all)[key] = s
	}
	return s
}

// push adds a row's values, and returns the stimulus that ends with them, or nil if the window is not yet full.
// Values that the caller fills in stay in the window.
func (s *stream) push(values []float64, window int) []float64 {
	if window == 1 {
		return values
	}
	s.Window = padded(s.Window, len(values)*window, missing)
	copy(s.Window, s.Window[1:])
	for a, x := range values {
		s.Window[(a+1)*window-1] = x
	}
	if s.Rows = min(s.Rows+1, window); s.Rows < window {
		return nil
	}
	return s.Window
}
