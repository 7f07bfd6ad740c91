package def

import (
	"github.com/ursusd/ursusd/internal/vector"
)

// Substrings resets out to parts of the strings of src, without copying them.
// bounds returns the range of bytes that row i keeps.
func Substrings(out, src *vector.Vector, bounds func(i int, s string) (from, to int)) {
	out.Reset(vector.Bytes, src.Len())
	out.ShareHeaps(src)
	for i := range src.Len() {
		from, to := bounds(i, src.Str(i))
		out.SetSubstring(i, src, from, to)
	}
}

// Unpadded is the body that removes trailing spaces, as every use of a character(n) does.
var Unpadded = Kernel(func(out *vector.Vector, args []*vector.Vector, _ int) error {
	Substrings(out, args[0], func(_ int, s string) (from, to int) { return 0, len(Unpad(s)) })
	return nil
})

// Unpad is Unpadded for one string.
func Unpad(s string) string {
	for s != "" && s[len(s)-1] == ' ' {
		s = s[:len(s)-1]
	}
	return s
}
