// Package decimal is PostgreSQL's numeric: exact decimals of any size that
// remember how many fractional digits they show, plus NaN and the infinities.
//
// A value is coefficient / 10^scale with scale >= 0. Coefficients that fit 128
// bits need no allocation; larger ones use math/big.
package decimal

import (
	"cmp"
	"encoding/binary"
	"math/big"
)

// Form tells finite values from special ones. Forms are listed in sort order.
type Form int8

// The forms.
const (
	NegInf Form = iota - 1
	Finite
	PosInf
	NaN
)

// Decimal is an immutable number. The zero value is 0.
type Decimal struct {
	small Int128
	large *big.Int // set only when small cannot hold the coefficient
	scale int32
	form  Form
}

// New returns coefficient / 10^scale.
func New(coefficient int64, scale int) Decimal { return FromInt128(Widen(coefficient), scale) }

// FromInt128 returns coefficient / 10^scale.
func FromInt128(coefficient Int128, scale int) Decimal {
	return Decimal{small: coefficient, scale: int32(scale)}
}

// FromBig returns coefficient / 10^scale, and keeps the coefficient.
func FromBig(coefficient *big.Int, scale int) Decimal {
	if coefficient.BitLen() > 127 {
		return Decimal{large: coefficient, scale: int32(scale)}
	}
	var b [16]byte
	coefficient.FillBytes(b[:])
	small := Int128{Hi: int64(binary.BigEndian.Uint64(b[:])), Lo: binary.BigEndian.Uint64(b[8:])}
	if coefficient.Sign() < 0 {
		small = small.Neg()
	}
	return FromInt128(small, scale)
}

// Special returns NaN or an infinity.
func Special(form Form) Decimal { return Decimal{form: form} }

// Form tells whether d is finite.
func (d Decimal) Form() Form { return d.form }

// Scale is the number of fractional digits that d shows.
func (d Decimal) Scale() int { return int(d.scale) }

// Int128 returns the coefficient, if d is finite and it fits.
func (d Decimal) Int128() (Int128, bool) { return d.small, d.large == nil && d.form == Finite }

// Big returns the coefficient, which the caller must not change.
func (d Decimal) Big() *big.Int {
	if d.large != nil {
		return d.large
	}
	return d.small.Big()
}

// Extend returns d showing at least scale fractional digits.
func (d Decimal) Extend(scale int) Decimal {
	digits := scale - d.Scale()
	if digits <= 0 || d.form != Finite {
		return d
	}
	if small, ok := d.small.Shift(digits); ok && d.large == nil {
		return FromInt128(small, scale)
	}
	return FromBig(new(big.Int).Mul(d.Big(), bigPow10(digits)), scale)
}

// DropZeros removes digits trailing zeros, which d must have, from its fraction.
func (d Decimal) DropZeros(digits int) Decimal {
	if digits == 0 {
		return d
	}
	if d.large == nil && digits <= MaxPow64 {
		if q, ok := d.small.Div(Pow10[digits], false); ok {
			return FromInt128(q, d.Scale()-digits)
		}
	}
	return FromBig(new(big.Int).Quo(d.Big(), bigPow10(digits)), d.Scale()-digits)
}

func bigPow10(n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// Cmp orders decimals as PostgreSQL does: NaN equals itself and is greatest.
func (d Decimal) Cmp(e Decimal) int {
	if d.form != Finite || e.form != Finite {
		return cmp.Compare(d.form, e.form)
	}
	d, e = d.Extend(e.Scale()), e.Extend(d.Scale())
	if d.large == nil && e.large == nil {
		return d.small.Cmp(e.small)
	}
	return d.Big().Cmp(e.Big())
}
