package temporal

import (
	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/types"
)

func init() {
	const doc = "OVERLAPS: whether two periods, each a start and an end or a length, share a moment."
	const flags = " bool stable nulls for time timestamp timestamptz"
	body := def.Bind(overlaps)
	def.Scalar("overlaps(T, T, T, T)"+flags+" timetz", doc, body)
	for _, args := range []string{"T, interval, T, interval", "T, T, T, interval", "T, interval, T, T"} {
		def.Scalar("overlaps("+args+")"+flags, doc, body)
	}
}

// period has its ends in order. If only one is known, that is its start.
type period struct {
	start, end int64
	known      int
}

func overlaps(site fn.Site) def.Body {
	add := zoneFor(site.Args[0], site.Env).Add
	if site.Args[0].Is(types.Time) {
		add = shiftTime(1)
	}
	return def.Rows(func(r *def.Row) (bool, error) {
		a, err := readPeriod(r, 0, add)
		if err != nil {
			return false, err
		}
		b, err := readPeriod(r, 2, add)
		if a.start > b.start {
			a, b = b, a
		}
		switch {
		case err != nil:
			return false, err
		case a.known == 2 && b.known > 0 && a.start < b.start && b.start < a.end:
			return true, nil
		case a.known == 2 && b.known == 2:
			return a.start == b.start, nil
		}
		return false, def.ErrNull
	})
}

func readPeriod(r *def.Row, first int, add func(int64, interval) (int64, error)) (p period, err error) {
	for arg := first; arg < first+2; arg++ {
		var moment int64
		switch t := r.Args[arg]; {
		case r.IsNull(arg) || t.Is(types.Interval) && p.known == 0:
			continue
		case t.Is(types.Interval):
			moment, err = add(p.start, r.Interval(arg))
		case t.Is(types.Timetz):
			moment = datetime.TimetzOf(r.Item(arg).Wide()).Key()
		default:
			moment = r.Int(arg)
		}
		if p.known++; p.known == 1 {
			p.start = moment
		}
		p.start, p.end = min(p.start, moment), max(p.start, moment)
	}
	return p, err
}
