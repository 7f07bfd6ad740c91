package temporal

import (
	"slices"

	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// maxTableDays keeps a dayTable within the processor's first cache.
const maxTableDays = 1 << 14

// dayTable holds a field for each day of a range. A column of dates spans few
// days for its rows, and looking one up is several times faster than the calendar.
type dayTable struct {
	field  *field[int64]
	first  int64
	values []int16
	lo, hi int64
	missed int // rows that went without the table
}

// covers reports whether the table serves a batch. It grows once it would have saved its cost.
func (t *dayTable) covers(f *field[int64], dates *vector.Vector) bool {
	if f != t.field {
		*t = dayTable{field: f}
	}
	last := t.first + int64(len(t.values)) - 1
	if within(dates, t.first, last) {
		return true
	}
	from, to := dates.Bounds()
	if t.values != nil {
		from, to = min(from, t.first), max(to, last)
	}
	t.missed += dates.Len()
	if to-from >= min(maxTableDays, int64(t.missed)) || from < datetime.MinDate || to >= datetime.EndTimestamp/datetime.Day {
		return false
	}
	t.missed = 0
	values := make([]int16, to-from+1)
	for i := range values {
		value := f.scaled(from + int64(i))
		if values[i] = int16(value); int64(values[i]) != value {
			return false
		}
	}
	t.first, t.values, t.lo, t.hi = from, values, int64(slices.Min(values)), int64(slices.Max(values))
	return true
}

func (t *dayTable) lookUp(out, dates *vector.Vector, class types.Class) {
	if class == types.ClassFloat {
		lookUpAny(out.ResetFloats(dates.Len()), dates, t)
		return
	}
	out.Reset(vector.Int16, dates.Len())
	lookUpAny(vector.Data[int16](out), dates, t)
	out.Min, out.Max = t.lo, t.hi
}

func lookUpAny[R int16 | float64](out []R, dates *vector.Vector, t *dayTable) {
	switch dates.Layout {
	case vector.Int8:
		lookUp(out, vector.Data[int8](dates), t.values, t.first)
	case vector.Int16:
		lookUp(out, vector.Data[int16](dates), t.values, t.first)
	case vector.Int32:
		lookUp(out, vector.Data[int32](dates), t.values, t.first)
	default:
		lookUp(out, vector.Data[int64](dates), t.values, t.first)
	}
}

func lookUp[R int16 | float64, T vector.Integer](out []R, dates []T, values []int16, first int64) {
	out = out[:len(dates)]
	for i, date := range dates {
		out[i] = R(values[int64(date)-first])
	}
}
