package sorting

import "slices"

// sortLarge is sort with each pass shared among the threads, until the buckets are small enough to be tasks.
func (s *sorter) sortLarge(r run) error {
	n := len(r.items)
	if n < s.large {
		return s.parallel(1, func(int) error {
			s.sort(r)
			return nil
		})
	}
	leasts, mosts := make([]uint64, partsOf(n)), make([]uint64, partsOf(n))
	for reload := false; ; reload = true {
		err := inParts(s.parallel, n, func(part, from, to int) {
			if reload {
				s.levels[r.at.level].load(r.items[from:to], r.at.offset)
			}
			leasts[part], mosts[part] = extremes(r.items[from:to])
		})
		if err != nil {
			return err
		}
		least, most := slices.Min(leasts), slices.Max(mosts)
		if least != most {
			return s.splitLarge(r, leading(least, most, wideRadix-1))
		}
		var more bool
		if r.at, more = s.deeper(r.at, least); !more {
			r.finish()
			return nil
		}
	}
}

func (s *sorter) splitLarge(r run, d digits) error {
	const buckets = 1 << (wideRadix - 1)
	n := len(r.items)
	counts := make([][buckets]uint32, partsOf(n))
	if err := inParts(s.parallel, n, func(part, from, to int) { d.count(counts[part][:], r.items[from:to]) }); err != nil {
		return err
	}
	var small, large []run
	var total uint32
	for b := range buckets {
		from := total
		for part := range counts {
			counts[part][b], total = total, total+counts[part][b]
		}
		if bucket := r.bucket(int(from), int(total)); len(bucket.items) >= s.large {
			large = append(large, bucket)
		} else if total > from {
			small = append(small, bucket)
		}
	}
	if err := inParts(s.parallel, n, func(part, from, to int) { d.scatter(r.spare, counts[part][:], r.items[from:to]) }); err != nil {
		return err
	}
	err := s.parallel(len(small), func(i int) error {
		s.sort(small[i])
		return nil
	})
	for i := 0; err == nil && i < len(large); i++ {
		err = s.sortLarge(large[i])
	}
	return err
}
