package terminal_test

import (
	"math"
	"testing"

	"github.com/basindb/basin/memory/terminal"
)

func TestStrideIsAShare(t *testing.T) {
	slopes := []float64{0, -1, math.SmallestNonzeroFloat64, math.MaxFloat64, math.Inf(1), math.NaN()}
	for slope := 1e-300; slope < 1e300; slope *= 1.1 {
		slopes = append(slopes, slope)
	}
	for _, slope := range slopes {
		if stride := terminal.Stride(slope); !(stride > 0 && stride <= 1) {
			t.Errorf("Stride(%g) = %g", slope, stride)
		}
	}
}

func TestDescentArrivesOnTime(t *testing.T) {
	for _, start := range []float64{1e-9, 0.05, 0.3, 2, 5.6, 900} {
		want := int(math.Ceil(6 * math.Cbrt(start*start)))
		steps := 0
		for x := start; x != 0 && steps <= want; steps++ {
			x -= x * terminal.Stride(x)
		}
		if steps != want {
			t.Errorf("from %g the floor of a unit well is reached in %d steps, want %d", start, steps, want)
		}
	}
}
