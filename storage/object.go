package storage

import (
	"context"
	"io"
)

// Object is one version of a stored file.
type Object interface {
	// ReadAt fails if that version is no longer there.
	io.ReaderAt
	// Name is for messages.
	Name() string
	Size() int64
	// Identity differs between any two versions of any files.
	Identity() string
}

// Store is a tree of files, named by slash-separated paths from its root. It is safe for concurrent use.
type Store interface {
	// List returns the names in a directory, sorted.
	List(ctx context.Context, dir string) ([]string, error)
	// Open fails with SQLSTATE 58P01 if there is no such file.
	Open(ctx context.Context, path string) (Object, error)
}
