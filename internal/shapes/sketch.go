package shapes

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A source draws one row of a group.
type source func() point

type group struct {
	weight float64
	label  int
	draw   source
}

type ball struct {
	centre point
	radius float64
}

// sketch is a set in the making.
type sketch struct {
	*rand.Rand
	rows   int
	groups []group
	taken  []ball
}

func (s *sketch) add(weight float64, draw source) {
	s.groups = append(s.groups, group{weight, len(s.groups) + 1, draw})
}

// addNoise adds unlabelled rows, as a share of those so far.
func (s *sketch) addNoise(share float64, draw source) {
	s.groups = append(s.groups, group{share * s.weight(), Noise, draw})
}

// addBackground adds noise all over the plane that the placed groups cover.
func (s *sketch) addBackground(share float64) {
	extent := 0.0
	for _, b := range s.taken {
		extent = max(extent, math.Abs(b.centre[0])+b.radius, math.Abs(b.centre[1])+b.radius)
	}
	s.addNoise(share, func() point { return point{s.between(-extent, extent), s.between(-extent, extent)} })
}

func (s *sketch) weight() (total float64) {
	for _, g := range s.groups {
		total += g.weight
	}
	return total
}

func (s *sketch) sample() (set Set) {
	total, sofar := s.weight(), 0.0
	for _, g := range s.groups {
		for sofar += g.weight; float64(len(set.Rows))+0.5 < float64(s.rows)*sofar/total; {
			set.Rows, set.Labels = append(set.Rows, g.draw()), append(set.Labels, g.label)
		}
	}
	s.Shuffle(len(set.Rows), func(i, j int) {
		set.Rows[i], set.Rows[j] = set.Rows[j], set.Rows[i]
		set.Labels[i], set.Labels[j] = set.Labels[j], set.Labels[i]
	})
	return set
}

func (s *sketch) between(low, high float64) float64 { return low + (high-low)*s.Float64() }

// scale draws a number whose logarithm is uniform.
func (s *sketch) scale(low, high float64) float64 { return low * math.Pow(high/low, s.Float64()) }

// count draws a whole number from low to high, small ones more often.
func (s *sketch) count(low, high int) int { return int(s.scale(float64(low), float64(high+1))) }

// several draws a number of groups, from 2 to most, that leaves each about the given number of rows or more.
func (s *sketch) several(most, rowsEach int) int {
	return s.count(2, max(2, min(most, s.rows/rowsEach)))
}

func (s *sketch) angle() float64 { return s.between(0, 2*math.Pi) }

func (s *sketch) normal(dimensions int) point {
	return make(point, dimensions).apply(func(float64) float64 { return s.NormFloat64() })
}

// place returns the centre of a new ball that touches an earlier one and overlaps none.
func (s *sketch) place(dimensions int, radius float64) point {
	centre := make(point, dimensions)
	overlaps := func(b ball) bool { return centre.plus(-1, b.centre).length() < 0.999*(radius+b.radius) }
	for slices.ContainsFunc(s.taken, overlaps) {
		beside := s.taken[s.IntN(len(s.taken))]
		centre = beside.centre.plus(radius+beside.radius, s.normal(dimensions).unit())
	}
	s.taken = append(s.taken, ball{centre, radius})
	return centre
}

func (s *sketch) gaussian(centre point, deviation float64) source {
	return func() point { return centre.plus(deviation, s.normal(len(centre))) }
}

// stretched adds to a source Gaussian spread along some random directions.
func (s *sketch) stretched(base source, directions int, deviation float64) source {
	for range directions {
		inner, axis := base, s.normal(len(base())).unit()
		base = func() point { return inner().plus(deviation*s.NormFloat64(), axis) }
	}
	return base
}

// solid fills a ball evenly.
func (s *sketch) solid(centre point, radius float64) source {
	return func() point {
		return centre.plus(radius*math.Pow(s.Float64(), 1/float64(len(centre))), s.normal(len(centre)).unit())
	}
}

// box fills a rectangle evenly. Its sides are twice the given lengths.
func (s *sketch) box(centre point, length, width, angle float64) source {
	return func() point {
		return centre.plus(s.between(-1, 1), polar(length, angle)).plus(s.between(-1, 1), polar(width, angle+math.Pi/2))
	}
}

// arc follows part of a circle, with Gaussian blur.
func (s *sketch) arc(centre point, radius, from, span, blur float64) source {
	return func() point { return centre.plus(1, polar(radius, from+s.between(0, span))).plus(blur, s.normal(2)) }
}

// band fills part of a ring evenly.
func (s *sketch) band(centre point, inner, outer, from, span float64) source {
	return func() point {
		return centre.plus(1, polar(math.Sqrt(s.between(inner*inner, outer*outer)), from+s.between(0, span)))
	}
}

// sheet is a curved surface of some freedoms, lying in the space of its centre.
func (s *sketch) sheet(centre point, freedoms int, size, blur float64) source {
	axes := make([]point, 2*freedoms)
	for i := range axes {
		axes[i] = s.normal(len(centre)).unit()
	}
	return func() point {
		p := centre.plus(blur, s.normal(len(centre)))
		for i := range freedoms {
			t, length := s.NormFloat64(), size/math.Sqrt(float64(i+1))
			p = p.plus(length*t, axes[2*i]).plus(length*math.Cos(1.5*t), axes[2*i+1])
		}
		return p
	}
}
