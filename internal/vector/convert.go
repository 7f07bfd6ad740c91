package vector

import (
	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/simd"
)

// As returns the integers of v in another layout of up to 128 bits, which must
// hold them. It uses scratch if it has to convert.
func (v *Vector) As(layout Layout, scratch *Vector) *Vector {
	if v.Layout == layout {
		return v
	}
	scratch.Reset(layout, v.n)
	scratch.Const, scratch.Scale, scratch.Shown, scratch.Nulls = v.Const, v.Scale, v.Shown, v.Nulls
	scratch.Min, scratch.Max, scratch.Dict = v.Min, v.Max, v.Dict
	scratch.copyInts(0, v)
	return scratch
}

// copyInts converts the integers of src into v's slots, starting at row at.
func (v *Vector) copyInts(at int, src *Vector) {
	switch src.Layout {
	case Int8:
		copyIntsFrom(v, at, Data[int8](src))
	case Int16:
		copyIntsFrom(v, at, Data[int16](src))
	case Int32:
		copyIntsFrom(v, at, Data[int32](src))
	default:
		copyIntsFrom(v, at, Data[int64](src))
	}
}

func copyIntsFrom[T Integer](v *Vector, at int, src []T) {
	switch v.Layout {
	case Int8:
		simd.Convert(Data[int8](v)[at:], src)
	case Int16:
		simd.Convert(Data[int16](v)[at:], src)
	case Int32:
		simd.Convert(Data[int32](v)[at:], src)
	case Int64:
		simd.Convert(Data[int64](v)[at:], src)
	default:
		dst := Data[decimal.Int128](v)[at:]
		for i, x := range src {
			dst[i] = decimal.Widen(int64(x))
		}
	}
}

// Bounds returns the tight bounds of the slots of an integer layout.
func (v *Vector) Bounds() (lo, hi int64) {
	switch {
	case v.n == 0:
		return 0, 0
	case v.Layout == Int8:
		return simd.MinMax(Data[int8](v))
	case v.Layout == Int16:
		return simd.MinMax(Data[int16](v))
	case v.Layout == Int32:
		return simd.MinMax(Data[int32](v))
	}
	return simd.MinMax(Data[int64](v))
}

// Measure makes Min and Max tight.
func (v *Vector) Measure() { v.Min, v.Max = v.Bounds() }

// Shrink turns a numeric Int128 vector that owns its slots into an Int64 one, if every value fits.
func (v *Vector) Shrink() {
	wide := Data[decimal.Int128](v)
	for _, x := range wide {
		if _, fits := x.Int64(); !fits {
			return
		}
	}
	v.Layout = Int64
	narrow := Data[int64](v)
	for i, x := range wide {
		narrow[i] = int64(x.Lo)
	}
	v.Measure()
}

// Rescaled returns the numerics of v scaled by 10^scale, which is at least
// v.Scale, or in the Decimal layout if 128 bits cannot hold that. It uses
// scratch if it has to convert.
func (v *Vector) Rescaled(scale uint8, scratch *Vector) *Vector {
	if v.Scale == scale || v.Layout == Decimal {
		return v
	}
	if !scratch.shift(v, int(scale-v.Scale)) {
		return v.Encoded(scratch)
	}
	scratch.Const, scratch.Scale, scratch.Nulls, scratch.Shown = v.Const, scale, v.Nulls, v.Shown
	if v.Shown == nil {
		simd.Fill(scratch.ResetShown(), v.Scale)
	}
	return scratch
}

// shift sets v's slots to those of src times 10^digits, and reports whether they fit.
func (v *Vector) shift(src *Vector, digits int) bool {
	if src.Layout.IsInt() && digits <= decimal.MaxPow64 {
		factor := int64(decimal.Pow10[digits].Lo)
		lo, loFits := decimal.Mul64(src.Min, factor).Int64()
		hi, hiFits := decimal.Mul64(src.Max, factor).Int64()
		if loFits && hiFits {
			slots := v.ResetInts(src.n)
			v.copyInts(0, src)
			for i := range slots {
				slots[i] *= factor
			}
			v.Min, v.Max = lo, hi
			return true
		}
	}
	slots := v.ResetWide(src.n)
	if src.Layout == Int128 {
		copy(slots, Data[decimal.Int128](src))
	} else {
		v.copyInts(0, src)
	}
	if !decimal.ShiftMany(slots, digits) {
		return false
	}
	v.Shrink()
	return true
}

// Encoded returns the numerics of v in the Decimal layout, using scratch if it has to convert.
func (v *Vector) Encoded(scratch *Vector) *Vector {
	if v.Layout == Decimal {
		return v
	}
	scratch.Reset(Decimal, v.n)
	var buf [24]byte
	for i := range v.n {
		scratch.SetBytes(i, v.Decimal(i).Encode(buf[:0]))
	}
	scratch.Const, scratch.Nulls = v.Const, v.Nulls
	return scratch
}
