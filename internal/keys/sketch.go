package keys

import (
	"math"
	"slices"

	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// Sketch estimates how many distinct values there are from the least of their
// hashes, to within about 6%. The hashes are sorted.
type Sketch []int64

const sketchSize = 256

// NewSketch returns the sketch of a column.
func NewSketch(class types.Class, column *vector.Vector) (s Sketch) {
	if column.Dict != nil {
		column = column.Dict
	}
	var hasher Hasher
	var mask vector.Bitmap
	var lesser []int64
	chunks([]*vector.Vector{column}, 0, column.Len(), func(part []*vector.Vector, _, n int) {
		hashes, bar := simd.Cast[int64](hasher.Hash([]types.Class{class}, part, n)), int64(math.MaxInt64-1)
		if len(s) == sketchSize {
			bar = s[sketchSize-1]
		}
		mask = vector.Sized(mask, vector.Words(n))
		simd.Between(mask, hashes, math.MinInt64, bar)
		mask.AndNot(part[0].Nulls)
		// Columns of few values would send every row to the sort, so repeats are dropped first.
		var recent [4 * sketchSize]int64
		lesser = lesser[:0]
		for row := range mask.Ones {
			if seen := &recent[uint64(hashes[row])>>20%uint64(len(recent))]; *seen != hashes[row]|1 {
				*seen, lesser = hashes[row]|1, append(lesser, hashes[row])
			}
		}
		s = s.Merge(lesser)
	})
	return slices.Clone(s)
}

// Merge returns the sketch of both, and may reuse s.
func (s Sketch) Merge(other Sketch) Sketch {
	s = append(s, other...)
	slices.Sort(s)
	s = slices.Compact(s)
	return s[:min(len(s), sketchSize)]
}

// Distinct is the estimate.
func (s Sketch) Distinct() float64 {
	if len(s) < sketchSize {
		return float64(len(s))
	}
	return (sketchSize - 1) / (float64(uint64(s[sketchSize-1])^1<<63) / (1 << 64))
}
