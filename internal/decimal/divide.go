package decimal

import (
	"math/big"
	"math/bits"
)

// PostgreSQL gives inexact results at least minSignificant digits, and at most
// maxResultScale after the point. It estimates their size in groups of four digits.
const (
	minSignificant = 16
	maxResultScale = 1000
	groupDigits    = 4
)

// Div returns d/e, rounded at the scale that PostgreSQL chooses.
func (d Decimal) Div(e Decimal) (Decimal, error) {
	if d.form != Finite || e.form != Finite || e.IsZero() {
		return d.divSpecial(e)
	}
	return d.quotient(e, divScale(d, e), true).checked()
}

// Quo returns d/e, truncated to an integer.
func (d Decimal) Quo(e Decimal) (Decimal, error) {
	if d.form != Finite || e.form != Finite || e.IsZero() {
		return d.divSpecial(e)
	}
	return d.quotient(e, 0, false).checked()
}

// Mod returns the remainder of Quo, which has the sign of d.
func (d Decimal) Mod(e Decimal) (Decimal, error) {
	switch {
	case d.form == NaN || e.form == NaN:
		return Special(NaN), nil
	case e.IsZero():
		return Decimal{}, ErrDivisionByZero
	case d.form != Finite:
		return Special(NaN), nil
	case e.form != Finite:
		return d, nil
	}
	return d.Sub(d.quotient(e, 0, false).mul(e))
}

func (d Decimal) divSpecial(e Decimal) (Decimal, error) {
	switch {
	case d.form == NaN || e.form == NaN || d.IsInf() && e.IsInf():
		return Special(NaN), nil
	case e.IsZero():
		return Decimal{}, ErrDivisionByZero
	case e.IsInf():
		return Decimal{}, nil
	}
	return infinity(d.Sign() * e.Sign()), nil
}

func divScale(d, e Decimal) int {
	dWeight, dFirst := d.leadingGroup()
	eWeight, eFirst := e.leadingGroup()
	weight := dWeight - eWeight
	if dFirst <= eFirst {
		weight--
	}
	return min(max(minSignificant-weight*groupDigits, d.Scale(), e.Scale()), maxResultScale)
}

// leadingGroup returns the position and the value of d's first digit in base 10,000.
func (d Decimal) leadingGroup() (weight int, first uint64) {
	if d.IsZero() {
		return 0, 0
	}
	weight = (d.WholeDigits() - 1) >> 2
	below := d.Scale() + weight*groupDigits
	if hi, lo := d.small.Magnitude(); d.large == nil && hi == 0 {
		if below < 0 {
			return weight, lo * Pow10[-below].Lo
		}
		return weight, lo / Pow10[below].Lo
	}
	return weight, d.Abs().quotient(New(1, 0), -weight*groupDigits, false).small.Lo
}

// quotient divides finite numbers to the given scale, which may be negative,
// and rounds half away from zero or truncates.
func (d Decimal) quotient(e Decimal, scale int, round bool) Decimal {
	shift := scale - d.Scale() + e.Scale()
	if d.large == nil && e.large == nil {
		x, xFits := d.small.Shift(max(shift, 0))
		y, yFits := e.small.Shift(max(-shift, 0))
		if xFits && yFits {
			if q, ok := x.Div(y, round); ok {
				return FromInt128(q, scale)
			}
		}
		if q, ok := d.small.divShifted(e.small, shift, round); ok {
			return FromInt128(q, scale)
		}
	}
	x, y := d.Big(), e.Big()
	if shift > 0 {
		x = new(big.Int).Mul(x, bigPow10(shift))
	} else if shift < 0 {
		y = new(big.Int).Mul(y, bigPow10(-shift))
	}
	q, r := new(big.Int).QuoRem(x, y, new(big.Int))
	if round && r.Lsh(r, 1).CmpAbs(y) >= 0 {
		q.Add(q, big.NewInt(int64(x.Sign()*y.Sign())))
	}
	return FromBig(q, scale)
}

// Div returns x/y, rounded half away from zero or truncated, if |y| fits 64
// bits and the quotient fits 128. y is not zero.
func (x Int128) Div(y Int128, round bool) (Int128, bool) {
	hi, lo := x.Magnitude()
	wide, divisor := y.Magnitude()
	if wide != 0 || int64(hi) < 0 {
		return Int128{}, false
	}
	var q Int128
	if hi >= divisor {
		q.Hi, hi = int64(hi/divisor), hi%divisor
	}
	var rest uint64
	q.Lo, rest = bits.Div64(hi, lo, divisor)
	if round && rest >= divisor-rest {
		q, _ = q.Add(Widen(1))
	}
	if x.Hi^y.Hi < 0 {
		q = q.Neg()
	}
	return q, true
}
