package simd

import (
	"slices"
	"unsafe"
)

// Add sets dst[i] to a[i]+b[i], wrapping.
func Add[T Integer](dst, a, b []T) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i := active.Load().add[lane[T]()].run(address(dst), address(a), address(b), len(a), 0, 0); i < len(a); i++ {
		dst[i] = a[i] + b[i]
	}
}

// Sub sets dst[i] to a[i]-b[i], wrapping.
func Sub[T Integer](dst, a, b []T) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i := active.Load().sub[lane[T]()].run(address(dst), address(a), address(b), len(a), 0, 0); i < len(a); i++ {
		dst[i] = a[i] - b[i]
	}
}

// Mul sets dst[i] to a[i]*b[i], wrapping.
func Mul[T Integer](dst, a, b []T) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i := active.Load().mul[lane[T]()].run(address(dst), address(a), address(b), len(a), 0, 0); i < len(a); i++ {
		dst[i] = a[i] * b[i]
	}
}

// Offset sets dst[i] to src[i]+by, wrapping.
func Offset(dst, src []uint32, by int) {
	dst = dst[:len(src)]
	for i := active.Load().offset.run(address(dst), address(src), nil, len(src), int64(by), 0); i < len(src); i++ {
		dst[i] = src[i] + uint32(by)
	}
}

// AddFloats sets dst[i] to a[i]+b[i].
func AddFloats(dst, a, b []float64) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i := active.Load().addFloats.run(address(dst), address(a), address(b), len(a), 0, 0); i < len(a); i++ {
		dst[i] = a[i] + b[i]
	}
}

// SubFloats sets dst[i] to a[i]-b[i].
func SubFloats(dst, a, b []float64) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i := active.Load().subFloats.run(address(dst), address(a), address(b), len(a), 0, 0); i < len(a); i++ {
		dst[i] = a[i] - b[i]
	}
}

// MulFloats sets dst[i] to a[i]*b[i].
func MulFloats(dst, a, b []float64) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i := active.Load().mulFloats.run(address(dst), address(a), address(b), len(a), 0, 0); i < len(a); i++ {
		dst[i] = a[i] * b[i]
	}
}

// Pack adds (src[i]-low)*stride to dst[i], wrapping.
func Pack[T Integer](dst []uint64, src []T, low int64, stride uint64) {
	dst = dst[:len(src)]
	for i := active.Load().pack[lane[T]()].run(address(dst), address(src), nil, len(src), low, int64(stride)); i < len(src); i++ {
		dst[i] += uint64(int64(src[i])-low) * stride
	}
}

const mixFactor = 0x5851f42d4c957f2d

// MixOne hashes x. It is a bijection whose high bits are the best.
func MixOne(x uint64) uint64 {
	x *= mixFactor
	return (x ^ x>>32) * mixFactor
}

// Mix sets dst[i] to MixOne(src[i]).
func Mix(dst, src []uint64) {
	dst = dst[:len(src)]
	for i := active.Load().mix.run(address(dst), address(src), nil, len(src), mixFactor, 0); i < len(src); i++ {
		dst[i] = MixOne(src[i])
	}
}

// registers receives the partial results of a reduction.
type registers [4][8]int64

// address hides r from escape analysis, which cannot see that kernels keep no pointer.
func (r *registers) address() *byte {
	hidden := uintptr(unsafe.Pointer(r))
	return *(**byte)(unsafe.Pointer(&hidden))
}

func (r *registers) sum(i int) (total int64) {
	for _, x := range r[i] {
		total += x
	}
	return total
}

// MinMax returns the extremes of src, which is not empty.
func MinMax[T Integer](src []T) (lo, hi int64) {
	var partial registers
	least, most := src[0], src[0]
	done := active.Load().minMax[lane[T]()].run(partial.address(), address(src), nil, len(src), 0, 0)
	if done > 0 {
		least, most = slices.Min(Cast[T](partial[0][:])), slices.Max(Cast[T](partial[1][:]))
	}
	for _, x := range src[done:] {
		least, most = min(least, x), max(most, x)
	}
	return int64(least), int64(most)
}

// Sum adds up src, wrapping.
func Sum[T Integer](src []T) int64 {
	var partial registers
	done := active.Load().sum[lane[T]()].run(partial.address(), address(src), nil, len(src), 0, 0)
	total := partial.sum(0)
	for _, x := range src[done:] {
		total += int64(x)
	}
	return total
}

// fewGroups is the most groups for which masked additions beat scattered ones.
const fewGroups = 8

// SumGroups adds src[i] to totals[groups[i]], wrapping.
func SumGroups[T Integer](totals []int64, src []T, groups []uint32) {
	groups = groups[:len(src)]
	if len(totals) == 1 {
		totals[0] += Sum(src)
		return
	}
	done := 0
	if len(totals) <= fewGroups {
		for first := 0; first < len(totals); first += 4 {
			var partial registers
			done = active.Load().sumFour[lane[T]()].run(partial.address(), address(src), address(groups), len(src), int64(first), 0)
			for g := first; g < min(first+4, len(totals)); g++ {
				totals[g] += partial.sum(g - first)
			}
		}
	}
	groups = groups[done:]
	for i, x := range src[done:] {
		totals[groups[i]] += int64(x)
	}
}

// CountGroups adds 1 to counts[groups[i]].
func CountGroups(counts []int64, groups []uint32) {
	if len(counts) == 1 {
		counts[0] += int64(len(groups))
		return
	}
	if k := active.Load().between[lane[int32]()]; k != nil && len(counts) <= fewGroups {
		var partial registers
		mask := Cast[uint64](unsafe.Slice(&partial[0][0], 32))
		for len(groups) >= Block {
			n := min(len(groups)/Block, len(mask))
			for g := range counts {
				k(partial.address(), address(groups), nil, n, int64(g), 1)
				counts[g] += int64(ones(mask[:n]))
			}
			groups = groups[n*Block:]
		}
	}
	for _, g := range groups {
		counts[g]++
	}
}
