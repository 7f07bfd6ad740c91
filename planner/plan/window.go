package plan

import (
	"slices"

	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/internal/fn"
)

// Window adds a column for each call. Rows come out sorted by Partition, then Order.
type Window struct {
	Input     Node
	Partition []*expr.Expr
	Order     []SortKey
	Calls     []WindowCall
	// Top, if positive, allows rows whose rank() in their partition is above it to be dropped.
	Top int64
}

// WindowCall is one window function and the column that holds its result.
type WindowCall struct {
	Column
	Fn     fn.Function // a *fn.Window or a *fn.Aggregate
	Args   []*expr.Expr
	Filter *expr.Expr // or nil
	Frame  Frame
}

// Frame is the rows of its partition that a call sees from the current one.
type Frame struct {
	Mode       FrameMode
	Start, End Bound
	Exclude    Exclusion
}

// FrameMode is the unit of a frame's offsets.
type FrameMode uint8

// The modes.
const (
	Range FrameMode = iota
	Rows
	Groups
)

// Bound is one end of a frame.
type Bound struct {
	Kind BoundKind
	// Offset, for Preceding and Following, uses no column. It is a bigint but in Range mode.
	Offset *expr.Expr
	// Edge, for those kinds in Range mode, is the current row's sort key moved
	// by Offset, and Key is the sort key cast to the type of Edge.
	Edge, Key *expr.Expr
}

// BoundKind says where a bound lies.
type BoundKind uint8

// The kinds.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Exclusion is a frame's EXCLUDE clause.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNothing Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// Columns implements Node.
func (n *Window) Columns() []Column {
	columns := slices.Clone(n.Input.Columns())
	for _, call := range n.Calls {
		columns = append(columns, call.Column)
	}
	return columns
}

// Inputs implements Node.
func (n *Window) Inputs() []Node { return []Node{n.Input} }
