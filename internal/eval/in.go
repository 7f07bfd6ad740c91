package eval

import (
	"github.com/ursusd/ursusd/internal/expr"
	"github.com/ursusd/ursusd/internal/keys"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

const (
	// shortList is the most constants that are faster to compare one by one than to look up.
	shortList = 4
	// denseList is the widest range of integers that a list holds as a bitmap.
	denseList = 1 << 20
)

// membership looks a value up in a list of constants.
type membership struct {
	arg     value
	class   types.Class
	list    *Program // run for the first batch
	hasNull bool
	set     *simd.Set
	prober  *keys.Prober

	key          [1]*vector.Vector
	trues, nulls vector.Bitmap
}

func (s *scope) in(e *expr.Expr) condition {
	arg, list := e.Args[0], e.Args[1:]
	if len(list) > 0 && len(list) <= shortList && arg.Op == expr.OpColumn {
		terms := make([]condition, len(list))
		for i, item := range list {
			terms[i] = s.condition(expr.Test(expr.OpEq, arg, item))
		}
		return &junction{decisive: true, terms: terms}
	}
	m := &membership{arg: s.value(expr.Key(arg)), class: expr.Key(arg).Type.Class()}
	var items []*expr.Expr
	for _, item := range list {
		if item.Op == expr.OpConst && item.Value.Null {
			m.hasNull = true
		} else {
			items = append(items, expr.Key(item))
		}
	}
	m.list = Compile(items, nil, s.env)
	return m
}

func (m *membership) build() error {
	results, err := m.list.Eval(&vector.Batch{Rows: 1})
	if err != nil {
		return err
	}
	m.list = nil
	items := new(vector.Vector)
	items.SetValues(m.class)
	for _, item := range results {
		items.Append(item)
	}
	if m.class == types.ClassInt && uint64(items.Max)-uint64(items.Min) < denseList {
		m.set = simd.NewSet(items.Min, items.Max)
		for i := range items.Len() {
			m.set.Add(items.Int(i))
		}
		return nil
	}
	// The statement's size bounds the list, so it is not accounted.
	index, err := keys.NewIndex([]keys.Key{{Class: m.class}}, []*vector.Vector{items}, items.Len(), memory.NewPool(0), 1, keys.Serial)
	if err == nil {
		m.prober = index.NewProber()
	}
	return err
}

func (m *membership) test(b *vector.Batch, _ vector.Bitmap) (trues, nulls vector.Bitmap, err error) {
	if m.list != nil {
		if err := m.build(); err != nil {
			return nil, nil, err
		}
	}
	v, err := m.arg.eval(b)
	if err != nil {
		return nil, nil, err
	}
	if m.set != nil {
		m.trues = v.Member(m.trues, m.set)
		m.trues.AndNot(v.Nulls)
	} else {
		m.key[0] = v
		m.prober.Start(m.key[:], b.Rows)
		m.trues = m.prober.Matched(m.trues, b.Rows)
	}
	if !m.hasNull {
		return m.trues, v.Nulls, nil
	}
	m.nulls = m.nulls.Copy(m.trues)
	m.nulls.Not(b.Rows)
	return m.trues, m.nulls, nil
}
