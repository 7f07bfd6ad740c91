package types

import (
	"cmp"
	"strings"
)

// Compare orders two values that are not NULL as their class does. NaN is greatest.
func (v Value) Compare(class Class, w Value) int {
	switch class {
	case ClassFloat:
		return cmp.Compare(-w.Float, -v.Float) // cmp makes NaN least
	case ClassWide:
		return v.Wide.Cmp(w.Wide)
	case ClassBytes:
		return strings.Compare(v.Str, w.Str)
	case ClassNumeric:
		return v.Decimal().Cmp(w.Decimal())
	}
	return cmp.Compare(v.Int, w.Int)
}
