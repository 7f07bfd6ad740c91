// Package simd holds the engine's innermost loops.
//
// Each function is a Go loop. Where the processor has an AVX-512 or AVX2 twin
// of it, that twin does the whole blocks of 64 rows and the loop does the
// rest. A mask has one bit a row, least significant first.
package simd

//go:generate go run -C _generate . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd

import (
	"math/bits"
	"sync/atomic"
	"unsafe"
)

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

// Block is the number of rows that assembly handles at a time.
const Block = 64

// kernel is the signature of the assembly; _generate says what each makes of the arguments.
type kernel func(dst, a, b *byte, blocks int, x, y int64)

// byWidth lists a kernel for lanes of 1, 2, 4 and 8 bytes. Any may be nil.
type byWidth = [4]kernel

type kernels struct {
	level Level
	// deposits says that PDEP is fast.
	deposits bool

	between, greater, equal, member, memberSmall byWidth
	add, sub, mul, pack, minMax, sum, sumFour    byWidth
	compress, expand, lookup                     byWidth
	convert                                      [4]byWidth
	mix, unpack, offset, prefetch                kernel
	prefetchStrings, positions, fewPositions     kernel
	addFloats, subFloats, mulFloats              kernel
}

var active atomic.Pointer[kernels]

func init() { Use(AVX512) }

// Use limits the whole process to the given level, or to the best that the
// processor has if that is lower. It returns the level now in use.
func Use(l Level) Level {
	active.Store(bestKernels(l))
	return Active()
}

// Active returns the level in use.
func Active() Level { return active.Load().level }

// registerBytes is the size of a vector register, or 0.
func (k *kernels) registerBytes() int { return 32 * int(k.level) }

// lane is the index of T's kernels in a byWidth.
func lane[T any]() int {
	var x T
	return bits.TrailingZeros(uint(unsafe.Sizeof(x))) & 3
}

func address[T any](s []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

// run applies k, if there is one, to the whole blocks of n rows, and returns how many rows that is.
func (k kernel) run(dst, a, b *byte, n int, x, y int64) int {
	if k == nil || n < Block {
		return 0
	}
	k(dst, a, b, n/Block, x, y)
	return n &^ (Block - 1)
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
