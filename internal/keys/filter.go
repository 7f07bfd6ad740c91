package keys

import (
	"math/bits"

	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// Filter tells cheaply which values a column cannot hold: by an exact bitmap
// for dense integers, else by a Bloom filter. It is immutable.
type Filter struct {
	classes []types.Class
	// Min and Max bound the values of an integer class.
	Min, Max int64
	hasNull  bool
	set      *simd.Set
	bloom    []uint64
	shift    uint
}

const (
	bloomBitsPerRow = 16
	// An exact set may take this many bits for each row, or this many in all.
	setBitsPerRow = 256
	setBits       = 1 << 23
)

// NewFilter returns the filter of column. NULL passes it only if the key matches NULLs.
func NewFilter(key Key, column *vector.Vector, pool *memory.Pool) (*Filter, error) {
	f := &Filter{classes: []types.Class{key.Class}, hasNull: key.NullsMatch && column.Nulls != nil}
	rows := column.Len()
	if key.Class == types.ClassInt {
		f.Min, f.Max = column.Bounds()
		if distance := uint64(f.Max) - uint64(f.Min); distance < uint64(max(setBits, setBitsPerRow*rows)) {
			if err := pool.Reserve(int64(distance / 8)); err != nil {
				return nil, err
			}
			f.fillSet(column)
			return f, nil
		}
	}
	log2 := bits.Len(uint(rows*bloomBitsPerRow/128 + 1))
	if err := pool.Reserve(8 << log2); err != nil {
		return nil, err
	}
	f.bloom, f.shift = memory.Slice[uint64](1<<log2), uint(64-log2)
	var hasher Hasher
	chunks([]*vector.Vector{column}, 0, rows, func(part []*vector.Vector, _, n int) {
		for _, hash := range hasher.Hash(f.classes, part, n) {
			f.bloom[hash>>f.shift] |= bloomBits(hash)
		}
	})
	return f, nil
}

func (f *Filter) fillSet(column *vector.Vector) {
	f.set = simd.NewSet(f.Min, f.Max)
	var wide, present vector.Vector
	var mask vector.Bitmap
	var rows vector.Selection
	chunks([]*vector.Vector{column}, 0, column.Len(), func(part []*vector.Vector, _, _ int) {
		values := part[0].Plain(&wide)
		if values.Nulls != nil {
			mask = mask.Filled(values.Len())
			mask.AndNot(values.Nulls)
			rows.Set(mask)
			present.Pick(values, &rows)
			values = &present
		}
		f.set.AddAll(vector.Data[int64](values))
	})
}

func bloomBits(hash uint64) uint64 {
	return 1<<(hash>>14&63) | 1<<(hash>>20&63) | 1<<(hash>>26&63)
}

// Excludes reports whether no integer in [lo, hi] passes, nor NULL.
func (f *Filter) Excludes(lo, hi int64) bool {
	if f.classes[0] != types.ClassInt || f.hasNull {
		return false
	}
	if lo, hi = max(lo, f.Min), min(hi, f.Max); lo > hi {
		return true
	}
	return f.set != nil && !vector.Bitmap(f.set.Words[(lo-f.Min)>>6:(hi-f.Min)>>6+1]).Any()
}

// Test marks the rows of v that may be in the column, in mask's memory.
func (f *Filter) Test(mask vector.Bitmap, v *vector.Vector, hasher *Hasher) vector.Bitmap {
	if f.set != nil {
		mask = v.Member(mask, f.set)
	} else {
		mask = mask.Zeroed(v.Len())
		for i, hash := range hasher.Hash(f.classes, []*vector.Vector{v}, v.Len()) {
			wanted := bloomBits(hash)
			mask[i>>6] |= vector.Bit(f.bloom[hash>>(f.shift&63)]&wanted == wanted) << (i & 63)
		}
	}
	if f.hasNull {
		mask.Or(v.Nulls)
	} else {
		mask.AndNot(v.Nulls)
	}
	return mask
}
