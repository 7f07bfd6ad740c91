package plan

import (
	"slices"

	"github.com/ursusd/ursusd/internal/expr"
)

// JoinKind says what a join emits. A right join is a Left with its inputs swapped.
type JoinKind uint8

// The kinds.
const (
	Inner  JoinKind = iota
	Left            // and unmatched left rows, padded with NULLs
	Full            // and unmatched rows of both sides
	Single          // as Left, but a second match is SQLSTATE 21000: a scalar subquery
	Semi            // left rows with a match
	Anti            // left rows with none
	Mark            // left rows, and a boolean: EXISTS, IN or ANY
)

// Join matches the pairs of rows for which all of Keys and Conds hold.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	// Keys are hashed. With none, every pair is tried.
	Keys  []JoinKey
	Conds []*expr.Expr
	// Dependent lets Right use the columns of Left. It is rewritten away before execution.
	Dependent bool
	// Subquery notes that the join stands for a subquery in an expression.
	Subquery bool
	// Flipped notes that the query wrote the inputs the other way round, as a RIGHT JOIN.
	Flipped bool
	// Marker is a Mark join's result. With no Test it says whether there is a
	// match. With one, it is Test ORed over the matches in three-valued logic.
	// A Test of `left expression = right expression` is hashed if nothing else joins the sides.
	Marker Column
	Test   *expr.Expr
	// BuildLeft holds Left in memory and streams Right, instead of the reverse.
	// Every kind allows it but Single, and Mark with a Test.
	BuildLeft bool
	// KeepsOrder says that the client would see the order of the streamed rows.
	KeepsOrder bool
	// Sends lists the filters made from the keys of the side held in memory.
	// That side runs first, so any scan within the other side may receive them.
	Sends []FilterSource
	// Nearest, if set, lets the join leave out the other matches of each streamed row.
	Nearest *Nearest
}

// JoinKey is an equality between an expression over each side, both of one type.
type JoinKey struct {
	Left, Right *expr.Expr
	// NullsMatch makes it IS NOT DISTINCT FROM.
	NullsMatch bool
}

// Nearest is the Count matches with the least or the greatest Key, and their ties. Key is over the side held in memory.
type Nearest struct {
	Key      *expr.Expr
	Greatest bool
	Count    int64
}

// Sides returns the argument of a comparison that uses only a's columns, and the one that uses only b's.
func Sides(comparison *expr.Expr, a, b Node) (ofA, ofB *expr.Expr, ok bool) {
	within := func(e *expr.Expr, node Node) bool {
		columns := node.Columns()
		return !e.Volatile() && !e.Any(func(e *expr.Expr) bool {
			return e.Op == expr.OpColumn && !slices.ContainsFunc(columns, func(c Column) bool { return c.ID == e.Column })
		})
	}
	ofA, ofB = comparison.Args[0], comparison.Args[1]
	if within(ofA, a) && within(ofB, b) {
		return ofA, ofB, true
	}
	return ofB, ofA, within(ofB, a) && within(ofA, b)
}

// FilterSource makes the set of values of Keys[Key] available under ID.
type FilterSource struct{ ID, Key int }

// FilterTarget lets a scan drop the rows whose Column is not in the set with that ID.
type FilterTarget struct {
	ID     int
	Column expr.ColumnID
}

// Columns implements Node.
func (n *Join) Columns() (columns []Column) {
	EachColumn(n, func(c Column) { columns = append(columns, c) })
	return columns
}

// EachColumn visits the output of n in order. It takes linear time for a tall tree of joins.
func EachColumn(n Node, visit func(Column)) {
	switch n := n.(type) {
	case *Join:
		if EachColumn(n.Left, visit); n.Kind <= Single {
			EachColumn(n.Right, visit)
		} else if n.Kind == Mark {
			visit(n.Marker)
		}
	case *Filter:
		EachColumn(n.Input, visit)
	default:
		for _, c := range n.Columns() {
			visit(c)
		}
	}
}

// Inputs implements Node.
func (n *Join) Inputs() []Node { return []Node{n.Left, n.Right} }
