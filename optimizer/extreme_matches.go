package optimizer

import (
	"slices"

	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/planner/plan"
)

// manyMatches is the number of rows for each key from which grouping them beats trying each.
const manyMatches = 8

// extremeMatches keeps only the extremes of a subquery that is asked whether any of its values is less, greater or different.
//
//	a.x < ANY (SELECT y FROM b)  => a.x < ANY (SELECT max(y) FROM b GROUP BY y IS NULL)
//
// The NULLs stay as a group of their own, and no rows as none. It is wrong under a NOT, or with a second comparison.
func (o *optimizer) extremeMatches(root plan.Node) plan.Node {
	return rewriteEach(root, func(j *plan.Join) plan.Node {
		if j.Kind <= plan.Single || plan.AnyExpr(j, (*expr.Expr).Volatile) {
			return j
		}
		keys, rest := splitConds(j)
		e := &extremes{optimizer: o, join: j, right: outputOf(j.Right)}
		join := plan.Copy(j)
		if j.Test == nil {
			join.Conds = expr.Map(rest, e.rewrite)
		} else if join.Test, join.Conds = e.rewrite(j.Test), rest; expr.And(rest...).Uses(e.right) {
			return j
		}
		if e.unsuited || e.calls == nil {
			return j
		}
		grouped := &plan.Aggregate{Input: j.Right, Calls: e.calls}
		for _, key := range keys {
			if key.Right.CanFail() {
				return j
			}
			group, op := o.ids.Assign("key", key.Right), expr.OpEq
			if key.NullsMatch {
				op = expr.OpNotDistinct
			}
			grouped.Keys, join.Conds = append(grouped.Keys, group), slices.Insert(slices.Clip(join.Conds), 0, expr.Test(op, key.Left, group.Ref()))
		}
		est := newEstimator(root)
		if rows := est.rows(j.Right); est.combinations(grouped.Keys, rows)*manyMatches > rows {
			return j
		}
		grouped.Keys, join.Right = append(grouped.Keys, e.isNull), grouped
		return join
	})
}

// extremes rewrites the conditions of one join.
type extremes struct {
	*optimizer
	join     *plan.Join
	right    expr.ColumnSet
	isNull   plan.Assignment // of the one value that they use
	calls    []plan.AggregateCall
	unsuited bool
}

func (e *extremes) rewrite(cond *expr.Expr) *expr.Expr {
	switch {
	case !cond.Uses(e.right):
		return cond
	case cond.Op == expr.OpAnd || cond.Op == expr.OpOr:
		return expr.Test(cond.Op, expr.Map(cond.Args, e.rewrite)...)
	case cond.Op == expr.OpIsNull && e.accepts(cond.Args[0]):
		return e.isNull.Ref()
	case cond.Op.IsComparison() && cond.Op != expr.OpEq && e.calls == nil:
		if left, right, ok := plan.Sides(cond, e.join.Left, e.join.Right); ok && e.accepts(right) {
			if left != cond.Args[0] {
				return e.compare(cond.Op.Mirror(), left, right)
			}
			return e.compare(cond.Op, left, right)
		}
	}
	e.unsuited = true
	return cond
}

func (e *extremes) accepts(value *expr.Expr) bool {
	isNull := expr.Test(expr.OpIsNull, value)
	if e.isNull.Expr == nil {
		e.isNull = e.ids.Assign("is_null", isNull)
	}
	return e.isNull.Expr.Equal(isNull) && value.UsesOnly(e.right) && !value.CanFail() && fn.Exact[*fn.Aggregate]("min", value.Type) != nil
}

func (e *extremes) compare(op expr.Op, left, right *expr.Expr) *expr.Expr {
	against := func(name string) *expr.Expr {
		call := plan.AggregateCall{Column: e.ids.Column(name, right.Type), Fn: fn.Exact[*fn.Aggregate](name, right.Type), Args: []*expr.Expr{right}}
		e.calls = append(e.calls, call)
		return expr.Test(op, left, call.Ref())
	}
	switch op {
	case expr.OpLt, expr.OpLe:
		return against("max")
	case expr.OpGt, expr.OpGe:
		return against("min")
	}
	return expr.Test(expr.OpOr, against("min"), against("max"))
}
