package temporal

import (
	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

func init() {
	const doc = "Truncates to a unit, such as hour or month."
	def.Scalar("date_trunc(text, timestamp) timestamp", doc, def.NewKernel(truncateTimestamps))
	def.Scalar("date_trunc(text, timestamptz) timestamptz stable", doc, def.NewKernel(truncateTimestamps))
	def.Scalar("date_trunc(text, timestamptz, text) timestamptz", doc, def.Bind(func(site fn.Site) def.Body {
		unitOf, zoneOf := truncationUnit(site.Result), ZoneArgument(site, 2)
		return def.Rows(func(r *def.Row) (int64, error) {
			if datetime.IsInf(r.Int(1)) {
				return r.Int(1), nil
			}
			z, err := zoneOf(r)
			if err != nil {
				return 0, err
			}
			unit, err := unitOf(r.Str(0))
			if err != nil {
				return 0, err
			}
			return truncate(z, unit, r.Int(1))
		})
	}))
	def.Scalar("date_trunc(text, interval) interval", doc, def.Bind(func(site fn.Site) def.Body {
		unitOf := truncationUnit(site.Result)
		return def.Try2(func(name string, v interval) (interval, error) {
			if v.Inf() != 0 {
				return v, nil
			}
			unit, err := unitOf(name)
			if err != nil {
				return v, err
			}
			return truncateInterval(unit, v), nil
		})
	}))
	def.Scalar("date_bin(interval, T, T) T for timestamp timestamptz", "Rounds down to a multiple of a stride from an origin.", def.Rows(bin))
}

func truncationUnit(t types.Type) func(string) (datetime.Unit, error) {
	return def.Memo(func(name string) (datetime.Unit, error) {
		switch unit := datetime.UnitNamed(name); {
		case unit == datetime.NoUnit || unit > datetime.UnitTimezoneMinute:
			return unit, unitNotRecognized(name, t)
		case unit > datetime.UnitMillennium:
			return unit, unitNotSupported(name, t)
		case unit == datetime.UnitWeek && t.Is(types.Interval):
			return unit, unitNotSupported(name, t).WithDetail("Months usually have fractional weeks.")
		default:
			return unit, nil
		}
	})
}

func truncateTimestamps(site fn.Site) fn.Kernel {
	z, unitOf := zoneFor(site.Result, site.Env), truncationUnit(site.Result)
	return func(out *vector.Vector, args []*vector.Vector, n int) (err error) {
		results, unit := out.ResetInts(n), datetime.NoUnit
		for i, ts := range ints(args[1]) {
			if results[i] = ts; datetime.IsInf(ts) {
				continue
			}
			if unit == datetime.NoUnit || !args[0].Const {
				if unit, err = unitOf(args[0].Str(i)); err != nil {
					return err
				}
			}
			if results[i], err = truncate(z, unit, ts); err != nil {
				return err
			}
		}
		out.Measure()
		return nil
	}
}

func truncate(z *zone, unit datetime.Unit, ts int64) (int64, error) {
	date, clock := datetime.Split(z.Local(ts))
	switch {
	case unit < datetime.UnitDay:
		return ts - clock%unit.Micros(), nil
	case unit > datetime.UnitDay:
		date = unit.TruncDate(date)
	}
	return z.Join(date, 0)
}

func truncateInterval(unit datetime.Unit, v interval) interval {
	switch {
	case unit < datetime.UnitDay:
		v.Micros -= v.Micros % unit.Micros()
	case unit == datetime.UnitDay:
		v.Micros = 0
	default:
		v = interval{Months: v.Months - v.Months%int32(unit.Months())}
	}
	return v
}

func bin(r *def.Row) (int64, error) {
	stride, ts, origin := r.Interval(0), r.Int(1), r.Int(2)
	invalid := func(code pgerr.Code, message string) (int64, error) { return 0, pgerr.New(code, "%s", message) }
	step, fits := stride.Span().Int64()
	distance := ts - origin
	switch {
	case datetime.IsInf(ts):
		return ts, nil
	case datetime.IsInf(origin):
		return invalid(pgerr.DatetimeFieldOverflow, "origin out of range")
	case stride.Inf() != 0:
		return invalid(pgerr.DatetimeFieldOverflow, "timestamps cannot be binned into infinite intervals")
	case stride.Months != 0:
		return invalid(pgerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case !fits:
		return 0, datetime.ErrIntervalRange
	case step <= 0:
		return invalid(pgerr.DatetimeFieldOverflow, "stride must be greater than zero")
	case (ts^origin)&(ts^distance) < 0:
		return 0, datetime.ErrIntervalRange
	}
	excess := distance % step
	if excess < 0 {
		excess += step
	}
	return datetime.Shift(ts, -excess)
}
