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
	// Newton's method falls to the root from a float's estimate, raised to lie above it.
	var root, next uint256.Int
	square := d.small.shifted(digits)
	fraction, exponent := math.Frexp(math.Sqrt(square.Float64()))
	root.SetUint64(uint64(math.Ldexp(fraction, 48)) + 2)
	root.Lsh(&root, uint(exponent)).Rsh(&root, 48).AddUint64(&root, 1)
	for next.Div(&square, &root).Add(&next, &root).Rsh(&next, 1).Lt(&root) {
		root = next
	}
	return FromInt128(Int128{Lo: root[0], Hi: int64(root[1])}, scale)
}
