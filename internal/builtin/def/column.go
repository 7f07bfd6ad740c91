package def

import (
	"errors"

	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/vector"
)

// Value is the Go type of a result. It must match the class of its SQL type.
type Value interface {
	int64 | float64 | bool | string | decimal.Decimal | decimal.Int128 | datetime.Interval | datetime.Timetz
}

// Arg is the Go type of an argument. Strings share their vector's memory: clone what you keep.
type Arg interface{ Value | nested.Array }

// ErrNull is what a body returns to make its result NULL.
var ErrNull = errors.New("the result is NULL")

// Column shows a vector as a slice. Where slots are not the Go type already, it converts them in a buffer.
type Column[T Arg] struct{ values []T }

// Read returns the rows of a plain vector.
func (c *Column[T]) Read(v *vector.Vector) []T {
	switch buf := any(&c.values).(type) {
	case *[]string:
		values, views := resize(buf, v.Len()), vector.Data[vector.View](v)
		for i := range values {
			values[i] = nested.View(v.Resolve(&views[i]))
		}
	case *[]bool:
		values := resize(buf, v.Len())
		for i, x := range vector.Data[int64](v) {
			values[i] = x != 0
		}
	case *[]decimal.Decimal:
		values := resize(buf, v.Len())
		for i := range values {
			values[i] = v.Decimal(i)
		}
	case *[]nested.Array:
		values := resize(buf, v.Len())
		for i := range values {
			values[i] = nested.ReadArray(v.Str(i))
		}
	default:
		return vector.Data[T](v)
	}
	return c.values
}

func resize[T any](buf *[]T, n int) []T {
	*buf = vector.Sized(*buf, n)
	return *buf
}

// Result turns a slice into a vector: call Begin, fill the slice, then call End.
type Result[T Value] struct {
	values []T
	nulls  []int
}

// Begin returns the n values to fill.
func (r *Result[T]) Begin(out *vector.Vector, n int) []T {
	r.nulls = r.nulls[:0]
	switch any(&r.values).(type) {
	case *[]string, *[]decimal.Decimal:
		return resize(&r.values, n)
	case *[]bool:
		out.ResetBools(n)
	case *[]int64:
		out.ResetInts(n)
	case *[]float64:
		out.ResetFloats(n)
	default:
		out.ResetWide(n)
	}
	return vector.Data[T](out)
}

// Fails reports whether the error of row i is a failure. ErrNull is not: it makes the row NULL.
func (r *Result[T]) Fails(i int, err error) bool {
	if !errors.Is(err, ErrNull) {
		return true
	}
	r.nulls = append(r.nulls, i)
	return false
}

// End completes out.
func (r *Result[T]) End(out *vector.Vector) {
	switch values := any(&r.values).(type) {
	case *[]string:
		out.Reset(vector.Bytes, len(*values))
		for i, s := range *values {
			out.SetStr(i, s)
		}
	case *[]decimal.Decimal:
		out.SetDecimals(*values)
	case *[]int64:
		out.Measure()
	}
	for _, i := range r.nulls {
		out.SetNull(i)
	}
}
