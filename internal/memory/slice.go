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
