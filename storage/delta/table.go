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

// table is one statement's view of some files.
type table struct {
	schema *Schema
	files  []*File
	ctx    context.Context
	store  storage.Store
	cache  *cache.Cache
	opened sync.Map // *File to storage.Source
}

// NewSource returns the rows of files. Its segments are storage.Numbered, with a file for each part.
func NewSource(ctx context.Context, store storage.Store, c *cache.Cache, schema *Schema, files []*File) storage.Source {
	return &table{schema: schema, files: files, ctx: ctx, store: store, cache: c}
}

func (t *table) Fields() []types.Field { return t.schema.Fields }

func (t *table) Rows() (rows int64) {
	for _, f := range t.files {
		rows += f.EstimatedRows()
	}
	return rows
}

func (t *table) Estimate(field int) storage.Estimate {
	return storage.Sample(t, field, len(t.files), func(i int) (storage.Source, error) { return t.openData(t.files[i]) })
}

func (t *table) Segments(ctx context.Context, wanted func(storage.Bounded) bool) (segments []storage.Segment, err error) {
	for part, f := range t.files {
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
		segments = append(segments, t.number(groups, part, source.Rows())...)
	}
	return segments, nil
}

func (t *table) open(dir, relative string) (storage.Object, error) {
	name, err := Within(dir, relative)
	if err != nil {
		return nil, err
	}
	if err := context.Cause(t.ctx); err != nil {
		return nil, err
	}
	return t.store.Open(t.ctx, name)
}

// openData returns a data file with the table's fields.
func (t *table) openData(f *File) (storage.Source, error) {
	if source, ok := t.opened.Load(f); ok {
		return source.(storage.Source), nil
	}
	object, err := t.open(f.Dir, unescape(f.Path))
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
		origins[i] = storage.Origin{Field: -1, Constant: types.Null, AsText: c.storedAsText}
		if c.isPartition {
			origins[i].Constant, err = f.partitionValue(c, t.schema.Fields[i].Type)
		} else {
			origins[i].Field, err = c.findIn(file)
			file.Renames[origins[i].Field] = c.logicalNames
		}
		if err != nil {
			return nil, pgerr.From(err).WithDetail("In column %q of %q.", t.schema.Fields[i].Name, object.Name())
		}
	}
	source := storage.Adapt(file, t.schema.Fields, origins, func(segment, field int, convert func() (*vector.Vector, error)) (*vector.Vector, error) {
		key := cache.Key{File: object.Identity(), Segment: segment, Column: origins[field].Field, Variant: t.schema.Fields[field].Type.Format()}
		return t.cache.Converted(key, convert)
	})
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

// rowGroup is a segment of one of a table's files.
type rowGroup struct {
	storage.Segment
	firstRowID int64
	deleted    func() (vector.Bitmap, error)
}

func (g rowGroup) FirstRowID() int64 { return g.firstRowID }

func (g rowGroup) Deleted() (vector.Bitmap, error) { return g.deleted() }

// number gives all the row groups of a file their places in it, and their deletions.
func (t *table) number(groups []storage.Segment, part int, rows int64) []storage.Segment {
	f, next := t.files[part], 0
	ofFile := sync.OnceValues(func() (vector.Bitmap, error) { return t.deletedRows(f, rows) })
	for i, group := range groups {
		first, deleted := next, group.Deleted
		if next += group.Rows(); f.DeletionVector != nil {
			deleted = sync.OnceValues(func() (vector.Bitmap, error) {
				all, err := ofFile()
				if err != nil {
					return nil, err
				}
				return vector.Bitmap{}.Slice(all, first, group.Rows()), nil
			})
		}
		groups[i] = rowGroup{group, storage.RowID(part, first), deleted}
	}
	return groups
}
