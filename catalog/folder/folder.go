// Package folder is the catalog of a directory:
//
//	<root>/<name>.parquet            public.<name>
//	<root>/<name>/_delta_log         public.<name>
//	<root>/<schema>/<name>.parquet   <schema>.<name>
//	<root>/<schema>/<name>/...       <schema>.<name>: a Delta table, or all the files below
//
// Names that begin with a dot or an underscore are ignored. Each statement
// lists the directories afresh, and a name from a query is only ever compared
// with those listings, never joined to a path. Nothing is written.
package folder

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage/cache"
	"github.com/ursusd/ursusd/storage/local"
)

const defaultSchema = "public"

type folder struct {
	name, root string
	cache      *cache.Cache
	// versions has the identity that each file had when last opened.
	versions sync.Map
	logs     sync.Map // the *delta.Log of each Delta table's path
}

// New returns the catalog of root. While that does not exist, it has no tables.
func New(name, root string, c *cache.Cache) (catalog.Catalog, error) {
	root, err := filepath.Abs(root)
	return &folder{name: name, root: root, cache: c}, err
}

func (f *folder) Name() string { return f.name }

func (f *folder) Snapshot() catalog.Snapshot {
	return &snapshot{folder: f, store: &local.Store{Root: f.root, Opened: f.forgetOlder}}
}

// forgetOlder frees the cache of a file's previous version.
func (f *folder) forgetOlder(file *local.File) {
	if earlier, seen := f.versions.Swap(file.Name(), file.Identity()); seen && earlier != file.Identity() {
		f.cache.Forget(earlier.(string))
	}
}

// entry is a file or directory, by its slash-separated path from the root.
type entry struct {
	path  string
	isDir bool
}

func (f *folder) pathOf(relative string) string {
	return filepath.Join(f.root, filepath.FromSlash(relative))
}

// list returns the directories and data files in dir, sorted.
func (f *folder) list(dir string) ([]entry, error) {
	found, err := os.ReadDir(f.pathOf(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, local.Failure(err, dir)
	}
	var entries []entry
	for _, e := range found {
		relative, mode := path.Join(dir, e.Name()), e.Type()
		if mode&fs.ModeSymlink != 0 {
			if target, err := os.Stat(f.pathOf(relative)); err == nil {
				mode = target.Mode()
			}
		}
		hidden := strings.HasPrefix(e.Name(), ".") || strings.HasPrefix(e.Name(), "_")
		if !hidden && (mode.IsDir() || mode.IsRegular() && formatOf(relative) != "") {
			entries = append(entries, entry{relative, mode.IsDir()})
		}
	}
	return entries, nil
}

func formatOf(file string) string {
	return map[string]string{".parquet": parquetFormat, ".csv": "CSV", ".ndjson": "NDJSON"}[strings.ToLower(path.Ext(file))]
}

// schema has the entries that claim each table name.
type schema map[string][]entry

func (s schema) add(e entry) {
	name := path.Base(e.path)
	if !e.isDir {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	s[name] = append(s[name], e)
}

type snapshot struct {
	*folder
	// schemas has a nil schema for each one whose directory has not been listed.
	schemas  map[string]schema
	topLevel []entry
	tables   map[entry]*catalog.Table
	store    *local.Store
}

func (s *snapshot) listRoot() error {
	if s.schemas != nil {
		return nil
	}
	entries, err := s.list(".")
	if err != nil {
		return err
	}
	s.schemas, s.tables = map[string]schema{defaultSchema: nil}, map[entry]*catalog.Table{}
	for _, e := range entries {
		if e.isDir && s.tableFormat(e.path) == "" {
			s.schemas[e.path] = nil
		}
	}
	s.topLevel = entries
	return nil
}

func (s *snapshot) schema(name string) (schema, error) {
	if err := s.listRoot(); err != nil {
		return nil, err
	}
	tables, exists := s.schemas[name]
	if !exists || tables != nil {
		return tables, nil
	}
	tables = schema{}
	for _, top := range s.topLevel {
		_, isSchema := s.schemas[top.path]
		if isSchema = isSchema && top.isDir; !isSchema && name == defaultSchema {
			tables.add(top)
		} else if isSchema && top.path == name {
			entries, err := s.list(top.path)
			if err != nil {
				return nil, err
			}
			for _, e := range entries {
				tables.add(e)
			}
		}
	}
	s.schemas[name] = tables
	return tables, nil
}

func (s *snapshot) Schemas(context.Context) ([]string, error) {
	err := s.listRoot()
	return slices.Sorted(maps.Keys(s.schemas)), err
}

func (s *snapshot) Tables(_ context.Context, schemaName string) ([]string, error) {
	tables, err := s.schema(schemaName)
	return slices.Sorted(maps.Keys(tables)), err
}

func (s *snapshot) Table(ctx context.Context, schemaName, name string) (*catalog.Table, error) {
	tables, err := s.schema(schemaName)
	claims := tables[name]
	switch {
	case len(claims) == 0:
		return nil, err
	case len(claims) > 1:
		return nil, pgerr.New(pgerr.AmbiguousAlias, "table name %q is ambiguous", name).
			WithDetail("Both %q and %q give it.", claims[0].path, claims[1].path).WithHint("Rename one of them.")
	case s.tables[claims[0]] == nil:
		source, err := s.open(ctx, claims[0])
		if err != nil {
			return nil, err
		}
		s.tables[claims[0]] = &catalog.Table{Catalog: s.name, Schema: schemaName, Name: name, Fields: source.Fields(), Source: source}
	}
	return s.tables[claims[0]], nil
}

func (s *snapshot) Close() { s.store.Close() }
