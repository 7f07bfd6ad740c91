package folder

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/ursusd/ursusd/catalog/journal"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/delta"
	"github.com/ursusd/ursusd/storage/fileset"
)

const deltaFormat = "Delta Lake"

// entry is a file or directory, by its slash-separated path from the root.
type entry struct {
	path  string
	isDir bool
}

// list returns the directories and data files in dir, sorted.
func (l *listing) list(ctx context.Context, dir string) (entries []entry, err error) {
	found, err := l.files.List(ctx, dir)
	for _, e := range found {
		if !fileset.IsHidden(e) && (e.IsDir || fileset.NameOf(e.Path).Format != "" && !delta.IsOurs(e.Path)) {
			entries = append(entries, entry{e.Path, e.IsDir})
		}
	}
	return entries, err
}

// tableFormat names the format whose log a directory has. Its data files alone would give wrong rows.
func (l *listing) tableFormat(ctx context.Context, dir string) string {
	if l.files.HasDir(ctx, path.Join(dir, delta.LogDir)) {
		return deltaFormat
	}
	if fileset.HoldsIcebergLog(ctx, l.files, path.Join(dir, "metadata")) {
		return "Iceberg"
	}
	return ""
}

// claims has the entries that give each table name of a schema.
type claims map[string][]entry

func (c claims) add(e entry) {
	name := path.Base(e.path)
	if !e.isDir {
		name = fileset.NameOf(name).Stem
	}
	c[name] = append(c[name], e)
}

// listing is what one view has found in the root. A name from a query is only ever compared with it.
type listing struct {
	*folder
	files storage.Store
	// schemas has nil for each one whose directory has not been listed.
	schemas  map[string]claims
	topLevel []entry
}

func (l *listing) listRoot(ctx context.Context) error {
	if l.schemas != nil {
		return nil
	}
	entries, err := l.list(ctx, ".")
	if err != nil {
		return err
	}
	l.schemas, l.topLevel = map[string]claims{defaultSchema: nil}, entries
	for _, e := range entries {
		if e.isDir && l.tableFormat(ctx, e.path) == "" {
			l.schemas[e.path] = nil
		}
	}
	return nil
}

func (l *listing) schema(ctx context.Context, name string) (claims, error) {
	if err := l.listRoot(ctx); err != nil {
		return nil, err
	}
	tables, exists := l.schemas[name]
	if !exists || tables != nil {
		return tables, nil
	}
	tables = claims{}
	for _, top := range l.topLevel {
		_, isSchema := l.schemas[top.path]
		if isSchema = isSchema && top.isDir; !isSchema && name == defaultSchema {
			tables.add(top)
		} else if isSchema && top.path == name {
			entries, err := l.list(ctx, top.path)
			if err != nil {
				return nil, err
			}
			for _, e := range entries {
				tables.add(e)
			}
		}
	}
	l.schemas[name] = tables
	return tables, nil
}

// folderName returns the directory for a name. Only what a path or a reader would take for something else is escaped.
func folderName(name string) string {
	var escaped strings.Builder
	reserved := name == journal.Dir || name == delta.LogDir || strings.HasPrefix(name, ".")
	for i, c := range []byte(name) {
		if c < ' ' || c == '/' || c == '\\' || c == '%' || i == 0 && reserved {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}
