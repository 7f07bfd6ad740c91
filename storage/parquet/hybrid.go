package parquet

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"unsafe"

	"github.com/parquet-go/bitpack"

	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/internal/vector"
)

var errShortRuns = errors.New("run-length data ends early")

// hybrid reads the RLE and bit-packing hybrid, a run at a time.
type hybrid struct {
	data  []byte
	width int
}

// next returns a run of at most limit values: packed ones, or else one repeated value.
func (h *hybrid) next(limit int) (count int, packed []byte, value uint32, err error) {
	header, n := binary.Uvarint(h.data)
	if n <= 0 || header > 1<<32 {
		return 0, nil, 0, errShortRuns
	}
	h.data, count = h.data[n:], int(header>>1)
	size := (h.width + 7) / 8
	if header&1 != 0 {
		count = min(8*count, limit)
		size = (count*h.width + 7) / 8
	}
	if size > len(h.data) {
		return 0, nil, 0, errShortRuns
	}
	body := h.data[:size]
	if h.data = h.data[size:]; header&1 != 0 && h.width > 0 {
		return count, body, 0, nil
	}
	for i, b := range body {
		value |= uint32(b) << (8 * i)
	}
	return min(count, limit), nil, value, nil
}

// shortRuns decodes repeats of up to 32 values for as long as they come, which is all of some columns, and returns the rest of dst.
func (h *hybrid) shortRuns(dst []int32) []int32 {
	size, data := (h.width+7)/8, h.data
	mask := uint32(1<<(8*size) - 1)
	for len(data) > 5 && len(dst) >= 32 && data[0]&1 == 0 && data[0] <= 2*32 {
		pair := uint64(binary.LittleEndian.Uint32(data[1:])&mask) * (1<<32 + 1)
		count, out := int(data[0]>>1), (*[16]uint64)(unsafe.Pointer(&dst[0]))
		// What is written past the run's end is overwritten by the next.
		out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7] = pair, pair, pair, pair, pair, pair, pair, pair
		if count > 16 {
			out[8], out[9], out[10], out[11], out[12], out[13], out[14], out[15] = pair, pair, pair, pair, pair, pair, pair, pair
		}
		data, dst = data[1+size:], dst[count:]
	}
	h.data = data
	return dst
}

// decodeIndexes fills dst with values of the given bit width. data must have padding after it.
func decodeIndexes(dst []int32, data []byte, width int) error {
	if width > 32 {
		return errors.New("dictionary indexes are over 32 bits wide")
	}
	for h := (hybrid{data, width}); len(dst) > 0; dst = h.shortRuns(dst) {
		count, packed, value, err := h.next(len(dst))
		if err != nil {
			return err
		}
		if packed != nil {
			done := simd.Unpack(dst[:count], packed, width)
			if done < count {
				bitpack.Unpack(dst[done:count], packed[done*width/8:], uint(width))
			}
		} else {
			simd.Fill(dst[:count], int32(value))
		}
		dst = dst[count:]
	}
	return nil
}

// markZeros sets bit at+i of mask for each zero among n one-bit values, and counts them. Packed ones must have padding after them.
func markZeros(mask vector.Bitmap, at, n int, data []byte) (zeros int, err error) {
	for h, end := (hybrid{data, 1}), at+n; at < end; {
		count, packed, value, err := h.next(end - at)
		if err != nil {
			return 0, err
		}
		for i := 0; i < count && value == 0; i += 64 {
			b := ^uint64(0) >> max(0, i+64-count)
			if packed != nil {
				b &^= binary.LittleEndian.Uint64(packed[i/8 : i/8+8])
			}
			zeros += bits.OnesCount64(b)
			word, shift := (at+i)>>6, (at+i)&63
			if mask[word] |= b << shift; b>>(64-shift) != 0 {
				mask[word+1] |= b >> (64 - shift)
			}
		}
		at += count
	}
	return zeros, nil
}
