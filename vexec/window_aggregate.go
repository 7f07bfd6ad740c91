package vexec

import (
	"cmp"
	"slices"

	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/planner/plan"
)

// windowAggregate runs an ordinary aggregate over frames, in one of three ways:
// once for each partition; as a running total, where the accumulator can; or
// for each row, from the rows of a small frame or the nodes of a segment tree.
type windowAggregate struct {
	framer
	feeder *feeder
	method frameMethod
	// totals has each partition's result.
	totals vector.Vector
	// tree has the partial states of runs of treeFanout rows, then of runs of those, and so on.
	tree []*vector.Batch
	// before and after, if set, are the states of the rows outside the block that every frame has.
	before, after *vector.Batch

	inputs       *vector.Batch
	nodes        *vector.Batch
	groups, rows []uint32
	remaining    [][]span
}

type frameMethod uint8

const (
	byPartition frameMethod = iota
	running
	byRow
)

const (
	treeFanout = 8
	// smallFrame is the most rows that are added one by one, and so in PostgreSQL's order.
	smallFrame = 32
)

func (a *windowAggregate) compute(out *vector.Vector) error {
	b := a.block
	if b.fresh {
		if err := a.beginBlock(); err != nil {
			return err
		}
	}
	if a.method == byPartition {
		out.Gather(&a.totals, b.partition)
		return nil
	}
	parts, n := a.frames(), len(b.partition)
	if a.method == running {
		a.groups = vector.Sized(a.groups, n)
		for i, frame := range parts[0] {
			if a.groups[i] = frame.to - 1; frame.size() == 0 {
				a.groups[i] = uint32(b.rows) // a group that stays empty
			}
		}
		return a.feeder.Result(out, a.groups)
	}
	a.feeder.reset()
	a.feeder.Grow(n)
	a.groups = vector.Sequence(a.groups, 0, n)
	if err := a.addOutside(a.before, a.groups...); err != nil {
		return err
	}
	for _, part := range parts {
		if err := a.addSpans(part, 0); err != nil {
			return err
		}
	}
	a.groups = vector.Sequence(a.groups, 0, n)
	if err := a.addOutside(a.after, a.groups...); err != nil {
		return err
	}
	return a.feeder.Result(out, a.groups)
}

// addOutside merges a state, if there is one, into each of groups, whose last is the greatest.
func (a *windowAggregate) addOutside(state *vector.Batch, groups ...uint32) error {
	if state == nil {
		return nil
	}
	repeated := vector.NewBatch(len(state.Columns))
	repeated.Gather(state, make([]uint32, len(groups)))
	a.feeder.Grow(int(groups[len(groups)-1]) + 1)
	return a.feeder.Merge(groups, a.feeder.arguments.Prepare(repeated.Columns, nil))
}

func (a *windowAggregate) beginBlock() (err error) {
	b, frame := a.block, a.call.Frame
	a.feeder, a.inputs, a.tree = newFeeder(a.call.aggregate), vector.NewBatch(len(b.sorted)), nil
	before, after := b.outside(a.call)
	if a.before, err = b.stateOf(a.call, before); err != nil {
		return err
	} else if a.after, err = b.stateOf(a.call, after); err != nil {
		return err
	}
	unordered := frame.Mode != plan.Rows && len(b.source.by.keys) == b.source.partitionKeys
	runner, canRun := a.feeder.Accumulator.(fn.Runner)
	switch {
	case frame.Start.Kind != plan.UnboundedPreceding || frame.Exclude != plan.ExcludeNothing:
	case frame.End.Kind == plan.UnboundedFollowing || frame.End.Kind == plan.CurrentRow && unordered || a.after != nil:
		a.method = byPartition
		partition := -1
		err := cmp.Or(a.addOutside(a.before, 0), a.feedBlock(a.feeder, len(b.partitions)-1, func(row int) uint32 {
			partition += int(vector.Bit(b.restarts.Get(row)))
			return uint32(partition)
		}), a.addOutside(a.after, 0))
		if err != nil {
			return err
		}
		return a.feeder.Result(&a.totals, vector.Sequence(nil, 0, len(b.partitions)-1))
	case canRun:
		a.method = running
		if err := a.addOutside(a.before, 0, uint32(b.rows)); err != nil {
			return err
		} else if err := a.feedBlock(a.feeder, b.rows+1, func(row int) uint32 { return uint32(row) }); err != nil {
			return err
		}
		return runner.Run(b.rows, b.restarts)
	}
	a.method = byRow
	return nil
}

// feedBlock adds every row of the block, in order, to one of that many groups.
func (a *windowAggregate) feedBlock(f *feeder, count int, groupOf func(row int) uint32) error {
	f.Grow(count)
	var groups, rows []uint32
	return a.block.w.inBatches(0, a.block.rows, func(from, n int) error {
		rows, groups = vector.Sequence(rows, from, n), vector.Sized(groups, n)
		for i := range groups {
			groups[i] = groupOf(from + i)
		}
		return a.feedRows(f, groups, rows)
	})
}

func (a *windowAggregate) feedRows(f *feeder, groups, rows []uint32) error {
	for _, position := range f.call.args {
		a.inputs.Columns[position].Gather(a.block.column(position), rows)
	}
	if position := f.call.filter; position >= 0 {
		a.inputs.Columns[position].Gather(a.block.column(position), rows)
	}
	return f.feed(groups, a.inputs.Columns)
}

// level returns the states of the tree's nodes at a height of 1 or more, and builds them if need be.
func (a *windowAggregate) level(height int) (states *vector.Batch, err error) {
	if height <= len(a.tree) {
		return a.tree[height-1], nil
	}
	f, count := newFeeder(a.call.aggregate), a.block.rows/treeFanout+1
	if height == 1 {
		err = a.feedBlock(f, count, func(row int) uint32 { return uint32(row / treeFanout) })
	} else if states, err = a.level(height - 1); err == nil {
		count = states.Rows/treeFanout + 1
		parents := make([]uint32, states.Rows)
		for node := range parents {
			parents[node] = uint32(node / treeFanout)
		}
		f.Grow(count)
		err = f.Merge(parents, f.arguments.Prepare(states.Columns, nil))
	}
	if err != nil {
		return nil, err
	}
	state := f.State(vector.Sequence(nil, 0, count))
	states = vector.NewBatch(len(state))
	states.Append(&vector.Batch{Columns: state, Rows: count})
	a.tree, a.nodes = append(a.tree, states), vector.NewBatch(len(state))
	return states, nil
}

// addSpans adds spans[i] of the rows, or of the nodes at some height, to group
// i. The ends of a span are added here and its middle further up, from left to right.
func (a *windowAggregate) addSpans(spans []span, height int) error {
	if len(a.remaining) == height {
		a.remaining = append(a.remaining, nil)
	}
	a.remaining[height] = vector.Sized(a.remaining[height], len(spans))
	middles := a.remaining[height]
	for i, s := range spans {
		if middles[i] = (span{(s.from + treeFanout - 1) / treeFanout, s.to / treeFanout}); middles[i].size() <= 0 || height == 0 && s.size() <= smallFrame {
			middles[i] = span{}
		}
	}
	err := a.addEach(len(spans), height, func(i int) span {
		if middles[i] == (span{}) {
			return spans[i]
		}
		return span{spans[i].from, middles[i].from * treeFanout}
	})
	if err != nil || !slices.ContainsFunc(middles, func(s span) bool { return s != span{} }) {
		return err
	}
	if err := a.addSpans(middles, height+1); err != nil {
		return err
	}
	return a.addEach(len(spans), height, func(i int) span {
		if middles[i] == (span{}) {
			return span{}
		}
		return span{middles[i].to * treeFanout, spans[i].to}
	})
}

func (a *windowAggregate) addEach(n, height int, spanOf func(i int) span) error {
	groups, rows := a.groups[:0], a.rows[:0]
	for i := range n {
		for s := spanOf(i); s.from < s.to; s.from++ {
			groups, rows = append(groups, uint32(i)), append(rows, s.from)
		}
	}
	if a.groups, a.rows = groups, rows; len(rows) == 0 {
		return nil
	}
	if height == 0 {
		return a.feedRows(a.feeder, groups, rows)
	}
	states, err := a.level(height)
	if err != nil {
		return err
	}
	a.nodes.Gather(states, rows)
	return a.feeder.Merge(groups, a.feeder.arguments.Prepare(a.nodes.Columns, nil))
}
