package vexec

import (
	"context"
	"sync/atomic"

	"github.com/ursusd/ursusd/internal/keys"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/planner/plan"
	"github.com/ursusd/ursusd/vexec/sorting"
)

// topSink keeps each worker's best rows, with a last column of serial numbers, which breaks ties.
type topSink struct {
	*sortSource
	workers  locals[localTop]
	spilling atomic.Bool
}

func (s *sortSource) collectTop(ctx context.Context) (chunks []chunk, err error) {
	sink := &topSink{sortSource: s, workers: make(locals[localTop], s.x.Threads)}
	err = s.x.drain(ctx, s.input, sink, s.account)
	workers := sink.workers.used()
	if s.spilled = sink.spilling.Load(); s.spilled && err == nil {
		return nil, s.x.each(ctx, s.account, len(workers), func(w *worker, i int) error { return workers[i].spill(w) })
	}
	for _, local := range workers {
		chunks = append(chunks, chunk{Batch: local.kept})
	}
	return chunks, err
}

func (s *topSink) open(w *worker) localSink {
	local := s.workers.of(w, func() *localTop {
		t := &localTop{topSink: s, picked: vector.NewBatch(len(s.classes) + 1), own: s.account.part()}
		t.reset()
		return t
	})
	local.w = w
	return local
}

func (t *localTop) reset() {
	t.own.release()
	t.kept, t.spare, t.bars = vector.NewBatch(len(t.classes)+1), vector.NewBatch(len(t.classes)+1), nil
	t.memory, t.pruneAt = memory.Reservation{Pool: t.own.pool}, 2*t.top+minPrune
	if t.partitionKeys > 0 {
		t.partitions = keys.NewTable(elementsAt(t.classes, t.by.positions[:t.partitionKeys]), t.own.pool)
	}
}

// spill writes the rows as a run, and starts afresh.
func (t *localTop) spill(w *worker) error {
	defer t.reset()
	return t.runs.write(w, t.kept, t.runs.by.of(t.kept))
}

// minPrune keeps a small top from sorting again for every few rows.
const minPrune = 256

type localTop struct {
	*topSink
	w           *worker
	own         *account
	kept, spare *vector.Batch
	pruneAt     int
	partitions  *keys.Table // nil when there is only one
	// bars has, for each partition that is full, its last row of kept plus 1. Later rows must beat that.
	bars   []uint32
	memory memory.Reservation

	serial           int64
	numbered, chosen vector.Batch
	picked           *vector.Batch
	number, bar      vector.Vector
	barRows          []uint32
	finder           changeFinder
	comparer         vector.Comparer
	better, tied, is vector.Bitmap
	selection        vector.Selection
}

func (t *localTop) begin(morsel int) { t.serial = firstSerial(morsel) }

// end brings the scan's bar up to date where that is cheap, since it may spare whole segments.
func (t *localTop) end(err error) error {
	if err == nil && t.sortSource.bar != nil && t.top <= minPrune && t.kept.Rows > t.top {
		return t.prune()
	}
	return err
}

func (t *localTop) push(b *vector.Batch) error {
	if err := t.markContenders(b); err != nil || !t.better.Any() {
		return err
	}
	t.selection.Set(t.better)
	number(&t.number, t.serial, b.Rows)
	t.serial += int64(b.Rows)
	t.numbered.Columns = append(append(t.numbered.Columns[:0], b.Columns...), &t.number)
	t.picked.Pick(&t.numbered, &t.selection)
	if t.kept.Append(t.picked); t.kept.Rows >= t.pruneAt {
		if err := t.prune(); err != nil {
			return err
		}
	}
	refused := t.memory.Resize(t.kept.Size()+t.spare.Size()+4*int64(cap(t.bars))) != nil
	if weight := t.runs.weigh(t.own.pool.Used(), int64(t.kept.Rows)); refused || t.x.outgrown(t.account, 2*weight*int64(t.x.Threads)) {
		t.spilling.Store(true)
		return t.spill(t.w)
	}
	return nil
}

// prune keeps only the top rows of each partition, and sets the bars.
func (t *localTop) prune() error {
	scratch, n := t.account.pool.Child("sort", 0), t.kept.Rows
	defer scratch.ReleaseAll()
	order, err := sorting.Order(t.by.of(t.kept), n, scratch, 1, keys.Serial)
	if err != nil {
		return err
	}
	starts, peers := vector.Bitmap{}.Zeroed(n), vector.Bitmap{}.Zeroed(n)
	t.finder.mark(starts, peers, t.sortSource, t.kept, order, true)
	var bars []uint32
	survivors, place, wanted := order[:0], 0, true
	for i, row := range order {
		if place++; starts.Get(i) {
			place = 1
		}
		if wanted = place <= t.top || wanted && t.withTies && !peers.Get(i); wanted {
			survivors = append(survivors, row)
		}
		if place == t.top {
			bars = append(bars, uint32(len(survivors)-1))
		}
	}
	t.spare.Clear()
	t.spare.AppendRows(t.kept, survivors)
	t.kept, t.spare = t.spare, t.kept
	t.pruneAt = 2*t.kept.Rows + minPrune
	if len(bars) == 0 {
		return nil
	}
	t.picked.Gather(t.kept, bars)
	if first := t.picked.Columns[t.by.positions[0]]; t.sortSource.bar != nil && !first.IsNull(0) {
		t.sortSource.bar.raise(first.Int(0))
	}
	partitions, err := t.partitionsOf(t.picked)
	for i, partition := range partitions {
		t.bars[partition] = bars[i] + 1
	}
	return err
}

func (t *localTop) partitionsOf(b *vector.Batch) (partitions []uint32, err error) {
	if t.partitions == nil {
		t.bars = memory.Extend(t.bars, 1)
		return []uint32{0}, nil
	}
	partitions, err = t.partitions.Insert(choose(&t.chosen, b, t.by.positions[:t.partitionKeys]).Columns, b.Rows)
	t.bars = memory.Extend(t.bars, t.partitions.Len())
	return partitions, err
}

// markContenders sets t.better to the rows that their partition's bar does not rule out.
func (t *localTop) markContenders(b *vector.Batch) error {
	if t.bars == nil {
		t.better = t.better.Filled(b.Rows)
		return nil
	}
	partitions, err := t.partitionsOf(b)
	t.better, t.barRows = t.better.Zeroed(b.Rows), vector.Sized(t.barRows, len(partitions))
	for i, partition := range partitions {
		t.barRows[i] = max(t.bars[partition], 1) - 1
		t.better[i>>6] |= vector.Bit(t.bars[partition] == 0) << (i & 63)
	}
	t.tied = t.tied.Filled(b.Rows)
	for i := t.partitionKeys; err == nil && i < len(t.by.keys) && t.tied.Any(); i++ {
		column, kept := b.Columns[t.by.positions[i]], t.kept.Columns[t.by.positions[i]]
		if t.partitions == nil {
			t.bar.Repeat(kept, int(t.barRows[0]), b.Rows)
		} else {
			t.bar.Gather(kept, t.barRows)
		}
		t.markBefore(column, t.by.keys[i])
		t.is.And(t.tied)
		t.better.Or(t.is)
		t.is = t.comparer.Same(t.is, column, &t.bar)
		t.tied.And(t.is)
	}
	if t.withTies {
		t.better.Or(t.tied)
	}
	return err
}

// markBefore sets t.is to the rows of column that sort before t.bar.
func (t *localTop) markBefore(column *vector.Vector, key plan.SortKey) {
	if key.Descending {
		t.is = t.comparer.Greater(t.is, column, &t.bar)
	} else {
		t.is = t.comparer.Greater(t.is, &t.bar, column)
	}
	early, late := t.bar.Nulls, column.Nulls
	if key.NullsFirst {
		early, late = late, early
	}
	t.is.Or(early)
	t.is.AndNot(late)
}
