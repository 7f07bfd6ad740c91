package storage

import "io"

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
