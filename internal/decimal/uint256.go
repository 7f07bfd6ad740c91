package decimal

import (
	"math"
	"math/big"

	"github.com/holiman/uint256"
)

// Quotients and roots of 128-bit coefficients pass through 256 bits, which spares math/big's allocations.

// shifted returns |x|*10^digits, for digits up to MaxPow128.
func (x Int128) shifted(digits int) (z uint256.Int) {
	z[1], z[0] = x.Magnitude()
	z.Mul(&z, &uint256.Int{Pow10[digits].Lo, uint64(Pow10[digits].Hi)})
	return z
}

// divShifted returns x*10^digits/y, rounded half away from zero or truncated, and whether that fits.
func (x Int128) divShifted(y Int128, digits int, round bool) (Int128, bool) {
	if digits > MaxPow128 || digits < -MaxPow128 {
		return Int128{}, false
	}
	var q, rest uint256.Int
	dividend, divisor := x.shifted(max(digits, 0)), y.shifted(max(-digits, 0))
	if q.DivMod(&dividend, &divisor, &rest); round && !rest.Lsh(&rest, 1).Lt(&divisor) {
		q.AddUint64(&q, 1)
	}
	result := Int128{Lo: q[0], Hi: int64(q[1])}
	if x.Hi^y.Hi < 0 {
		result = result.Neg()
	}
	return result, q.BitLen() < 128
}

// sqrtAt returns the square root of d, which is finite and not negative, truncated at a scale.
func (d Decimal) sqrtAt(scale int) Decimal {
	digits := 2*scale - d.Scale()
	if d.large != nil || digits < 0 || digits > MaxPow128 || d.IsZero() {
		return FromBig(new(big.Int).Sqrt(d.Trunc(2*scale).Big()), scale)
	}
	// Newton's method, in which floats give each step's first 50 bits, so that nothing wide is divided.
	var root, rest, step, twice uint256.Int
	square := d.small.shifted(digits)
	estimate := math.Sqrt(approximate(&square))
	for setFloat(&root, estimate); ; {
		if step.Mul(&root, &root); square.Lt(&step) {
			root.Sub(&root, setFloat(&step, approximate(rest.Sub(&step, &square))/(2*estimate)+1))
		} else if rest.Sub(&square, &step); rest.Gt(twice.Add(&root, &root)) {
			root.Add(&root, setFloat(&step, max(approximate(&rest)/(2*estimate), 1)))
		} else {
			break
		}
	}
	return FromInt128(Int128{Lo: root[0], Hi: int64(root[1])}, scale)
}

func approximate(x *uint256.Int) float64 {
	const word = 1 << 64
	return ((float64(x[3])*word+float64(x[2]))*word+float64(x[1]))*word + float64(x[0])
}

// setFloat sets z to the whole part of x, which is below 2^128.
func setFloat(z *uint256.Int, x float64) *uint256.Int {
	const word = 1 << 64
	high := uint64(x / word)
	*z = uint256.Int{uint64(x - float64(high)*word), high}
	return z
}
