package datetime

import (
	"math"

	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/types"
)

// Interval is a length of time in three units that do not convert exactly. It
// has the layout of a vector's 16-byte slot.
type Interval struct {
	Micros int64
	Days   int32
	Months int32
}

// daysPerMonth serves wherever months must be converted all the same.
const daysPerMonth = 30

// The infinite intervals.
var (
	IntervalInf    = Interval{math.MaxInt64, math.MaxInt32, math.MaxInt32}
	IntervalNegInf = Interval{math.MinInt64, math.MinInt32, math.MinInt32}
)

// IntervalOf unpacks a types.Value's Wide.
func IntervalOf(w decimal.Int128) Interval {
	return Interval{Micros: int64(w.Lo), Days: int32(w.Hi), Months: int32(w.Hi >> 32)}
}

// Wide is the inverse of IntervalOf.
func (v Interval) Wide() decimal.Int128 {
	return decimal.Int128{Lo: uint64(v.Micros), Hi: int64(v.Months)<<32 | int64(uint32(v.Days))}
}

// NewInterval returns a finite interval, if its parts fit.
func NewInterval(months, days, micros int64) (Interval, error) {
	v := Interval{Micros: micros, Days: int32(days), Months: int32(months)}
	if int64(v.Days) != days || int64(v.Months) != months || v.Inf() != 0 {
		return v, ErrIntervalRange
	}
	return v, nil
}

// Inf returns the sign of an infinite interval, and 0 for a finite one.
func (v Interval) Inf() int {
	switch v {
	case IntervalInf:
		return 1
	case IntervalNegInf:
		return -1
	}
	return 0
}

func infiniteInterval(sign int) Interval {
	if sign < 0 {
		return IntervalNegInf
	}
	return IntervalInf
}

// Span is the length in microseconds by which intervals are compared.
func (v Interval) Span() decimal.Int128 {
	span, _ := decimal.Mul64(int64(v.Months)*daysPerMonth+int64(v.Days), Day).Add(decimal.Widen(v.Micros))
	return span
}

// Sign returns -1, 0 or 1.
func (v Interval) Sign() int { return v.Span().Cmp(decimal.Int128{}) }

// Neg returns -v.
func (v Interval) Neg() (Interval, error) { return Interval{}.Sub(v) }

// Add returns v+w.
func (v Interval) Add(w Interval) (Interval, error) { return v.combine(w, 1) }

// Sub returns v-w.
func (v Interval) Sub(w Interval) (Interval, error) { return v.combine(w, -1) }

func (v Interval) combine(w Interval, sign int64) (Interval, error) {
	if a, b := v.Inf(), w.Inf()*int(sign); a != 0 || b != 0 {
		if a+b == 0 {
			return v, ErrIntervalRange
		}
		return infiniteInterval(a + b), nil
	}
	micros, fits := mulAdd(v.Micros, w.Micros, sign)
	if !fits {
		return v, ErrIntervalRange
	}
	return NewInterval(int64(v.Months)+sign*int64(w.Months), int64(v.Days)+sign*int64(w.Days), micros)
}

// mulAdd returns sum + x*y and whether it fits.
func mulAdd(sum, x, y int64) (int64, bool) {
	wide, _ := decimal.Mul64(x, y).Add(decimal.Widen(sum))
	return wide.Int64()
}

// Mul returns v*factor.
func (v Interval) Mul(factor float64) (Interval, error) {
	if v.Inf() != 0 || math.IsInf(factor, 0) {
		return infiniteProduct(v, factor)
	}
	return v.scale(func(x float64) float64 { return float64(x * factor) })
}

// Div returns v/divisor.
func (v Interval) Div(divisor float64) (Interval, error) {
	switch {
	case divisor == 0:
		return v, decimal.ErrDivisionByZero
	case v.Inf() != 0 && math.IsInf(divisor, 0):
		return v, ErrIntervalRange
	case v.Inf() != 0:
		return infiniteProduct(v, divisor)
	}
	return v.scale(func(x float64) float64 { return x / divisor })
}

func infiniteProduct(v Interval, factor float64) (Interval, error) {
	switch product := float64(v.Sign()) * factor; {
	case product > 0:
		return IntervalInf, nil
	case product < 0:
		return IntervalNegInf, nil
	}
	return v, ErrIntervalRange
}

// scale applies f to each part. Fractions of months spill into days, and those of days into time.
func (v Interval) scale(f func(float64) float64) (Interval, error) {
	const secondsPerDay = Day / Second
	snap := func(x float64) float64 { return math.RoundToEven(x*Second) / Second }
	months, monthFraction := math.Modf(f(float64(v.Months)))
	days, dayFraction := math.Modf(f(float64(v.Days)))
	extraDays := snap(monthFraction * daysPerMonth)
	seconds := snap((dayFraction + extraDays - math.Trunc(extraDays)) * secondsPerDay)
	carry := math.Trunc(seconds / secondsPerDay)
	micros := math.RoundToEven(f(float64(v.Micros)) + float64((seconds-carry*secondsPerDay)*Second))
	if !fitsInt64(months) || !fitsInt64(days) || !fitsInt64(micros) {
		return v, ErrIntervalRange
	}
	return NewInterval(int64(months), int64(days+carry+math.Trunc(extraDays)), int64(micros))
}

func fitsInt64(x float64) bool { return x >= math.MinInt64 && x < math.MaxInt64 }

// JustifyHours moves whole days out of v's time.
func (v Interval) JustifyHours() (Interval, error) {
	if v.Inf() != 0 {
		return v, nil
	}
	days, micros := alignSigns(int64(v.Days)+v.Micros/Day, v.Micros%Day, Day)
	return NewInterval(int64(v.Months), days, micros)
}

// JustifyDays moves whole months out of v's days.
func (v Interval) JustifyDays() (Interval, error) {
	if v.Inf() != 0 {
		return v, nil
	}
	months, days := alignSigns(int64(v.Months)+int64(v.Days/daysPerMonth), int64(v.Days%daysPerMonth), daysPerMonth)
	return NewInterval(months, days, v.Micros)
}

// Justify does both, and gives every part the same sign.
func (v Interval) Justify() (Interval, error) {
	if v.Inf() != 0 {
		return v, nil
	}
	days, micros := alignSigns(int64(v.Months)*daysPerMonth+int64(v.Days)+v.Micros/Day, v.Micros%Day, Day)
	return NewInterval(days/daysPerMonth, days%daysPerMonth, micros)
}

// alignSigns borrows one large unit, worth ratio small ones, if their signs differ.
func alignSigns(large, small, ratio int64) (int64, int64) {
	switch {
	case large > 0 && small < 0:
		return large - 1, small + ratio
	case large < 0 && small > 0:
		return large + 1, small - ratio
	}
	return large, small
}

// Fit drops what is finer than the last field of an interval type, and rounds its seconds.
func (v Interval) Fit(t types.Type) (Interval, error) {
	if v.Inf() != 0 {
		return v, nil
	}
	switch fields, digits := t.IntervalFields(); lastField(fields) {
	case UnitYear:
		return Interval{Months: v.Months / 12 * 12}, nil
	case UnitMonth:
		return Interval{Months: v.Months}, nil
	case UnitDay:
		v.Micros = 0
	case UnitHour:
		v.Micros -= v.Micros % Hour
	case UnitMinute:
		v.Micros -= v.Micros % Minute
	default:
		rounded := RoundMicros(v.Micros, digits)
		if rounded != 0 && rounded^v.Micros < 0 {
			return v, ErrIntervalRange
		}
		v.Micros = rounded
	}
	return v, nil
}

func lastField(fields int) Unit {
	switch {
	case fields&types.IntervalSecond != 0:
		return UnitSecond
	case fields&types.IntervalMinute != 0:
		return UnitMinute
	case fields&types.IntervalHour != 0:
		return UnitHour
	case fields&types.IntervalDay != 0:
		return UnitDay
	case fields&types.IntervalMonth != 0:
		return UnitMonth
	}
	return UnitYear
}

// Timetz is a time of day with a zone offset. It has the layout of a vector's 16-byte slot.
type Timetz struct{ Micros, Offset int64 }

// TimetzOf unpacks a types.Value's Wide.
func TimetzOf(w decimal.Int128) Timetz { return Timetz{Micros: int64(w.Lo), Offset: w.Hi} }

// Wide is the inverse of TimetzOf.
func (t Timetz) Wide() decimal.Int128 { return decimal.Int128{Lo: uint64(t.Micros), Hi: t.Offset} }

// UTC is the time in UTC, which may lie outside the day.
func (t Timetz) UTC() int64 { return t.Micros - t.Offset*Second }

// Key orders times by instant, then by zone from east to west.
func (t Timetz) Key() int64 { return t.UTC()<<21 - t.Offset }
