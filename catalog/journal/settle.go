package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage"
	"github.com/ursusd/ursusd/storage/lake"
)

var errInterrupted = pgerr.New(pgerr.SerializationFailure, "the transaction was interrupted before its commit point")

// settle takes the prepared entry to its outcome, which is nil if it has committed whole. With own set, this writer has prepared it.
func (w *Writer) settle(ctx context.Context, own bool) (outcome, err error) {
	prepared, last := w.State, &entry{Step: commit}
	rest, failure, passed, err := w.decide(ctx, own)
	if err == nil && passed {
		last.Missed, err = w.finish(ctx, rest)
	}
	if err != nil {
		return nil, err
	} else if !passed {
		last.Step = abort
	}
	if err = w.append(ctx, last); errors.Is(err, errRaced) {
		w.State, err = w.journal.Refresh(ctx)
	} else if err != nil && !passed && own && !w.journal.tables.IsDistant() {
		return failure, nil // the next writer aborts it
	}
	switch end := prepared.next.Load(); {
	case err != nil:
		return nil, err
	case end == nil || end.broken:
		return nil, pgerr.New(pgerr.IOError, "the journal has moved on")
	case end.aborted:
		return cmp.Or(failure, error(errInterrupted)), nil
	case end.missed != nil:
		return pgerr.New(pgerr.StatementCompletionUnknown, "the transaction could be committed only in part").
			WithDetail("Every change was made but these: %s.", strings.Join(end.missed, "; ")), nil
	case failure != nil && own && !w.journal.tables.IsDistant():
		return undecided(failure), nil // it is there, but may not be on disk
	}
	return nil, nil
}

// decide reports whether the commit point has been passed, for good either way, and returns the commits after it.
func (w *Writer) decide(ctx context.Context, own bool) (rest []*lake.Commit, failure error, passed bool, err error) {
	commits, tables := w.prepared.Commits, w.journal.tables
	if len(commits) == 0 {
		return nil, nil, true, nil
	}
	first := tables.Table(commits[0].Table)
	// A distant write may land at any time, so only making it, or being refused, settles it.
	if own || tables.IsDistant() {
		if rest, failure = first.Publish(ctx, commits, false); failure == nil {
			return rest, nil, true, nil
		} else if tables.IsDistant() && (!isRefusal(failure) || !own && isDenial(failure)) {
			return nil, nil, false, failure
		}
	}
	passed, err = first.Holds(ctx, commits[0])
	return commits[1:], failure, passed, err
}

func isDenial(err error) bool { return pgerr.From(err).Code == pgerr.InsufficientPrivilege }

// finish does all that follows the commit point, and lists what can never be done.
func (w *Writer) finish(ctx context.Context, commits []*lake.Commit) (missed []string, err error) {
	tables := w.journal.tables
	for len(commits) > 0 {
		c := commits[0]
		rest, err := tables.Table(c.Table).Publish(ctx, commits, true)
		if commits = commits[1:]; err == nil {
			commits = rest
		} else if !isRefusal(err) || isDenial(err) {
			return nil, err
		} else {
			missed = append(missed, fmt.Sprintf("%q, whose new files are in place and for whose sake none was deleted (%v)", c.Table, err))
		}
	}
	for _, target := range slices.Sorted(maps.Keys(w.prepared.Moves)) {
		if err := storage.Move(ctx, w.records.Store, []string{w.prepared.Moves[target]}, []string{target}); err != nil {
			return nil, err
		}
	}
	if missed != nil {
		return missed, nil
	}
	err = w.records.Store.Delete(ctx, w.prepared.Deletes...)
	// A catalog service may refuse a drop for good, which must not hold up every later transaction.
	drop := func(name string, failure error) {
		if failure != nil && tables.IsDistant() && isRefusal(failure) {
			missed = append(missed, fmt.Sprintf("dropping %q (%v)", name, failure))
		} else {
			err = failure
		}
	}
	for i := 0; err == nil && i < len(w.prepared.Removals); i++ {
		r := w.prepared.Removals[i]
		drop(r.Table, tables.Table(r.Table).Remove(ctx, r))
	}
	for i := 0; err == nil && i < len(w.prepared.DroppedSchemas); i++ {
		drop(w.prepared.DroppedSchemas[i], tables.DropSchema(ctx, w.prepared.DroppedSchemas[i]))
	}
	return missed, err
}
