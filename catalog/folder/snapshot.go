package folder

import (
	"context"
	"maps"
	"slices"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/journal"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/delta"
)

// snapshot is a view with a transaction's changes over it.
type snapshot struct {
	catalog.Alone
	*view
	changes changes
	objects *journal.Objects
	tables  map[catalog.Key]*catalog.Table
	closed  bool
}

// rows is the Source of a Delta table, with what an edit needs to know of it.
type rows struct {
	storage.Source
	base   *delta.Version
	schema *delta.Schema
	files  []*delta.File
}

func (s *snapshot) Objects() []*catalog.Object { return s.objects.Sorted() }

func (s *snapshot) Close() {
	if !s.closed {
		s.closed = true
		s.release()
	}
}

func (s *snapshot) Schemas(ctx context.Context) ([]string, error) {
	err := s.listRoot(ctx)
	names := map[string]bool{}
	for name := range s.schemas {
		names[name] = true
	}
	for _, o := range s.state.Sorted() {
		if o.Kind == catalog.KindSchema {
			delete(names, folderName(o.Name))
		}
	}
	for _, c := range s.changes {
		if c.was.Kind == catalog.KindSchema {
			delete(names, c.was.Name)
		}
	}
	for _, o := range s.Objects() {
		if o.Kind == catalog.KindSchema {
			names[o.Name] = true
		}
	}
	names[defaultSchema] = true
	return slices.Sorted(maps.Keys(names)), err
}

// isSpokenFor reports whether a folder is a recorded table's, or one that the transaction has dropped or renamed.
func (s *snapshot) isSpokenFor(e entry) bool {
	for _, c := range s.changes {
		if c.redefined && c.was.Location == e.path {
			return true
		}
	}
	return s.state.ByLocation[e.path] != nil
}

func (s *snapshot) Tables(ctx context.Context, schema string) (names []string, err error) {
	found, err := s.schema(ctx, schema)
	for name, entries := range found {
		if slices.ContainsFunc(entries, func(e entry) bool { return !s.isSpokenFor(e) }) {
			names = append(names, name)
		}
	}
	for _, o := range s.Objects() {
		if o.Schema == schema && o.Kind.IsReadable() {
			names = append(names, o.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func (s *snapshot) Table(ctx context.Context, schema, name string) (t *catalog.Table, err error) {
	key := catalog.Key{Schema: schema, Name: name}
	if t, known := s.tables[key]; known {
		return t, nil
	}
	switch o := s.objects.ByKey[key]; {
	case o == nil:
		t, err = s.find(ctx, schema, name)
	case o.IsSingleFile():
		t, err = s.openSingle(ctx, o)
	case o.Kind == catalog.KindView || o.Kind == catalog.KindForeignTable:
		t = &catalog.Table{Catalog: s.Name(), Object: o, Fields: o.Fields()}
	case o.Kind.HasRows():
		if t, err = s.openDelta(ctx, o); t == nil && err == nil {
			err = pgerr.New(pgerr.UndefinedTable, `relation "%s" has lost its folder, %q`, name, o.Location).WithHint("Restore the folder, or drop the table.")
		}
	}
	if err == nil {
		s.tables[key] = t
	}
	return t, err
}

// find looks in storage for a table that has no record.
func (s *snapshot) find(ctx context.Context, schema, name string) (*catalog.Table, error) {
	found, err := s.schema(ctx, schema)
	entries := slices.DeleteFunc(slices.Clone(found[name]), s.isSpokenFor)
	switch {
	case len(entries) == 0:
		return nil, err
	case len(entries) > 1:
		return nil, pgerr.New(pgerr.AmbiguousAlias, "table name %q is ambiguous", name).
			WithDetail("Both %q and %q give it.", entries[0].path, entries[1].path).WithHint("Rename one of them.")
	}
	e := entries[0]
	o := &catalog.Object{ID: catalog.FoundID(schema, name), Kind: catalog.KindTable, Schema: schema, Name: name, Location: e.path}
	for s.objects.ByID[o.ID] != nil {
		o.ID++
	}
	if e.isDir && s.tableFormat(ctx, e.path) == deltaFormat {
		return s.openDelta(ctx, o)
	}
	return s.openLoose(ctx, o)
}

func (s *snapshot) openDelta(ctx context.Context, o *catalog.Object) (_ *catalog.Table, err error) {
	t, r := &catalog.Table{Catalog: s.Name()}, &rows{}
	if o.Location != "" {
		if r.base, err = s.version(ctx, o.Location); r.base == nil {
			return nil, err
		}
		t.History = history{s.view, o.Location, r.base.Number}
	}
	if r.schema, r.files, err = s.changes[o.ID].over(r.base); err != nil {
		return nil, err
	}
	r.Source = s.source(r.schema, r.files)
	for _, file := range r.files {
		t.Bytes += file.Size
	}
	t.Object, t.Fields, t.Source, t.WithRowIDs = withSchema(*o, r.schema), r.schema.Fields, r, storage.WithRowIDs(r)
	return t, nil
}

// withSchema gives o the columns that the log has, since another engine may have changed them.
func withSchema(o catalog.Object, schema *delta.Schema) *catalog.Object {
	recorded := o.Columns
	o.Columns, o.PartitionBy = catalog.ColumnsOf(schema.Fields), schema.PartitionBy
	for i := range o.Columns {
		if at := slices.IndexFunc(recorded, func(c catalog.Column) bool { return c.Name == o.Columns[i].Name }); at >= 0 {
			o.Columns[i].ColumnDefinition = recorded[at].ColumnDefinition
		}
	}
	return &o
}
