package optimizer

import (
	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/planner/plan"
)

// splitEquality reads cond as an equality between an expression over left and one over right.
func splitEquality(cond *expr.Expr, left, right expr.ColumnSet) (plan.JoinKey, bool) {
	if cond.Op != expr.OpEq && cond.Op != expr.OpNotDistinct || cond.Volatile() {
		return plan.JoinKey{}, false
	}
	a, b := cond.Args[0], cond.Args[1]
	if a.Uses(right) {
		a, b = b, a
	}
	key := plan.JoinKey{Left: a, Right: b, NullsMatch: cond.Op == expr.OpNotDistinct}
	return key, a.Uses(left) && !a.Uses(right) && b.Uses(right) && !b.Uses(left)
}

// splitConds returns the keys among the conditions of a join, and the others.
//
// A key is computed for every row of its side, so one that can fail is a key
// only if there is no other, and no guard of a subquery.
func splitConds(j *plan.Join) (keys []plan.JoinKey, rest []*expr.Expr) {
	left, right := outputOf(j.Left), outputOf(j.Right)
	take := func(conds []*expr.Expr, allowed func(*expr.Expr) bool) (rest []*expr.Expr) {
		for _, cond := range conds {
			if key, ok := splitEquality(cond, left, right); ok && allowed(cond) {
				keys = append(keys, key)
			} else {
				rest = append(rest, cond)
			}
		}
		return rest
	}
	guarded := !every(j.Conds, func(cond *expr.Expr) bool { return cond.Uses(right) })
	keys = append(keys, j.Keys...)
	rest = take(j.Conds, func(cond *expr.Expr) bool { return !cond.CanFail() || !guarded && cond.OnlyOverflows() })
	if len(keys) == 0 && (!guarded || j.Kind != plan.Single && j.Kind != plan.Mark) {
		rest = take(rest, func(*expr.Expr) bool { return true })
	}
	return keys, rest
}

// extractKeys lets each join hash its equalities.
func (o *optimizer) extractKeys(root plan.Node) plan.Node {
	return rewriteEach(root, func(j *plan.Join) plan.Node {
		j = plan.Copy(j)
		j.Keys, j.Conds = splitConds(j)
		return j
	})
}
