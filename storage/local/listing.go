package local

import (
	"io/fs"
	"os"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
)

// listing is what a directory held in one version of it.
type listing struct {
	version string
	entries []fs.DirEntry
}

// Each statement lists every folder of a partitioned table, and asking whether one has changed costs a fraction of reading it.
var listings, _ = lru.New[string, listing](1 << 15) // it refuses only a size below 1

// longestKept bounds the memory of the listings. A longer one is cheap beside opening its files.
const longestKept = 64

// readDir is os.ReadDir. The caller must not change the result.
func readDir(dir string) ([]fs.DirEntry, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	version, settled := versionOf(info)
	if known, ok := listings.Get(dir); ok && known.version == version {
		return known.entries, nil
	}
	entries, err := os.ReadDir(dir)
	if err == nil && settled && len(entries) <= longestKept && keepsDirectoryTimes(dir) {
		listings.Add(dir, listing{version, slices.Clip(entries)})
	}
	return entries, err
}
