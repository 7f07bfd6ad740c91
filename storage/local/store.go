package local

import (
	"context"
	"os"
	"sync"

	"github.com/ursusd/ursusd/storage"
)

// maxHeldFiles is how many of its files a Store keeps open.
const maxHeldFiles = 64

// Store is a storage.WritableStore over a directory.
type Store struct {
	Root string
	// Hold keeps the first files open until Close, so that they stay readable if they are deleted or replaced.
	Hold bool

	mu   sync.Mutex
	held []*File
}

// List implements storage.Store.
func (s *Store) List(_ context.Context, dir string) ([]string, error) {
	entries, err := os.ReadDir(s.pathOf(dir))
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
	file, err := s.open(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// OpenLoose is Open for a file outside any table format, which its owner may write over.
func (s *Store) OpenLoose(path string) (*File, error) {
	file, err := s.open(path)
	if err == nil {
		file.distrust()
	}
	return file, err
}

func (s *Store) open(path string) (*File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hold := s.Hold && len(s.held) < maxHeldFiles
	file, err := open(s.pathOf(path), path, hold)
	if err == nil && hold {
		s.held = append(s.held, file)
	}
	return file, err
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
