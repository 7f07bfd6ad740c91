package decimal

import (
	"math"
	"math/bits"
)

// leadingGroups finds the first base-10,000 digit of 64-bit coefficients at one
// scale. It has an entry for each count of decimal digits.
type leadingGroups [MaxPow64 + 2]struct {
	weight         int
	times, divisor uint64
	reciprocal     uint64 // of divisor, in units of 2^-64, rounded down
}

func (g *leadingGroups) prepare(scale int) {
	g[0].divisor = 1
	for digits := 1; digits < len(g); digits++ {
		weight := (digits - scale - 1) >> 2
		below := scale + weight*groupDigits
		g[digits].weight, g[digits].times, g[digits].divisor = weight, Pow10[max(-below, 0)].Lo, Pow10[max(below, 0)].Lo
		g[digits].reciprocal = math.MaxUint64 / g[digits].divisor
	}
}

func (g *leadingGroups) of(x uint64) (weight int, first uint64) {
	digits := bits.Len64(x) * 1233 >> 12 // as in Int128.Digits
	entry := &g[digits+1+int(int64(x-Pow10[digits].Lo)>>63)]
	x *= entry.times
	first, _ = bits.Mul64(x, entry.reciprocal) // at most one too small
	return entry.weight, first + 1 - (x-first*entry.divisor-entry.divisor)>>63
}

func magnitude(x int64) uint64 { return uint64(max(x, -x)) }

// DivMany is Div for columns of 64-bit coefficients, each with one scale. It sets
// shown to each quotient's scale, and out to the quotients at the largest of
// those, which it returns. It gives up on a zero divisor or what might not fit.
func DivMany(out []Int128, shown []uint8, x, y []int64, xScale, yScale int) (scale int, ok bool) {
	if max(xScale, yScale) > MaxPow64 {
		return 0, false
	}
	var xGroups, yGroups leadingGroups
	xGroups.prepare(xScale)
	yGroups.prepare(yScale)
	const groupBase = 10_000
	largest, least, scale := uint64(0), math.MaxInt, xScale
	for i := range out {
		largest |= magnitude(x[i])
		xWeight, xFirst := xGroups.of(magnitude(x[i]))
		yWeight, yFirst := 0, magnitude(y[i])
		if yScale > 0 || yFirst >= groupBase { // a count is usually its own first digit
			yWeight, yFirst = yGroups.of(yFirst)
		}
		weight := xWeight - yWeight + int(int64(xFirst-yFirst-1)>>63)
		own := max(minSignificant-weight*groupDigits, xScale, yScale)
		shown[i], scale, least = uint8(own), max(scale, own), min(least, own)
	}
	// No quotient is larger than this dividend, so the products below need no checks.
	if _, fits := (Int128{Lo: min(largest, 1<<63) + 1}).Shift(scale - xScale + yScale); !fits || scale-least > MaxPow64 {
		return 0, false
	}
	for i := range out {
		shift, padding, divisor := int(shown[i])-xScale+yScale, scale-int(shown[i]), magnitude(y[i])
		if divisor == 0 {
			return 0, false
		}
		hi, lo := times(uint64(Pow10[shift].Hi), Pow10[shift].Lo, magnitude(x[i]))
		lo, carry := bits.Add64(lo, divisor/2, 0) // rounds half away from zero
		hi += carry
		high := hi / divisor
		low, _ := bits.Div64(hi-high*divisor, lo, divisor)
		high, low = times(high, low, Pow10[padding].Lo)
		if out[i] = (Int128{Lo: low, Hi: int64(high)}); x[i]^y[i] < 0 {
			out[i] = out[i].Neg()
		}
	}
	return scale, true
}

// ShiftMany is Shift for a column. If it reports false, some of the values have changed.
func ShiftMany(values []Int128, digits int) bool {
	var safe int64 // a high half of smaller magnitude cannot overflow
	if digits <= MaxPow64 {
		safe = math.MaxInt64 / int64(Pow10[digits].Lo)
	}
	for i, x := range values {
		var fits bool
		if -safe < x.Hi && x.Hi < safe {
			hi, lo := times(uint64(x.Hi), x.Lo, Pow10[digits].Lo)
			values[i] = Int128{Lo: lo, Hi: int64(hi)}
		} else if values[i], fits = x.Shift(digits); !fits {
			return false
		}
	}
	return true
}

// times is the low 128 bits of a product.
func times(hi, lo, factor uint64) (productHi, productLo uint64) {
	productHi, productLo = bits.Mul64(lo, factor)
	return productHi + hi*factor, productLo
}

// mulWord multiplies 128 bits by 64, and reports whether the product fits 127.
func mulWord(hi, lo, factor uint64) (productHi, productLo uint64, fits bool) {
	productHi, productLo = bits.Mul64(lo, factor)
	over, cross := bits.Mul64(hi, factor)
	productHi, carry := bits.Add64(productHi, cross, 0)
	return productHi, productLo, over|carry|productHi>>63 == 0
}
