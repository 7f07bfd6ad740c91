package fn

import "github.com/ursusd/ursusd/internal/types"

// Ordering says how a type's values compare, when that is not simply the order
// of its class. Comparisons, sorts, joins, groups, min and max all follow it.
type Ordering struct {
	// Key maps a value to one whose class gives the right order and equality:
	// a char(n) to its text without padding, an array to comparable bytes.
	Key *Scalar
	// None marks a type with no equality or order, such as json.
	None bool
}

var orderings = map[types.OID]Ordering{}

// RegisterOrdering declares the ordering of t. That of types.AnyArray serves every array.
func RegisterOrdering(t types.Type, o Ordering) { orderings[t.OID] = o }

// OrderingOf returns the ordering of t. Its Key is nil for most types.
func OrderingOf(t types.Type) Ordering {
	if elem, ok := t.Elem(); ok {
		if OrderingOf(elem).None {
			return Ordering{None: true}
		}
		t = types.AnyArray
	}
	return orderings[t.OID]
}
