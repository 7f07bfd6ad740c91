package arith

import (
	"math"

	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// exactSum is sum or avg of integers or numerics. A group's total is the sum
// of three tiers, each made only when the one before could overflow.
type exactSum struct {
	result types.Type
	mean   bool

	scale  uint8
	narrow []int64
	// reach bounds the magnitude of everything in narrow.
	reach   uint64
	wide    []decimal.Int128
	general []decimal.Decimal
	// shown has each group's display scale, once inputs have differed in theirs.
	shown   []uint8
	started bool

	present presence
	count   count // for a mean

	skipper             nullSkipper
	state, shifted, big vector.Vector
	decimals            []decimal.Decimal
}

func (s *exactSum) Grow(groups int) {
	s.narrow = memory.Extend(s.narrow, groups)
	s.present.grow(groups)
	if s.mean {
		s.count.Grow(groups)
	}
	if s.wide != nil {
		s.wide = memory.Extend(s.wide, groups)
	}
	if s.general != nil {
		s.general = memory.Extend(s.general, groups)
	}
	if s.shown != nil {
		s.shown = memory.Extend(s.shown, groups)
	}
}

func (s *exactSum) Size() int64 {
	return int64(9*cap(s.narrow)+16*cap(s.wide)+32*cap(s.general)+cap(s.shown)) + s.count.Size()
}

func (s *exactSum) Add(groups []uint32, args []*vector.Vector) error {
	if s.mean {
		if err := s.count.Add(groups, nil); err != nil {
			return err
		}
	}
	return s.add(groups, args[0])
}

func (s *exactSum) Merge(groups []uint32, state []*vector.Vector) error {
	if s.mean {
		if err := s.count.Merge(groups, state[1:]); err != nil {
			return err
		}
	}
	return s.add(s.skipper.skip(groups, state[0]))
}

func (s *exactSum) add(groups []uint32, v *vector.Vector) error {
	if len(groups) == 0 {
		return nil
	}
	v, err := s.align(v)
	if err != nil {
		return err
	}
	s.noteShown(groups, v)
	s.present.note(groups)
	switch {
	case v.Layout == vector.Decimal:
		for i, g := range groups {
			if err := s.addGeneral(g, v.Decimal(i)); err != nil {
				return err
			}
		}
	case v.Layout.IsInt() && s.hasRoom(v):
		v.SumGroups(s.narrow, groups)
	default:
		return s.addWide(groups, vector.Data[decimal.Int128](v.As(vector.Int128, &s.big)))
	}
	return nil
}

// hasRoom reports whether no group's 64 bits can overflow on adding all of v.
func (s *exactSum) hasRoom(v *vector.Vector) bool {
	room := (math.MaxInt64 - s.reach) / uint64(v.Len())
	largest := magnitude(v, room>>20)
	if largest > room {
		return false
	}
	s.reach += largest * uint64(v.Len())
	return true
}

func (s *exactSum) addWide(groups []uint32, values []decimal.Int128) error {
	s.wide = memory.Extend(s.wide, len(s.narrow))
	for i, g := range groups {
		if total, fits := s.wide[g].Add(values[i]); fits {
			s.wide[g] = total
		} else if err := s.addGeneral(g, s.displayed(g, values[i])); err != nil {
			return err
		}
	}
	return nil
}

func (s *exactSum) addGeneral(g uint32, d decimal.Decimal) (err error) {
	s.general = memory.Extend(s.general, len(s.narrow))
	s.general[g], err = s.general[g].Add(d)
	return err
}

// displayed returns a number at the totals' scale as one at group g's.
func (s *exactSum) displayed(g uint32, x decimal.Int128) decimal.Decimal {
	d := decimal.FromInt128(x, int(s.scale))
	if s.shown != nil {
		return d.DropZeros(int(s.scale - s.shown[g]))
	}
	return d
}

// align brings the totals and v to one scale.
func (s *exactSum) align(v *vector.Vector) (*vector.Vector, error) {
	if !s.started {
		s.scale, s.started = v.Scale, true
	}
	if v.Scale != s.scale || v.Shown != nil || v.Layout == vector.Decimal {
		s.trackShown()
	}
	if v.Scale <= s.scale {
		return v.Rescaled(s.scale, &s.shifted), nil
	}
	s.wide = memory.Extend(s.wide, len(s.narrow))
	for g := range s.narrow {
		total, fits := s.wide[g].Add(decimal.Widen(s.narrow[g]))
		shifted, fitsShifted := total.Shift(int(v.Scale - s.scale))
		if !fits || !fitsShifted {
			exact, err := s.total(uint32(g))
			if err != nil {
				return nil, err
			}
			s.general = memory.Extend(s.general, len(s.narrow))
			s.general[g], shifted = exact, decimal.Int128{}
		}
		s.narrow[g], s.wide[g] = 0, shifted
	}
	s.scale, s.reach = v.Scale, 0
	return v, nil
}

func (s *exactSum) trackShown() {
	if s.shown != nil {
		return
	}
	s.shown = make([]uint8, len(s.narrow))
	for g, seen := range s.present.seen {
		s.shown[g] = s.scale * uint8(vector.Bit(seen))
	}
}

func (s *exactSum) noteShown(groups []uint32, v *vector.Vector) {
	if s.shown == nil || v.Layout == vector.Decimal {
		return
	}
	for i, g := range groups {
		if shown := shownAt(v, i); shown > s.shown[g] {
			s.shown[g] = shown
		}
	}
}

func (s *exactSum) total(g uint32) (total decimal.Decimal, err error) {
	total = s.displayed(g, decimal.Widen(s.narrow[g]))
	if s.wide != nil {
		total, err = total.Add(s.displayed(g, s.wide[g]))
	}
	if s.general != nil && err == nil {
		total, err = total.Add(s.general[g])
	}
	return total, err
}

// sums sets out to the totals, divided by the counts if mean is set.
func (s *exactSum) sums(out *vector.Vector, groups []uint32, mean bool) (err error) {
	if s.general == nil && !mean && s.gatherScaled(out, groups) {
		out.Scale = s.scale
		if s.shown != nil {
			simd.Gather(out.ResetShown(), s.shown, groups)
		}
	} else if !mean || !s.divideScaled(out, groups) {
		s.decimals = vector.Sized(s.decimals, len(groups))
		for i, g := range groups {
			s.decimals[i], err = s.total(g)
			if mean && err == nil && s.present.seen[g] {
				s.decimals[i], err = s.decimals[i].Div(decimal.New(s.count.counts[g], 0))
			}
			if err != nil {
				return err
			}
		}
		out.SetDecimals(s.decimals)
	}
	s.present.nullEmpty(out, groups)
	return nil
}

// divideScaled sets out to the means, and reports whether the totals were simple enough.
func (s *exactSum) divideScaled(out *vector.Vector, groups []uint32) bool {
	if s.wide != nil || s.general != nil || s.shown != nil {
		return false
	}
	totals, counts := s.shifted.ResetInts(len(groups)), s.big.ResetInts(len(groups))
	for i, g := range groups {
		totals[i], counts[i] = s.narrow[g], max(s.count.counts[g], 1)
	}
	return out.SetQuotients(totals, counts, s.scale, 0)
}

// gatherScaled sets out to the totals as scaled integers, and reports whether they fit.
func (s *exactSum) gatherScaled(out *vector.Vector, groups []uint32) bool {
	if s.wide == nil {
		gatherInts(out, s.narrow, groups)
		return true
	}
	totals := out.ResetWide(len(groups))
	for i, g := range groups {
		var fits bool
		if totals[i], fits = s.wide[g].Add(decimal.Widen(s.narrow[g])); !fits {
			return false
		}
	}
	out.Shrink()
	return true
}

func (s *exactSum) State(groups []uint32) []*vector.Vector {
	if err := s.sums(&s.state, groups, false); err != nil {
		panic(err) // a total of over 131,072 digits; the executor reports it as the error that it is
	}
	if s.mean {
		return append([]*vector.Vector{&s.state}, s.count.State(groups)...)
	}
	return []*vector.Vector{&s.state}
}

func (s *exactSum) Result(out *vector.Vector, groups []uint32) error {
	if err := s.sums(out, groups, s.mean); err != nil {
		return err
	}
	if s.result.IsInteger() && !out.Layout.IsInt() {
		return outOfRange(s.result)
	}
	return nil
}
