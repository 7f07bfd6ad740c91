package codec

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// shortLimit is above the numbers whose digits fit in a word.
const shortLimit = 1e8

// appendShort prints x, which is less than shortLimit in size, with its last scale digits after a point.
// It has no branch on the number of digits, which a processor could not predict. The scale is below 8.
func appendShort(dst []byte, x int64, scale uint) []byte {
	if x < 0 {
		dst, x = append(dst, '-'), -x
	}
	// Halve the digits three times, the first of them in the lowest byte.
	high := uint64(x) / 10000
	word := high | (uint64(x)-high*10000)<<32
	high = word * 10486 >> 20 & 0x7f0000007f
	word = high | (word-high*100)<<16
	high = word * 103 >> 10 & 0x000f000f000f000f
	word = high | (word-high*10)<<8
	zeros := uint(bits.TrailingZeros64(word|1<<(56-8*scale))) / 8
	word |= 0x3030303030303030

	at := len(dst)
	dst = slices.Grow(dst, 24)
	room := dst[at : at+24]
	binary.LittleEndian.PutUint64(room, word>>(8*zeros))
	whole := 8 - zeros - scale
	if scale == 0 {
		return dst[:at+int(whole)]
	}
	room[whole] = '.'
	binary.LittleEndian.PutUint64(room[whole+1:], word>>(64-8*scale))
	return dst[:at+int(whole+1+scale)]
}
