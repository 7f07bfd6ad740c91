package vexec

import (
	"context"

	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/planner/plan"
	"github.com/ursusd/ursusd/vexec/sorting"
)

// ordering is sort keys as columns of a batch.
type ordering struct {
	keys      []plan.SortKey
	positions []int
}

func sortExprs(by []plan.SortKey) []*expr.Expr {
	exprs := make([]*expr.Expr, len(by))
	for i, key := range by {
		exprs[i] = expr.Key(key.Expr)
	}
	return exprs
}

func (c *computed) addOrdering(by []plan.SortKey) ordering {
	return ordering{keys: by, positions: c.addAll(sortExprs(by))}
}

func (o ordering) of(b *vector.Batch) []sorting.Key {
	by := make([]sorting.Key, len(o.keys))
	for i, key := range o.keys {
		by[i] = sorting.Key{Column: b.Columns[o.positions[i]], Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return by
}

// sortSource keeps its input, sorts the row numbers, and gathers the rows as it emits them.
type sortSource struct {
	x       *execution
	account *account
	input   *stream
	classes []types.Class
	width   int // of the output, which the input's columns begin with
	by      ordering
	// top, if positive, is how many rows are wanted of each partition, which is
	// rows that agree in that many leading keys. withTies wants their peers too.
	top, partitionKeys int
	withTies           bool

	rows  *vector.Batch
	order []uint32
}

func (x *execution) compileSort(n *plan.Sort, need needs, ctes *cteScope) *stream {
	columns := need.among(n.Input.Columns())
	exprs := computed(refs(columns))
	s := &sortSource{x: x, account: x.account(n, "sort"), width: len(columns), by: exprs.addOrdering(n.Keys), top: int(n.Top)}
	s.input, s.classes = x.compileComputed(n.Input, exprs, nil, ctes), classesOf(exprs)
	return newStream(columns, s.account, s)
}

// maxTopRows is the largest limit for which discarding rows early pays.
const maxTopRows = 1 << 20

func (s *sortSource) prepare(ctx context.Context) (int, error) {
	err := s.sort(ctx)
	if s.top > 0 {
		s.order = s.order[:min(s.top, len(s.order))]
	}
	return s.x.morselsOf(len(s.order)), err
}

// sort sets rows and order. It may leave out rows that are not among the top.
func (s *sortSource) sort(ctx context.Context) (err error) {
	var chunks []chunk
	var tieBreak []sorting.Key
	isTop := s.top > 0 && s.top <= maxTopRows && len(s.by.keys) > s.partitionKeys
	if isTop {
		chunks, err = s.collectTop(ctx)
		s.classes = append(s.classes, types.ClassInt)
	} else {
		chunks, err = s.x.collect(ctx, s.input, s.account)
	}
	if err != nil {
		return err
	}
	if s.rows, err = s.x.concat(ctx, chunks, s.classes, s.account); err != nil {
		return err
	}
	if isTop {
		tieBreak = []sorting.Key{{Column: s.rows.Columns[len(s.classes)-1]}}
	}
	s.order, err = sorting.Order(append(s.by.of(s.rows), tieBreak...), s.rows.Rows, s.account.pool, s.x.Threads, s.x.parallel(ctx, s.account))
	return err
}

func (s *sortSource) open(w *worker, next push) func(int) error {
	out := vector.NewBatch(s.width)
	return func(morsel int) error {
		return w.inMorsel(morsel, len(s.order), func(from, n int) error {
			out.Gather(s.rows, s.order[from:from+n])
			return next(out)
		})
	}
}
