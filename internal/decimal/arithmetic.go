package decimal

import (
	"math/big"

	"github.com/ursusd/ursusd/internal/pgerr"
)

// The most digits that a numeric has before and after its point.
const (
	MaxWholeDigits = 131072
	MaxScale       = 16383
)

// The errors of arithmetic.
var (
	ErrOverflow       = pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")
	ErrDivisionByZero = pgerr.New(pgerr.DivisionByZero, "division by zero")
)

// Sign returns -1, 0 or 1. That of NaN is 0.
func (d Decimal) Sign() int {
	switch {
	case d.form == NaN:
		return 0
	case d.form != Finite:
		return int(d.form)
	case d.large != nil:
		return d.large.Sign()
	}
	return d.small.Cmp(Int128{})
}

// IsZero reports whether d is 0, at any scale.
func (d Decimal) IsZero() bool { return d.form == Finite && d.large == nil && d.small == Int128{} }

// IsInf reports whether d is either infinity.
func (d Decimal) IsInf() bool { return d.form == NegInf || d.form == PosInf }

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	switch {
	case d.form == NaN:
		return d
	case d.form != Finite:
		return Special(-d.form)
	case d.large == nil:
		if negated, fits := (Int128{}).Sub(d.small); fits {
			return FromInt128(negated, d.Scale())
		}
	}
	return FromBig(new(big.Int).Neg(d.Big()), d.Scale())
}

// Abs returns |d|.
func (d Decimal) Abs() Decimal {
	if d.Sign() < 0 {
		return d.Neg()
	}
	return d
}

// Add returns d+e, at the larger of their scales.
func (d Decimal) Add(e Decimal) (Decimal, error) {
	switch {
	case d.form == Finite && e.form == Finite:
	case d.form == Finite || d.form == e.form:
		return e, nil
	case e.form == Finite:
		return d, nil
	default:
		return Special(NaN), nil
	}
	d, e = d.Extend(e.Scale()), e.Extend(d.Scale())
	if sum, fits := d.small.Add(e.small); fits && d.large == nil && e.large == nil {
		return FromInt128(sum, d.Scale()), nil
	}
	return FromBig(new(big.Int).Add(d.Big(), e.Big()), d.Scale()).checked()
}

// Sub returns d-e, at the larger of their scales.
func (d Decimal) Sub(e Decimal) (Decimal, error) { return d.Add(e.Neg()) }

// Mul returns d*e, at the sum of their scales.
func (d Decimal) Mul(e Decimal) (Decimal, error) {
	if d.form != Finite || e.form != Finite {
		return infinity(d.Sign() * e.Sign()), nil
	}
	product := d.mul(e)
	if product.scale > MaxScale {
		product = product.Round(MaxScale)
	}
	return product.checked()
}

// mul is the exact product of finite numbers, with no limit on its size.
func (d Decimal) mul(e Decimal) Decimal {
	if product, fits := d.small.Mul(e.small); fits && d.large == nil && e.large == nil {
		return FromInt128(product, d.Scale()+e.Scale())
	}
	return FromBig(new(big.Int).Mul(d.Big(), e.Big()), d.Scale()+e.Scale())
}

// infinity returns the infinity of a sign, or NaN for none.
func infinity(sign int) Decimal {
	if sign == 0 {
		return Special(NaN)
	}
	return Special(Form(sign))
}

// checked returns d, unless it has too many digits before its point.
func (d Decimal) checked() (Decimal, error) {
	const minBitsPerDigit = 3
	if d.large != nil && d.large.BitLen() > MaxWholeDigits*minBitsPerDigit && d.WholeDigits() > MaxWholeDigits {
		return Decimal{}, ErrOverflow
	}
	return d, nil
}
