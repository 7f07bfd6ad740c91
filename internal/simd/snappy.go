package simd

import (
	"encoding/binary"

	"github.com/klauspost/compress/snappy"
)

// snappyTags describes the element that each tag byte begins:
//
//	| length (8) | - (8) | mask of the next two bytes (16) | the rest of the offset (32) |
//
// A short literal gets an offset that passes the checks on copies, and what
// the assembly leaves to Go one that fails them.
var snappyTags = func() (tags [256]uint64) {
	for tag := range uint64(len(tags)) {
		switch length := tag>>2 + 1; {
		case tag&3 == 1:
			tags[tag] = tag>>2&7 + 4 | 0xff<<16 | tag>>5<<40
		case tag&3 == 2:
			tags[tag] = length | 0xffff<<16
		case tag&3 == 0 && length <= 60:
			tags[tag] = length | length<<32
		default:
			tags[tag] = 1
		}
	}
	return tags
}()

// Unsnappy decompresses a Snappy block that must fill dst exactly. On
// Parquet's pages, whose elements are short and irregular, its assembly is
// faster than the library, which is its twin.
func Unsnappy(dst, src []byte) error {
	size, s := binary.Uvarint(src)
	if s <= 0 || size != uint64(len(dst)) {
		return snappy.ErrCorrupt
	}
	if Active() < AVX2 {
		_, err := snappy.Decode(dst, src)
		return err
	}
	d := 0
	for s < len(src) {
		d, s = snappyShortAVX2(dst, src, &snappyTags, d, s)
		var ok bool
		if d, s, ok = snappyElement(dst, src, d, s); !ok {
			return snappy.ErrCorrupt
		}
	}
	if d != len(dst) {
		return snappy.ErrCorrupt
	}
	return nil
}

// snappyElement decodes one element of any kind.
func snappyElement(dst, src []byte, d, s int) (_, _ int, ok bool) {
	tag := int(src[s])
	length, extra := tag>>2+1, [4]int{max(tag>>2-59, 0), 1, 2, 4}[tag&3]
	if s += 1 + extra; s > len(src) {
		return 0, 0, false
	}
	number := 0
	for i, b := range src[s-extra : s] {
		number |= int(b) << (8 * i)
	}
	switch {
	case tag&3 == 0 && extra > 0:
		length = number + 1
	case tag&3 == 1:
		length, number = tag>>2&7+4, number|tag>>5<<8
	}
	switch {
	case length > len(dst)-d:
		return 0, 0, false
	case tag&3 == 0:
		return d + length, s + length, copy(dst[d:d+length], src[s:]) == length
	case number == 0 || number > d:
		return 0, 0, false
	}
	// Each round copies all that the rounds before it repeated.
	for from, end := d-number, d+length; d < end; {
		d += copy(dst[d:end], dst[from:d])
	}
	return d, s, true
}
