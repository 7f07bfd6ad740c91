// Package journal makes a transaction over several Delta tables, and over the
// definitions beside them, atomic. It is a log of numbered entries, each
// created only if absent:
//
//	_ursusd/journal/<n>.json      prepare: the definitions, each table's commit, the files to delete
//	<first table>/_delta_log/...  the commit point
//	<other tables>/_delta_log/...
//	_ursusd/journal/<n+1>.json    commit, or abort
//
// Writers hold one lock from the first step to the last. Whoever takes it and
// finds a prepare at the end knows that its writer is dead, and finishes for
// it: forwards if the commit point was passed, else with an abort. A
// transaction that touches no table is a single entry.
//
// Readers take no lock. A prepare tells them which versions not to see yet.
package journal

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/delta"
)

// Dir holds all of ursusd's own records within a catalog's root.
const Dir = "_ursusd"

const (
	entriesDir = Dir + "/journal"
	lockPath   = Dir + "/lock"
	// formatVersion is that of an entry.
	formatVersion = 1
	// fullInterval is the number of entries after which one restates everything, and older ones go.
	fullInterval = 256
)

// Change is what a transaction does.
type Change struct {
	Put       []*catalog.Object                    `json:"put,omitempty"`
	Drop      []catalog.ID                         `json:"drop,omitempty"`
	Sequences map[catalog.ID]catalog.SequenceState `json:"sequences,omitempty"`
	Commits   []*delta.Commit                      `json:"commits,omitempty"`
	// Moves has, by their paths, the staged files that replace single-file tables once committed.
	Moves map[string]string `json:"moves,omitempty"`
	// Removals lists, by folder, the files to delete once committed.
	Removals map[string][]string `json:"removals,omitempty"`
}

type step string

const (
	prepare step = "prepare"
	commit  step = "commit"
	abort   step = "abort"
)

type entry struct {
	Format int  `json:"format"`
	Step   step `json:"step"`
	// Full says that it holds the whole state.
	Full bool `json:"full,omitempty"`
	Change
}

// Journal is safe for concurrent use, by several processes too.
type Journal struct {
	store storage.WritableStore
	// writing spares this process's writers from polling for the store's lock.
	writing chan struct{}

	mu   sync.Mutex
	last *State
}

// New returns the journal in a store, which need not have one yet.
func New(store storage.WritableStore) *Journal {
	return &Journal{store: store, writing: make(chan struct{}, 1), last: emptyState()}
}

func entryPath(number int64) string { return fmt.Sprintf("%s/%020d.json", entriesDir, number) }

// Current returns the latest state. It finishes a transaction whose writer has died, if it may write.
func (j *Journal) Current(ctx context.Context) (*State, error) {
	s, err := j.Refresh(ctx)
	if err != nil || s.prepared == nil {
		return s, err
	}
	if w, err := j.lock(ctx, false); err == nil {
		defer w.Unlock()
		return w.State, nil
	}
	return s, nil
}

// Settled returns the latest state, once no commit is replacing the file at a path.
func (j *Journal) Settled(ctx context.Context, file string) (*State, error) {
	s, err := j.Refresh(ctx)
	if err != nil || !s.IsReplacedSince(file) {
		return s, err
	}
	w, err := j.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer w.Unlock()
	return w.State, nil
}

// Refresh reads the entries that others have added.
func (j *Journal) Refresh(ctx context.Context) (*State, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for {
		s, err := j.follow(ctx, j.last)
		if err != nil {
			return nil, err
		}
		// That the next entry is absent means nothing if this one has been pruned as well.
		if j.last = s; s.number > 0 {
			if file, err := j.store.Open(ctx, entryPath(s.number)); err == nil && file.Identity() == s.identity {
				return s, nil
			} else if err != nil && !storage.IsMissing(err) {
				return nil, err
			}
		}
		if moved, err := j.reload(ctx); err != nil || !moved {
			return j.last, err
		}
	}
}

func (j *Journal) follow(ctx context.Context, s *State) (*State, error) {
	for {
		e, identity, err := j.read(ctx, s.number+1)
		if storage.IsMissing(err) {
			return s, nil
		} else if err != nil {
			return nil, err
		}
		next := s.after(e, s.number+1)
		next.identity = identity
		s.next.Store(next)
		s, j.last = next, next
	}
}

// reload starts again from the last entry that holds the whole state, and reports whether that changed anything.
func (j *Journal) reload(ctx context.Context) (moved bool, err error) {
	files, err := j.store.List(ctx, entriesDir)
	if err != nil {
		return false, err
	}
	start, listed := emptyState(), false
	for _, file := range slices.Backward(files) {
		var number int64
		if _, err := fmt.Sscanf(path.Base(file.Path), "%d.json", &number); err != nil || entryPath(number) != file.Path {
			continue
		}
		e, identity, err := j.read(ctx, number)
		if storage.IsMissing(err) { // pruned since it was listed
			return true, nil
		} else if err != nil {
			return false, err
		}
		if listed = true; e.Full || number == 1 {
			start = start.after(e, number)
			start.identity = identity
			break
		}
	}
	switch {
	case listed && start.number == 0:
		return false, pgerr.New(pgerr.DataCorrupted, "the journal in %q has lost its beginning", entriesDir)
	case !listed && j.last.number == 0:
		return false, nil
	}
	j.last.next.Store(&State{broken: true})
	j.last = start
	return true, nil
}

func (j *Journal) read(ctx context.Context, number int64) (e *entry, identity string, err error) {
	file, data, err := storage.ReadAll(ctx, j.store, entryPath(number))
	if err != nil {
		return nil, "", err
	}
	e = new(entry)
	switch err := json.Unmarshal(data, e); {
	case e.Format > formatVersion:
		return nil, "", pgerr.Unsupported("journal format %d", e.Format).WithHint("A newer ursusd wrote %q.", file.Name())
	case err != nil:
		return nil, "", pgerr.New(pgerr.DataCorrupted, "cannot read %q: %v", file.Name(), err)
	}
	return e, file.Identity(), nil
}
