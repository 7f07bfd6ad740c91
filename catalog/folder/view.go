package folder

import (
	"context"
	"sync/atomic"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/journal"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/delta"
)

// view is what was committed at one moment. It reads each table when first asked, as of that moment.
type view struct {
	listing
	state      *journal.State
	closeFiles func()
	deltas     map[string]*delta.Version
	loose      map[string]storage.Source
	users      atomic.Int32
}

func (f *folder) newView(ctx context.Context) (*view, error) {
	state, err := f.journal.Current(ctx)
	v := &view{
		listing: listing{folder: f}, state: state,
		deltas: map[string]*delta.Version{}, loose: map[string]storage.Source{},
	}
	v.files, v.closeFiles = f.store.Reader()
	return v.retain(), err
}

func (v *view) retain() *view {
	v.users.Add(1)
	return v
}

func (v *view) release() {
	if v != nil && v.users.Add(-1) == 0 {
		v.closeFiles()
	}
}

// version returns the Delta table in dir, or nil if there was none.
func (v *view) version(ctx context.Context, dir string) (*delta.Version, error) {
	if known, ok := v.deltas[dir]; ok {
		return known, nil
	}
	version, readErr := v.log(dir).Latest(ctx, v.store, dir)
	if _, err := v.journal.Refresh(ctx); err != nil {
		return nil, err
	}
	ceiling, limited, err := v.state.Ceiling(dir)
	switch {
	case err != nil:
		return nil, err
	case limited && ceiling < 0:
		version = nil
	case readErr != nil:
		return nil, readErr
	case limited && version != nil && version.Number > ceiling:
		if version, err = v.log(dir).At(ctx, v.store, dir, ceiling); err != nil {
			return nil, err
		}
	}
	v.deltas[dir] = version
	return version, nil
}

func (v *view) source(schema *delta.Schema, files []*delta.File) storage.Source {
	// A statement's own context ends its reads: the source may serve several.
	return delta.NewSource(context.Background(), v.files, v.Cache, schema, files)
}

type history struct {
	*view
	dir    string
	latest int64
}

func (h history) Versions(ctx context.Context) ([]catalog.Version, error) {
	records, err := delta.History(ctx, h.store, h.dir, h.latest)
	versions := make([]catalog.Version, len(records))
	for i, record := range records {
		versions[i] = catalog.Version(record)
	}
	return versions, err
}

func (h history) At(ctx context.Context, number int64) (storage.Source, error) {
	if number > h.latest {
		return nil, delta.NoVersion(h.dir, number)
	}
	version, err := h.log(h.dir).At(ctx, h.store, h.dir, number)
	if err != nil {
		return nil, err
	}
	return h.source(version.Schema, version.Files), nil
}
