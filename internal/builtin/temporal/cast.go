package temporal

import (
	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/vector"
)

func init() {
	def.Cast(fn.Implicit, "(date) timestamp", def.Kernel(midnights))
	def.Cast(fn.Implicit, "(date) timestamptz stable", zoned(func(z *zone) def.Body {
		return def.Try1(func(date int64) (int64, error) {
			local, err := datetime.Midnight(date)
			if err != nil {
				return 0, err
			}
			return z.FromLocal(local)
		})
	}))
	def.Cast(fn.Implicit, "(timestamp) timestamptz stable", zoned(func(z *zone) def.Body { return def.Try1(z.FromLocal) }))
	def.Cast(fn.Assignment, "(timestamptz) timestamp stable", zoned(func(z *zone) def.Body { return def.Try1(z.ToLocal) }))
	def.Cast(fn.Assignment, "(timestamp) date total", def.NewKernel(datesOf))
	def.Cast(fn.Assignment, "(timestamptz) date stable total", def.NewKernel(datesOf))
	def.Cast(fn.Assignment, "(timestamp) time total", def.Bind(clocksOf))
	def.Cast(fn.Assignment, "(timestamptz) time stable total", def.Bind(clocksOf))
	def.Cast(fn.Assignment, "(timestamptz) timetz stable total", zoned(func(z *zone) def.Body {
		return def.Try1(func(ts int64) (timetz, error) { return timetzAt(z, ts) })
	}))

	def.Cast(fn.Assignment, "(timetz) time", def.Pure1(func(t timetz) int64 { return t.Micros }))
	def.Cast(fn.Implicit, "(time) timetz stable total", def.Bind(func(site fn.Site) def.Body {
		z, today := datetime.NewZone(site.Env.Zone), datetime.DatePart(localNow(site.Env))
		return def.Pure1(func(clock int64) timetz {
			return timetz{Micros: clock, Offset: z.LocalOffset(today*datetime.Day + clock)}
		})
	}))
	def.Cast(fn.Implicit, "(time) interval", def.Pure1(func(clock int64) interval { return interval{Micros: clock} }))
	def.Cast(fn.Assignment, "(interval) time", def.Try1(func(v interval) (int64, error) {
		if v.Inf() != 0 {
			return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "cannot convert infinite interval to time")
		}
		return datetime.WrapClock(v.Micros), nil
	}))
}

func midnights(out *vector.Vector, args []*vector.Vector, n int) (err error) {
	results := out.ResetInts(n)
	for i, date := range ints(args[0]) {
		if results[i], err = datetime.Midnight(date); err != nil {
			return err
		}
	}
	out.Measure()
	return nil
}

func datesOf(site fn.Site) fn.Kernel {
	z := zoneFor(site.Args[0], site.Env)
	return func(out *vector.Vector, args []*vector.Vector, n int) error {
		results := out.ResetInts(n)
		for i, ts := range ints(args[0]) {
			if !datetime.IsInf(ts) {
				ts = z.Local(ts)
			}
			results[i] = datetime.DatePart(ts)
		}
		out.Measure()
		return nil
	}
}

func clocksOf(site fn.Site) def.Body {
	z := zoneFor(site.Args[0], site.Env)
	return def.Try1(func(ts int64) (int64, error) {
		t, err := timetzAt(z, ts)
		return t.Micros, err
	})
}

func timetzAt(z *zone, ts int64) (timetz, error) {
	if datetime.IsInf(ts) {
		return timetz{}, def.ErrNull
	}
	return timetz{Micros: datetime.WrapClock(z.Local(ts)), Offset: z.Offset(ts)}, nil
}
