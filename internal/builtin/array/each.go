package array

import (
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// $each(a, b, ...) is unnest(ARRAY[a, b, ...]) without the array.
func init() {
	fn.Register(&fn.SetReturning{
		Signature: fn.Signature{Name: "$each", Args: []types.Type{types.Any}, Variadic: true, Result: types.Any},
		New:       func(fn.Site) fn.Generator { return new(each) },
	})
}

type each struct {
	values          vector.Vector // the arguments, end to end
	width, n        int
	row, arg        int // the next to emit
	parents, places []uint32
}

func (e *each) Start(args []*vector.Vector, n int) error {
	e.values.Clear()
	for _, arg := range args {
		e.values.Append(arg)
	}
	e.width, e.n, e.row, e.arg = len(args), n, 0, 0
	return nil
}

func (e *each) Next(out []*vector.Vector, limit int) ([]uint32, error) {
	row, arg := e.row, e.arg
	count := min(limit, (e.n-row)*e.width-arg)
	e.parents, e.places = vector.Sized(e.parents, count), vector.Sized(e.places, count)
	for i := range count {
		e.parents[i], e.places[i] = uint32(row), uint32(arg*e.n+row)
		if arg++; arg == e.width {
			row, arg = row+1, 0
		}
	}
	e.row, e.arg = row, arg
	out[0].Gather(&e.values, e.places)
	return e.parents, nil
}
