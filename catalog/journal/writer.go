package journal

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/delta"
)

// Writer is the right to commit, which one transaction has at a time.
type Writer struct {
	// State is the latest, with nothing awaiting its outcome.
	*State
	journal *Journal
	Unlock  func()
}

// Lock waits for the right to commit.
func (j *Journal) Lock(ctx context.Context) (*Writer, error) { return j.lock(ctx, true) }

func (j *Journal) lock(ctx context.Context, wait bool) (_ *Writer, err error) {
	select {
	case j.writing <- struct{}{}:
	default:
		if !wait {
			return nil, pgerr.New(pgerr.LockNotAvailable, "another transaction is committing")
		}
		select {
		case j.writing <- struct{}{}:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	unlock, err := j.store.Lock(ctx, lockPath, wait)
	if err != nil {
		<-j.writing
		return nil, err
	}
	w := &Writer{journal: j, Unlock: func() { unlock(); <-j.writing }}
	if w.State, err = j.Refresh(ctx); err == nil && w.prepared != nil {
		var partial error
		if partial, err = w.settle(context.WithoutCancel(ctx)); partial != nil {
			slog.Error("an interrupted transaction could be finished only in part", "cause", partial, "detail", pgerr.From(partial).Detail)
		}
	}
	if err != nil {
		w.Unlock()
		return nil, err
	}
	return w, nil
}

// ErrOvertaken says that another engine committed to a table first. Nothing has changed.
var ErrOvertaken = pgerr.New(pgerr.SerializationFailure, "could not serialize access due to a commit by another engine")

// IsUndecided reports whether an error from Commit leaves it open that some of the change took effect.
func IsUndecided(err error) bool {
	return err != nil && pgerr.From(err).Code == pgerr.StatementCompletionUnknown
}

func undecided(cause error) error {
	return pgerr.New(pgerr.StatementCompletionUnknown, "could not tell whether the transaction committed: %v", cause).
		WithDetail("It takes effect whole or not at all, once storage can be written again.")
}

// Commit makes a change durable. Once begun it cannot be cancelled.
func (w *Writer) Commit(ctx context.Context, change Change) error {
	ctx = context.WithoutCancel(ctx)
	e := &entry{Step: prepare, Change: change}
	if len(change.Commits)+len(change.Moves)+len(change.Removals) == 0 {
		e.Step = commit
	}
	err := w.append(ctx, e)
	switch {
	case err != nil && len(change.Commits) == 0:
		// The entry was the commit point.
		if _, absent := w.journal.store.Open(ctx, entryPath(w.number+1)); !storage.IsMissing(absent) {
			return undecided(err)
		}
		return err
	case err != nil:
		return err
	case e.Step == prepare:
		err = w.publish(ctx)
	}
	if err == nil {
		w.prune(ctx)
	}
	return err
}

func (w *Writer) publish(ctx context.Context) error {
	var failure error
	if commits := w.prepared.Commits; len(commits) > 0 {
		first := commits[0]
		if failure = w.create(ctx, first, first.Version); failure != nil {
			if ours, err := w.holds(ctx, first, first.Version); err == nil && !ours {
				_ = w.append(ctx, &entry{Step: abort}) // or else the next writer does
				if storage.IsTaken(failure) {
					return ErrOvertaken
				}
				return failure
			}
		}
	}
	partial, err := w.settle(ctx)
	if err = errors.Join(failure, err); err != nil {
		return undecided(err)
	}
	return partial
}

// settle takes the prepared entry to its outcome. partial names the tables that another engine's commits kept it from.
func (w *Writer) settle(ctx context.Context) (partial, err error) {
	e := w.prepared
	if len(e.Commits) > 0 {
		if committed, err := w.holds(ctx, e.Commits[0], e.Commits[0].Version); err != nil {
			return nil, err
		} else if !committed {
			return nil, w.append(ctx, &entry{Step: abort})
		}
	}
	var missed []string
	for _, c := range e.Commits[min(1, len(e.Commits)):] {
		if done, err := w.force(ctx, c); err != nil {
			return nil, err
		} else if !done {
			missed = append(missed, c.Dir)
		}
	}
	if missed != nil {
		partial = pgerr.New(pgerr.StatementCompletionUnknown, "another engine committed to a table in the middle of this transaction's commit").
			WithDetail("Every change was made but those to %q. Their new files are in place, and no file was deleted.", missed)
	}
	for _, target := range slices.Sorted(maps.Keys(e.Moves)) {
		if err := storage.Move(ctx, w.journal.store, []string{e.Moves[target]}, []string{target}); err != nil {
			return nil, err
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(e.Removals)) {
		if missed == nil {
			if err := w.journal.store.Delete(ctx, e.Removals[dir]...); err != nil {
				return nil, err
			}
		}
	}
	return partial, w.append(ctx, &entry{Step: commit})
}

func (w *Writer) create(ctx context.Context, c *delta.Commit, version int64) error {
	return w.journal.store.Create(ctx, delta.CommitPath(c.Dir, version), storage.Content{[]byte(c.Actions)})
}

// holds reports whether a version of c's table is c.
func (w *Writer) holds(ctx context.Context, c *delta.Commit, version int64) (bool, error) {
	_, data, err := storage.ReadAll(ctx, w.journal.store, delta.CommitPath(c.Dir, version))
	if storage.IsMissing(err) {
		return false, nil
	}
	return string(data) == c.Actions, err
}

// force publishes c unless that has been done, after other engines' commits if it only appends.
func (w *Writer) force(ctx context.Context, c *delta.Commit) (done bool, err error) {
	for version := c.Version; ; version++ {
		if err := w.create(ctx, c, version); !storage.IsTaken(err) {
			return true, err
		}
		if done, err = w.holds(ctx, c, version); done || err != nil || !c.Appends {
			return done, err
		}
	}
}

func (w *Writer) append(ctx context.Context, e *entry) error {
	e.Format = formatVersion
	data, err := json.Marshal(e)
	if err == nil {
		err = w.journal.store.Create(ctx, entryPath(w.number+1), storage.Content{data})
	}
	if err != nil {
		return err
	}
	state, err := w.journal.Refresh(ctx)
	if err == nil {
		w.State = state
	}
	return err
}

// prune restates everything now and then, and deletes the entries before the previous time. It is only upkeep, and may fail.
func (w *Writer) prune(ctx context.Context) {
	keepFrom := w.lastFull
	if w.number-w.lastFull < fullInterval ||
		w.append(ctx, &entry{Step: commit, Full: true, Change: Change{Put: w.Sorted(), Sequences: w.sequences}}) != nil {
		return
	}
	entries, _ := w.journal.store.Walk(ctx, entriesDir)
	var old []string
	for _, e := range entries {
		if e.Path < entryPath(keepFrom) {
			old = append(old, e.Path)
		}
	}
	_ = w.journal.store.Delete(ctx, old...)
}
