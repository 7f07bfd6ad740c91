package planner

import (
	"cmp"
	"slices"

	"github.com/ursusd/ursusd/internal/eval"
	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/planner/plan"
	"github.com/ursusd/ursusd/sqlfront/ast"
)

// bytewise lists the collations that sort UTF-8 by its bytes, as the engine does unasked.
var bytewise = []string{"", "default", "C", "POSIX", "C.utf8", "C.UTF-8", "ucs_basic", "pg_c_utf8"}

// collations remembers COLLATE clauses. Every collation is deterministic, so
// only order depends on them, never equality.
type collations struct {
	written map[*expr.Expr]string
	// inherited holds what a column took from the expression that defined it. A written one overrides it.
	inherited map[expr.ColumnID]string
}

func isText(t types.Type) bool { return t.Info().Category == 'S' }

func (c *collations) set(e *expr.Expr, name string) {
	if c.written == nil {
		c.written, c.inherited = map[*expr.Expr]string{}, map[expr.ColumnID]string{}
	}
	c.written[e] = name
}

func (c *collations) copy(to, from *expr.Expr) {
	if name, _ := c.find(from); name != "" {
		c.set(to, name)
	}
}

func (c *collations) inherit(column plan.Column, from ...*expr.Expr) {
	if name := c.of(from...); name != "" {
		c.inherited[column.ID] = name
	}
}

// of returns the collation of an operation on args, or "".
func (c *collations) of(args ...*expr.Expr) string { return cmp.Or(c.find(args...)) }

func (c *collations) find(args ...*expr.Expr) (written, inherited string) {
	for _, e := range args {
		if c.written == nil || !isText(e.Type) {
			continue
		}
		w, i := c.written[e], c.inherited[e.Column]
		if w == "" && e.Op != expr.OpColumn {
			w, i = c.find(e.Args...)
		}
		if w != "" && written != "" && w != written {
			fail(0, pgerr.CollationMismatch, `collation mismatch between explicit collations "%s" and "%s"`, written, w)
		}
		written, inherited = cmp.Or(written, w), cmp.Or(inherited, i)
	}
	return written, inherited
}

func (b *binder) collate(c *ast.Collate, s *scope) *expr.Expr {
	e := plan.Copy(b.known(b.expr(c.Arg, s)))
	element, isArray := e.Type.Elem()
	switch {
	case isArray && isText(element) && !slices.Contains(bytewise, c.Name):
		unsupported(c.Pos(), "COLLATE on an array")
	case !isText(e.Type) && (!isArray || !isText(element)):
		fail(c.Pos(), pgerr.DatatypeMismatch, "collations are not supported by type %s", e.Type)
	case !slices.Contains(bytewise, c.Name):
		_, err := eval.Constant(b.collationKey(expr.Const(types.Value{}, types.Text), c.Name), b.Env)
		check(err, c.Pos())
	}
	b.collations.set(e, c.Name)
	return e
}

func (b *binder) collationKey(e *expr.Expr, name string) *expr.Expr {
	if slices.Contains(bytewise, name) {
		return e
	}
	return internal("$collate", types.Bytea, b.cast(e, types.Text), expr.Const(types.Value{Str: name}, types.Text))
}

// collated returns what e sorts by.
func (b *binder) collated(e *expr.Expr) *expr.Expr { return b.collationKey(e, b.collations.of(e)) }

func (b *binder) collatedPair(left, right *expr.Expr) (l, r *expr.Expr) {
	name := b.collations.of(left, right)
	return b.collationKey(left, name), b.collationKey(right, name)
}

// checkDefaultCollation refuses a collation to a function that would order by bytes regardless.
func (b *binder) checkDefaultCollation(function string, args []*expr.Expr) {
	if name := b.collations.of(args...); !slices.Contains(bytewise, name) {
		unsupported(b.pos(args[0]), `%s with collation "%s"`, function, name)
	}
}
