package decimal

import "math"

// twoFloat is the sum of two floats, good for about 30 digits. That is enough
// for most logarithms and powers, and a hundred times faster than math/big.
type twoFloat struct{ hi, lo float64 }

// trustedDigits is how many of a computed twoFloat's digits are used. The rest absorb its error.
const trustedDigits = 25

var ln2 = twoFloat{math.Ln2, 2.3190468138462996e-17}

// sumOf adds two floats exactly.
func sumOf(a, b float64) twoFloat {
	sum := a + b
	share := sum - a
	return twoFloat{sum, (a - (sum - share)) + (b - share)}
}

func (x twoFloat) add(y twoFloat) twoFloat {
	sum := sumOf(x.hi, y.hi)
	return sumOf(sum.hi, sum.lo+x.lo+y.lo)
}

func (x twoFloat) mul(y twoFloat) twoFloat {
	product := float64(x.hi * y.hi)
	return sumOf(product, math.FMA(x.hi, y.hi, -product)+x.hi*y.lo+x.lo*y.hi)
}

func (x twoFloat) div(y twoFloat) twoFloat {
	quotient := x.hi / y.hi
	return sumOf(quotient, x.add(y.mul(twoFloat{hi: -quotient})).hi/y.hi)
}

// inverseFactorials are the coefficients of Taylor's series for e^x.
var inverseFactorials = func() (terms [13]twoFloat) {
	terms[0].hi = 1
	for n := 1; n < len(terms); n++ {
		terms[n] = terms[n-1].div(twoFloat{hi: float64(n)})
	}
	return terms
}()

func (x twoFloat) exp() twoFloat {
	const halvings = 4
	twos := math.Round(x.hi / math.Ln2)
	x = x.add(ln2.mul(twoFloat{hi: -twos}))
	x = twoFloat{x.hi / (1 << halvings), x.lo / (1 << halvings)}
	var sum twoFloat
	for n := len(inverseFactorials) - 1; n >= 0; n-- {
		sum = sum.mul(x).add(inverseFactorials[n])
	}
	for range halvings {
		sum = sum.mul(sum)
	}
	return sum.mul(twoFloat{hi: math.Exp2(twos)})
}

// ln refines the float logarithm by one step of Newton's method.
func (x twoFloat) ln() twoFloat {
	guess := math.Log(x.hi)
	return x.mul(twoFloat{hi: -guess}.exp()).add(twoFloat{hi: -1}).add(twoFloat{hi: guess})
}

// twoFloat converts d. One with too many digits becomes NaN, which round refuses.
func (d Decimal) twoFloat() twoFloat {
	if d.large != nil || d.scale > MaxPow128 {
		return twoFloat{hi: math.NaN()}
	}
	return d.small.twoFloat().div(Pow10[d.scale].twoFloat())
}

func (x Int128) twoFloat() twoFloat {
	const half = math.MaxUint32 // a float holds either half of a word exactly
	hi, lo := x.Magnitude()
	sum := sumOf(float64(hi&^half)*(1<<64), float64(hi&half)*(1<<64)).add(sumOf(float64(lo&^half), float64(lo&half)))
	if x.Hi < 0 {
		return twoFloat{-sum.hi, -sum.lo}
	}
	return sum
}

// round rounds x at a scale, unless its error could change the result.
func (x twoFloat) round(scale int) (Decimal, bool) {
	const margin, unit = 0.02, 1 << 32
	if trusted := scale <= trustedDigits && math.Abs(x.hi) < math.Pow10(trustedDigits-scale); !trusted {
		return Decimal{}, false
	}
	x = x.mul(Pow10[scale].twoFloat())
	units := math.Trunc(x.hi / unit)
	rest := x.hi - units*unit + x.lo
	coefficient, _ := Mul64(int64(units), unit).Add(Widen(int64(math.Round(rest))))
	return FromInt128(coefficient, scale), math.Abs(rest-math.Round(rest)) < 0.5-margin
}
