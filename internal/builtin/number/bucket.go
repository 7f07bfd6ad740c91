package number

import (
	"math"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
)

func init() {
	const doc = "The number of the bucket that holds a value, among a count of equal ones between two bounds."
	def.Scalar("width_bucket(float8, float8, float8, int4) int4", doc, def.Rows(floatBucket))
	def.Scalar("width_bucket(numeric, numeric, numeric, int4) int4", doc, def.Rows(numericBucket))
}

// bucket checks the arguments, given as floats of the same kind and order, and
// calls inside if x lies between the bounds.
func bucket(x, from, to float64, count int64, inside func() (int64, error)) (int64, error) {
	invalid := func(message string) (int64, error) {
		return 0, pgerr.New(pgerr.InvalidArgumentForWidthBucketFunction, "%s", message)
	}
	if from > to {
		x, from, to = -x, -from, -to
	}
	switch {
	case count <= 0:
		return invalid("count must be greater than zero")
	case math.IsNaN(x) || math.IsNaN(from) || math.IsNaN(to):
		return invalid("operand, lower bound, and upper bound cannot be NaN")
	case math.IsInf(from, 0) || math.IsInf(to, 0):
		return invalid("lower and upper bounds must be finite")
	case from == to:
		return invalid("lower bound cannot equal upper bound")
	case x < from:
		return 0, nil
	case x < to:
		below, err := inside()
		return min(below+1, count), err
	case count == math.MaxInt32:
		return 0, outOfRange(types.Int4)
	}
	return count + 1, nil
}

func floatBucket(r *def.Row) (int64, error) {
	x, from, to, count := r.Float(0), r.Float(1), r.Float(2), r.Int(3)
	return bucket(x, from, to, count, func() (int64, error) {
		if math.IsInf(to-from, 0) {
			x, from, to = x/2, from/2, to/2
		}
		return int64(float64(count) * ((x - from) / (to - from))), nil
	})
}

func numericBucket(r *def.Row) (int64, error) {
	x, from, to, count := r.Decimal(0), r.Decimal(1), r.Decimal(2), r.Int(3)
	rank := func(d numeric) float64 {
		if d.Form() != decimal.Finite {
			return d.Float64()
		}
		return float64(d.Cmp(from) + d.Cmp(to))
	}
	return bucket(rank(x), rank(from), rank(to), count, func() (int64, error) {
		var calc decimal.Calculator
		below := calc.Do(numeric.Quo, calc.Mul(calc.Sub(x, from), decimal.New(count, 0)), calc.Sub(to, from))
		n, _ := below.Int64()
		return n, calc.Err
	})
}
