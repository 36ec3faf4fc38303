package exact

import "math/bits"

// golden is SplitMix64's increment: 2^64 divided by the golden ratio.
const golden = 0x9e3779b97f4a7c15

// Mix is one whole SplitMix64 step, increment included: a fast hash of z.
func Mix(z uint64) uint64 {
	z += golden
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Stream is a SplitMix64 random stream. Its value is its whole state, so a snapshot can hold it.
type Stream uint64

// Uint64 returns the next 64 random bits.
func (s *Stream) Uint64() uint64 {
	z := Mix(uint64(*s))
	*s += golden
	return z
}

// IntN returns a number in [0, n).
func (s *Stream) IntN(n int) int {
	high, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(high)
}

// Float64 returns a number in [0, 1).
func (s *Stream) Float64() float64 { return float64(float64(s.Uint64()>>11) * 0x1p-53) }
