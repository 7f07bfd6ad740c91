package arith

import (
	"math"

	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// exact adds, subtracts or multiplies integers or numerics.
type exact struct {
	op       operation
	result   types.Type
	lo, hi   int64
	operands [2]operand
	decimals []decimal.Decimal
}

func newExact(op operation, result types.Type) *exact {
	k := &exact{op: op, result: result}
	k.lo, k.hi = limits(result)
	return k
}

// operand is an argument on its way to the result's scale and width.
type operand struct {
	*vector.Vector
	digits int   // to shift it by
	lo, hi int64 // its bounds after that

	converted, shifted vector.Vector
	constant           repeated
}

// repeated is a vector of one integer, kept from batch to batch.
type repeated struct{ filled, one, narrow vector.Vector }

func (r *repeated) of(x int64, layout vector.Layout, n int) *vector.Vector {
	if r.filled.Len() < n || r.filled.Layout != layout || r.one.Min != x {
		r.one.SetValues(types.ClassInt, types.Value{Int: x})
		r.filled.Repeat(r.one.As(layout, &r.narrow), 0, n+n/2)
	}
	r.narrow.Slice(&r.filled, 0, n)
	return &r.narrow
}

func (o *operand) factor() int64 { return int64(decimal.Pow10[o.digits].Lo) }

// bound sets lo and hi, and reports whether they fit 64 bits.
func (o *operand) bound(tight bool) bool {
	if !o.Layout.IsInt() || o.digits > decimal.MaxPow64 {
		return false
	}
	lo, hi := o.Min, o.Max
	if tight {
		lo, hi = o.Bounds()
	}
	var loFits, hiFits bool
	o.lo, loFits = decimal.Mul64(lo, o.factor()).Int64()
	o.hi, hiFits = decimal.Mul64(hi, o.factor()).Int64()
	return loFits && hiFits
}

// slots returns the shifted operand. It may wrap around in layout, which does no harm to a result that fits.
func slots[T vector.Integer](o *operand, layout vector.Layout) []T {
	if o.lo == o.hi {
		return vector.Data[T](o.constant.of(o.lo, layout, o.Len()))
	}
	converted := vector.Data[T](o.As(layout, &o.converted))
	if o.digits == 0 {
		return converted
	}
	o.shifted.Reset(layout, o.Len())
	simd.Mul(vector.Data[T](&o.shifted), converted, vector.Data[T](o.constant.of(o.factor(), layout, o.Len())))
	return vector.Data[T](&o.shifted)
}

func (k *exact) run(out *vector.Vector, args []*vector.Vector, n int) error {
	a, b := &k.operands[0], &k.operands[1]
	a.Vector, b.Vector = args[0], args[1]
	scale := int(a.Scale) + int(b.Scale)
	if k.op != multiply {
		scale = int(max(a.Scale, b.Scale))
		a.digits, b.digits = scale-int(a.Scale), scale-int(b.Scale)
	}
	if scale > math.MaxUint8 || a.Layout == vector.Decimal || b.Layout == vector.Decimal {
		return k.general(out, n)
	}
	if !k.unchecked(out, n, false) && !k.unchecked(out, n, true) && !k.checked(out, n) {
		if k.result.IsInteger() {
			return outOfRange(k.result)
		}
		return k.general(out, n)
	}
	out.Scale = uint8(scale)
	if a.Shown != nil || b.Shown != nil {
		for i := range out.ResetShown() {
			if k.op == multiply {
				out.Shown[i] = shownAt(a.Vector, i) + shownAt(b.Vector, i)
			} else {
				out.Shown[i] = max(shownAt(a.Vector, i), shownAt(b.Vector, i))
			}
		}
	}
	return nil
}

func shownAt(v *vector.Vector, row int) uint8 {
	if v.Shown == nil {
		return v.Scale
	}
	return v.Shown[row]
}

// unchecked computes the result if the operands' bounds prove that it fits.
func (k *exact) unchecked(out *vector.Vector, n int, tight bool) bool {
	a, b := &k.operands[0], &k.operands[1]
	if !a.bound(tight) || !b.bound(tight) {
		return false
	}
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	for _, corner := range [4][2]int64{{a.lo, b.lo}, {a.lo, b.hi}, {a.hi, b.lo}, {a.hi, b.hi}} {
		wide, _ := k.apply(decimal.Widen(corner[0]), decimal.Widen(corner[1]))
		x, fits := wide.Int64()
		if !fits || x < k.lo || x > k.hi {
			return false
		}
		lo, hi = min(lo, x), max(hi, x)
	}
	out.Reset(max(vector.LayoutFor(lo, hi), vector.Int16), n)
	out.Min, out.Max = lo, hi
	switch out.Layout {
	case vector.Int16:
		wrapping[int16](k, out)
	case vector.Int32:
		wrapping[int32](k, out)
	default:
		wrapping[int64](k, out)
	}
	return true
}

func wrapping[T vector.Integer](k *exact, out *vector.Vector) {
	result, a, b := vector.Data[T](out), slots[T](&k.operands[0], out.Layout), slots[T](&k.operands[1], out.Layout)
	switch k.op {
	case add:
		simd.Add(result, a, b)
	case subtract:
		simd.Sub(result, a, b)
	case multiply:
		simd.Mul(result, a, b)
	}
}

func (k *exact) apply(x, y decimal.Int128) (decimal.Int128, bool) {
	switch k.op {
	case add:
		return x.Add(y)
	case subtract:
		return x.Sub(y)
	}
	return x.Mul(y)
}

// checked computes the result in 128 bits, and reports whether every row fits the result's type there.
func (k *exact) checked(out *vector.Vector, n int) bool {
	a, b := &k.operands[0], &k.operands[1]
	left := vector.Data[decimal.Int128](a.As(vector.Int128, &a.converted))
	right := vector.Data[decimal.Int128](b.As(vector.Int128, &b.converted))
	result, bounded := out.ResetWide(n), k.result.IsInteger()
	for i := range result {
		x, xFits := left[i].Shift(a.digits)
		y, yFits := right[i].Shift(b.digits)
		z, fits := k.apply(x, y)
		if bounded {
			narrow, fits64 := z.Int64()
			fits = fits64 && narrow >= k.lo && narrow <= k.hi
		}
		if !xFits || !yFits || !fits {
			if !a.IsNull(i) && !b.IsNull(i) {
				return false
			}
			z = decimal.Int128{}
		}
		result[i] = z
	}
	out.Shrink()
	return true
}

func (k *exact) general(out *vector.Vector, n int) (err error) {
	apply := [...]func(_, _ decimal.Decimal) (decimal.Decimal, error){
		add: decimal.Decimal.Add, subtract: decimal.Decimal.Sub, multiply: decimal.Decimal.Mul,
	}[k.op]
	a, b := &k.operands[0], &k.operands[1]
	k.decimals = vector.Sized(k.decimals, n)
	for i := range n {
		if a.IsNull(i) || b.IsNull(i) {
			k.decimals[i] = decimal.Decimal{}
		} else if k.decimals[i], err = apply(a.Decimal(i), b.Decimal(i)); err != nil {
			return err
		}
	}
	out.SetDecimals(k.decimals)
	return nil
}
