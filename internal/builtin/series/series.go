// Package series declares generate_series. A series may be endless, so its
// rows are produced only as they are asked for.
package series

import (
	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/builtin/temporal"
	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

func init() {
	const doc = "The values from a start to an end, by a step of 1 or the one given."
	for _, args := range []string{"T, T", "T, T, T"} {
		def.Generator("generate_series("+args+") T for int4 int8", doc, func(site fn.Site) fn.Generator {
			return newGenerator(site, new(integers))
		})
		def.Generator("generate_series("+args+") T for numeric", doc, func(site fn.Site) fn.Generator {
			return newGenerator(site, new(numerics))
		})
	}
	times := func(site fn.Site) fn.Generator {
		return newGenerator(site, &timestamps{zoneOf: temporal.ZoneArgument(site, 3)})
	}
	def.Generator("generate_series(timestamp, timestamp, interval) timestamp", doc, times)
	def.Generator("generate_series(timestamptz, timestamptz, interval) timestamptz stable", doc, times)
	def.Generator("generate_series(timestamptz, timestamptz, interval, text) timestamptz", doc, times)
}

// sequence is the series of one input row.
type sequence[T any] interface {
	Start(r *def.Row) error
	// Fill writes the next values and returns how many. Fewer than fit means that it has ended.
	Fill(values []T) (int, error)
}

type generator[T def.Value] struct {
	sequence sequence[T]
	row      *def.Row
	args     []*vector.Vector
	next, n  int
	running  bool
	values   []T
	parents  []uint32
	result   def.Result[T]
}

func newGenerator[T def.Value](site fn.Site, s sequence[T]) fn.Generator {
	return &generator[T]{sequence: s, row: def.NewRow(site)}
}

func (g *generator[T]) Start(args []*vector.Vector, n int) error {
	g.args, g.next, g.n, g.running = args, 0, n, false
	return nil
}

func (g *generator[T]) Next(out []*vector.Vector, limit int) ([]uint32, error) {
	g.values, g.parents = vector.Sized(g.values, limit), vector.Sized(g.parents, limit)
	filled := 0
	for filled < limit && (g.running || g.next < g.n) {
		if !g.running {
			g.row.Seek(g.args, g.next)
			if g.next++; g.row.AnyNull() {
				continue
			}
			if err := g.sequence.Start(g.row); err != nil {
				return nil, err
			}
		}
		n, err := g.sequence.Fill(g.values[filled:])
		if err != nil {
			return nil, err
		}
		for parents, i := g.parents[filled:filled+n], 0; i < len(parents); i++ {
			parents[i] = uint32(g.next - 1)
		}
		filled += n
		g.running = filled == limit
	}
	copy(g.result.Begin(out[0], filled), g.values)
	g.result.End(out[0])
	return g.parents[:filled], nil
}

func invalid(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

var errZeroStep = invalid("step size cannot equal zero")

type integers struct {
	value, step int64
	more        uint64 // how many follow value
	ended       bool
}

func (s *integers) Start(r *def.Row) error {
	from, to, step := r.Int(0), r.Int(1), r.IntOr(2, 1)
	switch {
	case step > 0:
		*s = integers{from, step, uint64(to-from) / uint64(step), to < from}
	case step < 0:
		*s = integers{from, step, uint64(from-to) / -uint64(step), to > from}
	default:
		return errZeroStep
	}
	return nil
}

func (s *integers) Fill(values []int64) (int, error) {
	if s.ended {
		return 0, nil
	}
	if s.ended = s.more < uint64(len(values)); s.ended {
		values = values[:s.more+1]
	}
	value, step := s.value, s.step
	for i := range values {
		values[i], value = value, value+step
	}
	s.value, s.more = value, s.more-uint64(len(values))
	return len(values), nil
}

type numerics struct{ value, end, step decimal.Decimal }

func (s *numerics) Start(r *def.Row) error {
	*s = numerics{r.Decimal(0), r.Decimal(1), decimal.New(1, 0)}
	if r.Len() > 2 {
		s.step = r.Decimal(2)
	}
	for i, d := range []decimal.Decimal{s.value, s.end, s.step} {
		switch what := [...]string{"start value", "stop value", "step size"}[i]; {
		case d.IsInf():
			return invalid("%s cannot be infinity", what)
		case d.Form() == decimal.NaN:
			return invalid("%s cannot be NaN", what)
		}
	}
	if s.step.IsZero() {
		return errZeroStep
	}
	return nil
}

func (s *numerics) Fill(values []decimal.Decimal) (n int, err error) {
	for ; err == nil && n < len(values) && s.value.Cmp(s.end) != s.step.Sign(); n++ {
		values[n] = s.value
		s.value, err = s.value.Add(s.step)
	}
	return n, err
}

type timestamps struct {
	zoneOf     func(*def.Row) (*datetime.Zone, error)
	zone       *datetime.Zone
	value, end int64
	step       datetime.Interval
}

func (s *timestamps) Start(r *def.Row) (err error) {
	s.value, s.end, s.step, s.zone = r.Int(0), r.Int(1), r.Interval(2), datetime.UTC
	switch {
	case s.step.Sign() == 0:
		return errZeroStep
	case s.step.Inf() != 0:
		return invalid("step size cannot be infinite")
	case r.Result.Is(types.Timestamptz):
		s.zone, err = s.zoneOf(r)
	}
	return err
}

func (s *timestamps) Fill(values []int64) (n int, err error) {
	for rising := s.step.Sign() > 0; err == nil && n < len(values) && (s.value == s.end || s.value < s.end == rising); n++ {
		values[n] = s.value
		s.value, err = s.zone.Add(s.value, s.step)
	}
	return n, err
}
