package rules

import (
	"math"
	"slices"
)

// unrest is the variance that each update gives back, so that a potential never sets for good.
const unrest float32 = 0.0003

// labelID is a place in labels.All.
type labelID = uint16

// weight is a potential, in log odds, and the variance of its estimate.
type weight struct {
	_         struct{} `cbor:",toarray"`
	Potential float32
	Variance  float32
}

// correction is one label's step of a diagonal Kalman filter.
type correction struct{ step, certainty float32 }

// correct applies the step to a weight whose input was x.
func (w *weight) correct(c correction, x float32) {
	gain := float32(w.Variance * x)
	w.Potential += float32(gain * c.step)
	w.Variance += float32((unrest - float32(gain*gain)) * c.certainty)
}

// synapse adds to the potential of one label. A negative one inhibits it.
type synapse struct {
	_      struct{} `cbor:",toarray"`
	Label  labelID
	Weight weight
}

// synapses are those of one bit or cluster, in order of label.
type synapses []synapse

// find returns the place that a label has, or would have.
func (s synapses) find(label labelID) (int, bool) {
	if int(label) < len(s) && s[label].Label == label { // the usual case while labels are few
		return int(label), true
	}
	low, high := 0, len(s)
	for low < high {
		if middle := (low + high) / 2; s[middle].Label < label {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(s) && s[low].Label == label
}

// weakest returns the place of the smallest potential.
func (s synapses) weakest() (at int) {
	for i := range s {
		if abs(s[i].Weight.Potential) < abs(s[at].Weight.Potential) {
			at = i
		}
	}
	return at
}

// connect adds to the potential for a label. With limit synapses already, a new one must be stronger than the
// weakest, which gives way. It says whether there was room.
func (s *synapses) connect(added synapse, strength float32, limit int) bool {
	at, found := s.find(added.Label)
	if found {
		(*s)[at].Weight.Potential += added.Weight.Potential
		return true
	}
	if len(*s) >= limit {
		weakest := s.weakest()
		if abs((*s)[weakest].Weight.Potential) >= strength {
			return false
		}
		if *s = slices.Delete(*s, weakest, weakest+1); weakest < at {
			at--
		}
	}
	*s = slices.Insert(*s, at, added)
	return true
}

func (s synapses) scale(factor float32) {
	for i := range s {
		s[i].Weight.Potential *= factor
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// clamp confines x to the range from -limit to limit. It is quicker than min and max, which look out for NaN.
func clamp[F float32 | float64](x, limit F) F {
	if x > limit {
		return limit
	} else if x < -limit {
		return -limit
	}
	return x
}
