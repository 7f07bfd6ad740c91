package local

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// nodeOf returns a file's inode.
func nodeOf(info fs.FileInfo) string {
	stat := info.Sys().(*syscall.Stat_t)
	return strconv.FormatUint(stat.Dev, 36) + ":" + strconv.FormatUint(stat.Ino, 36)
}

// changeTime is when the inode last changed, which unlike a modification time cannot be set back.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}

// keepsDirectoryTimes reports whether a directory's time is sure to follow its entries, which on network and FUSE mounts it need not.
func keepsDirectoryTimes(dir string) bool {
	var system unix.Statfs_t
	if unix.Statfs(dir, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return true
	}
	return false
}

func startWriteback(file *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE) // only a hint: Sync follows
}
