package index

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// clumps draws points around a few centres, with some repeats and wild values.
func clumps(r *rand.Rand, n, dimensions int) [][]float32 {
	points := make([][]float32, n)
	for i := range points {
		centre := rand.New(rand.NewPCG(r.Uint64N(12), 0))
		for range dimensions {
			points[i] = append(points[i], float32(30*centre.NormFloat64()+r.NormFloat64()))
		}
		switch r.IntN(200) {
		case 0:
			points[i][0] = 1e15
		case 1, 2, 3:
			copy(points[i], points[i/2])
		}
	}
	return points
}

func cueOf(point []float32) (cue []Cell) {
	for dimension, value := range point {
		cue = append(cue, Cell{int32(dimension), value})
	}
	return cue
}

func tableOf(points [][]float32, biases []float32) *Table {
	table, blocks := NewTable(len(points[0])), make([]int, len(points))
	for _, rows := range Partition(points, nil) {
		block := table.AddBlock(points[rows[0]], 0)
		for _, row := range rows {
			blocks[row] = block
		}
	}
	for row, point := range points {
		table.Add(blocks[row], point, biases[row])
	}
	return table
}

func plainDistance(cue []Cell, point []float32) (sum float32) {
	for _, cell := range cue {
		difference := cell.Value - point[cell.Dimension]
		sum += float32(difference * difference)
	}
	return sum
}

func TestScanGivesThePortableBits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, dimensions := range []int{0, 1, 2, 3, 16, 129, 768} {
		for _, scale := range []float64{1e-22, 1, 1e15} { // squares of the first are subnormal
			b, cue := newBlock(dimensions), []Cell{}
			for dimension := range b.values {
				for lane := range Lanes {
					b.values[dimension][lane] = float32(scale * r.NormFloat64())
				}
				if dimension%5 != 4 {
					cue = append(cue, Cell{int32(dimension), float32(scale * r.NormFloat64())})
				}
			}
			for lane := range Lanes - 3 {
				b.rows[lane], b.bias[lane] = r.Uint32N(MaxRows), float32(scale*r.Float64())
			}
			var got, want [Lanes]float32
			var gotKeys, wantKeys [Lanes]uint32
			scan(b.values, cue, &b.bias, &b.rows, &got, &gotKeys)
			scanPortable(b.values, cue, &b.bias, &b.rows, &want, &wantKeys)
			if got != want || gotKeys != wantKeys {
				t.Errorf("%d dimensions at scale %g: got %v and %x, want %v and %x", dimensions, scale, got, gotKeys, want, wantKeys)
			}
		}
	}
}

func TestSmallestKeys(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for blocks := 1; blocks < 50; blocks += 6 {
		keys, sorted := make([][Lanes]uint32, blocks), []uint32{}
		for i := range blocks * Lanes {
			keys[i/Lanes][i%Lanes] = r.Uint32()&^rowMask | uint32(i)
			sorted = append(sorted, keys[i/Lanes][i%Lanes])
		}
		slices.Sort(sorted)
		for _, find := range []func([][Lanes]uint32, uint32, []uint32){smallest, smallestPortable} {
			skip := r.IntN(Lanes / 2)
			got := make([]uint32, 1+r.IntN(Lanes/2))
			if find(keys, sorted[skip], got); !slices.Equal(got, sorted[skip:][:len(got)]) {
				t.Errorf("got %x, want %x", got, sorted[skip:][:len(got)])
			}
		}
	}
}

func TestSkippingBlocksLosesNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	var s Search
	for _, size := range [][2]int{{1, 1}, {33, 2}, {1500, 2}, {700, 40}, {400, 100}} {
		points, biases := clumps(r, size[0], size[1]), make([]float32, size[0])
		table := tableOf(points, biases)
		for _, point := range clumps(r, 200, size[1]) {
			moved := r.IntN(len(points))
			points[moved][0], biases[moved] = points[moved][0]+float32(r.NormFloat64()), r.Float32()
			table.Move(moved, points[moved], biases[moved])

			cue, k := cueOf(point)[r.IntN(min(2, size[1])):], 1+r.IntN(40)
			want := make([]Neighbour, len(points))
			for row := range want {
				want[row] = Neighbour{plainDistance(cue, points[row]) + biases[row], int32(row)}
			}
			leading := func(n Neighbour) uint32 { return math.Float32bits(n.Distance) >> (rowBits - 1) }
			slices.SortStableFunc(want, func(a, b Neighbour) int { return cmp.Compare(leading(a), leading(b)) })
			want = want[:min(k, len(want))]
			slices.SortStableFunc(want, func(a, b Neighbour) int { return cmp.Compare(a.Distance, b.Distance) })
			if got := s.Nearest(table, cue, k); !slices.Equal(got, want) {
				t.Fatalf("%v: got %v, want %v", size, got, want)
			}

			near := s.NearestUnbiased(table, cue, k)
			s.Among(table, near, cue, func(i int, distances []float32) {
				own := cueOf(points[near[i].Row])[cue[0].Dimension:]
				if near[i].Distance != plainDistance(cue, points[near[i].Row]) || distances[i/2] != plainDistance(own, points[near[i/2].Row]) {
					t.Fatalf("%v: the distances of neighbour %d are wrong", size, i)
				}
			})
		}
	}
}

func TestClumpsAreMostlySkipped(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 0))
	points := slices.DeleteFunc(clumps(r, 1536, 64), func(point []float32) bool { return point[0] == 1e15 })
	table := tableOf(points, make([]float32, len(points)))
	var s Search
	opened := 0
	for _, point := range points {
		s.Nearest(table, cueOf(point), 8)
		opened += len(s.keys)
	}
	if blocks := len(table.balls); blocks > len(points)/Lanes+1+MaxPartBlocks || opened > len(points)*blocks/5 {
		t.Errorf("a search opens %d of %d blocks", opened/len(points), blocks)
	}
	visited := 0
	for _, ok := s.NextBlock(); ok; _, ok = s.NextBlock() {
		visited++
	}
	if visited != len(table.balls) {
		t.Errorf("NextBlock visited %d of %d blocks", visited, len(table.balls))
	}
}

// BenchmarkFullScan measures every one of 1,536 rows.
func BenchmarkFullScan(b *testing.B) {
	for _, dimensions := range []int{2, 16, 128, 768} {
		b.Run(fmt.Sprint("d", dimensions), func(b *testing.B) {
			points := clumps(rand.New(rand.NewPCG(5, 0)), 1536, dimensions)
			table, cue := NewTable(dimensions), cueOf(points[0])
			for row, point := range points {
				if row%Lanes == 0 {
					table.AddBlock(point, 0)
				}
				table.Add(row/Lanes, point, 0)
			}
			var s Search
			for b.Loop() {
				s.All(table, cue)
			}
		})
	}
}

func TestNearestToEachIsNearest(t *testing.T) {
	const n, dimensions, k = 500, 80, 9
	r := rand.New(rand.NewPCG(4, 0))
	shapeless, biases := make([][]float32, n), make([]float32, n)
	for i := range shapeless {
		for range dimensions {
			shapeless[i] = append(shapeless[i], r.Float32())
		}
		biases[i] = r.Float32()
	}
	for _, points := range [][][]float32{clumps(r, n, dimensions), shapeless} {
		var each, one Search
		table, rows := tableOf(points, biases), 0
		for row, got := range each.NearestToEach(table, points, k, nil) {
			if want := one.Nearest(table, cueOf(points[row]), k); !slices.Equal(got, want) {
				t.Fatalf("row %d: got %v, want %v", row, got, want)
			}
			rows++
		}
		if rows != n {
			t.Errorf("%d of %d rows came", rows, n)
		}
	}
}
