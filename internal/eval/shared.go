package eval

import (
	"sync"
	"sync/atomic"

	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/internal/vector"
)

// blockEntries is how many entries of a dictionary are computed at a time.
const blockEntries = 4096

// entryResults is an expression's value for each entry of a dictionary.
type entryResults struct {
	// values is nil if some entry, which perhaps no row has, raised an error.
	values *vector.Vector
	// passing has the entries for which a boolean is true.
	passing func() *simd.Set
}

func newEntryResults(values *vector.Vector) entryResults {
	return entryResults{values, sync.OnceValue(func() *simd.Set {
		set := simd.NewSet(0, int64(values.Len()-1))
		copy(set.Words, values.Trues(nil))
		return set
	})}
}

// sharedEntries is the work on a large dictionary. Each thread that needs it takes blocks until none is left.
type sharedEntries struct {
	blocks      []*vector.Vector
	taken, size atomic.Int64
	failed      atomic.Bool
	pending     sync.WaitGroup
	results     func() entryResults
}

type sharedKey struct {
	expr *expr.Expr
	dict *vector.Vector
}

func newSharedEntries(dict *vector.Vector) *sharedEntries {
	s := &sharedEntries{blocks: make([]*vector.Vector, (dict.Len()+blockEntries-1)/blockEntries)}
	s.pending.Add(len(s.blocks))
	s.results = sync.OnceValue(func() entryResults {
		if s.pending.Wait(); s.failed.Load() {
			return entryResults{}
		}
		return newEntryResults(vector.Concat(s.blocks))
	})
	return s
}

// overEntries computes the expression for all of dict, with the statement's other threads if it is large.
func (p *perEntry) overEntries(dict *vector.Vector) entryResults {
	s := newSharedEntries(dict)
	if memo := p.scope.env.Memo; memo != nil && dict.IsLargeDict() {
		first, _ := memo.LoadOrStore(sharedKey{p.expr, dict}, s)
		s = first.(*sharedEntries)
	}
	for block := int(s.taken.Add(1)) - 1; block < len(s.blocks); block = int(s.taken.Add(1)) - 1 {
		p.computeBlock(s, dict, block)
	}
	return s.results()
}

// computeBlock gives up on results that outgrow the dictionary, since no budget counts them.
func (p *perEntry) computeBlock(s *sharedEntries, dict *vector.Vector, block int) {
	defer func() {
		if s.blocks[block] == nil {
			s.failed.Store(true)
		}
		s.pending.Done()
	}()
	if s.failed.Load() || p.scope.env.Cancelled() {
		return
	}
	var entries vector.Vector
	entries.Slice(dict, block*blockEntries, min(blockEntries, dict.Len()-block*blockEntries))
	if result, err := p.compute(&entries); err == nil {
		kept := result.Flat(&p.codes).Clone()
		if s.size.Add(kept.HeapBytes()) <= dict.Size()+4<<20 {
			s.blocks[block] = kept
		}
	}
}
