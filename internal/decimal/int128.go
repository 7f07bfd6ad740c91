package decimal

import (
	"cmp"
	"math/big"
	"math/bits"
)

// Int128 is a two's-complement 128-bit integer, laid out as Arrow's decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Widen sign-extends x.
func Widen(x int64) Int128 { return Int128{Lo: uint64(x), Hi: x >> 63} }

// Int64 returns x and whether it fits 64 bits.
func (x Int128) Int64() (int64, bool) { return int64(x.Lo), x.Hi == int64(x.Lo)>>63 }

// Cmp returns -1, 0 or 1 as x is below, equal to or above y.
func (x Int128) Cmp(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// Neg returns -x, wrapping at the minimum.
func (x Int128) Neg() Int128 {
	lo, borrow := bits.Sub64(0, x.Lo, 0)
	return Int128{Lo: lo, Hi: -x.Hi - int64(borrow)}
}

// Add returns x+y and whether it fits.
func (x Int128) Add(y Int128) (Int128, bool) {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	hi := x.Hi + y.Hi + int64(carry)
	return Int128{Lo: lo, Hi: hi}, (x.Hi^hi)&(y.Hi^hi) >= 0
}

// Sub returns x-y and whether it fits.
func (x Int128) Sub(y Int128) (Int128, bool) {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	hi := x.Hi - y.Hi - int64(borrow)
	return Int128{Lo: lo, Hi: hi}, (x.Hi^y.Hi)&(x.Hi^hi) >= 0
}

// Mul64 returns the full product of x and y.
func Mul64(x, y int64) Int128 {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return Int128{Lo: lo, Hi: int64(hi) - x>>63&y - y>>63&x}
}

// Mul returns x*y and whether it fits.
func (x Int128) Mul(y Int128) (Int128, bool) {
	negative := (x.Hi < 0) != (y.Hi < 0)
	xHi, xLo := x.Magnitude()
	yHi, yLo := y.Magnitude()
	if yHi != 0 {
		xHi, xLo, yHi, yLo = yHi, yLo, xHi, xLo
	}
	hi, lo, fits := mulWord(xHi, xLo, yLo)
	product := Int128{Lo: lo, Hi: int64(hi)}
	if negative {
		product = product.Neg()
	}
	return product, fits && yHi == 0
}

// Magnitude returns the unsigned halves of |x|.
func (x Int128) Magnitude() (hi, lo uint64) {
	if x.Hi < 0 {
		x = x.Neg()
	}
	return uint64(x.Hi), x.Lo
}

// Big converts x.
func (x Int128) Big() *big.Int {
	z := big.NewInt(x.Hi)
	return z.Lsh(z, 64).Add(z, new(big.Int).SetUint64(x.Lo))
}

// The largest powers of ten that 64 and 128 bits hold.
const (
	MaxPow64  = 18
	MaxPow128 = 38
)

// Pow10 lists the powers of ten up to MaxPow128.
var Pow10 = func() (powers [MaxPow128 + 1]Int128) {
	powers[0] = Widen(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].Mul(Widen(10))
	}
	return powers
}()

// Shift returns x*10^digits and whether it fits.
func (x Int128) Shift(digits int) (Int128, bool) {
	switch {
	case digits == 0:
		return x, true
	case digits > MaxPow128:
		return x, x == Int128{}
	}
	return x.Mul(Pow10[digits])
}
