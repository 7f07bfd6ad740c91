package def

import (
	"encoding/binary"
	"unsafe"

	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/vector"
)

// Fold is an aggregate with a state of fixed size, whose zero value is the empty state.
type Fold[S any] struct {
	// Add folds row i of args into states[groups[i]].
	Add func(states []S, groups []uint32, args []*vector.Vector) error
	// Merge folds a later state into an earlier one.
	Merge func(into, from *S) error
	// Result appends the result as an item, or returns ErrNull.
	Result func(dst []byte, state *S) ([]byte, error)
	// Encode and Decode move a state that holds pointers. Any other moves as its bytes.
	Encode func(state *S, dst []byte) []byte
	Decode func(state *S, encoded string)
}

// New returns an accumulator.
func (f Fold[S]) New(site fn.Site) fn.Accumulator {
	if f.Encode == nil {
		f.Encode = func(state *S, dst []byte) []byte { return append(dst, rawBytes(state)...) }
		f.Decode = func(state *S, encoded string) { copy(rawBytes(state), encoded) }
	}
	return &folder[S]{fold: f, groupStates: groupStates[S]{results: newItemSink(site)}}
}

// groupStates is what accumulators have in common. Partial states travel as one column of strings.
type groupStates[S any] struct {
	states  []S
	column  vector.Vector
	results itemSink
}

func (g *groupStates[S]) Grow(groups int) {
	g.states = memory.Extend(g.states, groups)
}

func (g *groupStates[S]) Size() int64 {
	var state S
	return int64(cap(g.states)) * int64(unsafe.Sizeof(state))
}

func (g *groupStates[S]) export(groups []uint32, bytes func(*S) []byte) []*vector.Vector {
	g.column.Reset(vector.Bytes, len(groups))
	for i, group := range groups {
		g.column.SetBytes(i, bytes(&g.states[group]))
	}
	return []*vector.Vector{&g.column}
}

func (g *groupStates[S]) finish(out *vector.Vector, groups []uint32, result func([]byte, *S) ([]byte, error)) error {
	return g.results.fill(out, len(groups), func(dst []byte, i int) ([]byte, error) {
		return result(dst, &g.states[groups[i]])
	})
}

type folder[S any] struct {
	groupStates[S]
	fold    Fold[S]
	partial S
	encoded []byte
}

func rawBytes[S any](state *S) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(state)), unsafe.Sizeof(*state))
}

func (f *folder[S]) Add(groups []uint32, args []*vector.Vector) error {
	return f.fold.Add(f.states, groups, args)
}

func (f *folder[S]) State(groups []uint32) []*vector.Vector {
	return f.export(groups, func(state *S) []byte {
		f.encoded = f.fold.Encode(state, f.encoded[:0])
		return f.encoded
	})
}

func (f *folder[S]) Merge(groups []uint32, state []*vector.Vector) error {
	for i, group := range groups {
		f.fold.Decode(&f.partial, state[0].Str(i))
		if err := f.fold.Merge(&f.states[group], &f.partial); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder[S]) Result(out *vector.Vector, groups []uint32) error {
	return f.finish(out, groups, f.fold.Result)
}

// Buffered is an aggregate whose state is bytes, none at first.
type Buffered struct {
	// Add returns the state with one more row.
	Add func(state []byte, r *Row) ([]byte, error)
	// Merge returns the state with a later one, which is not empty. If nil, they are concatenated.
	Merge func(state []byte, later string) ([]byte, error)
	// Result appends the result as an item, or returns ErrNull. An empty state's is NULL without asking.
	Result func(dst []byte, state string) ([]byte, error)
}

// New returns an accumulator.
func (b Buffered) New(site fn.Site) fn.Accumulator {
	if b.Merge == nil {
		b.Merge = func(state []byte, later string) ([]byte, error) { return append(state, later...), nil }
	}
	return &buffers{spec: b, row: NewRow(site), groupStates: groupStates[[]byte]{results: newItemSink(site)}}
}

type buffers struct {
	groupStates[[]byte]
	spec  Buffered
	row   *Row
	bytes int64
}

func (b *buffers) Size() int64 { return b.groupStates.Size() + b.bytes }

func (b *buffers) replace(group uint32, state []byte, err error) error {
	b.bytes += int64(cap(state) - cap(b.states[group]))
	if b.states[group] = state; len(state) > nested.MaxSize {
		return nested.ErrTooLarge
	}
	return err
}

func (b *buffers) Add(groups []uint32, args []*vector.Vector) error {
	for i, group := range groups {
		b.row.Seek(args, i)
		state, err := b.spec.Add(b.states[group], b.row)
		if err = b.replace(group, state, err); err != nil {
			return err
		}
	}
	return nil
}

func (b *buffers) State(groups []uint32) []*vector.Vector {
	return b.export(groups, func(state *[]byte) []byte { return *state })
}

func (b *buffers) Merge(groups []uint32, partial []*vector.Vector) error {
	for i, group := range groups {
		if later := partial[0].Str(i); later != "" {
			state, err := b.spec.Merge(b.states[group], later)
			if err = b.replace(group, state, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *buffers) Result(out *vector.Vector, groups []uint32) error {
	return b.finish(out, groups, func(dst []byte, state *[]byte) ([]byte, error) {
		if len(*state) == 0 {
			return dst, ErrNull
		}
		return b.spec.Result(dst, nested.View(*state))
	})
}

// PushItem appends an item to a state, after its length.
func PushItem(state []byte, item nested.Item) []byte {
	if item.Null {
		return append(state, 0)
	}
	return append(binary.AppendUvarint(state, uint64(len(item.Data))+1), item.Data...)
}

// PopItem takes the first item that PushItem gave a state.
func PopItem(state string) (item nested.Item, rest string) {
	length, size := binary.Uvarint(nested.Bytes(state))
	if length == 0 {
		return nested.Null, state[size:]
	}
	end := size + int(length) - 1
	return nested.Item{Data: state[size:end]}, state[end:]
}

// Collect returns the accumulator of an aggregate that needs all its rows at
// once. result gets at least one, as a builder for each argument.
func Collect(site fn.Site, result func(dst []byte, args []nested.Builder) ([]byte, error)) fn.Accumulator {
	args := make([]nested.Builder, len(site.Args))
	return Buffered{
		Add: func(state []byte, r *Row) ([]byte, error) {
			for arg := range r.Len() {
				state = PushItem(state, r.Item(arg))
			}
			return state, nil
		},
		Result: func(dst []byte, state string) ([]byte, error) {
			for arg := range args {
				args[arg].Reset()
			}
			for state != "" {
				for arg := range args {
					var item nested.Item
					item, state = PopItem(state)
					args[arg].Add(item)
				}
			}
			return result(dst, args)
		},
	}.New(site)
}
