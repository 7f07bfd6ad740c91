package keys

import (
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// maxInterned is the largest dictionary that makes a Table number a column's strings.
const maxInterned = 1 << 16

// interner gives each string of a column one number, whichever dictionary it
// comes in, so that the column packs with integer keys.
type interner struct {
	strings *Table
	// dict shows the strings as they were when it was last asked for. They are only ever added to.
	dict *vector.Vector
	// adopted says that dict is a column's own, whose codes serve as they are. Strings is then empty.
	adopted bool
	codes   vector.Vector
	translator
}

func newInterner(pool *memory.Pool) *interner {
	return &interner{strings: NewTable([]types.Class{types.ClassBytes}, pool)}
}

func canIntern(v *vector.Vector) bool {
	return v.Dict != nil && (v.Dict.Len() <= maxInterned || v.Dict.Unique)
}

// ownCodes returns nil unless v has the adopted dictionary.
func (in *interner) ownCodes(scratch, v *vector.Vector) *vector.Vector {
	if !in.adopted || v.Dict != in.dict {
		return nil
	}
	scratch.Alias(v)
	scratch.Dict = nil
	return scratch
}

func (in *interner) number(v *vector.Vector) (*vector.Vector, error) {
	if !in.adopted && in.strings.Len() == 0 && v.Dict != nil && v.Dict.Unique {
		in.dict, in.adopted = v.Dict, true
	}
	if codes := in.ownCodes(&in.codes, v); codes != nil {
		return codes, nil
	} else if in.adopted {
		// Its strings are distinct, so each gets the number that it had.
		if _, err := inChunks(in.dict, in.strings.Insert); err != nil {
			return nil, err
		}
		in.dict, in.adopted = nil, false
	}
	out, err := in.translate(v, in.strings.Insert)
	if err == nil {
		out.Min, out.Max = 0, int64(in.strings.Len()-1)
	}
	return out, err
}

func (in *interner) dictionary() *vector.Vector {
	if in.dict == nil || !in.adopted && in.dict.Len() != in.strings.Len() {
		in.dict = new(vector.Vector)
		in.dict.Alias(in.strings.stored.Columns[0])
	}
	return in.dict
}

// translator replaces strings by numbers, once for each dictionary entry where that pays.
type translator struct {
	known          map[*vector.Vector]*translation
	out, flat, own vector.Vector
}

type translation struct {
	meter   vector.DictMeter
	numbers []uint32
}

// keptDictionaries is how many a translator remembers.
const keptDictionaries = 16

// lookUp returns a number for each of n strings, valid until its next call.
type lookUp func(flat []*vector.Vector, n int) ([]uint32, error)

func inChunks(strings *vector.Vector, find lookUp) (all []uint32, err error) {
	all = make([]uint32, strings.Len())
	chunks([]*vector.Vector{strings}, 0, len(all), func(part []*vector.Vector, from, n int) {
		var numbers []uint32
		if err == nil {
			numbers, err = find(part, n)
		}
		copy(all[from:], numbers)
	})
	return all, err
}

func (t *translator) translate(v *vector.Vector, find lookUp) (*vector.Vector, error) {
	known := t.known[v.Dict]
	if known == nil {
		if len(t.known) == 0 || len(t.known) == keptDictionaries {
			t.known = map[*vector.Vector]*translation{}
		}
		known = new(translation)
		t.known[v.Dict] = known
	}
	worthwhile, first := known.meter.Observe(v)
	if first {
		numbers, err := inChunks(v.Dict, find)
		if err != nil {
			return nil, err
		}
		known.numbers = numbers
	}
	t.out.Reset(vector.Int32, v.Len())
	if t.out.Nulls = v.Nulls; worthwhile {
		v.Lookup(vector.Data[uint32](&t.out), known.numbers)
		return &t.out, nil
	}
	t.flat.Alias(v.Flat(&t.own))
	t.flat.Nulls = nil
	numbers, err := find([]*vector.Vector{&t.flat}, v.Len())
	copy(vector.Data[uint32](&t.out), numbers)
	return &t.out, err
}
