package keys

import (
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// maxInterned is the largest dictionary that makes a Table number a column's strings.
const maxInterned = 1 << 16

// interner gives each string of a column one number, whichever dictionary it
// comes in, so that the column packs with integer keys.
type interner struct {
	strings *Table
	meter   vector.DictMeter
	numbers []uint32 // of the entries of the metered dictionary

	out, flat, picked, wide vector.Vector
}

func newInterner(pool *memory.Pool) *interner {
	return &interner{strings: NewTable([]types.Class{types.ClassBytes}, pool)}
}

func (in *interner) number(v *vector.Vector) (*vector.Vector, error) {
	in.out.Reset(vector.Int32, v.Len())
	out := vector.Data[uint32](&in.out)
	worthwhile, first := in.meter.Observe(v)
	if first {
		numbers, err := in.strings.Insert([]*vector.Vector{v.Dict}, v.Dict.Len())
		if err != nil {
			return nil, err
		}
		in.numbers = append(in.numbers[:0], numbers...)
	}
	if worthwhile {
		v.Lookup(out, in.numbers)
	} else {
		in.flat.Alias(v.Flat(&in.picked))
		in.flat.Nulls = nil
		numbers, err := in.strings.Insert([]*vector.Vector{&in.flat}, v.Len())
		if err != nil {
			return nil, err
		}
		copy(out, numbers)
	}
	in.out.Min, in.out.Max, in.out.Nulls = 0, int64(in.strings.Len()-1), v.Nulls
	return &in.out, nil
}

// restore sets out to the strings of the listed rows of numbers.
func (in *interner) restore(out, numbers *vector.Vector, rows []uint32) {
	in.picked.Gather(numbers, rows)
	out.Gather(in.strings.stored.Columns[0], vector.Data[uint32](in.picked.As(vector.Int32, &in.wide)))
	out.AddNulls(in.picked.Nulls)
}
