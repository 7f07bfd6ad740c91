package decimal

import (
	"math"
	"math/big"

	"github.com/ursusd/ursusd/internal/pgerr"
)

// The errors of logarithms and powers, which floats share.
var (
	ErrLogZero        = pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	ErrLogNegative    = pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	ErrSqrtNegative   = pgerr.New(pgerr.InvalidArgumentForPowerFunction, "cannot take square root of a negative number")
	ErrZeroToNegative = pgerr.New(pgerr.InvalidArgumentForPowerFunction, "zero raised to a negative power is undefined")
	ErrComplexPower   = pgerr.New(pgerr.InvalidArgumentForPowerFunction, "a negative number raised to a non-integer power yields a complex result")
)

// maxExponent bounds the powers of e that are computed.
const maxExponent = 6000

// log10E is rounded up as PostgreSQL's is, which settles the scale at an exact power of ten.
const log10E = 0.434294481903252

var one = New(1, 0)

// resultScale is the scale of an inexact result of about 10^weight.
func resultScale(weight int, args ...Decimal) int {
	scale := max(minSignificant-weight, 0)
	for _, arg := range args {
		scale = max(scale, arg.Scale())
	}
	return min(scale, maxResultScale)
}

// Sqrt returns the square root of d.
func (d Decimal) Sqrt() (Decimal, error) {
	switch {
	case d.Sign() < 0:
		return d, ErrSqrtNegative
	case d.form != Finite:
		return d, nil
	}
	weight, _ := d.leadingGroup()
	return d.SqrtTo(resultScale(weight*groupDigits/2+1, d)), nil
}

// SqrtTo rounds the square root of d, which is finite and not negative, at a scale.
func (d Decimal) SqrtTo(scale int) Decimal {
	return d.sqrtAt(scale + 1).Round(scale)
}

// Exp returns e to the power d.
func (d Decimal) Exp() (Decimal, error) {
	switch d.form {
	case NegInf:
		return Decimal{}, nil
	case NaN, PosInf:
		return d, nil
	}
	x := d.Float64()
	if x >= maxExponent {
		return d, ErrOverflow
	}
	weight := int(max(x, -maxExponent) * log10E)
	scale := resultScale(weight, d)
	if x <= -maxExponent {
		return New(0, scale), nil
	}
	if power, ok := d.twoFloat().exp().round(scale); ok {
		return power, nil
	}
	return roundFloat(bigExp(d.bigFloat(precisionFor(weight+scale))), scale), nil
}

func (d Decimal) checkLog() error {
	switch {
	case d.IsZero():
		return ErrLogZero
	case d.Sign() < 0:
		return ErrLogNegative
	}
	return nil
}

// Ln returns the natural logarithm of d.
func (d Decimal) Ln() (Decimal, error) {
	if err := d.checkLog(); err != nil || d.form != Finite {
		return d, err
	}
	scale := resultScale(d.lnWeight(), d)
	if ln, ok := d.twoFloat().ln().round(scale); ok {
		return ln, nil
	}
	return roundFloat(d.bigLn(precisionFor(scale)), scale), nil
}

// Log returns the logarithm of x to base d.
func (d Decimal) Log(x Decimal) (Decimal, error) {
	switch {
	case d.form == NaN || x.form == NaN:
		return Special(NaN), nil
	case d.checkLog() != nil:
		return d, d.checkLog()
	case x.checkLog() != nil:
		return d, x.checkLog()
	case d.IsInf():
		return x.divSpecial(d)
	case x.IsInf():
		return x, nil
	case d.Cmp(one) == 0:
		return d, ErrDivisionByZero
	}
	weight := x.lnWeight() - d.lnWeight()
	scale := resultScale(weight, d, x)
	// Dividing by the logarithm of a base near 1 would magnify the error.
	if log, ok := x.twoFloat().ln().div(d.twoFloat().ln()).round(scale); ok && d.lnWeight() >= -1 {
		return log, nil
	}
	precision := precisionFor(weight + scale)
	ln := x.bigLn(precision)
	return roundFloat(ln.Quo(ln, d.bigLn(precision)), scale), nil
}

// log10 estimates the common logarithm of |d|, which is not zero.
func (d Decimal) log10() float64 {
	shift := d.WholeDigits() - 1
	d.scale += int32(shift)
	return math.Log10(d.Extend(0).Abs().Float64()) + float64(shift)
}

// lnWeight estimates the power of ten of d's natural logarithm.
func (d Decimal) lnWeight() int {
	switch distance, _ := d.Sub(one); {
	case distance.IsZero():
		return 0
	case distance.Abs().Cmp(New(1, 1)) <= 0:
		return distance.WholeDigits() - 1
	}
	return int(math.Log10(math.Abs(d.log10() * math.Ln10)))
}

// Pow returns d to the power e.
func (d Decimal) Pow(e Decimal) (Decimal, error) {
	whole := e.Trunc(0).Cmp(e) == 0
	switch {
	case d.IsZero() && e.Sign() < 0:
		return d, ErrZeroToNegative
	case d.Sign() < 0 && !whole:
		return d, ErrComplexPower
	}
	var power Decimal
	var err error
	if n, fits := e.Int64(); d.form != Finite || e.form != Finite {
		power = d.powSpecial(e)
	} else if whole && fits && n == int64(int32(n)) {
		power, err = d.Abs().powInt(int(n), e)
	} else {
		power, err = d.Abs().powReal(e)
	}
	if d.Sign() < 0 && e.form == Finite && e.Trunc(0).Big().Bit(0) == 1 {
		power = power.Neg()
	}
	return power, err
}

// powSpecial is the magnitude of a power with NaN or an infinity on either side.
func (d Decimal) powSpecial(e Decimal) Decimal {
	switch growth := d.Abs().Cmp(one) * e.Sign(); {
	case e.IsZero() || d.Cmp(one) == 0:
		return one
	case d.form == NaN || e.form == NaN:
		return Special(NaN)
	case growth > 0:
		return Special(PosInf)
	case growth == 0:
		return one
	}
	return Decimal{}
}

func (d Decimal) powInt(n int, written Decimal) (Decimal, error) {
	const mostExactBits = 1 << 19
	size := 0.0
	if !d.IsZero() {
		size = float64(n) * d.log10()
	}
	switch {
	case size > MaxWholeDigits:
		return d, ErrOverflow
	case size+1 < -maxResultScale:
		return New(0, maxResultScale), nil
	}
	scale, count := resultScale(int(size), d, written), max(n, -n)
	if power, ok := d.smallPow(count); ok && n >= 0 {
		return power.Round(scale), nil
	}
	if d = d.Reduce(); d.Big().BitLen()*count > mostExactBits {
		return roundFloat(bigPow(d.bigFloat(precisionFor(int(size)+scale)), n), scale).checked()
	}
	power := FromBig(new(big.Int).Exp(d.Big(), big.NewInt(int64(count)), nil), d.Scale()*count)
	if n < 0 {
		return one.quotient(power, scale, true).checked()
	}
	return power.Round(scale).checked()
}

// smallPow multiplies out a power, if 128 bits hold it.
func (d Decimal) smallPow(n int) (Decimal, bool) {
	power, fits := Widen(1), d.large == nil && n <= MaxPow128
	for i := 0; fits && i < n; i++ {
		power, fits = power.Mul(d.small)
	}
	return FromInt128(power, d.Scale()*n), fits
}

func (d Decimal) powReal(e Decimal) (Decimal, error) {
	if d.IsZero() {
		return New(0, minSignificant), nil
	}
	exponent := func(precision uint) *big.Float {
		ln := d.bigLn(precision)
		return ln.Mul(ln, e.bigFloat(precision))
	}
	estimate := d.twoFloat().ln().mul(e.twoFloat())
	x := estimate.hi
	if math.IsNaN(x) {
		x, _ = exponent(precisionFor(0)).Float64()
	}
	switch {
	case x >= maxExponent:
		return d, ErrOverflow
	case x <= -maxExponent:
		return New(0, maxResultScale), nil
	}
	weight := int(x * log10E)
	scale := resultScale(weight, d, e)
	// A large exponent would magnify the error of the logarithm.
	if power, ok := estimate.exp().round(scale); ok && e.WholeDigits() <= 2 {
		return power, nil
	}
	return roundFloat(bigExp(exponent(precisionFor(weight+scale))), scale), nil
}
