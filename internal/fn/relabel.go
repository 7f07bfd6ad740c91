package fn

import (
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// Relabel returns the cast between two types that hold their values alike.
func Relabel(from, to types.Type) *Scalar {
	return asCast(&Scalar{
		Signature: Signature{Args: []types.Type{from}, Result: to},
		Nulls:     OverNulls, Total: true, Narrow: true,
		New: Stateless(func(out *vector.Vector, args []*vector.Vector, _ int) error {
			out.Alias(args[0])
			return nil
		}),
	})
}
