package iceberg

import (
	"context"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/lake"
)

// InFolder returns the table in a folder, with no catalog. It cannot be changed.
// The folder may be a copy: the paths within the location that its metadata names are taken to be within it.
func InFolder(folder lake.Place) lake.Table {
	return &Table{Catalog: inFolder{folder: folder}, Name: Name{path.Dir(folder.Path), path.Base(folder.Path)}}
}

// inFolder has only Load, since the table is ReadOnly.
type inFolder struct {
	Catalog
	folder lake.Place
}

func (c inFolder) Load(ctx context.Context, _ Name, known *Loaded) (*Loaded, error) {
	name, err := c.current(ctx)
	if name == "" {
		return nil, err
	}
	file, text, err := storage.ReadAll(ctx, c.folder.Store, name)
	if err != nil {
		return nil, err
	} else if known != nil && known.File == file.Identity() {
		return known, nil
	}
	m, err := ParseMetadata(text)
	if err != nil {
		return nil, err
	}
	return &Loaded{Metadata: m, File: file.Identity(), ReadOnly: true, Locate: func(_ context.Context, uri string) (lake.Place, error) {
		within, ok := strings.CutPrefix(bare(uri), bare(m.Location)+"/")
		if !ok || !fs.ValidPath(within) {
			return lake.Place{}, pgerr.Unsupported("an Iceberg table with files outside its folder").WithDetail("%q refers to %q.", c.folder.Path, uri)
		}
		return c.folder.Join(within), nil
	}}, nil
}

var (
	scheme       = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:`)
	metadataName = regexp.MustCompile(`^v?(\d+)(-[^.]*)?(\.gz\.metadata\.json|\.metadata\.json(\.gz)?)$`)
)

func bare(uri string) string { return path.Clean("/" + scheme.ReplaceAllString(uri, "")) }

// current returns the path of the metadata file with the highest number, or else of the one that version-hint.text names.
func (c inFolder) current(ctx context.Context) (string, error) {
	entries, err := c.folder.Store.List(ctx, c.folder.Join("metadata").Path)
	var newest []string
	highest := -1
	for _, e := range entries {
		if parts := metadataName.FindStringSubmatch(path.Base(e.Path)); parts != nil {
			if number, _ := strconv.Atoi(parts[1]); number > highest {
				highest, newest = number, []string{e.Path}
			} else if number == highest {
				newest = append(newest, e.Path)
			}
		}
	}
	hintFile := c.folder.Join("metadata", "version-hint.text").Path
	if slices.ContainsFunc(entries, func(e storage.Entry) bool { return e.Path == hintFile }) {
		_, hint, err := storage.ReadAll(ctx, c.folder.Store, hintFile)
		name := strings.TrimSuffix(strings.TrimSpace(string(hint)), ".metadata.json") + ".metadata.json"
		// A hint that is just a number lags behind the commit that it follows.
		if i := slices.IndexFunc(entries, func(e storage.Entry) bool { return path.Base(e.Path) == name }); i >= 0 || err != nil {
			return entries[max(i, 0)].Path, err
		}
	}
	if len(newest) > 1 {
		return "", corrupt("only its catalog can tell which of %q is current", newest)
	} else if newest == nil {
		return "", err
	}
	return newest[0], nil
}
