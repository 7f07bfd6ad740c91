//go:build !linux

package local

import (
	"io/fs"
	"time"
)

func nodeOf(info fs.FileInfo) (node string, changed time.Time) { return "", info.ModTime() }
