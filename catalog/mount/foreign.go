package mount

import (
	"context"
	"slices"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage/fileset"
)

func (s *snapshot) Files(ctx context.Context, name, schema string) (*fileset.Root, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.files(ctx, name, schema)
}

func (s *snapshot) files(ctx context.Context, name, schema string) (*fileset.Root, error) {
	home := s.route(schema).to
	if name != "" {
		if home = s.view.set.Find(name); home == nil {
			report := pgerr.New(pgerr.UndefinedObject, `catalog "%s" does not exist`, name)
			return nil, report.WithDetail("The catalogs are %q.", s.view.set.Names()).WithHint("Add a catalog to the config file.")
		}
	}
	taken, err := s.of(ctx, home)
	if err != nil {
		return nil, err
	}
	return taken.Files(ctx, "", "")
}

// openForeign gives a foreign table its rows and, unless it declares them, its columns.
func (s *snapshot) openForeign(ctx context.Context, t *catalog.Table) (*catalog.Table, error) {
	root, err := s.files(ctx, t.Foreign.Server, t.Schema)
	if err != nil {
		return nil, err
	}
	opened, err := catalog.OpenFiles(ctx, root, *t.Object)
	if err != nil {
		return nil, pgerr.From(err).In(`opening foreign table "` + t.Name + `"`)
	}
	opened.Catalog = t.Catalog
	return opened, nil
}

// withSources adds to a catalog's snapshot the foreign tables that the config file defines. They hide what has their names.
type withSources struct {
	catalog.Snapshot
	view *View
}

func (s withSources) Schemas(ctx context.Context) ([]string, error) {
	names, err := s.Snapshot.Schemas(ctx)
	for _, o := range s.view.Sources {
		names = append(slices.Clip(names), o.Schema)
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

func (s withSources) Tables(ctx context.Context, schema string) ([]string, error) {
	names, err := s.Snapshot.Tables(ctx, schema)
	for _, o := range s.view.Sources {
		if o.Schema == schema {
			names = append(slices.Clip(names), o.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

func (s withSources) Table(ctx context.Context, schema, name string) (*catalog.Table, error) {
	if o := s.view.source(schema, name); o != nil {
		return &catalog.Table{Catalog: s.view.Name(), Object: o}, nil
	}
	return s.Snapshot.Table(ctx, schema, name)
}

func (s withSources) Objects() []*catalog.Object {
	return slices.Concat(s.view.Sources, slices.DeleteFunc(slices.Clone(s.Snapshot.Objects()), func(o *catalog.Object) bool {
		return o.Kind != catalog.KindFunction && s.view.source(o.Schema, o.Name) != nil
	}))
}

func (v *View) source(schema, name string) *catalog.Object {
	if i := slices.IndexFunc(v.Sources, func(o *catalog.Object) bool { return o.Schema == schema && o.Name == name }); i >= 0 {
		return v.Sources[i]
	}
	return nil
}

func checkUnconfigured(o *catalog.Object) error {
	if o.Foreign != nil && o.Foreign.Configured {
		return pgerr.New(pgerr.WrongObjectType, `"%s" is defined in the config file`, o.Name).WithHint("Change it there.")
	}
	return nil
}
