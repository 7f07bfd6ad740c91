package vector

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"

	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/simd"
)

// FloatKey maps a float to an integer in PostgreSQL's order: -0 equals 0, and
// NaN equals itself and is greatest.
func FloatKey(x float64) int64 {
	if x != x {
		return math.MaxInt64
	}
	key := int64(math.Float64bits(x + 0))
	if key == math.MinInt64 {
		return 0
	}
	return key ^ int64(uint64(key>>63)>>1)
}

// Compare orders row i of a and row j of b, which are of one class, have no
// dictionary and are not NULL there.
func Compare(a *Vector, i int, b *Vector, j int) int {
	switch {
	case a.Layout == Bytes:
		return compareViews(a, &Data[View](a)[i], b, &Data[View](b)[j])
	case a.Layout == Float64:
		return cmp.Compare(FloatKey(Data[float64](a)[i]), FloatKey(Data[float64](b)[j]))
	case a.Scale == b.Scale && a.Layout.IsInt() && b.Layout.IsInt():
		return cmp.Compare(a.Int(i), b.Int(j))
	case a.Scale == b.Scale && a.Layout == Int128 && b.Layout == Int128:
		return Data[decimal.Int128](a)[i].Cmp(Data[decimal.Int128](b)[j])
	}
	return a.Decimal(i).Cmp(b.Decimal(j))
}

func compareViews(a *Vector, x *View, b *Vector, y *View) int {
	if p, q := bits.ReverseBytes32(uint32(x.Head>>32)), bits.ReverseBytes32(uint32(y.Head>>32)); p != q {
		return cmp.Compare(p, q)
	}
	return bytes.Compare(a.Resolve(x), b.Resolve(y))
}

// Comparer compares two vectors of one class row by row, in any layouts. Its
// methods return masks in the memory of the one they are given.
type Comparer struct{ left, right [2]Vector }

// Equal marks the rows where a = b, ignoring NULLs.
func (c *Comparer) Equal(mask Bitmap, a, b *Vector) Bitmap { return c.compare(mask, a, b, 0) }

// Greater marks the rows where a > b, ignoring NULLs.
func (c *Comparer) Greater(mask Bitmap, a, b *Vector) Bitmap { return c.compare(mask, a, b, 1) }

// Same marks the rows where a IS NOT DISTINCT FROM b.
func (c *Comparer) Same(mask Bitmap, a, b *Vector) Bitmap {
	mask = c.Equal(mask, a, b)
	mask.AndNot(a.Nulls)
	mask.AndNot(b.Nulls)
	if b.Nulls != nil {
		for i, word := range a.Nulls {
			mask[i] |= word & b.Nulls[i]
		}
	}
	return mask
}

// compare marks the rows where Compare gives sign.
func (c *Comparer) compare(mask Bitmap, a, b *Vector, sign int) Bitmap {
	a, b = c.align(a, b)
	mask = mask.Zeroed(a.n)
	switch {
	case a.Layout != b.Layout || a.Layout == Decimal || a.Layout == Int128:
		for i := range a.n {
			mask[i>>6] |= Bit(Compare(a, i, b, i) == sign) << (i & 63)
		}
	case a.Layout == Bytes && sign == 0:
		equalViews(mask, a, b)
	case a.Layout == Bytes:
		left, right := Data[View](a), Data[View](b)
		for i := range left {
			mask[i>>6] |= Bit(compareViews(a, &left[i], b, &right[i]) > 0) << (i & 63)
		}
	case a.Layout == Int8:
		compareInts[int8](mask, a, b, sign)
	case a.Layout == Int16:
		compareInts[int16](mask, a, b, sign)
	case a.Layout == Int32:
		compareInts[int32](mask, a, b, sign)
	default:
		compareInts[int64](mask, a, b, sign)
	}
	return mask
}

// align brings a and b to one layout and scale, where there is one for both.
func (c *Comparer) align(a, b *Vector) (*Vector, *Vector) {
	a, b = a.Flat(&c.left[0]), b.Flat(&c.right[0])
	if a.Layout == Float64 {
		return a.FloatKeys(&c.left[0]), b.FloatKeys(&c.right[0])
	}
	scale := max(a.Scale, b.Scale)
	a, b = a.Rescaled(scale, &c.left[0]), b.Rescaled(scale, &c.right[0])
	if layout := max(a.Layout, b.Layout); layout <= Int128 {
		return a.As(layout, &c.left[1]), b.As(layout, &c.right[1])
	}
	return a, b
}

// FloatKeys returns the FloatKey of each slot, in scratch.
func (v *Vector) FloatKeys(scratch *Vector) *Vector {
	keys := scratch.ResetInts(v.n)
	for i, x := range Data[float64](v) {
		keys[i] = FloatKey(x)
	}
	scratch.Nulls = v.Nulls
	return scratch
}

func compareInts[T Integer](mask Bitmap, a, b *Vector, sign int) {
	if sign == 0 {
		simd.Equal(mask, Data[T](a), Data[T](b))
	} else {
		simd.Greater(mask, Data[T](a), Data[T](b))
	}
}

func equalViews(mask Bitmap, a, b *Vector) {
	left, right := Data[View](a), Data[View](b)
	for i := range left {
		b.Ahead(i)
		a.Ahead(i)
		x, y := &left[i], &right[i]
		equal := Bit((x.Head^y.Head)|(x.Tail^y.Tail) == 0)
		if x.Len() > MaxInline {
			equal = Bit(x.Head == y.Head && bytes.Equal(a.Resolve(x), b.Resolve(y)))
		}
		mask[i>>6] |= equal << (i & 63)
	}
}
