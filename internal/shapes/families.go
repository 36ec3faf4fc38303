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
	{"spirals", 150, spirals},
	{"necks", 200, necks},
	{"noise", 200, noise},
	{"patches", 600, patches},
	{"measures", 0, measures},
	{"skewed", 100, skewed},
	{"sheets", 150, sheets},
	{"topics", 100, topics},
	{"lattice", 200, lattice},
	{"motifs", 0, motifs},
	{"cradle", 200, cradle},
	{"rare", 300, rare},
	{"graded", 100, graded},
	{"species", 0, species},
	{"styles", 200, styles},
	{"traits", 0, traits},
	{"regimes", 200, regimes},
	{"glyphs", 400, glyphs},
	{"terrain", 300, terrain},
	{"maze", 1500, maze},
	{"tiles", 100, tiles},
}

// Unseen lists families that are kept out of all fitting, to show how the grouping carries over.
var Unseen = []Family{
	{"stripes", 200, stripes},
	{"halo", 200, halo},
	{"links", 200, links},
	{"waves", 100, waves},
	{"subspaces", 0, subspaces},
	{"counts", 0, counts},
}

var origin = point{0, 0}

// one is a single Gaussian, ball or cube.
func one(s *sketch) {
	centre := make(point, s.count(1, []int{4, 200}[s.IntN(2)]))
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
	arms, blur, traced := s.several(3, 60), s.scale(0.005, 0.04), s.IntN(2) == 0
	hub, span := s.between(0.2, 0.7), s.between(0.9, 1.5)*2*math.Pi
	for arm := range arms {
		t := 0.0
		s.add(1, func() point {
			if t += float64(arms) / float64(s.rows); !traced {
				t = s.Float64()
			}
			return polar(hub+2*t, t*span+2*math.Pi*float64(arm)/float64(arms)).plus(blur, s.normal(2))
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

// cradle is a blob held in the curve of a band.
func cradle(s *sketch) {
	gap, width := s.between(0.15, 0.6), s.between(0.4, 1.2)
	s.add(1, []source{s.solid(origin, 1), s.gaussian(origin, 0.42)}[s.IntN(2)])
	s.add(s.scale(1, 2.5), s.band(origin, 1+gap, 1+gap+width, s.angle(), s.between(2, 5.5)))
}

// rare is a large group or two, and far from them some groups of a handful of rows.
func rare(s *sketch) {
	dimensions := s.count(2, 20)
	for range s.count(1, 2) {
		s.add(float64(s.rows), s.gaussian(s.place(dimensions, 4), 1))
	}
	for range s.count(1, 4) {
		s.add(s.scale(8, 40), s.gaussian(s.place(dimensions, s.scale(6, 20)), s.scale(0.2, 1)))
	}
}

// graded classes run from tight to diffuse along one direction, as the healthy and the sick do. Half of the
// sets are whole ratings with a floor.
func graded(s *sketch) {
	dimensions, rated := s.count(4, 30), s.IntN(2) == 0
	up := make(point, dimensions).apply(func(float64) float64 { return s.between(0.3, 1) }).unit()
	level, deviation := 0.0, s.scale(0.4, 1)
	for range s.count(1, 3) {
		centre, size := make(point, dimensions).plus(level, up), deviation
		offset := s.stretched(s.gaussian(make(point, dimensions), 1), 3, 0.4*math.Sqrt(float64(dimensions)))
		s.add(s.scale(1, 2.5), func() point {
			p := centre.plus(size*math.Exp(0.25*s.NormFloat64()), offset()).plus(size*s.NormFloat64(), up)
			if rated {
				p.apply(func(v float64) float64 { return max(0, math.Round(v)) })
			}
			return p
		})
		deviation *= s.scale(1.2, 3)
		level += (size + deviation) * s.between(2.2, 3.2) * math.Pow(float64(dimensions)/4, 0.25)
	}
}

// species share their correlations. Some stand well apart, and some touch.
func species(s *sketch) {
	dimensions := s.count(3, 16)
	offset := s.stretched(s.gaussian(make(point, dimensions), 1), s.count(1, 3), s.scale(1, 3))
	for range s.several(7, 35) {
		size := s.scale(1, 1.5)
		centre := s.place(dimensions, size*[]float64{2, 2.3, 2.8, 6}[s.IntN(4)])
		s.add(s.scale(1, 2), func() point { return centre.plus(size*math.Exp(0.15*s.NormFloat64()), offset()) })
	}
}

// styles are classes that each come in a few overlapping variants.
func styles(s *sketch) {
	dimensions := s.count(6, 64)
	for range s.several(12, 70) {
		centre, variants := s.place(dimensions, s.between(2, 3.5)), make([]source, s.count(2, 6))
		for i := range variants {
			variants[i] = s.sheet(centre.plus(s.between(1, 2), s.normal(dimensions).unit()), s.count(2, 5), 1, 2/math.Sqrt(float64(dimensions)))
		}
		s.add(s.scale(1, 2), func() point { return variants[s.IntN(len(variants))]() })
	}
}

// traits are yes-or-no fields, some steady within a class and some not, so that rows often repeat.
func traits(s *sketch) {
	dimensions, steadiness := s.count(12, 50), s.between(1.5, 3)
	for range s.several(12, 15) {
		leaning := s.stretched(s.gaussian(make(point, dimensions).plus(steadiness, s.normal(dimensions)), 1), 2, 3)
		s.add(s.scale(1, 5), func() point {
			return leaning().apply(func(v float64) float64 { return max(0, math.Copysign(1, v)) })
		})
	}
}

// regimes are states of a machine, one of them usual. Some fields take a few steps, and all have glitches.
func regimes(s *sketch) {
	dimensions := s.count(4, 16)
	steps := make(point, dimensions).apply(func(float64) float64 { return s.scale(0.05, 1.2) })
	for rank := range s.count(1, 5) {
		draw := s.stretched(s.gaussian(s.place(dimensions, s.between(4, 9)), 0.6), 2, s.scale(1, 3))
		s.add(1/float64(1+3*rank), func() point {
			p := draw()
			for j, step := range steps {
				p[j] = step * math.Round(p[j]/step)
			}
			p[s.IntN(dimensions)] += s.NormFloat64() * math.Exp(s.NormFloat64()-1)
			return p
		})
	}
}

// glyphs are many curved classes, some of whose rows are partly like another class.
func glyphs(s *sketch) {
	dimensions, blur, doubt := s.count(12, 100), s.between(0.3, 1), s.between(0.1, 0.3)
	classes := make([]source, s.count(5, min(26, s.rows/50)))
	for i := range classes {
		centre := make(point, dimensions).plus(s.between(0.6, 1.3), s.normal(dimensions).unit())
		classes[i] = s.sheet(centre, s.count(3, 10), 0.6, blur/math.Sqrt(float64(dimensions)))
		s.add(s.scale(1, 1.5), func() point {
			own, other := classes[i](), classes[s.IntN(len(classes))]()
			return own.plus(min(doubt*s.ExpFloat64(), 0.5), other.plus(-1, own))
		})
	}
}

// terrain is classes that vary in a few hidden causes, of which the fields are noisy mixtures. They differ in
// width and run into each other.
func terrain(s *sketch) {
	causes, fields, blur := s.count(3, 8), make([]point, s.count(8, 36)), s.scale(0.1, 0.7)
	for j := range fields {
		fields[j] = s.normal(causes).unit()
	}
	for range s.count(3, min(12, s.rows/60)) {
		size := s.scale(0.6, 2)
		centre := s.place(causes, size*s.between(1.6, 3))
		offset := s.stretched(s.gaussian(make(point, causes), 0.8), 2, s.scale(1, 2.5))
		s.add(s.scale(1, 2.5), func() point {
			hidden, p := centre.plus(size*math.Exp(0.25*s.NormFloat64()), offset()), s.normal(len(fields))
			for j, mixture := range fields {
				p[j] = blur*size*p[j] + hidden.dot(mixture)
			}
			return p
		})
	}
}

// maze is even bands, one within another, on a background that fills the narrow lanes between them.
func maze(s *sketch) {
	lane := s.between(0.3, 0.8)
	for range s.count(1, s.rows/1500) {
		layers := s.count(2, 4)
		centre := s.place(2, float64(layers)*(1+lane))
		for i := range layers {
			inner, span := float64(i)*(1+lane), min(s.between(2.5, 8), 2*math.Pi)
			s.add(span*(inner+0.5), s.band(centre, inner, inner+1, s.angle(), span))
		}
	}
	s.addBackground(s.between(0.05, 0.3))
}

// tiles are bars of unequal density, some of which thin out towards one end.
func tiles(s *sketch) {
	for range s.several(5, 60) {
		length := s.scale(1.2, 6)
		centre, angle, fade := s.place(2, math.Hypot(length, 1)+s.between(0, 0.4)), s.angle(), s.between(0, 1.2)
		bar := s.box(origin, length, 1, angle)
		s.add(math.Sqrt(length)*s.scale(1, 3), func() point {
			for {
				if p := bar(); s.ExpFloat64() > fade*(1+p.dot(polar(1/length, angle))) {
					return centre.plus(1, p)
				}
			}
		})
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

// waves are stretches of signal, each class with its own pitch and a range of phases and strengths.
func waves(s *sketch) {
	samples, blur := s.count(12, 60), s.between(0.2, 0.6)
	for class := range s.several(6, 40) {
		pitch, phase := 2*math.Pi*(1+0.7*float64(class))/float64(samples), s.angle()
		s.add(s.scale(1, 3), func() point {
			t, strength := phase+s.between(0, 2), s.between(0.6, 1.6)
			return s.normal(samples).apply(func(v float64) float64 { t += pitch; return strength*math.Sin(t) + blur*v })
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
