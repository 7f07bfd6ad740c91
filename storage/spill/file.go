// Package spill keeps on disk the rows that do not fit in memory.
//
// A file is unlinked as soon as it is made, so the system takes it back when it
// is closed or the process dies, and no other program can find it. Nothing in
// it outlives the process, so its format has no version.
package spill

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/ursusd/ursusd/internal/pgerr"
)

// Dir is where a server spills. Its zero value is ready for use, and its fields must be set before that.
type Dir struct {
	// Path is the folder, and is empty for the system's.
	Path string
	// Limit bounds the bytes of all files. If it is 0, they may take half of what was free when first needed.
	Limit int64

	once                  sync.Once
	bytes, files, written atomic.Int64
}

func (d *Dir) setDefaults() {
	if d.Path == "" {
		// Unlike /tmp, this is seldom itself in memory.
		if d.Path = "/var/tmp"; os.Getenv("TMPDIR") != "" || unix.Access(d.Path, unix.W_OK) != nil {
			d.Path = os.TempDir()
		}
	}
	var disk unix.Statfs_t
	if d.Limit == 0 && unix.Statfs(d.Path, &disk) == nil {
		d.Limit = int64(disk.Bavail) * int64(disk.Bsize) / 2 //nolint:unconvert // the fields' types differ between systems
	}
}

// Usage is the files that are open, their bytes, and all the bytes ever written.
type Usage struct{ Files, Bytes, Written int64 }

// Usage returns the present figures.
func (d *Dir) Usage() Usage { return Usage{d.files.Load(), d.bytes.Load(), d.written.Load()} }

// File is blocks of rows, safe for concurrent use. It touches the disk only once written to.
type File struct {
	dir *Dir

	mu     sync.Mutex
	file   *os.File
	size   int64
	closed bool
}

// NewFile returns one that must be closed.
func (d *Dir) NewFile() *File { return &File{dir: d} }

// Size is the bytes that have been written.
func (f *File) Size() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
}

// Close frees the disk. It may be called again.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil && !f.closed {
		// Nothing in it is wanted, and the kernel takes too long over a large one for a cancel to wait.
		go func(file *os.File) { _ = file.Close() }(f.file)
		f.dir.files.Add(-1)
		f.dir.bytes.Add(-f.size)
	}
	f.closed = true
}

// append returns where it has written data.
func (f *File) append(data []byte) (offset int64, err error) {
	if offset, err = f.allot(int64(len(data))); err == nil {
		_, err = f.file.WriteAt(data, offset)
	}
	return offset, failure("write to", err)
}

func (f *File) allot(bytes int64) (offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	d := f.dir
	if d.once.Do(d.setDefaults); f.closed {
		return 0, os.ErrClosed
	} else if f.file == nil {
		if f.file, err = os.CreateTemp(d.Path, "ursusd-spill"); err != nil {
			return 0, err
		}
		d.files.Add(1)
		if err := os.Remove(f.file.Name()); err != nil {
			return 0, err
		}
	}
	if d.bytes.Add(bytes) > d.Limit && d.Limit > 0 {
		d.bytes.Add(-bytes)
		return 0, pgerr.New(pgerr.ConfigurationLimitExceeded, "temporary files would exceed their limit of %d bytes", d.Limit).
			WithHint("Raise --temp-limit or --memory-limit, or point --temp-dir to a larger disk.")
	}
	d.written.Add(bytes)
	f.size += bytes
	return f.size - bytes, nil
}

func failure(verb string, err error) error {
	var report *pgerr.Error
	switch {
	case err == nil || errors.As(err, &report):
		return err
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return pgerr.New(pgerr.DiskFull, "could not %s a temporary file: %v", verb, err).WithHint("Point --temp-dir to a larger disk.")
	}
	return pgerr.New(pgerr.IOError, "could not %s a temporary file: %v", verb, err)
}
