package row

import (
	"math"
	"math/bits"
)

const (
	// maxExactDigits is how many digits a float64 always holds exactly, and maxWholeDigits how many a uint64 does.
	maxExactDigits, maxWholeDigits = 15, 19
	// maxDecimals is that of the largest power of five in a uint64.
	maxDecimals = 27
)

var (
	powersOfTen = [maxExactDigits + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

	powersOfFive = func() (powers [maxDecimals + 1]uint64) {
		powers[0] = 1
		for i := range maxDecimals {
			powers[i+1] = 5 * powers[i]
		}
		return powers
	}()

	// decimalMarks are those that need no second look. No text has a NUL.
	decimalMarks = [...]byte{plain: '.', pointMark: '.', unknownMark: '.', eitherMark: 0, commaMark: ','}
)

// parseDecimal reads the commonest numbers, which are digits with perhaps a minus and a decimal mark, in a fraction
// of strconv's time and to the same bits.
func (n numerals) parseDecimal(text string) (x float64, ok bool) {
	if text == "" {
		return 0, false
	}
	negative := 0 // as arithmetic, since a branch on the sign cannot be predicted
	if text[0] == '-' {
		negative = 1
	}
	whole, at := withDigits(0, text, negative)
	digits, decimals := at-negative, 0
	if at < len(text) && text[at] == decimalMarks[n] {
		from := at + 1
		if at = from; whole == 0 && digits <= maxWholeDigits {
			for digits = 0; at < len(text) && text[at] == '0'; { // leading zeros take no room
				at++
			}
		}
		digits += len(text) - at
		whole, at = withDigits(whole, text, at)
		decimals = at - from
	}
	switch {
	case at < len(text) || text[at-1]-'0' > 9 || digits > maxWholeDigits || decimals > maxDecimals:
		return 0, false
	case whole == 0:
		return 0, true
	case digits <= maxExactDigits && decimals <= maxExactDigits:
		x = float64(int64(whole)) / powersOfTen[decimals] // both are exact, so the quotient is rounded once
	default:
		x = divideByPowerOfTen(whole, decimals)
	}
	return math.Float64frombits(math.Float64bits(x) | uint64(negative)<<63), true
}

// withDigits appends to whole the digits from an offset on, and returns the offset after them.
func withDigits(whole uint64, text string, at int) (uint64, int) {
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		whole = whole*10 + uint64(text[at]-'0')
	}
	return whole, at
}

// divideByPowerOfTen divides by the power of five in integers, to 62 or 63 bits. The lowest of them is set if anything
// remains, so that the conversion rounds as it would the exact quotient. The power of two only moves the exponent.
func divideByPowerOfTen(whole uint64, power int) float64 {
	const shift, mantissaBits = 62, 52
	wholeZeros, fiveZeros := bits.LeadingZeros64(whole), bits.LeadingZeros64(powersOfFive[power])
	whole <<= wholeZeros
	quotient, remainder := bits.Div64(whole>>(64-shift), whole<<shift, powersOfFive[power]<<fiveZeros)
	rounded := float64(int64(quotient | min(remainder, 1)))
	return math.Float64frombits(math.Float64bits(rounded) - uint64(shift+wholeZeros-fiveZeros+power)<<mantissaBits)
}
