package memory

import "unsafe"

// hugePage is the size of a transparent huge page.
const hugePage = 2 << 20

// Slice returns n zeroed elements, on huge pages where the system grants them:
// a large table then costs few page faults and TLB misses.
func Slice[T any](n int) []T {
	s := make([]T, n)
	if size := n * int(unsafe.Sizeof(s[0])); size >= hugePage {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size))
	}
	return s
}

// Extend returns s with at least n elements, the new ones zero. s must never have been shortened.
func Extend[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:max(n, len(s))]
	}
	grown := Slice[T](max(n, 2*cap(s)))[:n]
	copy(grown, s)
	return grown
}
