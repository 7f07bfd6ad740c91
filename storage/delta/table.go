package delta

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/cache"
	"github.com/ursusd/ursusd/storage/parquet"
)

// table is one statement's view of a version.
type table struct {
	*version
	ctx    context.Context
	store  storage.Store
	dir    string
	cache  *cache.Cache
	opened sync.Map // *dataFile to storage.Source
}

func (t *table) Fields() []types.Field { return t.schema.fields }

func (t *table) Rows() (rows int64) {
	for _, f := range t.files {
		rows += f.estimatedRows()
	}
	return rows
}

// sampledFiles is how many footers an estimate reads.
const sampledFiles = 16

func (t *table) Estimate(field int) storage.Estimate {
	var parts []storage.Part
	var sampled float64
	for i := 0; i < len(t.files); i += (len(t.files) + sampledFiles - 1) / sampledFiles {
		if source, err := t.openData(t.files[i]); err == nil {
			parts = append(parts, storage.Part{Rows: float64(source.Rows()), Estimate: source.Estimate(field)})
			sampled += float64(source.Rows())
		}
	}
	estimate := storage.Combine(t.schema.fields[field].Type.Class(), parts)
	growth := max(float64(t.Rows())/max(sampled, 1), 1)
	if estimate.Nulls *= growth; estimate.Distinct > sampled/10 {
		estimate.Distinct *= growth
	}
	return estimate
}

func (t *table) Segments(ctx context.Context, wanted func(storage.Bounded) bool) (segments []storage.Segment, err error) {
	for _, f := range t.files {
		if !wanted(loggedFile{f, t.schema}) {
			continue
		}
		source, err := t.openData(f)
		if err != nil {
			return nil, err
		}
		groups, err := source.Segments(ctx, wanted)
		if err != nil {
			return nil, err
		}
		if f.DeletionVector != nil {
			t.applyDeletions(groups, f.DeletionVector, source.Rows())
		}
		segments = append(segments, groups...)
	}
	return segments, nil
}

func (t *table) open(relative string) (storage.Object, error) {
	name, err := within(t.dir, relative)
	if err != nil {
		return nil, err
	}
	if err := context.Cause(t.ctx); err != nil {
		return nil, err
	}
	return t.store.Open(t.ctx, name)
}

// openData returns a data file with the table's fields.
func (t *table) openData(f *dataFile) (storage.Source, error) {
	if source, ok := t.opened.Load(f); ok {
		return source.(storage.Source), nil
	}
	object, err := t.open(unescape(f.Path))
	if err != nil {
		return nil, err
	}
	file, err := parquet.Open(object, t.cache)
	if err != nil {
		return nil, err
	}
	file.Renames = map[int]map[string]string{}
	origins := make([]storage.Origin, len(t.schema.columns))
	for i, c := range t.schema.columns {
		origins[i] = storage.Origin{Field: -1, Constant: types.Null}
		if c.isPartition {
			origins[i].Constant, err = f.partitionValue(c, t.schema.fields[i].Type)
		} else {
			origins[i].Field, err = c.findIn(file)
			file.Renames[origins[i].Field] = c.logicalNames
		}
		if err != nil {
			return nil, pgerr.From(err).WithDetail("In column %q of %q.", t.schema.fields[i].Name, object.Name())
		}
	}
	source := storage.Adapt(file, t.schema.fields, origins)
	t.opened.Store(f, source)
	return source, nil
}

// findIn returns the column's position in a data file, or -1 if the file was written without it.
func (c column) findIn(file *parquet.File) (int, error) {
	if c.id == 0 {
		return slices.IndexFunc(file.Fields(), func(f types.Field) bool { return strings.EqualFold(f.Name, c.physicalName) }), nil
	}
	for i := range file.Fields() {
		switch file.FieldID(i) {
		case c.id:
			return i, nil
		case 0:
			return 0, corrupt("its columns are mapped by id, and a data file has none")
		}
	}
	return -1, nil
}

// thinnedSegment is a row group of a file that has a deletion vector.
type thinnedSegment struct {
	storage.Segment
	deleted func() (vector.Bitmap, error)
}

func (s thinnedSegment) Deleted() (vector.Bitmap, error) { return s.deleted() }

func (t *table) applyDeletions(groups []storage.Segment, dv *deletionVector, rows int64) {
	ofFile := sync.OnceValues(func() (vector.Bitmap, error) { return t.deletedRows(dv, rows) })
	next := 0
	for i, group := range groups {
		first := next
		next += group.Rows()
		groups[i] = thinnedSegment{group, sync.OnceValues(func() (vector.Bitmap, error) {
			deleted, err := ofFile()
			if err != nil {
				return nil, err
			}
			return vector.Bitmap{}.Slice(deleted, first, group.Rows()), nil
		})}
	}
}
