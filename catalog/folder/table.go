package folder

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/delta"
	"github.com/ursusd/ursusd/storage/parquet"
)

const (
	parquetFormat = "Parquet"
	deltaFormat   = "Delta Lake"
	// maxDepth stops a loop of symbolic links.
	maxDepth = 16
)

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

// dataFiles appends the files of the table at e, in the order of their paths.
func (f *folder) dataFiles(files []string, e entry) ([]string, error) {
	format := formatOf(e.path)
	if e.isDir {
		format = f.tableFormat(e.path)
	}
	switch {
	case format == deltaFormat:
		return nil, pgerr.Unsupported("a Delta table inside another table's folder, as %q is,", e.path)
	case format != "" && format != parquetFormat:
		return nil, pgerr.Unsupported("%s, the format of %q,", format, e.path)
	case !e.isDir:
		return append(files, e.path), nil
	case strings.Contains(path.Base(e.path), "="):
		return nil, pgerr.Unsupported("Hive partitioning, as in %q,", e.path)
	case strings.Count(e.path, "/") > maxDepth:
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "%q is more than %d folders deep", e.path, maxDepth)
	}
	entries, err := f.list(e.path)
	for i := 0; err == nil && i < len(entries); i++ {
		files, err = f.dataFiles(files, entries[i])
	}
	return files, err
}

func (s *snapshot) open(ctx context.Context, e entry) (storage.Source, error) {
	if e.isDir && s.tableFormat(e.path) == deltaFormat {
		log, _ := s.logs.LoadOrStore(e.path, new(delta.Log))
		return log.(*delta.Log).Latest(ctx, s.store, e.path, s.cache)
	}
	files, err := s.dataFiles(nil, e)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, pgerr.New(pgerr.UndefinedTable, "folder %q holds no data file", e.path)
	}
	parts := make([]storage.Source, len(files))
	for i, name := range files {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		file, err := s.store.Open(ctx, name)
		if err != nil {
			return nil, err
		}
		if parts[i], err = parquet.Open(file, s.cache); err != nil {
			return nil, err
		}
		if !slices.EqualFunc(parts[0].Fields(), parts[i].Fields(), func(a, b types.Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }) {
			return nil, pgerr.Unsupported("a table of files with different columns").WithDetail("%q and %q differ.", files[0], name)
		}
	}
	return storage.Concat(parts), nil
}
