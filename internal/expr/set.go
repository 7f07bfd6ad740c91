package expr

import (
	"iter"
	"math/bits"
	"slices"
)

// ColumnSet is a set of columns. The zero value is empty. Add and AddUsed
// change the set in place, so Clone one that is shared.
type ColumnSet []uint64

// Used returns the columns that the expressions refer to.
func Used(exprs ...*Expr) (s ColumnSet) {
	s.AddUsed(exprs...)
	return s
}

// Add inserts a column.
func (s *ColumnSet) Add(id ColumnID) {
	word := int(id >> 6)
	if word >= len(*s) {
		*s = append(*s, make([]uint64, word+1-len(*s))...)
	}
	(*s)[word] |= 1 << (id & 63)
}

// AddUsed inserts the columns that the expressions refer to. It skips a nil expression.
func (s *ColumnSet) AddUsed(exprs ...*Expr) {
	for _, e := range exprs {
		switch {
		case e == nil:
		case e.Op == OpColumn:
			s.Add(e.Column)
		default:
			s.AddUsed(e.Args...)
		}
	}
}

// Has reports whether id is in s.
func (s ColumnSet) Has(id ColumnID) bool { return s.word(int(id>>6))&(1<<(id&63)) != 0 }

func (s ColumnSet) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// Clone returns a copy.
func (s ColumnSet) Clone() ColumnSet { return slices.Clone(s) }

// Union returns the columns in either set.
func (s ColumnSet) Union(t ColumnSet) ColumnSet {
	result := make(ColumnSet, max(len(s), len(t)))
	for i := range result {
		result[i] = s.word(i) | t.word(i)
	}
	return result
}

// Empty reports whether s has no column.
func (s ColumnSet) Empty() bool {
	return !slices.ContainsFunc(s, func(w uint64) bool { return w != 0 })
}

// All yields the columns in rising order.
func (s ColumnSet) All() iter.Seq[ColumnID] {
	return func(yield func(ColumnID) bool) {
		for i, w := range s {
			for ; w != 0; w &= w - 1 {
				if !yield(ColumnID(i<<6 + bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}

// Uses reports whether e refers to any column of s.
func (e *Expr) Uses(s ColumnSet) bool {
	return e.Any(func(e *Expr) bool { return e.Op == OpColumn && s.Has(e.Column) })
}

// UsesOnly reports whether every column that e refers to is in s.
func (e *Expr) UsesOnly(s ColumnSet) bool {
	return !e.Any(func(e *Expr) bool { return e.Op == OpColumn && !s.Has(e.Column) })
}

// Substitution gives the expression that takes the place of each of some columns.
type Substitution map[ColumnID]*Expr

// Apply returns e with the columns replaced.
func (s Substitution) Apply(e *Expr) *Expr {
	if e.Op != OpColumn {
		return e.MapArgs(s.Apply)
	}
	if replacement, ok := s[e.Column]; ok {
		return replacement
	}
	return e
}
