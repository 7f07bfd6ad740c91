package vexec

import (
	"context"
	"slices"

	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/planner/plan"
)

// windowSource sorts its input by partition and order. Each morsel is then a
// block of whole partitions, whose functions one worker computes.
type windowSource struct {
	*sortSource
	calls []windowCall
	// partitionStarts and peerStarts mark the sorted rows that differ from the one before.
	partitionStarts, peerStarts vector.Bitmap
	blocks                      []int // where each morsel begins, and the last ends
}

// windowCall has the positions of a call's inputs in the sorted rows.
type windowCall struct {
	*plan.WindowCall
	aggregate  aggregateCall
	start, end frameBound
}

func (x *execution) compileWindow(n *plan.Window, need needs, ctes *cteScope) *stream {
	columns := need.among(n.Input.Columns())
	exprs := computed(refs(columns))
	var by []plan.SortKey
	for _, key := range n.Partition {
		by = append(by, plan.SortKey{Expr: key})
	}
	s := &windowSource{sortSource: &sortSource{
		x: x, account: x.account(n, "window"), width: len(columns),
		by: exprs.addOrdering(append(by, n.Order...)), top: int(n.Top), partitionKeys: len(n.Partition), withTies: true,
	}}
	for i := range n.Calls {
		call := &n.Calls[i]
		function, _ := call.Fn.(*fn.Aggregate)
		s.calls = append(s.calls, windowCall{
			WindowCall: call, aggregate: exprs.addCall(function, call.Args, call.Filter, call.Type, x.Env),
			start: exprs.addBound(call.Frame.Start), end: exprs.addBound(call.Frame.End),
		})
		columns = append(columns, call.Column)
	}
	s.input, s.classes = x.compileComputed(n.Input, exprs, nil, ctes), classesOf(exprs)
	return newStream(columns, s.account, s)
}

func (c *computed) addBound(b plan.Bound) frameBound {
	if b.Edge == nil {
		return frameBound{Bound: b}
	}
	return frameBound{Bound: b, edge: c.add(expr.Key(b.Edge)), key: c.add(expr.Key(b.Key))}
}

func (s *windowSource) prepare(ctx context.Context) (int, error) {
	for i := range s.calls {
		call := &s.calls[i]
		if err := call.start.resolve("starting", s.x.Env); err != nil {
			return 0, err
		}
		if err := call.end.resolve("ending", s.x.Env); err != nil {
			return 0, err
		}
	}
	if err := s.sort(ctx); err != nil || len(s.order) == 0 {
		return 0, err
	}
	n := len(s.order)
	s.partitionStarts, s.peerStarts = s.partitionStarts.Zeroed(n), s.peerStarts.Zeroed(n)
	const rowsPerTask = 1 << 13
	err := s.x.share(ctx, s.account, (n+rowsPerTask-1)/rowsPerTask, func(*worker) func(int) error {
		var finder changeFinder
		return func(task int) error {
			from, to := task*rowsPerTask, min(n, (task+1)*rowsPerTask)
			finder.mark(s.partitionStarts[from/64:], s.peerStarts[from/64:], s.sortSource, s.rows, s.order[max(from, 1)-1:to], from == 0)
			return nil
		}
	})
	s.blocks = []int{0}
	for start := range s.partitionStarts.Ones {
		if start-s.blocks[len(s.blocks)-1] >= batchesPerMorsel*s.x.BatchSize {
			s.blocks = append(s.blocks, start)
		}
	}
	s.blocks = append(s.blocks, n)
	return len(s.blocks) - 1, err
}

// changeFinder finds where sorted rows begin a partition or a group of peers.
type changeFinder struct {
	comparer                vector.Comparer
	sorted, earlier, latter vector.Vector
	rows                    []uint32
	same                    vector.Bitmap
}

// mark sets a bit for each row of order but the first, which is only compared with. If opens is set, that one has a bit too.
func (f *changeFinder) mark(partitions, peers vector.Bitmap, s *sortSource, rows *vector.Batch, order []uint32, opens bool) {
	if opens {
		f.rows = append(append(f.rows[:0], order[0]), order...)
		order = f.rows
		partitions.Set(0)
	}
	n := len(order) - 1
	for i, position := range s.by.positions {
		f.sorted.Gather(rows.Columns[position], order)
		f.earlier.Slice(&f.sorted, 0, n)
		f.latter.Slice(&f.sorted, 1, n)
		f.same = f.comparer.Same(f.same, &f.earlier, &f.latter)
		if f.same.Not(n); i < s.partitionKeys {
			partitions.Or(f.same)
		} else {
			peers.Or(f.same)
		}
	}
	peers.Or(partitions[:vector.Words(n)])
}

// windowBlock is some whole partitions in sorted order. Its rows are numbered from 0.
type windowBlock struct {
	source *windowSource
	w      *worker
	order  []uint32
	// sorted has the columns that have been asked for.
	sorted, gathered []*vector.Vector
	memory           memory.Reservation

	restarts, mask vector.Bitmap
	// partitions and peers list where each begins, and where the last ends.
	partitions, peers []uint32
	// The batch at hand: its first row, and for each row its partition, peer group and the peer groups of that partition.
	from                                  int
	partition, peer, firstPeer, afterPeer []uint32
}

func (s *windowSource) open(w *worker, next push) func(int) error {
	b := &windowBlock{
		source: s, w: w, sorted: make([]*vector.Vector, len(s.rows.Columns)), gathered: vector.NewBatch(len(s.rows.Columns)).Columns,
		memory: memory.Reservation{Pool: s.account.pool},
	}
	out := vector.NewBatch(s.width + len(s.calls))
	passed := vector.Batch{Columns: out.Columns[:s.width]}
	functions := make([]windowFunction, len(s.calls))
	for i := range s.calls {
		functions[i] = newWindowFunction(&s.calls[i], b)
	}
	return func(morsel int) error {
		if err := b.load(s.blocks[morsel], s.blocks[morsel+1]); err != nil {
			return err
		}
		return w.inBatches(0, len(b.order), func(from, n int) error {
			b.locate(from, n)
			for i, f := range functions {
				if err := f(out.Columns[s.width+i]); err != nil {
					return err
				}
			}
			passed.Gather(s.rows, b.order[from:from+n])
			out.Rows = n
			return next(out)
		})
	}
}

func (b *windowBlock) load(from, to int) error {
	s, n := b.source, to-from
	// About what the sorted inputs, the boundaries and each call's states take.
	if err := b.memory.Resize(int64(n) * int64(8+40*len(s.calls))); err != nil {
		return err
	}
	b.order = s.order[from:to]
	clear(b.sorted)
	b.restarts, b.mask = b.restarts.Slice(s.partitionStarts, from, n), b.mask.Slice(s.peerStarts, from, n)
	b.partitions = append(simd.Positions(b.partitions, b.restarts, 0), uint32(n))
	b.peers = append(simd.Positions(b.peers, b.mask, 0), uint32(n))
	return nil
}

// column returns one of the inputs for the whole block.
func (b *windowBlock) column(position int) *vector.Vector {
	if b.sorted[position] == nil {
		b.gathered[position].Gather(b.source.rows.Columns[position], b.order)
		b.sorted[position] = b.gathered[position]
	}
	return b.sorted[position]
}

// locate moves to the batch of n rows that begins at from.
func (b *windowBlock) locate(from, n int) {
	b.from = from
	b.partition, b.peer = vector.Sized(b.partition, n), vector.Sized(b.peer, n)
	b.firstPeer, b.afterPeer = vector.Sized(b.firstPeer, n), vector.Sized(b.afterPeer, n)
	containing := func(starts []uint32, row uint32) uint32 {
		at, _ := slices.BinarySearch(starts, row+1)
		return uint32(at - 1)
	}
	partition, peer := containing(b.partitions, uint32(from)), containing(b.peers, uint32(from))
	first, after := containing(b.peers, b.partitions[partition]), containing(b.peers, b.partitions[partition+1])
	for i := range n {
		row := uint32(from + i)
		peer += uint32(vector.Bit(row == b.peers[peer+1]))
		if row == b.partitions[partition+1] {
			partition++
			first = peer
			reach := b.peers[peer:min(len(b.peers), int(peer+b.partitions[partition+1]-row)+1)]
			after = peer + containing(reach, b.partitions[partition+1])
		}
		b.partition[i], b.peer[i], b.firstPeer[i], b.afterPeer[i] = partition, peer, first, after
	}
}

// partitionOf returns the rows of the partition of the batch's i-th row.
func (b *windowBlock) partitionOf(i int) span {
	return span{b.partitions[b.partition[i]], b.partitions[b.partition[i]+1]}
}

// peersOf returns the rows that tie with the batch's i-th row.
func (b *windowBlock) peersOf(i int) span { return span{b.peers[b.peer[i]], b.peers[b.peer[i]+1]} }
