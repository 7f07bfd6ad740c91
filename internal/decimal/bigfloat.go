package decimal

import (
	"math"
	"math/big"
)

// precisionFor returns enough bits for a number of digits, and for the error that series gather.
func precisionFor(digits int) uint {
	const guardBits = 96
	return uint(float64(max(digits, 0))*math.Ln10/math.Ln2) + guardBits
}

func newFloat(precision uint) *big.Float { return new(big.Float).SetPrec(precision) }

func (d Decimal) bigFloat(precision uint) *big.Float {
	x := newFloat(precision).SetInt(d.Big())
	return x.Quo(x, newFloat(precision).SetInt(bigPow10(d.Scale())))
}

func roundFloat(x *big.Float, scale int) Decimal {
	digits, _ := x.Mul(x, newFloat(x.Prec()).SetInt(bigPow10(scale+1))).Int(nil)
	return FromBig(digits, scale+1).Round(scale)
}

// negligible reports whether a term of a series can no longer change its sum.
func negligible(term, sum *big.Float) bool {
	return term.Sign() == 0 || sum.MantExp(nil)-term.MantExp(nil) > int(sum.Prec())
}

// bigExp halves x until Taylor's series converges quickly, then squares the sum as often.
func bigExp(x *big.Float) *big.Float {
	const smallExponent = -8
	halvings := max(x.MantExp(nil)-smallExponent, 0)
	x.SetMantExp(x, -halvings)
	sum, term, divisor := newFloat(x.Prec()).SetInt64(1), newFloat(x.Prec()).SetInt64(1), new(big.Float)
	for n := int64(1); !negligible(term, sum); n++ {
		sum.Add(sum, term.Quo(term.Mul(term, x), divisor.SetInt64(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// bigLn takes square roots until d is near 1, then sums the series of 2·atanh((x-1)/(x+1)).
func (d Decimal) bigLn(precision uint) *big.Float {
	precision += precisionFor(-d.lnWeight()) // subtracting 1 cancels that many digits
	x, unit, doublings := d.bigFloat(precision), big.NewFloat(1), 1
	for low, high := big.NewFloat(0.9), big.NewFloat(1.1); x.Cmp(low) < 0 || x.Cmp(high) > 0; doublings++ {
		x.Sqrt(x)
	}
	power := newFloat(precision).Sub(x, unit)
	power.Quo(power, x.Add(x, unit))
	square := newFloat(precision).Mul(power, power)
	sum, term, divisor := newFloat(precision).Set(power), newFloat(precision).Set(power), new(big.Float)
	for n := int64(3); !negligible(term, sum); n += 2 {
		sum.Add(sum, term.Quo(power.Mul(power, square), divisor.SetInt64(n)))
	}
	return sum.SetMantExp(sum, doublings)
}

// bigPow raises x to an integer power by squaring.
func bigPow(x *big.Float, n int) *big.Float {
	power := newFloat(x.Prec()).SetInt64(1)
	if n < 0 {
		x, n = x.Quo(power, x), -n
	}
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			power.Mul(power, x)
		}
		x.Mul(x, x)
	}
	return power
}
