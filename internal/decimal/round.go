package decimal

import (
	"math/bits"

	"github.com/ursusd/ursusd/internal/pgerr"
)

// Round rounds half away from zero to scale fractional digits. A negative
// scale rounds before the point.
func (d Decimal) Round(scale int) Decimal { return d.rescale(scale, true) }

// Trunc is Round toward zero.
func (d Decimal) Trunc(scale int) Decimal { return d.rescale(scale, false) }

func (d Decimal) rescale(scale int, round bool) Decimal {
	if d.form != Finite || scale >= d.Scale() {
		return d.Extend(min(scale, MaxScale))
	}
	return d.quotient(New(1, 0), max(scale, -MaxWholeDigits-1), round).Extend(0)
}

// Floor returns the greatest integer that is not above d.
func (d Decimal) Floor() (Decimal, error) {
	whole := d.Trunc(0)
	if whole.Cmp(d) > 0 {
		return whole.Sub(New(1, 0))
	}
	return whole, nil
}

// Ceil returns the least integer that is not below d.
func (d Decimal) Ceil() (Decimal, error) {
	floor, err := d.Neg().Floor()
	return floor.Neg(), err
}

// Int64 rounds d to an integer, if it is finite and that fits.
func (d Decimal) Int64() (int64, bool) {
	whole, small := d.Round(0).Int128()
	x, fits := whole.Int64()
	return x, small && fits
}

// Reduce removes the trailing zeros of d's fraction.
func (d Decimal) Reduce() Decimal {
	if d.scale == 0 || d.IsZero() {
		d.scale = 0
		return d
	}
	var buf [40]byte
	digits, zeros := d.AppendDigits(buf[:0]), 0
	for zeros < d.Scale() && digits[len(digits)-1-zeros] == '0' {
		zeros++
	}
	return d.Trunc(d.Scale() - zeros)
}

// WholeDigits is the n for which 10^(n-1) <= |d| < 10^n. d is finite and not zero.
func (d Decimal) WholeDigits() int {
	if d.large == nil {
		return d.small.Digits() - d.Scale()
	}
	const log10Of2 = 0.30102999566398
	digits := int(float64(d.large.BitLen()) * log10Of2)
	if d.large.CmpAbs(bigPow10(digits)) >= 0 {
		digits++
	}
	return digits - d.Scale()
}

// Digits counts the decimal digits of x. Zero has none.
func (x Int128) Digits() int {
	hi, lo := x.Magnitude()
	length := bits.Len64(lo)
	if hi != 0 {
		length = 64 + bits.Len64(hi)
	}
	digits := length * 1233 >> 12 // 1233/4096 is just under log10(2)
	if p := Pow10[digits]; hi > uint64(p.Hi) || hi == uint64(p.Hi) && lo >= p.Lo {
		digits++
	}
	return digits
}

// Fit rounds d for numeric(precision, scale), or says why it cannot.
func (d Decimal) Fit(precision, scale int) (Decimal, error) {
	d = d.Round(scale)
	if d.form == NaN || d.IsZero() || d.form == Finite && d.WholeDigits() <= precision-scale {
		return d, nil
	}
	err := pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow")
	const field = "A field with precision %d, scale %d "
	switch {
	case d.IsInf():
		return d, err.WithDetail(field+"cannot hold an infinite value.", precision, scale)
	case precision == scale:
		return d, err.WithDetail(field+"must round to an absolute value less than 1.", precision, scale)
	}
	return d, err.WithDetail(field+"must round to an absolute value less than 10^%d.", precision, scale, precision-scale)
}
