package planner

import (
	"context"
	"slices"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/planner/plan"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

// BindView checks the query of a new view. Its plan is only for its shape.
func BindView(ctx context.Context, q *ast.Query, c Context) (_ *plan.Query, _ []catalog.Binding, err error) {
	defer catch(&err)
	b := newBinder(ctx, c)
	var root plan.Node
	r := b.record(0)
	if root = b.query(q, &scope{level: &level{}}); len(b.params) > 0 {
		fail(0, pgerr.UndefinedParameter, "there is no parameter $%d", len(b.params))
	}
	return b.finish(root), r.finish(root), nil
}

// PlanRefresh plans the rows of a materialized view.
func PlanRefresh(ctx context.Context, view *catalog.Table, c Context) (_ *plan.Query, err error) {
	defer catch(&err)
	b := newBinder(ctx, c)
	return b.stored(b.view(view, 0), view.Fields), nil
}

// Fit casts the rows of a query to a table's fields, as if they were assigned.
func Fit(ctx context.Context, q *plan.Query, fields []types.Field, c Context) (_ *plan.Query, err error) {
	defer catch(&err)
	b := newBinder(ctx, c)
	b.ids.Next, b.params = q.NextID, q.Params
	return b.stored(q.Root, fields), nil
}

func (b *binder) stored(node plan.Node, fields []types.Field) *plan.Query {
	r := relationOf(node)
	values := slices.Clone(r.values)
	for i, field := range fields {
		values[i] = b.argumentOf("assignment", values[i], field.Type)
	}
	q := b.finish(b.withValues(r, values))
	q.Output = fields
	return q
}

// PlanRewrite plans new rows for a table, with one stored expression over its old ones for each field.
func PlanRewrite(ctx context.Context, old *catalog.Table, values []string, fields []types.Field, c Context) (_ *plan.Query, err error) {
	defer catch(&err)
	b := newBinder(ctx, c)
	columns := b.columnsFor(old.Fields)
	s := b.scopeOfRow(old.Object, columns, "transform expressions")
	row := make([]*expr.Expr, len(fields))
	for i, field := range fields {
		var ok bool
		if row[i], ok = b.tryCast(b.expr(parsedExpr(values[i]), s), field.Type, fn.Assignment); !ok {
			panic(pgerr.New(pgerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, field.Name, field.Type).
				WithHint(`You might need to specify "USING %s::%s".`, values[i], field.Type.Format()))
		}
	}
	scan := &plan.Scan{Table: old, Alias: old.Name, Fields: columns, Output: columns}
	return b.stored(b.computing(b.attach(scan, row...), b.columnsFor(fields), row), fields), nil
}

func (b *binder) scopeOfRow(table *catalog.Object, columns []plan.Column, place string) *scope {
	s := (&scope{level: &level{}}).child()
	s.level.clause = clause{name: place}
	it := b.newItem(s, table.Name, ast.Alias{}, columns)
	it.schema, s.items = table.Schema, []*item{it}
	return s
}

// Place is where a definition has an expression, as messages spell it.
type Place string

// The places.
const (
	InDefault   Place = "DEFAULT expression"
	InCheck     Place = "check constraint"
	InGenerated Place = "column generation expression"
	InIndex     Place = "index expression"
	InPredicate Place = "index predicate"
)

// BindStored checks an expression over a table's row, and lists what it mentions.
// A default or a generation expression must suit the target column.
func BindStored(ctx context.Context, table *catalog.Object, text string, place Place, target types.Field, c Context) (_ []Mention, err error) {
	defer catch(&err)
	b := newBinder(ctx, c)
	r := b.record(1)
	b.within(&catalog.Object{}, nil, 0, func() {
		columns := b.columnsFor(table.Fields())
		e := b.expr(parsedExpr(text), b.scopeOfRow(table, columns, string(place)+"s"))
		r.checkParts(place, columns)
		switch place {
		case InCheck:
			b.argumentOf("CHECK", e, types.Bool)
		case InPredicate:
			b.argumentOf("WHERE", e, types.Bool)
		case InDefault, InGenerated:
			if _, ok := b.tryCast(e, target.Type, fn.Assignment); !ok {
				panic(pgerr.New(pgerr.DatatypeMismatch, `column "%s" is of type %s but default expression is of type %s`, target.Name, target.Type, e.Type).
					WithHint(rewriteHint))
			}
		}
		switch mutable := e.Any(isMutable) || b.hasPending(e); {
		case mutable && place == InGenerated:
			fail(0, pgerr.InvalidObjectDefinition, "generation expression is not immutable")
		case mutable && (place == InIndex || place == InPredicate):
			fail(0, pgerr.InvalidObjectDefinition, "functions in %s must be marked IMMUTABLE", place)
		}
	})
	return r.Mentions, nil
}

// checkParts refuses what the place does not allow, and notes the columns.
func (r *recording) checkParts(place Place, columns []plan.Column) {
	for _, e := range r.exprs {
		quantified, _ := e.text.(*ast.Quantified)
		if _, nested := e.text.(*ast.Subquery); nested || quantified != nil && quantified.Query != nil {
			fail(0, pgerr.FeatureNotSupported, "cannot use subquery in %s", place)
		}
	}
	for _, e := range r.exprs {
		if _, named := e.text.(*ast.Column); !named {
			continue
		}
		switch i := slices.IndexFunc(columns, func(c plan.Column) bool { return e.bound.Op == expr.OpColumn && c.ID == e.bound.Column }); {
		case place == InDefault:
			fail(0, pgerr.FeatureNotSupported, "cannot use column reference in %s", place)
		case i < 0:
			unsupported(0, "a whole row in a table's definition")
		default:
			r.Mentions = append(r.Mentions, Mention{Pos: e.text.Pos(), Column: columns[i].Name})
		}
	}
}

// isMutable reports whether a call may give another result later. Of the
// casts, which are stable if they go through text, only those of times do.
func isMutable(e *expr.Expr) bool {
	if e.Op != expr.OpCall || e.Fn.Volatility == fn.Immutable {
		return false
	}
	return !e.Fn.Cast || e.Type.Info().Category == 'D' || e.Args[0].Type.Info().Category == 'D'
}
