package folder

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/journal"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage/delta"
)

const stagingDir = journal.Dir + "/staging"

type transaction struct {
	*folder
	view    *view
	changes changes // never changed in place
	// staging is where its new files are, once it has any.
	staging string
}

func (t *transaction) Snapshot(ctx context.Context, fresh bool) (catalog.Snapshot, error) {
	if fresh || t.view == nil {
		t.running.LoadOrStore(t, time.Now())
		v, err := t.newView(ctx)
		if err != nil {
			return nil, err
		}
		t.view.release()
		t.view = v
	}
	return &snapshot{
		Alone: catalog.Alone(t.Name()), view: t.view.retain(), changes: t.changes, objects: t.view.state.With(t.changes.definitions()),
		tables: map[catalog.Key]*catalog.Table{},
	}, nil
}

func (t *transaction) Mark() catalog.Savepoint { return t.changes }

func (t *transaction) Restore(point catalog.Savepoint) { t.changes = point.(changes) }

// touch returns a copy of the change to o, which takes the place of the earlier one.
func (t *transaction) touch(o *catalog.Object, base *delta.Version) *change {
	c := &change{was: o, recorded: t.view.state.ByID[o.ID], base: base}
	if earlier := t.changes[o.ID]; earlier != nil {
		*c = *earlier
	} else if c.recorded != nil {
		c.was = c.recorded
	}
	all := changes{}
	maps.Copy(all, t.changes)
	all[o.ID], t.changes = c, all
	return c
}

// touchObject is touch for a change of definition. It records the schema that a table leaves, which would go with its last folder.
func (t *transaction) touchObject(ctx context.Context, o *catalog.Object) (*change, error) {
	if !o.Kind.HasRows() || o.Location == "" || o.IsSingleFile() {
		return t.touch(o, nil), nil
	}
	base, err := t.view.version(ctx, o.Location)
	switch {
	case err != nil:
		return nil, err
	case base == nil && t.view.state.ByID[o.ID] == nil:
		return nil, errLoose(o)
	}
	if t.changes[o.ID] == nil && t.view.state.ByID[o.ID] == nil {
		found := *o // whatever the caller has renamed it to, its folder says what it was
		if found.Schema, found.Name = path.Dir(o.Location), path.Base(o.Location); found.Schema == "." {
			found.Schema = defaultSchema
		}
		o = &found
	}
	c := t.touch(o, base)
	t.recordSchema(c.was.Schema)
	return c, nil
}

func (t *transaction) recordSchema(name string) {
	schema := &catalog.Object{ID: catalog.FoundID("", name), Kind: catalog.KindSchema, Name: name}
	known := t.view.state.ByKey[schema.Key()] != nil || t.view.state.ByID[schema.ID] != nil ||
		slices.ContainsFunc(t.changes.sorted(), func(c *change) bool {
			return c.was.Key() == schema.Key() || c.now != nil && c.now.Key() == schema.Key()
		})
	if !known && name != defaultSchema && name != "" {
		c := t.touch(schema, nil)
		c.redefined, c.now = true, schema
	}
}

func errLoose(o *catalog.Object) error {
	return pgerr.Unsupported("changing a table of plain files, as %q is,", o.Name).WithHint("Copy it to a Delta table with CREATE TABLE AS.")
}

func (t *transaction) Put(ctx context.Context, o catalog.Object) (*catalog.Object, error) {
	return t.define(ctx, &o, o.ID == 0)
}

func (t *transaction) Replace(ctx context.Context, o catalog.Object) (*catalog.Object, error) {
	return t.define(ctx, &o, true)
}

func (t *transaction) define(ctx context.Context, o *catalog.Object, empty bool) (*catalog.Object, error) {
	operation := replacing
	if o.ID == 0 {
		o.ID = catalog.NewID(func(id catalog.ID) bool { return t.changes[id] != nil || t.view.state.ByID[id] != nil })
		o.Location, operation = "", creating
	}
	c, err := t.touchObject(ctx, o)
	if err != nil {
		return nil, err
	}
	earlier := cmp.Or(c.now, c.was)
	c.redefined, c.now = true, o
	t.recordSchema(o.Schema)
	switch {
	case !o.Kind.HasRows():
	case o.IsSingleFile():
		err = defineSingle(c, earlier, empty)
	case o.Format != "" && o.Format != "delta":
		err = pgerr.Unsupported("creating a table USING %s in a folder", o.Format)
	case empty:
		c.emptied, c.added, c.removed = true, nil, nil
		c.note(operation)
		c.schema, err = delta.NewSchema(o.Fields(), o.PartitionBy)
	case c.schema != nil:
		c.schema, err = c.schema.Evolve(o.Fields())
	case c.base != nil:
		if c.schema, err = c.base.Schema.Evolve(o.Fields()); c.schema == c.base.Schema {
			c.schema = nil
		} else {
			c.note("CHANGE COLUMNS")
		}
	}
	return o, err
}

func (t *transaction) Drop(ctx context.Context, o *catalog.Object) error {
	c, err := t.touchObject(ctx, o)
	if err == nil {
		c.redefined, c.now = true, nil
	}
	return err
}

func (t *transaction) Rely(table *catalog.Table, against catalog.Changes) {
	t.relyOnSingle(table)
	if r, isDelta := table.Source.(*rows); isDelta && r.base != nil {
		if c := t.touch(table.Object, r.base); !slices.Contains(c.relied, reliance{r.base, against}) {
			c.relied = append(slices.Clip(c.relied), reliance{r.base, against})
		}
	}
}

func (t *transaction) stagingFolder() string {
	if t.staging == "" {
		t.staging = path.Join(stagingDir, uuid.NewString())
	}
	return t.staging
}

func (t *transaction) Rollback() {
	if t.staging != "" {
		// What stays is only garbage, for VACUUM.
		t.deleteWhere(context.Background(), t.staging, func(time.Time) bool { return true })
	}
	t.view.release()
	t.running.Delete(t)
	*t = transaction{folder: t.folder}
}

func (f *folder) deleteWhere(ctx context.Context, dir string, old func(modified time.Time) bool) {
	entries, _ := f.store.Walk(ctx, dir)
	var names []string
	for _, e := range entries {
		if old(e.Modified) {
			names = append(names, e.Path)
		}
	}
	_ = f.store.Delete(ctx, names...)
}

func (t *transaction) UpdateSequence(ctx context.Context, id catalog.ID, update func(catalog.SequenceState) (catalog.SequenceState, error)) error {
	w, err := t.journal.Lock(ctx)
	if err != nil {
		return err
	}
	defer w.Unlock()
	state, err := update(w.Sequence(id))
	if err != nil || state == w.Sequence(id) {
		return err
	}
	return w.Commit(ctx, journal.Change{Sequences: map[catalog.ID]catalog.SequenceState{id: state}})
}
