package vector

import (
	"slices"

	"github.com/ursusd/ursusd/internal/decimal"
)

// SetQuotients resets v to the numerics x/y, given as scaled integers, and reports whether they were simple enough.
func (v *Vector) SetQuotients(x, y []int64, xScale, yScale uint8) bool {
	quotients := v.ResetWide(len(x))
	scale, ok := decimal.DivMany(quotients, v.ResetShown(), x, y, int(xScale), int(yScale))
	if v.Scale = uint8(scale); ok {
		if slices.Min(v.Shown) == v.Scale {
			v.Shown = nil
		}
		v.Shrink()
	}
	return ok
}
