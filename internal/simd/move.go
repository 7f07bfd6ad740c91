package simd

import (
	"math/bits"
	"unsafe"
)

// Gather sets dst[i] to src[index[i]].
func Gather[T any, I uint8 | uint16 | uint32](dst, src []T, index []I) {
	dst = dst[:len(index)]
	for unsafe.Sizeof(index[0]) == 4 && len(index) >= Window && Outgrows(src) {
		Prefetch(src, Cast[uint32](index[:Window]))
		gather(dst, src, index[:Window])
		dst, index = dst[Window:], index[Window:]
	}
	gather(dst, src, index)
}

func gather[T any, I uint8 | uint16 | uint32](dst, src []T, index []I) {
	for len(index) >= 4 && len(dst) >= 4 {
		dst[0], dst[1], dst[2], dst[3] = src[index[0]], src[index[1]], src[index[2]], src[index[3]]
		dst, index = dst[4:], index[4:]
	}
	for i, at := range index {
		dst[i] = src[at]
	}
}

// Window is how many elements to Prefetch at a time. With more, the first pages' addresses would have left the TLB when they are used.
const Window = 256

// cachedBytes is about how large a table the processor keeps at hand.
const cachedBytes = 4 << 20

// Outgrows reports whether reading a table at random mostly waits for memory.
func Outgrows[T any](table []T) bool {
	return uintptr(len(table))*unsafe.Sizeof(table[0]) > cachedBytes
}

// Prefetch starts to load the listed elements of a table that Outgrows the cache, unless they seem to lie together.
func Prefetch[T any](table []T, index []uint32) {
	const near = 1 << 14
	if n := len(index); n >= Block && Outgrows(table) && (index[n/2]-index[0]+near > 2*near || index[n-1]-index[0]+near > 2*near) {
		active.Load().prefetch.run(nil, address(index), address(table), n, int64(unsafe.Sizeof(table[0])), 0)
	}
}

// PrefetchStrings starts to load the bytes of those of Arrow's string views that point into heaps.
func PrefetchStrings[View ~struct{ Head, Tail uint64 }](views []View, heaps [][]byte) {
	active.Load().prefetchStrings.run(nil, address(views), address(heaps), len(views), 0, 0)
}

// Fill sets every element of dst to value.
func Fill[T any](dst []T, value T) {
	for i := range min(len(dst), Block/2) {
		dst[i] = value
	}
	for done := Block / 2; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}

// Lookup sets dst[i] to table[index[i]]. It is fastest for tiny tables.
func Lookup[I Integer](dst, table []uint32, index []I) {
	dst = dst[:len(index)]
	done := 0
	if k := active.Load(); 4*len(table) <= k.registerBytes() {
		var padded registers
		copy(Cast[uint32](padded[0][:]), table)
		done = k.lookup[lane[I]()].run(address(dst), address(index), padded.address(), len(index), 0, 0)
	}
	dst = dst[done:]
	for i, at := range index[done:] {
		dst[i] = table[at]
	}
}

// Convert copies src to dst, whose lanes must hold the values.
func Convert[D, S Integer](dst []D, src []S) {
	dst = dst[:len(src)]
	done := active.Load().convert[lane[S]()][lane[D]()].run(address(dst), address(src), nil, len(src), 0, 0)
	dst = dst[done:]
	for i, x := range src[done:] {
		dst[i] = D(x)
	}
}

// Compresses reports whether Compress has assembly for lanes of this many bytes.
func Compresses(width int) bool {
	return width <= 8 && active.Load().compress[bits.TrailingZeros(uint(width))] != nil
}

// Compress copies the rows of src whose bit is set to the front of dst, which
// needs room for them and a Block more. It may be src itself.
func Compress[T Integer](dst, src []T, mask []uint64) {
	whole := mask[:len(src)/Block]
	n := ones(whole)
	_ = dst[n+Block-1]
	done := active.Load().compress[lane[T]()].run(address(dst), address(src), address(mask), len(src), 0, 0)
	if done == 0 {
		n = 0
	}
	for w := done / Block; w < len(mask); w++ {
		for word := mask[w]; word != 0; word &= word - 1 {
			dst[n] = src[w*Block+bits.TrailingZeros64(word)]
			n++
		}
	}
}

// Expand moves the first packed slots, at least one, to the places that gaps does not mark. A gap gets the first slot's value.
func Expand[T any](slots []T, packed int, gaps []uint64) {
	whole := 0
	k := active.Load().expand[lane[T]()]
	if k != nil && unsafe.Sizeof(slots[0]) <= 8 {
		whole = len(slots) / Block * Block
	}
	for i := len(slots) - 1; i >= whole; i-- {
		isGap := gaps[i>>6] >> (i & 63) & 1
		packed -= int(1 - isGap)
		slots[i] = slots[packed&int(isGap-1)]
	}
	if whole > 0 {
		_ = slots[packed-whole+ones(gaps[:whole/Block])] // the assembly trusts the count
		var filler int64
		copy(Cast[byte](unsafe.Slice(&filler, 1)), Cast[byte](slots[:1]))
		k.run(address(slots), address(slots), address(gaps), whole, filler, int64(packed))
	}
}

// Positions returns base plus the position of each set bit, in dst's memory if it has room.
func Positions(dst []uint32, mask []uint64, base uint32) []uint32 {
	count := ones(mask)
	if cap(dst) < count+Block {
		dst = make([]uint32, count+count/4+Block)
	}
	dst = dst[:count+Block]
	// Assembly costs the same for any number of bits, and the loop wins when there are very few.
	if k := active.Load(); k.positions != nil && count > len(mask)/4 {
		if k.fewPositions != nil && count < 3*len(mask) {
			k.fewPositions(address(dst), nil, address(mask), len(mask), int64(base), 0)
			return dst[:count]
		}
		for i := range 16 {
			dst[i] = base + uint32(i)
		}
		k.positions(address(dst), address(dst), address(mask), len(mask), 0, 0)
		return dst[:count]
	}
	n := 0
	for w, word := range mask {
		for ; word != 0; word &= word - 1 {
			dst[n] = base + uint32(w*Block+bits.TrailingZeros64(word))
			n++
		}
	}
	return dst[:count]
}

func ones(mask []uint64) (n int) {
	for _, word := range mask {
		n += bits.OnesCount64(word)
	}
	return n
}

// Cast views s as lanes of another type.
func Cast[D, S any](s []S) []D {
	var from S
	var to D
	return unsafe.Slice((*D)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}

// Deposit replaces the ones of mask, in order, by the bits of packed.
func Deposit(mask, packed []uint64) {
	fast, at := active.Load().deposits, 0
	for w, word := range mask {
		if word == 0 {
			continue
		}
		next := packed[at>>6] >> (at & 63)
		if at>>6+1 < len(packed) {
			next |= packed[at>>6+1] << 1 << (63 - at&63)
		}
		at += bits.OnesCount64(word)
		if fast {
			mask[w] = depositBMI2(next, word)
			continue
		}
		var kept uint64
		for ; word != 0; word, next = word&(word-1), next>>1 {
			kept |= word & -word & -(next & 1)
		}
		mask[w] = kept
	}
}
