//go:build !linux

package local

import (
	"io/fs"
	"os"
	"time"
)

func nodeOf(fs.FileInfo) string { return "" }

func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }

func keepsDirectoryTimes(string) bool { return false }

func startWriteback(*os.File, int64, int64) {}
