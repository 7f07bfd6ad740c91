package eval

import (
	"slices"

	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// subset runs an expression on some of a batch's rows, by packing the columns that it uses.
type subset struct {
	scope     *scope
	positions []int
	rows      vector.Selection
	packed    vector.Batch
}

func (s *scope) subset(e *expr.Expr) *subset {
	sub := &subset{scope: s.nested()}
	e.EachColumn(func(c *expr.Expr) {
		if position := s.position(c); !slices.Contains(sub.positions, position) {
			sub.positions = append(sub.positions, position)
		}
	})
	return sub
}

// pack returns the rows of b that s.rows selects.
func (s *subset) pack(b *vector.Batch) *vector.Batch {
	s.scope.round++
	if s.rows.Count == b.Rows {
		return b
	}
	if s.packed.Columns == nil {
		s.packed.Columns = make([]*vector.Vector, len(b.Columns))
		for _, position := range s.positions {
			s.packed.Columns[position] = new(vector.Vector)
		}
	}
	for _, position := range s.positions {
		s.packed.Columns[position].Pick(b.Columns[position], &s.rows)
	}
	s.packed.Rows = s.rows.Count
	return &s.packed
}

// guarded keeps a condition from the inactive rows, where it could fail on them or they would waste its time.
type guarded struct {
	*subset
	condition condition
	mandatory bool

	all, trues, nulls vector.Bitmap
}

func (s *scope) guardedConditions(exprs []*expr.Expr) []condition {
	conds := make([]condition, len(exprs))
	for i, e := range exprs {
		conds[i] = s.guarded(e)
	}
	return conds
}

func (s *scope) guarded(e *expr.Expr) condition {
	if IsCheap(e) {
		return s.condition(e)
	}
	g := &guarded{subset: s.subset(e), mandatory: e.CanFail() || e.Volatile()}
	g.condition = g.scope.condition(e)
	return g
}

// IsCheap reports whether e only compares integers, which takes less than picking rows out for it would.
func IsCheap(e *expr.Expr) bool {
	return !e.Any(func(e *expr.Expr) bool {
		class := e.Type.Class()
		return e.Op == expr.OpCall || class != types.ClassInt && class != types.ClassNumeric
	})
}

func (g *guarded) test(b *vector.Batch, active vector.Bitmap) (trues, nulls vector.Bitmap, err error) {
	g.rows.Set(active)
	if g.rows.Count == b.Rows || !g.mandatory && (2*g.rows.Count > b.Rows || g.onlyDictionaries(b) && 32*g.rows.Count > b.Rows) {
		g.scope.round++
		return g.condition.test(b, active)
	}
	g.all = g.all.Filled(g.rows.Count)
	if trues, nulls, err = g.condition.test(g.pack(b), g.all); err != nil {
		return nil, nil, err
	}
	g.trues, g.nulls = g.trues.Zeroed(b.Rows), g.nulls.Zeroed(b.Rows)
	g.trues.Spread(trues, g.rows.Rows())
	g.nulls.Spread(nulls, g.rows.Rows())
	return g.trues, g.nulls, nil
}

// onlyDictionaries reports whether every column is coded with a dictionary so small that testing it is nearly free.
func (g *guarded) onlyDictionaries(b *vector.Batch) bool {
	for _, position := range g.positions {
		if dict := b.Columns[position].Dict; dict == nil || dict.Len() > b.Rows/4 {
			return false
		}
	}
	return true
}
