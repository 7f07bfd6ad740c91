// Package inmemory holds tables that live only in the process, such as temporary ones.
package inmemory

import (
	"context"
	"slices"
	"sync"

	"github.com/ursusd/ursusd/internal/keys"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/storage"
)

// Table is an immutable storage.Source. Its versions share their rows.
type Table struct {
	fields    []types.Field
	segments  []storage.Segment
	rows      int64
	estimates sync.Map // by field
}

// segmentRows is the size at which segments stop being merged.
const segmentRows = 1 << 15

// New returns a table with no rows.
func New(fields []types.Field) *Table { return &Table{fields: fields} }

// With returns t followed by rows, which it keeps: they must never change again.
func (t *Table) With(rows *vector.Batch) *Table {
	if rows.Rows == 0 {
		return t
	}
	// Merging a segment only with a later one as large copies each row a logarithmic number of times.
	segments, last := t.segments, segment{rows}
	for n := len(segments); n > 0 && segments[n-1].Rows() <= last.Rows() && last.Rows() < segmentRows; n-- {
		merged := vector.NewBatch(len(t.fields))
		merged.Append(segments[n-1].(segment).Batch)
		merged.Append(last.Batch)
		segments, last = segments[:n-1], segment{merged}
	}
	return &Table{fields: t.fields, segments: append(slices.Clip(segments), last), rows: t.rows + int64(rows.Rows)}
}

// Fields implements storage.Source.
func (t *Table) Fields() []types.Field { return t.fields }

// Rows implements storage.Source.
func (t *Table) Rows() int64 { return t.rows }

// Segments implements storage.Source.
func (t *Table) Segments(context.Context, func(storage.Bounded) bool) ([]storage.Segment, error) {
	return t.segments, nil
}

// Estimate implements storage.Source.
func (t *Table) Estimate(field int) storage.Estimate {
	if known, ok := t.estimates.Load(field); ok {
		return known.(storage.Estimate)
	}
	class := t.fields[field].Type.Class()
	parts := make([]storage.Part, len(t.segments))
	var sketch keys.Sketch
	for i, s := range t.segments {
		column := s.(segment).Columns[field]
		parts[i] = storage.Part{Rows: float64(s.Rows()), Estimate: storage.Estimate{
			Min: types.Null, Max: types.Null, Nulls: float64(column.Nulls.Count()), Width: float64(column.Layout.Width()),
		}}
		if class == types.ClassInt {
			parts[i].Min, parts[i].Max = types.Value{}, types.Value{}
			parts[i].Min.Int, parts[i].Max.Int = column.Bounds()
		}
		sketch = sketch.Merge(keys.NewSketch(class, column))
	}
	estimate := storage.Combine(class, parts)
	estimate.Distinct = min(sketch.Distinct(), float64(t.rows))
	t.estimates.Store(field, estimate)
	return estimate
}

type segment struct{ *vector.Batch }

func (s segment) Rows() int { return s.Batch.Rows }

func (segment) Deleted() (vector.Bitmap, error) { return nil, nil }

func (s segment) Bounds(field int) storage.Bounds {
	return storage.Bounds{Min: types.Null, Max: types.Null, NoNulls: s.Columns[field].Nulls == nil}
}

func (s segment) Read(field int, _ storage.Request) (*vector.Vector, error) {
	return s.Columns[field], nil
}
