package folder

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/delta"
)

// edit writes new rows as they come. When it finishes it writes again, without those rows, each file that loses any.
type edit struct {
	*transaction
	ctx       context.Context
	table     *catalog.Table
	rows      *rows
	inserted  *delta.Writer
	deleted   storage.Deletions
	operation string
}

func (t *transaction) Edit(ctx context.Context, table *catalog.Table) (catalog.Edit, error) {
	if table.IsSingleFile() {
		return t.editSingle(ctx, table)
	}
	return t.edit(ctx, table)
}

func (t *transaction) edit(ctx context.Context, table *catalog.Table) (*edit, error) {
	r, isDelta := table.Source.(*rows)
	if !isDelta {
		return nil, errLoose(table.Object)
	}
	if r.base != nil {
		if err := r.base.CheckWritable(false); err != nil {
			return nil, err
		}
	}
	e := &edit{transaction: t, ctx: ctx, table: table, rows: r, deleted: storage.Deletions{}}
	e.inserted = e.newWriter()
	return e, nil
}

func (e *edit) newWriter() *delta.Writer {
	return delta.NewWriter(e.ctx, e.rows.schema, delta.WriterOptions{
		Store: e.store, Dir: e.stagingFolder(), FileRows: e.table.BatchSize, Threads: e.Threads, Pool: e.Pool,
	})
}

func (e *edit) Insert(rows *vector.Batch) error { return e.inserted.Write(rows) }

func (e *edit) Delete(rowID int64) bool { return e.deleted.Add(rowID) }

func (e *edit) Close() { e.inserted.Close() }

func (e *edit) Finish() error {
	var old []*delta.File
	survivors := e.newWriter()
	defer survivors.Close()
	for _, part := range slices.Sorted(maps.Keys(e.deleted)) {
		old = append(old, e.rows.files[part])
		if err := e.copySurvivors(survivors, e.rows.files[part], e.deleted[part]); err != nil {
			return err
		}
	}
	kept, err := survivors.Finish()
	if err != nil {
		return err
	}
	added, err := e.inserted.Finish()
	if err != nil || len(old)+len(added) == 0 {
		return err
	}
	operation := "UPDATE"
	if len(old) == 0 {
		operation = "WRITE"
	} else if len(added) == 0 {
		operation = "DELETE"
	}
	e.touch(e.table.Object, e.rows.base).swapFiles(old, append(kept, added...), cmp.Or(e.operation, operation))
	return nil
}

func (e *edit) copySurvivors(into *delta.Writer, file *delta.File, deleted vector.Bitmap) error {
	segments, err := e.view.source(e.rows.schema, []*delta.File{file}).Segments(e.ctx, func(storage.Bounded) bool { return true })
	for i := 0; err == nil && i < len(segments); i++ {
		var rows *vector.Batch
		if rows, err = (storage.Deletions{0: deleted}).Survivors(segments[i], len(e.rows.schema.Fields)); err == nil {
			err = into.Write(rows)
		}
	}
	return err
}

// smallFileBytes is the size from which a file is not worth merging, however few its rows.
const smallFileBytes = 16 << 20

func (t *transaction) Vacuum(ctx context.Context, table *catalog.Table) error {
	if r, isDelta := table.Source.(*rows); !isDelta || r.base == nil {
		return nil
	}
	e, err := t.edit(ctx, table)
	if err != nil {
		return err
	}
	defer e.Close()
	small := map[string][]int{} // by partition
	for part, f := range e.rows.files {
		if f.Size < smallFileBytes && f.EstimatedRows() <= int64(cmp.Or(table.BatchSize, delta.DefaultFileRows)/2) {
			small[f.Partition()] = append(small[f.Partition()], part)
		}
	}
	for _, parts := range small {
		for i := 0; len(parts) > 1 && i < len(parts); i++ {
			e.deleted[parts[i]] = nil
		}
	}
	e.operation = delta.Compaction
	if err := e.Finish(); err != nil {
		return err
	}
	return t.sweep(ctx, table.Location)
}

// sweep deletes a table's unneeded files, and what crashed transactions left.
func (f *folder) sweep(ctx context.Context, dir string) error {
	// With the lock held, no commit is between placing its files and naming them in the log.
	w, err := f.journal.Lock(ctx)
	if err != nil {
		return err
	}
	defer w.Unlock()
	latest, err := f.log(dir).Latest(ctx, f.store, dir)
	if latest == nil {
		return err
	}
	before := func(retention time.Duration) time.Time {
		limit := time.Now().Add(-retention)
		f.running.Range(func(_, start any) bool {
			// The log's times are in milliseconds, and are taken before a commit is visible.
			if needed := start.(time.Time).Add(-commitMargin); needed.Before(limit) {
				limit = needed
			}
			return true
		})
		return limit
	}
	f.deleteWhere(ctx, stagingDir, before(delta.DefaultRetention).After)
	unneeded, err := latest.Unneeded(ctx, f.store, dir, before(latest.Retention()))
	if err != nil {
		return err
	}
	return f.store.Delete(ctx, unneeded...)
}

// commitMargin is more than a commit takes.
const commitMargin = time.Minute
