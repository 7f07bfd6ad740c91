package local

import (
	"fmt"
	"io/fs"
	"syscall"
	"time"
)

// nodeOf returns a file's inode and when that last changed, which unlike its modification time cannot be set back.
func nodeOf(info fs.FileInfo) (node string, changed time.Time) {
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(stat.Dev, stat.Ino), time.Unix(stat.Ctim.Unix())
}
