// Package exact holds arithmetic and random streams that give the same bits on every processor.
//
// Replay depends on it. math.Exp, Log and Pow differ between CPUs, and the compiler fuses a*b+c on arm64 and
// with GOAMD64=v3. Code that changes a memory's state therefore calls this package, and rounds each product
// that feeds a sum or a difference: float64(a*b) + c. math.Sqrt, Floor and Abs are exact already.
package exact

import "math"

const (
	// ln2High has enough trailing zero bits that its product with any exponent is exact.
	ln2High = 0x1.62e42fep-1
	ln2Low  = math.Ln2 - ln2High

	expSteps = 64 // table entries per octave, which leave a remainder that five terms resolve
	maxExp   = 709
	minExp   = -708 // below this the result would be subnormal

	mantissaBits = 52
	exponentBias = 1023
)

// octave[j] is 2^(j/expSteps), built from square roots because those are exact.
var octave = func() (table [expSteps]float64) {
	for j := range table {
		table[j] = 1
		root := 2.0
		for bit := expSteps / 2; bit > 0; bit /= 2 {
			root = math.Sqrt(root)
			if j&bit != 0 {
				table[j] *= root
			}
		}
	}
	return table
}()

// Exp returns e^x within a relative 1e-15. It is 0 below -708 and +Inf above 709.
func Exp(x float64) float64 {
	switch {
	case x < minExp:
		return 0
	case x > maxExp:
		return math.Inf(1)
	case math.IsNaN(x):
		return x
	}
	steps := math.Floor(float64(x*(expSteps/math.Ln2)) + 0.5)
	r := x - float64(steps*(ln2High/expSteps)) - float64(steps*(ln2Low/expSteps))
	r2 := r * r
	tail := 1.0/2 + float64(r*(1.0/6)) + float64(r2*(1.0/24+float64(r*(1.0/120))))
	n := int64(steps)
	power := math.Float64frombits(uint64(n>>6+exponentBias) << mantissaBits)
	return float64(octave[n&(expSteps-1)] * (1 + (r + float64(r2*tail))) * power)
}

// Log returns the natural logarithm of x within a relative 1e-15. Its special cases are those of math.Log.
func Log(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < 0:
		return math.NaN()
	case math.IsNaN(x) || math.IsInf(x, 1):
		return x
	}
	m, e := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, e = m+m, e-1
	}
	// ln m = 2·atanh(s), with the series split in two so that its halves run side by side.
	s := (m - 1) / (m + 1)
	s2 := s * s
	s4 := s2 * s2
	odd := 2.0/3 + float64(s4*(2.0/7+float64(s4*(2.0/11+float64(s4*(2.0/15+float64(s4*(2.0/19))))))))
	even := 2.0/5 + float64(s4*(2.0/9+float64(s4*(2.0/13+float64(s4*(2.0/17))))))
	series := float64(s * (2 + (float64(s2*odd) + float64(s4*even))))
	return float64(float64(e)*ln2High) + (series + float64(float64(e)*ln2Low))
}

// Log2 returns the binary logarithm of x.
func Log2(x float64) float64 { return float64(Log(x) * math.Log2E) }

// Pow returns x^y for x >= 0.
func Pow(x, y float64) float64 {
	if y == 0 {
		return 1
	}
	return Exp(float64(y * Log(x)))
}
