package local

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/ursusd/ursusd/storage"
)

// maxHeldFiles is how many of its files a Store keeps open.
const maxHeldFiles = 64

// Store is a storage.Store over a directory, for one statement.
type Store struct {
	Root string
	// Opened is told of each file.
	Opened func(*File)

	mu   sync.Mutex
	held []*File
}

// List implements storage.Store.
func (s *Store) List(_ context.Context, dir string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(s.Root, filepath.FromSlash(dir)))
	if err != nil {
		return nil, Failure(err, dir)
	}
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	return names, nil
}

// Open implements storage.Store.
func (s *Store) Open(_ context.Context, path string) (storage.Object, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hold := len(s.held) < maxHeldFiles
	file, err := open(filepath.Join(s.Root, filepath.FromSlash(path)), path, hold)
	if err != nil {
		return nil, err
	}
	if s.Opened(file); hold {
		s.held = append(s.held, file)
	}
	return file, nil
}

// Close lets go of every file.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, file := range s.held {
		file.close()
	}
	s.held = nil
}
