package vexec

import (
	"sort"

	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/internal/keys"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/vexec/sorting"
)

// band narrows a join with no equality by its inequalities. With the build
// side sorted by the first one's expression, a probe row's candidates are a
// run that binary searches find. The conditions still decide among them.
type band struct {
	// above says, for each of the join's keys, whether the build's value must be at least the probe's, or at most.
	above []bool
}

func (j *join) chooseBand() {
	for _, cond := range j.Conds {
		if cond.Op < expr.OpLt || cond.Op > expr.OpGe || cond.CanFail() && len(j.Conds) > 1 && cond != j.Conds[0] && !isPlainArithmetic(cond) {
			continue
		}
		build, probe, ok := sides(cond, j.build, j.probe)
		if !ok {
			continue
		}
		if j.band == nil {
			j.band = &band{}
		}
		j.band.above = append(j.band.above, (cond.Op == expr.OpGt || cond.Op == expr.OpGe) == (build == cond.Args[0]))
		j.buildKeys, j.probeKeys = append(j.buildKeys, expr.Key(build)), append(j.probeKeys, expr.Key(probe))
	}
}

// isPlainArithmetic reports whether e can fail only by overflowing, which no earlier condition is written to prevent.
func isPlainArithmetic(e *expr.Expr) bool {
	return !e.Any(func(e *expr.Expr) bool {
		return e.Op == expr.OpCall && !e.Fn.Total && e.Fn.Name != "+" && e.Fn.Name != "-"
	})
}

// bandIndex is a build side in the order of the band's first key, less its rows with a NULL key.
type bandIndex struct {
	*band
	keys  []*vector.Vector
	order []uint32
	// envelopes has, for each key and position in order, the row with the
	// greatest value so far (for above) or the least from there on. Each is
	// sorted by its key, whether or not order is.
	envelopes [][]uint32
}

func (b *band) index(columns []*vector.Vector, pool *memory.Pool, threads int, parallel keys.Parallel) (*bandIndex, error) {
	x := &bandIndex{band: b}
	for _, column := range columns {
		x.keys = append(x.keys, column.Flat(new(vector.Vector)))
	}
	order, err := sorting.Order([]sorting.Key{{Column: x.keys[0]}}, x.keys[0].Len(), pool, threads, parallel)
	if err != nil {
		return nil, err
	}
	x.order = order[:0]
	for _, row := range order {
		if !anyNull(x.keys, int(row)) {
			x.order = append(x.order, row)
		}
	}
	n := len(x.order)
	for k, column := range x.keys {
		envelope := make([]uint32, n)
		at, step := 0, 1
		if !b.above[k] {
			at, step = n-1, -1
		}
		for best := at; at >= 0 && at < n; at += step {
			if step*vector.Compare(column, int(x.order[at]), column, int(x.order[best])) > 0 {
				best = at
			}
			envelope[at] = x.order[best]
		}
		x.envelopes = append(x.envelopes, envelope)
	}
	return x, pool.Reserve(4 * int64(n*len(x.keys)))
}

func anyNull(columns []*vector.Vector, row int) bool {
	for _, column := range columns {
		if column.IsNull(row) {
			return true
		}
	}
	return false
}

// run returns the positions in order outside which nothing matches a probe row.
func (x *bandIndex) run(probe []*vector.Vector, row int) (from, to int) {
	if anyNull(probe, row) {
		return 0, 0
	}
	to = len(x.order)
	for k, envelope := range x.envelopes {
		past := int(vector.Bit(!x.above[k]))
		at := sort.Search(len(envelope), func(i int) bool { return vector.Compare(x.keys[k], int(envelope[i]), probe[k], row) >= past })
		if x.above[k] {
			from = max(from, at)
		} else {
			to = min(to, at)
		}
	}
	return from, to
}

// loopMatcher pairs each probe row with every build row, or with those of its band.
type loopMatcher struct {
	rows int
	band *bandIndex

	keys         []*vector.Vector
	flat         []vector.Vector
	row, n       int // the probe row at hand, and how many there are
	from, to     int // its remaining candidates
	probe, build []uint32
}

func (m *loopMatcher) Start(columns []*vector.Vector, n int) {
	m.keys, m.flat = m.keys[:0], vector.Sized(m.flat, len(columns))
	for i, column := range columns {
		m.keys = append(m.keys, column.Flat(&m.flat[i]))
	}
	m.row, m.n = -1, n
	m.advance()
}

// fewRows is a build side too small to be worth searching.
const fewRows = 16

func (m *loopMatcher) isBanded() bool { return m.band != nil && m.rows > fewRows }

func (m *loopMatcher) advance() {
	m.row, m.from, m.to = m.row+1, 0, m.rows
	if m.isBanded() && !m.Done() {
		m.from, m.to = m.band.run(m.keys, m.row)
	}
}

func (m *loopMatcher) Done() bool { return m.row >= m.n }

func (m *loopMatcher) Skip(settled vector.Bitmap) {
	if !m.Done() && settled.Get(m.row) {
		m.advance()
	}
}

func (m *loopMatcher) Next(limit int) (probe, build []uint32) {
	if m.rows == 1 && m.row == 0 {
		m.probe, m.build, m.row = vector.Sequence(m.probe, 0, m.n), vector.Sized(m.build, m.n), m.n
		clear(m.build)
		return m.probe, m.build
	}
	m.probe, m.build = vector.Sized(m.probe, limit), vector.Sized(m.build, limit)
	n := 0
	for n < limit && !m.Done() {
		for ; m.from < m.to && n < limit; m.from, n = m.from+1, n+1 {
			m.probe[n], m.build[n] = uint32(m.row), uint32(m.from)
		}
		if m.from >= m.to {
			m.advance()
		}
	}
	if m.isBanded() {
		for i, position := range m.build[:n] {
			m.build[i] = m.band.order[position]
		}
	}
	return m.probe[:n], m.build[:n]
}
