package arith

import (
	"github.com/ursusd/ursusd/internal/vector"
)

// Run implements fn.Runner.
func (c *count) Run(groups int, restarts vector.Bitmap) error {
	runningTotals(c.counts[:groups], restarts)
	return nil
}

func runningTotals(values []int64, restarts vector.Bitmap) {
	var total int64
	for g, x := range values {
		total = x + total&(int64(vector.Bit(restarts.Get(g)))-1)
		values[g] = total
	}
}

// Run implements fn.Runner.
func (s *floatSum) Run(groups int, restarts vector.Bitmap) (err error) {
	for g := 1; g < groups && err == nil; g++ {
		if !restarts.Get(g) {
			s.totals[g], err = s.plus(s.totals[g-1], s.totals[g])
		}
	}
	runningTotals(s.count.counts[:groups], restarts)
	return err
}

// Run implements fn.Runner.
func (s *exactSum) Run(groups int, restarts vector.Bitmap) error {
	// reach bounds the sum of all groups too, so this cannot overflow.
	runningTotals(s.narrow[:groups], restarts)
	if s.mean {
		runningTotals(s.count.counts[:groups], restarts)
	}
	for g := 1; g < groups; g++ {
		if restarts.Get(g) {
			continue
		}
		s.present.seen[g] = s.present.seen[g] || s.present.seen[g-1]
		if s.shown != nil {
			s.shown[g] = max(s.shown[g], s.shown[g-1])
		}
		if s.general != nil {
			if err := s.addGeneral(uint32(g), s.general[g-1]); err != nil {
				return err
			}
		}
		if s.wide != nil {
			if err := s.addWide([]uint32{uint32(g)}, s.wide[g-1:g]); err != nil {
				return err
			}
		}
	}
	return nil
}
