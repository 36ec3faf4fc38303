package grouping

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/basindb/basin/index"
)

// table makes a dent of each distinct row, and their graph. It returns each row's dent too.
func table(rows [][]float64) (dents Dents, dentOf []int) {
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
	for i, centre := range centres {
		for _, v := range centre {
			dents.Centres = append(dents.Centres, float32(v))
		}
		dents.Graph = append(dents.Graph, nearest(centres, i))
	}
	return dents, dentOf
}

func nearest(centres [][]float64, i int) (near []index.Neighbour) {
	for other, centre := range centres {
		sum := 0.0
		for j, v := range centre {
			sum += (v - centres[i][j]) * (v - centres[i][j])
		}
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
	wells := Group(dents)
	for _, dent := range dentOf {
		of = append(of, wells.Of[dent])
	}
	return of, wells.Count
}
