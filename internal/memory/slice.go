package memory

import "unsafe"

// advisedSize is the least allocation that asks for huge pages.
const advisedSize = 4 << 10

// Slice returns n zeroed elements, on huge pages where the system grants them:
// rows and tables then cost few page faults and TLB misses.
func Slice[T any](n int) []T {
	s := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(s[0]); size >= advisedSize {
		adviseHuge(uintptr(unsafe.Pointer(&s[0])), size)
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
