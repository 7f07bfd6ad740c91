package number

import (
	"math"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

func init() {
	def.Cast(fn.Implicit, "(T) float4"+integers, def.Pure1(func(x int64) float64 { return float64(float32(x)) }))
	def.Cast(fn.Implicit, "(float4) float8", def.Same)
	def.Cast(fn.Assignment, "(float8) float4", def.Try1(func(x float64) (float64, error) {
		single := float64(float32(x))
		return single, checkFloat(single, math.IsInf(x, 0), x == 0)
	}))
	def.Cast(fn.Assignment, "(float4) T"+integers, def.NewKernel(floatsToInts))
	def.Cast(fn.Assignment, "(float8) T"+integers, def.NewKernel(floatsToInts))
	def.Cast(fn.Assignment, "(float4) numeric", def.Pure1(func(x float64) numeric { return decimal.FromFloat(x, decimal.RealDigits) }))
	def.Cast(fn.Assignment, "(float8) numeric", def.Pure1(func(x float64) numeric { return decimal.FromFloat(x, decimal.DoubleDigits) }))
	def.Cast(fn.Assignment, "(numeric) T"+integers, def.WithShortcut(scaledToInts, def.Rows(func(r *def.Row) (int64, error) {
		return ToInteger(r.Decimal(0), r.Result)
	})))
	def.Cast(fn.Implicit, "(numeric) float4", def.Try1(func(d numeric) (float64, error) {
		var buf [48]byte
		return codec.ParseFloat(types.Float4, nested.View(d.Append(buf[:0])))
	}))
	fn.RegisterModCastRule(func(t types.Type, _ bool) *fn.Scalar {
		if !t.Is(types.Numeric) {
			return nil
		}
		return def.Unlisted("(numeric) numeric", def.WithShortcut(fitScaled, def.Rows(func(r *def.Row) (numeric, error) {
			precision, scale, _ := r.Result.PrecisionScale()
			return r.Decimal(0).Fit(precision, scale)
		})))
	})
}

func floatsToInts(site fn.Site) fn.Kernel {
	lo, _ := limits(site.Result)
	return func(out *vector.Vector, args []*vector.Vector, n int) error {
		results, limit := out.ResetInts(n), -float64(lo)
		for i, x := range floats(args[0]) {
			x = math.RoundToEven(x)
			if fits := x >= -limit && x < limit; !fits {
				return outOfRange(site.Result)
			}
			results[i] = int64(x)
		}
		out.Measure()
		return nil
	}
}

func scaledToInts(out *vector.Vector, args []*vector.Vector, site fn.Site) bool {
	return nearest.rescale(out, args[0], 0) && checkRange(out, site.Result) == nil
}

// ToInteger rounds a numeric to a value of an integer type.
func ToInteger(d decimal.Decimal, t types.Type) (int64, error) {
	lo, hi := limits(t)
	switch x, fits := d.Int64(); {
	case d.Form() == decimal.NaN:
		return 0, pgerr.New(pgerr.FeatureNotSupported, "cannot convert NaN to %s", t)
	case d.IsInf():
		return 0, pgerr.New(pgerr.FeatureNotSupported, "cannot convert infinity to %s", t)
	case !fits || x < lo || x > hi:
		return 0, outOfRange(t)
	default:
		return x, nil
	}
}

func fitScaled(out *vector.Vector, args []*vector.Vector, site fn.Site) bool {
	precision, scale, _ := site.Result.PrecisionScale()
	return nearest.rescale(out, args[0], scale) &&
		max(decimal.Widen(out.Min).Digits(), decimal.Widen(out.Max).Digits()) <= precision
}
