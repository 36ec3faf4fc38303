package shapes

import (
	"math"
	"slices"
)

// Tuning lists the families on which the constants of the grouping are fitted.
var Tuning = []Family{
	{"one", 0, one},
	{"one-shape", 100, oneShape},
	{"blobs", 0, blobs},
	{"crowd", 300, crowd},
	{"overlap", 200, overlap},
	{"unequal", 100, unequal},
	{"ellipses", 0, ellipses},
	{"arcs", 120, arcs},
	{"rings", 200, rings},
	{"spirals", 250, spirals},
	{"necks", 200, necks},
	{"noise", 200, noise},
	{"patches", 600, patches},
	{"measures", 0, measures},
	{"skewed", 100, skewed},
	{"sheets", 150, sheets},
	{"topics", 100, topics},
	{"lattice", 200, lattice},
	{"motifs", 0, motifs},
}

// Unseen lists families that are kept out of all fitting, to show how the grouping carries over.
var Unseen = []Family{
	{"stripes", 200, stripes},
	{"halo", 200, halo},
	{"links", 200, links},
	{"answers", 0, answers},
	{"subspaces", 0, subspaces},
	{"counts", 0, counts},
}

var origin = point{0, 0}

// one is a single Gaussian, ball or cube.
func one(s *sketch) {
	centre := make(point, s.count(1, 100))
	cube := func() point { return make(point, len(centre)).apply(func(float64) float64 { return s.Float64() }) }
	round := s.gaussian(centre, 1)
	s.add(1, []source{round, s.stretched(round, s.count(1, 4), s.scale(1, 4)), s.solid(centre, 1), cube}[s.IntN(4)])
}

// oneShape is a single ring, bar, curved sheet or lopsided cloud.
func oneShape(s *sketch) {
	dimensions := s.count(2, 12)
	s.add(1, []source{
		s.arc(origin, 1, 0, s.between(2, 2*math.Pi), s.between(0.03, 0.2)),
		s.box(origin, s.scale(1, 5), 1, s.angle()),
		s.sheet(make(point, 3*dimensions), s.count(2, 5), 3, 0.5),
		func() point { return s.normal(dimensions).apply(func(v float64) float64 { return math.Exp(v / 2) }) },
	}[s.IntN(4)])
}

// blobs are round Gaussians, from touching to well apart.
func blobs(s *sketch) {
	dimensions, radius := s.count(2, 3), s.scale(2, 5)
	for range s.several(15, 12) {
		s.add(s.scale(1, 2), s.gaussian(s.place(dimensions, radius*s.between(0.9, 1.2)), 1))
	}
}

// crowd is many Gaussians that touch.
func crowd(s *sketch) {
	radius := s.between(1.8, 2.6)
	for range s.count(7, min(50, s.rows/35)) {
		s.add(1, s.stretched(s.gaussian(s.place(2, radius*s.between(0.9, 1.3)), 0.9), 1, s.between(0, 1)))
	}
}

// overlap is a few Gaussians with shallow dips between them.
func overlap(s *sketch) {
	dimensions := s.count(1, 4)
	for range s.several(4, 100) {
		s.add(s.scale(1, 2), s.stretched(s.gaussian(s.place(dimensions, s.between(1.7, 2.3)), 0.9), 1, s.between(0, 1.2)))
	}
}

// unequal is Gaussians whose sizes and widths differ widely.
func unequal(s *sketch) {
	dimensions := s.count(2, 5)
	for range s.several(10, 45) {
		deviation := s.scale(1, 5)
		s.add(s.scale(1, 12), s.gaussian(s.place(dimensions, deviation*s.between(2.2, 4)), deviation))
	}
}

// ellipses are long Gaussians at any angle.
func ellipses(s *sketch) {
	for range s.several(10, 25) {
		length := s.scale(1.5, 5)
		s.add(s.scale(1, 3), s.stretched(s.gaussian(s.place(2, 1+length*s.between(1.4, 2.2)), 1), 1, length))
	}
}

// arcs are half circles that hook into each other, of unequal density.
func arcs(s *sketch) {
	blur := s.between(0.04, 0.12)
	for i := range s.several(4, 100) {
		down := float64(i % 2)
		s.add(s.scale(1, 3), s.arc(point{1.2 * float64(i), 0.4 * down}, 1, down*math.Pi, math.Pi, blur))
	}
}

// rings are concentric, sometimes around a blob.
func rings(s *sketch) {
	blur := s.between(0.04, 0.15)
	if s.IntN(2) == 0 {
		s.add(1, s.gaussian(origin, 0.18))
	}
	for i := range s.several(3, 200) {
		s.add(math.Pow(float64(i+1), s.between(0.5, 1)), s.arc(origin, float64(i+1), 0, 2*math.Pi, blur))
	}
}

// spirals are arms that thin outwards. Half of the sets are traced at even steps.
func spirals(s *sketch) {
	arms, blur, traced := s.several(3, 100), s.scale(0.005, 0.04), s.IntN(2) == 0
	span := s.between(1, 1.5) * 2 * math.Pi
	for arm := range arms {
		t := 0.0
		s.add(1, func() point {
			if t += float64(arms) / float64(s.rows); !traced {
				t = s.Float64()
			}
			return polar(0.4+2*t, t*span+2*math.Pi*float64(arm)/float64(arms)).plus(blur, s.normal(2))
		})
	}
}

// necks are even discs that nearly touch or are joined by thin bridges.
func necks(s *sketch) {
	for range s.several(7, 80) {
		radius := s.scale(1, 2.5)
		s.add(radius*radius, s.solid(s.place(2, radius+s.between(0, 0.3)), radius))
	}
	s.addNoise(s.between(0, 0.04), func() point {
		a, b := s.taken[0], s.taken[1]
		return a.centre.plus(a.radius+s.between(-0.4, 0.4), b.centre.plus(-1, a.centre).unit()).plus(0.08, s.normal(2))
	})
}

// noise is Gaussians on an even background.
func noise(s *sketch) {
	for range s.several(12, 60) {
		deviation := s.scale(1, 2)
		s.add(s.scale(1, 3), s.gaussian(s.place(2, deviation*s.between(2.5, 5)), deviation))
	}
	s.addBackground(s.between(0.05, 0.4))
}

// patches are even bars, discs, and bands that enclose discs, on a thin background.
func patches(s *sketch) {
	margin := s.between(0.15, 0.5)
	for range s.several(7, 300) {
		size, density := s.scale(1.5, 4), s.scale(1, 2)
		centre := s.place(2, size+margin)
		switch span := min(s.between(3, 8), 2*math.Pi); {
		case s.IntN(3) == 0:
			width := s.between(0.3, 0.8)
			s.add(density*4*size*width, s.box(centre, size, width, s.angle()))
		case size < 2.3:
			s.add(density*math.Pi*size*size, s.solid(centre, size))
		default:
			s.add(density*span*(size-0.5), s.band(centre, size-1, size, s.angle(), span))
			if core := size - 1.4 - margin; core > 0.8 {
				s.add(density*math.Pi*core*core, s.solid(centre, core))
			}
		}
	}
	s.addBackground(s.between(0, 0.12))
}

// measures are classes of correlated fields, as in a table of measurements.
func measures(s *sketch) {
	dimensions, radius := s.count(4, 40), s.scale(2, 4)
	for range s.several(10, 25) {
		deviation := s.scale(1, 1.6)
		round := s.gaussian(s.place(dimensions, deviation*radius*s.between(0.9, 1.5)), deviation)
		s.add(s.scale(1, 3), s.stretched(round, s.count(1, 5), deviation*s.scale(1, 3)))
	}
}

// skewed classes have heavy or lopsided tails.
func skewed(s *sketch) {
	dimensions, tail, skew := s.count(2, 30), s.between(0, 0.4), s.between(0.02, 0.2)
	for range s.several(6, 40) {
		centre := s.place(dimensions, s.between(2.2, 4))
		offset := s.stretched(s.gaussian(make(point, dimensions), 1), 2, 1.5)
		s.add(s.scale(1, 3), func() point {
			return centre.plus(math.Exp(tail*s.NormFloat64()), offset()).apply(func(v float64) float64 { return math.Exp(skew * v) })
		})
	}
}

// sheets are curved classes of few freedoms in many dimensions, as handwriting is.
func sheets(s *sketch) {
	dimensions, blur := s.count(8, 64), s.between(0.3, 0.8)
	for range s.several(12, 60) {
		centre := make(point, dimensions).plus(s.between(0.7, 1.6), s.normal(dimensions).unit())
		s.add(s.scale(1, 2), s.sheet(centre, s.count(2, 7), 0.7, blur/math.Sqrt(float64(dimensions))))
	}
}

// topics are unit vectors around directions of unequal popularity, as embeddings are.
func topics(s *sketch) {
	dimensions, blur := s.count(64, 384), s.between(0.6, 1.3)
	common := s.normal(dimensions)
	for rank := range s.count(3, min(50, s.rows/25)) {
		draw := s.stretched(s.gaussian(s.normal(dimensions).plus(0.5, common), blur), 3, 0.2*math.Sqrt(float64(dimensions)))
		s.add(1/float64(rank+3), func() point { return draw().unit() })
	}
}

// lattice is Gaussians rounded to whole numbers, so that rows repeat and distances tie.
func lattice(s *sketch) {
	dimensions, deviation := s.count(2, 5), s.scale(0.8, 3)
	for range s.count(1, 5) {
		draw := s.gaussian(s.place(dimensions, deviation*s.between(2.2, 4)), deviation)
		s.add(s.scale(1, 3), func() point { return draw().apply(math.Round) })
	}
}

// motifs are many tight groups, each of a few rows or of many.
func motifs(s *sketch) {
	dimensions := s.count(2, 16)
	for range s.count(5, min(200, s.rows/7)) {
		s.add(s.scale(1, 2), s.gaussian(s.place(dimensions, s.scale(8, 40)), 1))
	}
}

// stripes are parallel bars.
func stripes(s *sketch) {
	angle, length, pitch := s.angle(), s.between(4, 12), s.between(3, 5)
	for i := range s.several(6, 100) {
		s.add(s.scale(1, 2), s.box(polar(pitch*float64(i), angle+math.Pi/2), length, 1, angle))
	}
}

// halo is a dense core inside a sparse shell.
func halo(s *sketch) {
	centre, radius := make(point, s.count(2, 4)), s.between(5, 10)
	s.add(s.scale(0.5, 2), s.gaussian(centre, 1))
	s.add(1, func() point { return centre.plus(radius*s.between(0.9, 1.2), s.normal(len(centre)).unit()) })
}

// links are the rings of a chain.
func links(s *sketch) {
	blur := s.between(0.03, 0.1)
	for i := range s.several(5, 100) {
		s.add(1, func() point {
			p, around := point{1.35 * float64(i), 0, 0}, polar(1, s.angle())
			p[0], p[1+i%2] = p[0]+around[0], around[1]
			return p.plus(blur, s.normal(3))
		})
	}
}

// answers are yes-or-no fields, each class with its usual answers.
func answers(s *sketch) {
	dimensions, flip := s.count(16, 60), s.between(0.05, 0.18)
	for range s.several(8, 20) {
		usual := s.normal(dimensions)
		s.add(s.scale(1, 3), func() point {
			p := make(point, dimensions)
			for j, v := range usual {
				if (v > 0) != (s.Float64() < flip) {
					p[j] = 1
				}
			}
			return p
		})
	}
}

// subspaces are classes that are each narrow in some fields and even in the rest.
func subspaces(s *sketch) {
	dimensions := s.count(6, 30)
	for range s.several(8, 25) {
		narrow, centre := s.Perm(dimensions)[:dimensions*2/3], s.normal(dimensions)
		s.add(s.scale(1, 3), func() point {
			p := make(point, dimensions).apply(func(float64) float64 { return s.between(-2, 2) })
			for _, j := range narrow {
				p[j] = centre[j] + 0.3*s.NormFloat64()
			}
			return p
		})
	}
}

// counts are whole numbers whose variance grows with their mean.
func counts(s *sketch) {
	dimensions := s.count(3, 20)
	for range s.several(8, 25) {
		rates := make(point, dimensions).apply(func(float64) float64 { return s.scale(3, 40) })
		s.add(s.scale(1, 4), func() point {
			return slices.Clone(rates).apply(func(rate float64) float64 {
				return max(0, math.Round(rate+math.Sqrt(rate)*s.NormFloat64()))
			})
		})
	}
}
