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

// PlanInsert finds the target table and plans the new rows, with one column for each of its fields.
func PlanInsert(ctx context.Context, s *ast.Insert, c Context) (_ *catalog.Table, _ *plan.Query, err error) {
	defer catch(&err)
	b := newBinder(ctx, c)
	top := &scope{level: &level{}}
	in := &insertion{binder: b, Insert: s, table: b.findTable(s.Table, top)}
	in.findFields()
	var node plan.Node
	switch q := s.Query; {
	case q == nil:
		node = in.valuesNode([][]*expr.Expr{nil})
	case isPlainValues(q):
		node = in.valuesNode(b.valueRows(q.Body.(*ast.Values), top.child(), b.insertedValues))
	default:
		r := b.relation(q, top, true)
		node = b.computing(r.node, b.columnsFor(in.table.Fields), in.row(r.values))
	}
	query := b.finish(node)
	query.Output = in.table.Fields
	return in.table, query, nil
}

// isPlainValues reports whether each value goes straight to its column, with no common type found first.
func isPlainValues(q *ast.Query) bool {
	_, ok := q.Body.(*ast.Values)
	return ok && q.With == nil && q.OrderBy == nil && q.Limit == nil && q.Offset == nil
}

func (b *binder) insertedValues(row []ast.Expr, s *scope) []*expr.Expr {
	return mapped(row, func(e ast.Expr) *expr.Expr {
		if _, ok := e.(*ast.Default); ok {
			return expr.Null(types.Unknown)
		}
		return b.expr(e, s)
	})
}

type insertion struct {
	*binder
	*ast.Insert
	table *catalog.Table
	// fields gives the place in the table of each value of a row.
	fields []int
}

func (in *insertion) findFields() {
	names := mapped(in.table.Fields, func(f types.Field) string { return f.Name })
	for _, column := range in.Columns {
		i := slices.Index(names, column.Name)
		switch {
		case i < 0:
			panic(suggesting(errorAt(column.Pos, pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column.Name, in.table.Name),
				"column", column.Name, names))
		case slices.Contains(in.fields, i):
			fail(column.Pos, pgerr.DuplicateColumn, `column "%s" specified more than once`, column.Name)
		}
		in.fields = append(in.fields, i)
	}
	for i := 0; in.Columns == nil && i < len(names); i++ {
		in.fields = append(in.fields, i)
	}
}

func (in *insertion) valuesNode(rows [][]*expr.Expr) plan.Node {
	return in.binder.valuesNode(mapped(rows, in.row), mapped(in.table.Fields, func(f types.Field) types.Type { return f.Type }))
}

// row puts values in the table's order and types, with NULL for the other fields.
func (in *insertion) row(values []*expr.Expr) []*expr.Expr {
	switch {
	case len(values) > len(in.fields):
		fail(in.pos(values[len(in.fields)]), pgerr.SyntaxError, "INSERT has more expressions than target columns")
	case len(values) < len(in.Columns):
		fail(in.Columns[len(values)].Pos, pgerr.SyntaxError, "INSERT has more target columns than expressions")
	}
	row := mapped(in.table.Fields, func(f types.Field) *expr.Expr { return expr.Null(f.Type) })
	for i, value := range values {
		field := in.table.Fields[in.fields[i]]
		cast, ok := in.tryCast(value, field.Type, fn.Assignment)
		if !ok {
			panic(errorAt(in.pos(value), pgerr.DatatypeMismatch,
				`column "%s" is of type %s but expression is of type %s`, field.Name, field.Type, value.Type).WithHint(rewriteHint))
		}
		row[in.fields[i]] = cast
	}
	return row
}
