//go:build !linux

package local

import (
	"io/fs"
	"os"
	"time"
)

func nodeOf(info fs.FileInfo) (node string, changed time.Time) { return "", info.ModTime() }

func startWriteback(*os.File, int64, int64) {}
