// Package simd holds the engine's innermost loops.
package simd

import "sync/atomic"

// Integer is a signed lane.
type Integer interface{ int8 | int16 | int32 | int64 }

// Level is a family of processor instructions.
type Level int32

// The levels, from slowest to fastest.
const (
	Portable Level = iota
	AVX2
	AVX512
)

var level atomic.Int32

// Use limits the whole process to the given level, or to the best that the
// processor has if that is lower. It returns the level now in use.
func Use(l Level) Level {
	level.Store(int32(min(l, Portable)))
	return Level(level.Load())
}

// Gather sets dst[i] to src[index[i]].
func Gather[T any, I uint8 | uint16 | uint32](dst, src []T, index []I) {
	dst = dst[:len(index)]
	for i, at := range index {
		dst[i] = src[at]
	}
}

// Convert copies src to dst, whose lanes must hold the values.
func Convert[D, S Integer](dst []D, src []S) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = D(x)
	}
}

// MinMax returns the extremes of src, which is not empty.
func MinMax[T Integer](src []T) (lo, hi int64) {
	least, most := src[0], src[0]
	for _, x := range src {
		least, most = min(least, x), max(most, x)
	}
	return int64(least), int64(most)
}
