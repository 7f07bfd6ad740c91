package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/catalog/journal"
	"github.com/ursusd/ursusd/storage/delta"
	"github.com/ursusd/ursusd/storage/local"
)

const (
	parquetFormat = "Parquet"
	deltaFormat   = "Delta Lake"
)

// entry is a file or directory, by its slash-separated path from the root.
type entry struct {
	path  string
	isDir bool
}

func (f *folder) pathOf(relative string) string {
	return filepath.Join(f.Root, filepath.FromSlash(relative))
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
		if !hidden && (mode.IsDir() || mode.IsRegular() && formatOf(relative) != "" && !delta.IsOurs(relative)) {
			entries = append(entries, entry{relative, mode.IsDir()})
		}
	}
	return entries, nil
}

var formats = map[string]string{".parquet": parquetFormat, ".csv": "CSV", ".ndjson": "NDJSON"}

func formatOf(file string) string { return formats[strings.ToLower(path.Ext(file))] }

// tableFormat names the format whose log a directory has. Its data files alone would give wrong rows.
func (f *folder) tableFormat(dir string) string {
	if _, err := os.Stat(f.pathOf(path.Join(dir, delta.LogDir))); err == nil {
		return deltaFormat
	}
	metadata, _ := os.ReadDir(filepath.Join(f.pathOf(dir), "metadata"))
	if slices.ContainsFunc(metadata, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), ".metadata.json") }) {
		return "Iceberg"
	}
	return ""
}

// claims has the entries that give each table name of a schema.
type claims map[string][]entry

func (c claims) add(e entry) {
	name := path.Base(e.path)
	if !e.isDir {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	c[name] = append(c[name], e)
}

// listing is what one view has found in the root. A name from a query is only ever compared with it.
type listing struct {
	*folder
	// schemas has nil for each one whose directory has not been listed.
	schemas  map[string]claims
	topLevel []entry
}

func (l *listing) listRoot() error {
	if l.schemas != nil {
		return nil
	}
	entries, err := l.list(".")
	if err != nil {
		return err
	}
	l.schemas, l.topLevel = map[string]claims{defaultSchema: nil}, entries
	for _, e := range entries {
		if e.isDir && l.tableFormat(e.path) == "" {
			l.schemas[e.path] = nil
		}
	}
	return nil
}

func (l *listing) schema(name string) (claims, error) {
	if err := l.listRoot(); err != nil {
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
			entries, err := l.list(top.path)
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
