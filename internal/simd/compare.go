package simd

import (
	"bytes"
	"math"
	"math/bits"
)

// block returns the rows of s that mask word w covers.
func block[T any](s []T, w int) []T { return s[w*Block : min(len(s), (w+1)*Block)] }

func words(n int) int { return (n + Block - 1) / Block }

// Between sets mask to lo <= src[i] <= hi. The range must be neither empty nor all of T.
func Between[T Integer](mask []uint64, src []T, lo, hi T) {
	mask = mask[:words(len(src))]
	span := uint64(hi) - uint64(lo)
	done := active.Load().between[lane[T]()].run(address(mask), address(src), nil, len(src), int64(lo), int64(span+1))
	for w := done / Block; w < len(mask); w++ {
		var word uint64
		for i, x := range block(src, w) {
			word |= bit(uint64(x)-uint64(lo) <= span) << (i & 63)
		}
		mask[w] = word
	}
}

// Greater sets mask to a[i] > b[i].
func Greater[T Integer](mask []uint64, a, b []T) {
	mask, b = mask[:words(len(a))], b[:len(a)]
	done := active.Load().greater[lane[T]()].run(address(mask), address(a), address(b), len(a), 0, 0)
	for w := done / Block; w < len(mask); w++ {
		var word uint64
		right := block(b, w)
		for i, x := range block(a, w) {
			word |= bit(x > right[i]) << (i & 63)
		}
		mask[w] = word
	}
}

// Equal sets mask to a[i] == b[i].
func Equal[T Integer](mask []uint64, a, b []T) {
	mask, b = mask[:words(len(a))], b[:len(a)]
	done := active.Load().equal[lane[T]()].run(address(mask), address(a), address(b), len(a), 0, 0)
	for w := done / Block; w < len(mask); w++ {
		var word uint64
		right := block(b, w)
		for i, x := range block(a, w) {
			word |= bit(x == right[i]) << (i & 63)
		}
		mask[w] = word
	}
}

// Set is a set of integers from a bounded range.
type Set struct {
	Min  int64
	Span uint64
	// Words has bit x-Min for each member x, and always a zero at Span.
	Words []uint64
}

// NewSet returns an empty set for members in [lo, hi].
func NewSet(lo, hi int64) *Set {
	span := uint64(hi-lo) + 1
	return &Set{Min: lo, Span: span, Words: make([]uint64, max(span/64+1, 8))}
}

// Add makes x a member.
func (s *Set) Add(x int64) { s.Words[uint64(x-s.Min)>>6] |= 1 << (uint64(x-s.Min) & 63) }

// AddAll makes each of values a member.
func (s *Set) AddAll(values []int64) {
	words, low := s.Words, s.Min
	for _, x := range values {
		words[uint64(x-low)>>6] |= 1 << (uint64(x-low) & 63)
	}
}

// Member sets mask to whether src[i] is in s.
func Member[T Integer](mask []uint64, src []T, s *Set) {
	mask = mask[:words(len(src))]
	done := 0
	if s.Min >= math.MinInt32 && s.Min <= math.MaxInt32-int64(s.Span) {
		k := active.Load()
		test := k.member[lane[T]()]
		if s.Span < uint64(8*k.registerBytes()) && 8*len(s.Words) >= k.registerBytes() {
			test = k.memberSmall[lane[T]()]
		}
		done = test.run(address(mask), address(src), address(s.Words), len(src), s.Min, int64(s.Span))
	}
	low, span, set := s.Min, s.Span, s.Words
	for w := done / Block; w < len(mask); w++ {
		var word uint64
		for i, x := range block(src, w) {
			at := min(uint64(int64(x)-low), span)
			word |= set[at>>6] >> (at & 63) & 1 << (i & 63)
		}
		mask[w] = word
	}
}

// GatherBits sets bit i of mask to bit rows[i] of src.
func GatherBits(mask, src []uint64, rows []uint32) {
	// Every row is within src, so the set needs no zero after it.
	Member(mask, Cast[int32](rows), &Set{Span: uint64(Block*len(src) - 1), Words: src})
}

// Index is bytes.Index, made for many short texts.
func Index(text, needle []byte) int {
	k, distance := active.Load(), len(needle)-1
	starts, step := len(text)-distance, k.registerBytes()
	if len(needle) < 2 || k.level == Portable || k.level == AVX2 && starts < step {
		return bytes.Index(text, needle)
	}
	for from := 0; from < starts; from += step {
		var hits uint64
		if k.level == AVX512 {
			hits = findPairAVX512(&text[from], min(starts-from, step), distance, needle[0], needle[distance])
		} else {
			// With no masked loads, the last register overlaps the one before.
			var skipped int
			from = min(from, starts-step)
			skipped, hits = findPairAVX2(&text[from], starts-step-from, distance, needle[0], needle[distance])
			from += skipped
		}
		for ; hits != 0; hits &= hits - 1 {
			if at := from + bits.TrailingZeros64(hits); bytes.HasPrefix(text[at:], needle) {
				return at
			}
		}
	}
	return -1
}
