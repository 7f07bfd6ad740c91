package inmemory

import (
	"slices"

	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/spill"
)

// Budget says where a table's rows go. They may be held for long, so they take only a small part of the memory that is free.
type Budget struct {
	// Memory is resized to Others and the table's own.
	Memory *memory.Reservation
	Others int64
	// File takes the rest, and must stay open while the table is read.
	File *spill.File
	// SpillAfter, if positive, is the most to keep in memory.
	SpillAfter int64
}

// Builder makes a table's next version.
type Builder struct {
	Budget
	table   *Table
	pending *vector.Batch
}

// The bounds on a new segment, and the least that is worth a write.
const (
	builtRows    = 1 << 16
	builtBytes   = 4 << 20
	spilledBytes = 128 << 10
)

// Build returns a builder that begins with t's rows.
func (t *Table) Build(budget Budget) *Builder { return &Builder{Budget: budget, table: t} }

// Add copies rows to the end.
func (b *Builder) Add(rows *vector.Batch) error {
	if b.pending == nil {
		b.pending = vector.NewBatch(len(rows.Columns))
	}
	if b.pending.Append(rows); b.pending.Rows >= builtRows || b.pending.Filled() >= min(builtBytes, b.Memory.Pool.Room()/8) {
		return b.seal()
	}
	return nil
}

// Table returns the rows so far.
func (b *Builder) Table() (*Table, error) {
	err := b.seal()
	return b.table, err
}

func (b *Builder) seal() error {
	if b.pending != nil {
		b.table, b.pending = b.table.With(b.pending), nil
	}
	pool, size, least := b.Memory.Pool, b.Others+b.table.Size(), int64(spilledBytes)
	// Only the excess is written, so that no call takes long enough to hold up a cancel.
	excess := size - (pool.Room()+pool.Used())/8
	if b.SpillAfter > 0 && size > b.SpillAfter {
		least, excess = 0, size
	} else if excess <= 0 {
		if b.Memory.Resize(size) == nil {
			return nil
		}
		excess = size
	}
	spilled := &Table{fields: b.table.fields, rows: b.table.rows, segments: slices.Clone(b.table.segments)}
	for i, s := range slices.Backward(spilled.segments) {
		if excess > 0 && s.Batch != nil && s.Size() >= least {
			var err error
			excess -= s.Size()
			if spilled.segments[i], err = s.spill(b.File); err != nil {
				return err
			}
		}
	}
	b.table = spilled
	return b.Memory.Resize(b.Others + spilled.Size())
}

// Delete takes away some of the rows so far.
func (b *Builder) Delete(deleted storage.Deletions) error {
	from := b.table
	b.table = New(from.fields)
	for i, s := range from.segments {
		if deleted[i] != nil {
			survivors, err := deleted.Survivors(numbered{s, i}, len(from.fields))
			if err != nil {
				return err
			}
			copied := vector.NewBatch(len(from.fields))
			if survivors.Rows > 0 {
				copied.Append(survivors)
			}
			s = inMemory(copied)
		}
		if s.rows > 0 {
			b.table.segments, b.table.rows = append(b.table.segments, s), b.table.rows+int64(s.rows)
		}
		if deleted[i] == nil {
			continue
		} else if err := b.seal(); err != nil {
			return err
		}
	}
	return nil
}

// Append adds the rows of a table that has the same fields and the same File.
func (b *Builder) Append(t *Table) {
	for _, s := range t.segments {
		if s.Batch != nil {
			b.table = b.table.With(s.Batch)
		} else {
			b.table = &Table{fields: t.fields, segments: append(slices.Clip(b.table.segments), s), rows: b.table.rows + int64(s.rows)}
		}
	}
}
