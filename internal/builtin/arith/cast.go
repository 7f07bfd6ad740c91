package arith

import (
	"math"

	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

func init() {
	for i, from := range integers {
		for j, to := range integers {
			if j > i {
				fn.RegisterCast(fn.Implicit, cast(from, to, true, fn.Stateless(relabel)))
			} else if j < i {
				fn.RegisterCast(fn.Assignment, cast(from, to, false, narrowing))
			}
		}
		// An integer's vector is already that of a numeric with no fraction.
		fn.RegisterCast(fn.Implicit, cast(from, types.Numeric, true, fn.Stateless(relabel)))
		fn.RegisterCast(fn.Implicit, cast(from, types.Float8, true, toFloat))
	}
	fn.RegisterCast(fn.Implicit, cast(types.Numeric, types.Float8, false, toFloat))
}

func cast(from, to types.Type, total bool, kernel func(fn.Site) fn.Kernel) *fn.Scalar {
	return &fn.Scalar{
		Signature: fn.Signature{Name: to.Info().Name, Args: []types.Type{from}, Result: to},
		Cast:      true, Nulls: fn.OverNulls, Narrow: true, Total: total, New: kernel,
	}
}

func narrowing(site fn.Site) fn.Kernel {
	lo, hi := limits(site.Result)
	var fits vector.Bitmap
	return func(out *vector.Vector, args []*vector.Vector, n int) error {
		fits = args[0].Between(fits, lo, hi)
		if fits.Or(args[0].Nulls); fits.Count() < n {
			return outOfRange(site.Result)
		}
		return relabel(out, args, n)
	}
}

// Integers and powers of ten up to these are exact as floats, so their quotient is correctly rounded.
const (
	maxExactInteger = 1 << 53
	maxExactPower   = 22
)

func toFloat(fn.Site) fn.Kernel {
	var wide vector.Vector
	return func(out *vector.Vector, args []*vector.Vector, n int) error {
		v, result := args[0], out.ResetFloats(n)
		if v.Layout.IsInt() && (v.Scale == 0 || v.Scale <= maxExactPower && magnitude(v, maxExactInteger) <= maxExactInteger) {
			unit := math.Pow10(int(v.Scale))
			for i, x := range vector.Data[int64](v.Plain(&wide)) {
				result[i] = float64(x) / unit
			}
			return nil
		}
		for i := range result {
			d := v.Decimal(i)
			result[i] = d.Float64()
			lost := math.IsInf(result[i], 0) || result[i] == 0 && d.Cmp(decimal.Decimal{}) != 0
			if lost && d.Form() == decimal.Finite && !v.IsNull(i) {
				return pgerr.New(pgerr.NumericValueOutOfRange, "%q is out of range for type double precision", d)
			}
		}
		return nil
	}
}

// magnitude bounds the absolute values of a vector of integers. It measures them only if their stated bounds exceed enough.
func magnitude(v *vector.Vector, enough uint64) uint64 {
	of := func(lo, hi int64) uint64 { return max(-uint64(min(lo, 0)), uint64(max(hi, 0))) }
	if stated := of(v.Min, v.Max); stated <= enough {
		return stated
	}
	return of(v.Bounds())
}
