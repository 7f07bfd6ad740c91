package folder

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/parquet"
)

// maxDepth stops a loop of symbolic links.
const maxDepth = 16

// dataFiles appends the files at e, which are in no table format, in the order of their paths.
func (f *listing) dataFiles(ctx context.Context, files []string, e entry) ([]string, error) {
	format := formatOf(e.path)
	if e.isDir {
		format = f.tableFormat(ctx, e.path)
	}
	switch {
	case format == deltaFormat:
		return nil, pgerr.Unsupported("a Delta table inside another table's folder, as %q is,", e.path)
	case format != "" && format != parquetFormat:
		return nil, pgerr.Unsupported("%s, the format of %q,", format, e.path)
	case !e.isDir:
		return append(files, e.path), nil
	case strings.Count(e.path, "/") > maxDepth:
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "%q is more than %d folders deep", e.path, maxDepth)
	}
	before := len(files)
	entries, err := f.list(ctx, e.path)
	for i := 0; err == nil && i < len(entries); i++ {
		files, err = f.dataFiles(ctx, files, entries[i])
	}
	if len(files) > before && strings.Contains(path.Base(e.path), "=") {
		return nil, pgerr.Unsupported("Hive partitioning, as in %q,", e.path)
	}
	return files, err
}

// openLoose returns the table of the plain files at e, or nil if there are none.
func (v *view) openLoose(ctx context.Context, e entry) (storage.Source, error) {
	files, err := v.dataFiles(ctx, nil, e)
	if len(files) == 0 {
		return nil, err
	}
	parts := make([]storage.Source, len(files))
	for i, name := range files {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		file, err := v.files.OpenLoose(ctx, name)
		if err != nil {
			return nil, err
		}
		if earlier, seen := v.versions.Swap(name, file.Identity()); seen && earlier != file.Identity() {
			v.Cache.Forget(earlier.(string))
		}
		if parts[i], err = parquet.Open(file, v.Cache); err != nil {
			return nil, err
		}
		if !slices.EqualFunc(parts[0].Fields(), parts[i].Fields(), func(a, b types.Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }) {
			return nil, pgerr.Unsupported("a table of files with different columns").WithDetail("%q and %q differ.", files[0], name)
		}
	}
	return storage.Concat(parts), nil
}
