package arith

import (
	"math"

	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/vector"
)

var (
	errOverflow  = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
	errUnderflow = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow")
)

func floatKernel(op operation, single bool) fn.Kernel {
	return func(out *vector.Vector, args []*vector.Vector, n int) error {
		result, a, b := out.ResetFloats(n), vector.Data[float64](args[0])[:n], vector.Data[float64](args[1])[:n]
		switch op {
		case add:
			for i := range result {
				result[i] = a[i] + b[i]
			}
		case subtract:
			for i := range result {
				result[i] = a[i] - b[i]
			}
		case multiply:
			for i := range result {
				result[i] = a[i] * b[i]
			}
		}
		if single {
			for i, x := range result {
				result[i] = float64(float32(x))
			}
		}
		for i, x := range result {
			// One comparison passes everything but zeros, infinities and NaN.
			const infinity = 0x7ff << 53
			if math.Float64bits(x)<<1-1 < infinity-1 || args[0].IsNull(i) || args[1].IsNull(i) {
				continue
			}
			if overflowed(x, a[i], b[i]) {
				return errOverflow
			}
			if op == multiply && x == 0 && a[i] != 0 && b[i] != 0 {
				return errUnderflow
			}
		}
		return nil
	}
}

func overflowed(result, a, b float64) bool {
	return math.IsInf(result, 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0)
}
