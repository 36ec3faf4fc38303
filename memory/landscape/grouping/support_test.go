package grouping

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/basindb/basin/index"
)

// table makes a dent of each distinct row, and their graph. It returns each row's dent too.
func table(rows [][]float64) (Dents, []int) { return spreadTable(rows, make([]float64, len(rows))) }

// spreadTable is table for rows that each stand for one at some squared distance.
func spreadTable(rows [][]float64, spreads []float64) (dents Dents, dentOf []int) {
	dents.Dimensions = len(rows[0])
	seen := map[string]int{}
	var centres [][]float64
	for _, values := range rows {
		key := fmt.Sprint(values)
		if _, ok := seen[key]; !ok {
			seen[key], centres, dents.Mass = len(centres), append(centres, values), append(dents.Mass, 0)
		}
		dents.Mass[seen[key]]++
		dentOf = append(dentOf, seen[key])
	}
	dents.Spread = make([]float32, len(centres))
	for row, dent := range dentOf {
		dents.Spread[dent] += float32(spreads[row] / dents.Mass[dent])
	}
	for i, centre := range centres {
		for _, v := range centre {
			dents.Centres = append(dents.Centres, float32(v))
		}
		dents.Graph = append(dents.Graph, nearest(centres, dents.Spread, i))
	}
	return dents, dentOf
}

func squaredDistance(a, b []float64) (sum float64) {
	for j, v := range a {
		sum += (v - b[j]) * (v - b[j])
	}
	return sum
}

func nearest(centres [][]float64, spreads []float32, i int) (near []index.Neighbour) {
	for other, centre := range centres {
		sum := squaredDistance(centre, centres[i]) + float64(spreads[i]+spreads[other])/2
		if other == i || len(near) == Neighbours && float32(sum) >= near[Neighbours-1].Distance {
			continue
		}
		n := index.Neighbour{Distance: float32(sum), Row: int32(other)}
		at, _ := slices.BinarySearchFunc(near, n, func(a, b index.Neighbour) int {
			return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Row, b.Row))
		})
		near = slices.Insert(near, at, n)[:min(len(near)+1, Neighbours)]
	}
	return near
}

// groupRows returns each row's well, and how many there are.
func groupRows(rows [][]float64) (of []int32, count int) {
	dents, dentOf := table(rows)
	wells := Group(dents, nil)
	for _, dent := range dentOf {
		of = append(of, wells.Of[dent])
	}
	return of, wells.Count
}
