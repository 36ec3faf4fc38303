package grouping

import (
	"math"

	"github.com/basindb/basin/internal/exact"
)

const (
	// The bounds that keep a look at two parts cheap. Wider centres are folded, and larger parts are sampled.
	sketchDimensions = 32
	sketchFields     = 256
	sketchDents      = 256

	// Rows are counted in windows whose half-width, as a share of the line, is leastWindow plus windowGrowth
	// times the distance from the meeting point to the nearer centre.
	leastWindow  = 0.15
	windowGrowth = 0.45
	// leastDeviation keeps the meeting point defined for clouds that are points.
	leastDeviation = 1e-3
)

// sketch holds the centres in few dimensions, and the moments of the parts that have been looked at.
type sketch struct {
	*web
	points []float32
	width  int
	clouds []*cloud // by part; nil until needed
}

// cloud is a part's sample of dents, and their moments.
type cloud struct {
	dents    []int32
	mass     float64 // of the sample
	rows     float64 // of the part
	centre   []float32
	variance float64 // mean squared distance of a row from the centre
	doubt    float64 // expected squared error of the centre
}

func newSketch(w *web, parts int) sketch {
	s := sketch{web: w, points: w.Centres, width: w.Dimensions, clouds: make([]*cloud, parts)}
	if w.Dimensions > sketchDimensions {
		s.width, s.points = sketchDimensions, fold(w.Dents)
	}
	return s
}

// fold adds fields together with random signs, which about keeps distances.
func fold(dents Dents) []float32 {
	taken := min(dents.Dimensions, sketchFields)
	fields, signs := make([]int32, taken), make([]float32, taken)
	scale := math.Sqrt(float64(dents.Dimensions) / float64(taken))
	for j := range fields {
		fields[j] = int32(j * dents.Dimensions / taken)
		signs[j] = float32(math.Copysign(scale, float64(int64(exact.Mix(uint64(j))))))
	}
	points := make([]float32, len(dents.Mass)*sketchDimensions)
	for i := range dents.Mass {
		centre, point := dents.Centres[i*dents.Dimensions:], points[i*sketchDimensions:][:sketchDimensions]
		for j, field := range fields {
			point[j%sketchDimensions] += float32(signs[j] * centre[field])
		}
	}
	return points
}

func (s *sketch) point(dent int32) []float32 { return s.points[int(dent)*s.width:][:s.width] }

func (s *sketch) forget(part int32) { s.clouds[part] = nil }

func (s *sketch) cloud(part int32, dents []int32, rows float64) *cloud {
	if s.clouds[part] != nil {
		return s.clouds[part]
	}
	c := &cloud{dents: dents, rows: rows, centre: make([]float32, s.width)}
	if len(dents) > sketchDents {
		c.dents = make([]int32, sketchDents)
		for i := range c.dents {
			c.dents[i] = dents[i*len(dents)/sketchDents]
		}
	}
	for _, dent := range c.dents {
		c.mass += s.Mass[dent]
	}
	for _, dent := range c.dents {
		weight := float32(s.Mass[dent] / c.mass)
		for j, v := range s.point(dent) {
			c.centre[j] += float32(weight * v)
		}
	}
	concentration := 0.0
	for _, dent := range c.dents {
		weight, distance := s.Mass[dent]/c.mass, s.Spread[dent]
		for j, v := range s.point(dent) {
			distance += float32((v - c.centre[j]) * (v - c.centre[j]))
		}
		c.variance += float64(weight * float64(distance))
		concentration += float64(weight * weight)
	}
	c.variance += tiny
	c.doubt = float64(c.variance * concentration)
	s.clouds[part] = c
	return c
}

// profile is two clouds seen along the line between their centres, which lie at 0 and 1.
type profile struct {
	distance  float64    // squared, between the centres
	deviation [2]float64 // of each cloud along the line
	crest     [2]float64 // rows around each centre
	trough    float64    // rows around the point where the clouds meet
}

func (s *sketch) profile(clouds [2]*cloud) (p profile) {
	var axisRoom [sketchDimensions]float32
	var places [2][sketchDents]float64
	axis := axisRoom[:s.width]
	p.distance = tiny
	for j := range axis {
		axis[j] = clouds[1].centre[j] - clouds[0].centre[j]
		p.distance += float64(axis[j] * axis[j])
	}
	for side, c := range clouds {
		sum := 0.0
		for i, dent := range c.dents {
			var along float32
			for j, v := range s.point(dent) {
				along += float32(axis[j] * (v - c.centre[j]))
			}
			offset := float64(along) / p.distance
			places[side][i] = float64(side) + offset
			sum += float64(s.Mass[dent] * (float64(offset*offset) + float64(s.Spread[dent])/(p.distance*s.dimension)))
		}
		p.deviation[side] = math.Sqrt(sum/c.mass) + leastDeviation
	}
	meeting := p.deviation[0] / (p.deviation[0] + p.deviation[1])
	sharpness := 1 / (leastWindow + float64(windowGrowth*min(meeting, 1-meeting)))
	window := func(x float64) float64 { x *= sharpness; return max(0, 1-float64(x*x)) }
	for side, c := range clouds {
		for i, dent := range c.dents {
			mass, x := s.Mass[dent]*c.rows/c.mass, places[side][i]
			p.crest[0] += float64(mass * window(x))
			p.crest[1] += float64(mass * window(x-1))
			p.trough += float64(mass * window(x-meeting))
		}
	}
	return p
}
