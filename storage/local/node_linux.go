package local

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// nodeOf returns a file's inode and when that last changed, which unlike its modification time cannot be set back.
func nodeOf(info fs.FileInfo) (node string, changed time.Time) {
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(stat.Dev, stat.Ino), time.Unix(stat.Ctim.Unix())
}

func startWriteback(file *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE) // only a hint: Sync follows
}
