package exact_test

import (
	"math"
	"testing"

	"github.com/basindb/basin/internal/exact"
)

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	const tolerance = 1.5e-15 // ours and the library's errors together
	var random exact.Stream
	for range 200_000 {
		x := (random.Float64() - 0.5) * math.Pow(10, 3.1-6*random.Float64())
		y := math.Exp(x)
		if got := exact.Exp(x); math.Abs(got-y) > tolerance*y {
			t.Fatalf("Exp(%v) = %v, want %v", x, got, y)
		}
		if got, want := exact.Log(y), math.Log(y); math.Abs(got-want) > tolerance*math.Abs(want) {
			t.Fatalf("Log(%v) = %v, want %v", y, got, want)
		}
	}
}

func TestEdges(t *testing.T) {
	for name, c := range map[string]struct{ got, want float64 }{
		"Exp(0)":       {exact.Exp(0), 1},
		"Exp(-1000)":   {exact.Exp(-1000), 0},
		"Exp(1000)":    {exact.Exp(1000), math.Inf(1)},
		"Log(1)":       {exact.Log(1), 0},
		"Log(0)":       {exact.Log(0), math.Inf(-1)},
		"Log2(1024)":   {exact.Log2(1024), 10},
		"Pow(0, 2)":    {exact.Pow(0, 2), 0},
		"Pow(0, 0)":    {exact.Pow(0, 0), 1},
		"Log(Inf)":     {exact.Log(math.Inf(1)), math.Inf(1)},
		"Exp(Log(-0))": {exact.Exp(exact.Log(math.Copysign(0, -1))), 0},
	} {
		if c.got != c.want {
			t.Errorf("%s = %v, want %v", name, c.got, c.want)
		}
	}
}

func TestStreamIsSplitMix64(t *testing.T) {
	var s exact.Stream
	for _, want := range []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f} {
		if got := s.Uint64(); got != want {
			t.Fatalf("got %#x, want %#x", got, want)
		}
	}
}
