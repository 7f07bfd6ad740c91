package vexec

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// chunk is rows that an operator keeps.
type chunk struct {
	*vector.Batch
	morsel int
}

// collector is the sink that keeps every row.
type collector struct {
	account *account
	workers locals[localCollector]
}

type localCollector struct {
	account   *account
	batchSize int
	morsel    int
	chunks    []chunk
}

// collect returns the rows of s, in order, in memory that is booked to on.
func (x *execution) collect(ctx context.Context, s *stream, on *account) ([]chunk, error) {
	c := &collector{account: on, workers: make(locals[localCollector], x.Threads)}
	if err := x.drain(ctx, s, c, on); err != nil {
		return nil, err
	}
	var chunks []chunk
	for _, local := range c.workers.used() {
		chunks = append(chunks, local.chunks...)
	}
	slices.SortStableFunc(chunks, func(a, b chunk) int { return cmp.Compare(a.morsel, b.morsel) })
	return chunks, nil
}

func (c *collector) open(w *worker) localSink {
	return c.workers.of(w, func() *localCollector { return &localCollector{account: c.account, batchSize: w.BatchSize} })
}

func (c *localCollector) begin(morsel int)    { c.morsel = morsel }
func (c *localCollector) end(err error) error { return err }

func (c *localCollector) push(b *vector.Batch) error {
	if n := len(c.chunks); n == 0 || c.chunks[n-1].morsel != c.morsel || c.chunks[n-1].Rows+b.Rows > c.batchSize {
		c.chunks = append(c.chunks, chunk{vector.NewBatch(len(b.Columns)), c.morsel})
	}
	last := c.chunks[len(c.chunks)-1]
	before := last.Size()
	last.Append(b)
	return c.account.pool.Reserve(last.Size() - before)
}

// concat joins chunks into one batch of columns of the given classes.
func (x *execution) concat(ctx context.Context, chunks []chunk, classes []types.Class, on *account) (*vector.Batch, error) {
	whole := vector.NewBatch(len(classes))
	for _, c := range chunks {
		whole.Rows += c.Rows
	}
	if whole.Rows > math.MaxInt32 {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "cannot hold more than %d rows in one sort or join", math.MaxInt32)
	}
	parallel := x.parallel(ctx, on)
	if len(chunks) == 1 {
		return chunks[0].Batch, nil
	}
	return whole, parallel(len(classes), func(i int) error {
		parts, slots := make([]*vector.Vector, len(chunks)), int64(0)
		for j, c := range chunks {
			parts[j] = c.Columns[i]
			slots += int64(len(parts[j].Raw()))
		}
		if len(parts) == 0 {
			whole.Columns[i].SetValues(classes[i])
			return nil
		}
		// The parts' slots are held twice until the copy is done; their strings are shared.
		if err := on.pool.Reserve(slots); err != nil {
			return err
		}
		whole.Columns[i] = vector.Concat(parts)
		for _, c := range chunks {
			c.Columns[i] = nil
		}
		on.pool.Release(2 * slots)
		return on.pool.Reserve(int64(len(whole.Columns[i].Raw())))
	})
}

// chunkSource emits some columns of rows that were collected.
type chunkSource struct {
	load      func(ctx context.Context) ([]chunk, error)
	positions []int
	chunks    []chunk
}

func (s *chunkSource) prepare(ctx context.Context) (morsels int, err error) {
	s.chunks, err = s.load(ctx)
	return len(s.chunks), err
}

func (s *chunkSource) open(_ *worker, next push) func(int) error {
	var out vector.Batch
	return func(morsel int) error { return next(choose(&out, s.chunks[morsel].Batch, s.positions)) }
}
