// Package shapes generates labelled sets of points, in families, on which tests and benchmarks judge a grouping.
// Its arithmetic is not exact: the last bits of a set may differ between processors.
package shapes

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/basindb/basin/internal/score"
	"github.com/basindb/basin/row"
)

// Noise labels a row that belongs to no group.
const Noise = 0

const (
	fewestRows = 50
	mostRows   = 5000
)

// Set holds rows in random order, and the group that generated each.
type Set struct {
	Rows   [][]float64
	Labels []int
}

// Family is a kind of set. The seed decides the number, sizes and places of the groups.
type Family struct {
	Name  string
	least int // rows below which the groups cannot be told from chance
	draw  func(*sketch)
}

// Generate returns a set of 50 to 5,000 rows.
func (f Family) Generate(seed uint64) Set { return f.GenerateBetween(seed, fewestRows, mostRows) }

// GenerateBetween returns a set whose number of rows lies in a range, as far as the family allows.
func (f Family) GenerateBetween(seed uint64, fewest, most int) Set {
	name := fnv.New64()
	name.Write([]byte(f.Name))
	s := &sketch{Rand: rand.New(rand.NewPCG(seed, name.Sum64()))}
	s.rows = s.count(max(f.least, fewest), max(f.least, most))
	f.draw(s)
	return s.sample()
}

// Blobs returns rows from equal Gaussian groups of unit deviation, whose centres are at least gap apart.
func Blobs(seed uint64, rows, groups, dimensions int, gap float64) Set {
	s := &sketch{Rand: rand.New(rand.NewPCG(seed, 0)), rows: rows}
	for range groups {
		s.add(1, s.gaussian(s.place(dimensions, gap/2), 1))
	}
	return s.sample()
}

// Score is the adjusted Rand index of a grouping, over the rows that are not noise. For a set of one group, where
// that index says nothing, it is the share of pairs kept together.
func Score[G comparable](labels []int, groups []G) float64 {
	var truth []int
	var found []G
	several, sizes, together := false, map[G]float64{}, 0.0
	for i, label := range labels {
		if label != Noise {
			truth, found = append(truth, label), append(found, groups[i])
			several = several || label != truth[0]
			together += sizes[groups[i]]
			sizes[groups[i]]++
		}
	}
	if several {
		return score.AdjustedRand(truth, found)
	}
	return together / float64(len(truth)*(len(truth)-1)/2)
}

// CSV returns the rows as a body with the fields x0, x1 and so on.
func (s Set) CSV() row.Body {
	var text []byte
	for j := range s.Rows[0] {
		text = append(strconv.AppendInt(append(text, 'x'), int64(j), 10), ',')
	}
	text[len(text)-1] = '\n'
	for _, values := range s.Rows {
		for _, v := range values {
			text = append(strconv.AppendFloat(text, v, 'g', -1, 32), ',')
		}
		text[len(text)-1] = '\n'
	}
	return row.Body{Data: text, Format: row.CSV}
}

// UnitVectors scales every row to length 1, as embeddings are.
func (s Set) UnitVectors() Set {
	for i, values := range s.Rows {
		s.Rows[i] = point(values).unit()
	}
	return s
}

type point []float64

// plus returns p + factor·q.
func (p point) plus(factor float64, q point) point {
	sum := make(point, len(p))
	for j := range sum {
		sum[j] = p[j] + factor*q[j]
	}
	return sum
}

func (p point) dot(q point) (sum float64) {
	for j, v := range p {
		sum += v * q[j]
	}
	return sum
}

func (p point) length() float64 { return math.Sqrt(p.dot(p)) }

func (p point) unit() point { return make(point, len(p)).plus(1/p.length(), p) }

// apply replaces each coordinate by f of it.
func (p point) apply(f func(float64) float64) point {
	for j, v := range p {
		p[j] = f(v)
	}
	return p
}

func polar(radius, angle float64) point {
	return point{radius * math.Cos(angle), radius * math.Sin(angle)}
}
