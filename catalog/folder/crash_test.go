package folder

import (
	"context"
	"io"
	"sync"
	"testing"

	"github.com/ursusd/ursusd/catalog/journal"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage"
)

// faulty fails one change to one file: before it takes effect, as a write does, or after, as a sync does.
type faulty struct {
	storage.WritableStore
	after bool
	// crashes makes every later change fail too.
	crashes bool

	mu   sync.Mutex
	left int // changes until the fault
}

var errFull = pgerr.New(pgerr.DiskFull, "no space left on device")

func (f *faulty) change(do func() error) error {
	f.mu.Lock()
	f.left--
	left := f.left
	f.mu.Unlock()
	switch {
	case left > 0 || left < 0 && !f.crashes:
		return do()
	case left == 0 && f.after:
		_ = do()
	}
	return errFull
}

func (f *faulty) Create(ctx context.Context, path string, content storage.Content) error {
	return f.change(func() error { return f.WritableStore.Create(ctx, path, content) })
}

func (f *faulty) Replace(ctx context.Context, path string, write func(io.Writer) error) error {
	return f.change(func() error { return f.WritableStore.Replace(ctx, path, write) })
}

func (f *faulty) Copy(ctx context.Context, from []storage.Object, to []string) (err error) {
	for i := 0; err == nil && i < len(from); i++ {
		err = f.change(func() error { return f.WritableStore.Copy(ctx, from[i:i+1], to[i:i+1]) })
	}
	return err
}

func (f *faulty) Delete(ctx context.Context, paths ...string) (err error) {
	for i := 0; err == nil && i < len(paths); i++ {
		err = f.change(func() error { return f.WritableStore.Delete(ctx, paths[i]) })
	}
	return err
}

func TestAFaultAtAnyWriteLeavesAllOrNothing(t *testing.T) {
	const before = "a[1 2]b[3]c[4]d[5]"
	for after, steps := range map[string][]step{
		"a[2 6]b[3 7]c[8]e[4]f[9]": {
			rewrite("a", 1, 6), insert("b", 7), create("new"), insert("new", 8), rename("c", "e"), rename("new", "c"),
			drop("d"), create("f"), insert("f", 9),
		},
		"a[1 2]b[3 7]c[4]d[5]s[8]t[]": {insert("b", 7), createAs("csv", "s"), insert("s", 8), createAs("parquet", "t")},
		"a[9]b[3]c[4]d[5]":            {drop("a"), createAs("ndjson", "a"), insert("a", 9)},
		"a[1 2]b[3]":                  {drop("c"), drop("d")},
	} {
		for mode := range 4 {
			for at, struck := 1, true; struck; at++ {
				root := t.TempDir()
				must(t, commit(start(root), create("a"), insert("a", 1, 2), create("b"), insert("b", 3), create("c"), insert("c", 4), create("d"), insert("d", 5)))
				fault := &faulty{left: at, after: mode&1 != 0, crashes: mode&2 != 0}
				survivor := start(root, func(s storage.WritableStore) storage.WritableStore { fault.WritableStore = s; return fault })
				err := commit(survivor, steps...)
				if struck = fault.left <= 0; fault.crashes {
					survivor = start(root)
				}
				fault.left = 1 << 30
				got := contents(t, survivor)
				if got != after && (err == nil || got != before) || got != before && err != nil && !journal.IsUndecided(err) {
					t.Fatalf("fault %d in mode %d gave %v, and left %s", at, mode, err, got)
				}
				if err != nil && !journal.IsUndecided(err) && pgerr.From(err).Code != pgerr.DiskFull {
					t.Fatalf("fault %d in mode %d gave %v", at, mode, err)
				}
				if got == before {
					must(t, commit(survivor, steps...))
				}
				expect(t, start(root), after)
			}
		}
	}
}
