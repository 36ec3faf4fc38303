package landscape

import (
	"math"
	"slices"

	"github.com/basindb/basin/internal/pace"
	"github.com/basindb/basin/row"
)

const (
	// Values are clipped at glitchFactor times the distance from the median within which all but the share
	// glitchShare lie. Otherwise one wild value would flatten its field.
	glitchShare  = 0.02
	glitchFactor = 4
	// Axes whose deviations are all within this ratio share a scale, so that round shapes stay round. So do
	// those that differ only by the gaps between categories, or the very axis that parts them would be squeezed.
	likeRatio = 5
	// From this many axes on, as with pixels or spectra, they share a scale though some hardly vary. Only an axis
	// that is off by alienRatio, and so must be in other units, has its own.
	manyAxes   = 64
	alienRatio = 16

	// So many probes place the quantiles of an axis well enough.
	surveyProbes = 128

	maxSpread = maxScaled * maxScaled
)

// observe keeps count of the axes that have never varied.
func (s *space) observe(values []float64) {
	for i, x := range values {
		if a := &s.Axes[i]; a.Steady > 0 && x != missing {
			if a.Steady++; x != a.Origin {
				a.Steady = 0
			}
		}
	}
}

// survey describes the values on one axis.
type survey struct {
	low, high float64 // the limits beyond which a value is a glitch
	mean      float64
	deviation float64 // the mean absolute one
	extent    float64 // the largest
	packed    float64 // the deviation that there would be with the empty stretches closed up
}

// rescale sets each axis's origin and gain from the dents.
func (d *draft) rescale() {
	surveys := d.survey(d.pace)
	gains := d.Space.gains(surveys)
	var before, after float64
	for i, s := range surveys {
		a := &d.Space.Axes[i]
		if a.Origin = s.mean; s.extent > 0 {
			a.Steady = 0
		} else if a.Steady == 0 && d.Tally.FadedDents > 0 {
			a.Steady = d.Total
		}
		if d.sigma == 0 {
			was, is := float64(clip(s.deviation*a.Gain)), s.deviation*gains[i]
			before, after, a.Gain = before+float64(was*was), after+float64(is*is), gains[i]
		}
	}
	if before > 0 {
		d.stretch(min(after/before, maxSpread))
	}
}

// stretch multiplies the distances that dents hold.
func (d *draft) stretch(factor float64) {
	d.Cheap = min(d.Cheap*factor, maxSpread)
	for i := range d.Pressed {
		d.Pressed[i].Spread = float32(min(float64(d.Pressed[i].Spread)*factor, maxSpread))
	}
}

// survey measures each axis over the newest row of the dents' centres.
func (m *Memory) survey(p pace.Pace) []survey {
	window, surveys := m.Space.Window, make([]survey, len(m.Space.Axes))
	values := make([]float64, min(len(m.Probes), surveyProbes))
	for a := range surveys {
		p.Step()
		for i := range values {
			values[i] = m.Probes[i*len(m.Probes)/len(values)].Point[(a+1)*window-1]
		}
		slices.Sort(values)
		surveys[a].low, surveys[a].high = glitchLimits(values)
		surveys[a].packed = packedDeviation(values)
	}
	mass := 0.0
	for i := range m.Pressed {
		p.Step()
		mass += m.Pressed[i].Mass
		share, centre := m.Pressed[i].Mass/mass, m.Pressed[i].Centre
		for a := range surveys {
			s := &surveys[a]
			s.mean += float64(share * (s.limit(centre[(a+1)*window-1]) - s.mean))
		}
	}
	for i := range m.Pressed {
		p.Step()
		share, centre := m.Pressed[i].Mass/mass, m.Pressed[i].Centre
		for a := range surveys {
			s := &surveys[a]
			off := math.Abs(s.limit(centre[(a+1)*window-1]) - s.mean)
			if s.deviation += float64(share * off); off > s.extent {
				s.extent = off
			}
		}
	}
	for a := range surveys {
		if s := &surveys[a]; s.packed == 0 || s.packed > s.deviation {
			s.packed = s.deviation
		}
	}
	return surveys
}

// packedDeviation estimates it from how densely a sorted sample typically lies. It is 0 for discrete values.
func packedDeviation(sample []float64) float64 {
	// A bell curve, spread evenly at its typical density, is four times as long as its mean absolute deviation.
	const slabs, lengthPerDeviation = 16, 4
	if len(sample) < 2*slabs {
		return 0
	}
	var widths [slabs]float64
	for i := range widths {
		widths[i] = sample[(i+1)*(len(sample)-1)/slabs] - sample[i*(len(sample)-1)/slabs]
	}
	slices.Sort(widths[:])
	return widths[slabs/2] * slabs / lengthPerDeviation
}

func (s *survey) limit(x float64) float64 {
	if x < s.low {
		return s.low
	}
	if x > s.high {
		return s.high
	}
	return x
}

// glitchLimits returns the limits of the ordinary values in a sorted sample. If nearly all are equal,
// the others are the signal, and there are no limits.
func glitchLimits(sample []float64) (low, high float64) {
	const fewest = 4
	if len(sample) >= fewest {
		median, ordinary := sample[len(sample)/2], sample
		for range 1 + int(glitchShare*float64(len(sample))) {
			if last := len(ordinary) - 1; median-ordinary[0] > ordinary[last]-median {
				ordinary = ordinary[1:]
			} else {
				ordinary = ordinary[:last]
			}
		}
		if reach := float64(glitchFactor * max(median-ordinary[0], ordinary[len(ordinary)-1]-median)); reach > 0 {
			return median - reach, median + reach
		}
	}
	return -row.MaxMagnitude, row.MaxMagnitude
}

// gains returns the gain of each axis. A vector has one for all its axes, and weighs as much as all plain axes.
func (s *space) gains(surveys []survey) []float64 {
	var deviations, packed []float64 // of the plain axes that vary
	for _, f := range s.Fields {
		for _, v := range surveys[s.find(f.Index):][:f.axes()] {
			if !f.Vector && v.deviation > 0 {
				deviations, packed = append(deviations, v.deviation), append(packed, v.packed)
			}
		}
	}
	typical, alike, n := 1.0, true, len(deviations)
	if n > 0 {
		slices.Sort(deviations)
		typical = math.Sqrt(deviations[n/2]) * math.Sqrt(deviations[(n-1)/2])
		alike = deviations[n-1] <= likeRatio*deviations[0] || slices.Max(packed) <= likeRatio*slices.Min(packed)
	}

	gains := make([]float64, 0, len(surveys))
	for _, f := range s.Fields {
		own := surveys[len(gains):][:f.axes()]
		if f.Vector {
			squares := 0.0
			for _, v := range own {
				squares += float64(v.deviation * v.deviation)
			}
			gains = padded(gains, len(gains)+len(own), gain(math.Sqrt(squares/float64(max(1, n)))))
			continue
		}
		for _, v := range own {
			alien := v.packed > alienRatio*typical || v.extent*alienRatio < typical
			if v.deviation == 0 || alike || n >= manyAxes && !alien {
				v.deviation = typical
			}
			gains = append(gains, gain(v.deviation))
		}
	}
	return gains
}

func gain(deviation float64) float64 {
	if deviation == 0 {
		return 1
	}
	return min(1/deviation, row.MaxMagnitude)
}
