package vector

import (
	"math/bits"

	"github.com/ursusd/ursusd/internal/simd"
)

// Bitmap has one bit a row, least significant first. Bits past the last row are zero.
type Bitmap []uint64

// Words is the length of a bitmap of n rows.
func Words(n int) int { return (n + 63) >> 6 }

// Get returns bit i.
func (m Bitmap) Get(i int) bool { return m[i>>6]>>(i&63)&1 != 0 }

// Set turns bit i on.
func (m Bitmap) Set(i int) { m[i>>6] |= 1 << (i & 63) }

// Unset turns bit i off.
func (m Bitmap) Unset(i int) { m[i>>6] &^= 1 << (i & 63) }

// Zeroed returns a bitmap of n zeros in m's memory.
func (m Bitmap) Zeroed(n int) Bitmap {
	m = Sized(m, Words(n))
	clear(m)
	return m
}

// Filled returns a bitmap of n ones in m's memory.
func (m Bitmap) Filled(n int) Bitmap {
	m = m.Zeroed(n)
	m.Not(n)
	return m
}

// Not flips the first n bits.
func (m Bitmap) Not(n int) {
	for i := range m {
		m[i] = ^m[i]
	}
	m.trim(n)
}

func (m Bitmap) trim(n int) {
	if n&63 != 0 {
		m[n>>6] &= 1<<(n&63) - 1
	}
}

// And keeps the bits that other has too.
func (m Bitmap) And(other Bitmap) {
	for i, word := range other {
		m[i] &= word
	}
}

// AndNot removes the bits of other, which may be nil.
func (m Bitmap) AndNot(other Bitmap) {
	for i, word := range other {
		m[i] &^= word
	}
}

// Or adds the bits of other, which may be nil.
func (m Bitmap) Or(other Bitmap) {
	for i, word := range other {
		m[i] |= word
	}
}

// Count is the number of ones.
func (m Bitmap) Count() (n int) {
	for _, word := range m {
		n += bits.OnesCount64(word)
	}
	return n
}

// Any reports whether there is a one.
func (m Bitmap) Any() bool {
	for _, word := range m {
		if word != 0 {
			return true
		}
	}
	return false
}

// Ones iterates over the positions of the ones.
func (m Bitmap) Ones(yield func(int) bool) {
	for i, word := range m {
		for ; word != 0; word &= word - 1 {
			if !yield(i<<6 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// Bit is 1 for true and 0 for false, without a branch.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Overlaps reports whether m, which may be nil, and other have a one in common.
func (m Bitmap) Overlaps(other Bitmap) bool {
	for i, word := range m {
		if word&other[i] != 0 {
			return true
		}
	}
	return false
}

// Copy returns a copy of src in m's memory.
func (m Bitmap) Copy(src Bitmap) Bitmap { return append(m[:0], src...) }

// Spread sets bit rows[i] for each one at i in packed.
func (m Bitmap) Spread(packed Bitmap, rows []uint32) {
	for i := range packed.Ones {
		m.Set(int(rows[i]))
	}
}

// Keep clears the i-th one of m wherever bit i of packed is zero.
func (m Bitmap) Keep(packed Bitmap) { simd.Deposit(m, packed) }

// Slice returns bits [from, from+n) of src in m's memory.
func (m Bitmap) Slice(src Bitmap, from, n int) Bitmap {
	m = Sized(m, Words(n))
	src, shift := src[from>>6:], from&63
	if shift == 0 {
		copy(m, src[:len(m)])
	}
	for i := 0; shift != 0 && i < len(m); i++ {
		word := src[i] >> shift
		if i+1 < len(src) {
			word |= src[i+1] << (64 - shift)
		}
		m[i] = word
	}
	m.trim(n)
	return m
}
