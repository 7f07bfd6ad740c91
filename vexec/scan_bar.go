package vexec

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/planner/plan"
	"github.com/ursusd/ursusd/storage"
)

// scanBar is how a top-k tells its scan which values of its first key can no longer win.
type scanBar struct {
	plan.SortKey
	field int
	// worst is the last value that may still win, with its bits flipped if the order is descending.
	worst atomic.Int64
}

// linkBar returns nil unless the key is an integer column of a scan that input streams.
func linkBar(n plan.Node, key plan.SortKey, input *stream) *scanBar {
	if expr.Key(key.Expr).Op != expr.OpColumn || key.Expr.Type.Class() != types.ClassInt || len(input.pipelines) != 1 {
		return nil
	}
	scan, ok := input.pipelines[0].source.(*scanSource)
	if !ok || !passesRows(n, scan.Scan) {
		return nil
	}
	field := slices.IndexFunc(scan.Fields, func(c plan.Column) bool { return c.ID == key.Expr.Column })
	if field >= 0 {
		scan.bar = &scanBar{SortKey: key, field: field}
		scan.bar.worst.Store(math.MaxInt64)
	}
	return scan.bar
}

// passesRows reports whether each row of n comes from one of scan, whatever the scan's other rows are.
func passesRows(n plan.Node, scan *plan.Scan) bool {
	switch n := n.(type) {
	case *plan.Filter, *plan.Project:
		return passesRows(n.Inputs()[0], scan)
	case *plan.Join:
		return !n.BuildLeft && n.Kind != plan.Full && passesRows(n.Left, scan)
	}
	return n == plan.Node(scan)
}

func (b *scanBar) oriented(value int64) int64 { return value ^ -int64(vector.Bit(b.Descending)) }

// raise takes the key of a row that is the last of a full top.
func (b *scanBar) raise(value int64) {
	for was := b.worst.Load(); b.oriented(value) < was && !b.worst.CompareAndSwap(was, b.oriented(value)); {
		was = b.worst.Load()
	}
}

// contenders returns the range of the values that may win, unless nothing is known yet.
func (b *scanBar) contenders() (lo, hi int64, known bool) {
	worst := b.worst.Load()
	if b.Descending {
		return ^worst, math.MaxInt64, worst != math.MaxInt64
	}
	return math.MinInt64, worst, worst != math.MaxInt64
}

// excludes reports whether no row of a segment can win. A nil bar excludes none.
func (b *scanBar) excludes(segment storage.Bounded) bool {
	if b == nil {
		return false
	}
	lo, hi, known := b.contenders()
	bounds := segment.Bounds(b.field)
	return known && (bounds.NoNulls || !b.NullsFirst) && (!bounds.Min.Null && bounds.Min.Int > hi || !bounds.Max.Null && bounds.Max.Int < lo)
}

// applyBar narrows r.passing to the rows that may win.
func (r *scanner) applyBar() error {
	if r.bar == nil {
		return nil
	}
	lo, hi, known := r.bar.contenders()
	fields := []int{r.bar.field}
	if !known {
		return nil
	} else if err := r.read(fields); err != nil {
		return err
	}
	column := r.view(fields, 0, len(r.passing)).Columns[r.bar.field]
	if r.contending = column.Between(r.contending, lo, hi); r.bar.NullsFirst {
		r.contending.Or(column.Nulls)
	} else {
		r.contending.AndNot(column.Nulls)
	}
	r.passing.And(r.contending)
	return nil
}
