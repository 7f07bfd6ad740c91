// Package vectortest makes random batches, in every layout, for property tests.
package vectortest

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// Generator makes batches of a few columns whose values repeat across batches.
type Generator struct {
	Classes []types.Class
	// MaxRows bounds a batch.
	MaxRows int

	r      *rand.Rand
	pools  [][]types.Value
	nulls  []float64
	sorted bool
	round  int
}

// New returns a generator for columns of random classes.
func New(r *rand.Rand) *Generator {
	g := &Generator{r: r, MaxRows: 300, sorted: r.IntN(4) == 0}
	for range 1 + r.IntN(3) {
		class := types.Class(max(r.IntN(8)-3, 0))
		pool, shift := make([]types.Value, 1+r.IntN(1<<r.IntN(11))), r.IntN(64)
		for i := range pool {
			pool[i] = g.value(class, int64(r.Uint64())>>shift, shift%2 == 0)
		}
		slices.SortFunc(pool, func(a, b types.Value) int { return a.Compare(class, b) })
		g.Classes, g.pools, g.nulls = append(g.Classes, class), append(g.pools, pool), append(g.nulls, max(r.Float64()-0.6, 0))
	}
	return g
}

func (g *Generator) value(class types.Class, x int64, odd bool) types.Value {
	rare := odd && g.r.IntN(20) == 0
	switch class {
	case types.ClassFloat:
		if rare {
			return types.Value{Float: []float64{math.NaN(), math.Inf(-1), 0, math.Copysign(0, -1)}[g.r.IntN(4)]}
		}
		return types.Value{Float: float64(x) / 8}
	case types.ClassWide:
		return types.Value{Wide: decimal.Mul64(x, x>>1+1).Neg()}
	case types.ClassBytes:
		return types.Value{Str: strings.Repeat("ab\x00", g.r.IntN(8)) + decimal.New(x%1000, 0).String()[g.r.IntN(2):]}
	case types.ClassNumeric:
		if rare {
			return types.DecimalValue([]decimal.Decimal{decimal.Special(decimal.NaN), decimal.New(x, 2).Extend(60)}[g.r.IntN(2)])
		}
		return types.DecimalValue(decimal.New(x, 2).Extend(g.r.IntN(5) * int(vector.Bit(odd))))
	}
	return types.Value{Int: x}
}

// Batch returns a new batch of at least one row.
func (g *Generator) Batch() *vector.Batch {
	b := vector.NewBatch(len(g.Classes))
	b.Rows, g.round = 1+g.r.IntN(g.MaxRows), g.round+1
	for c, pool := range g.pools {
		picks, values := make([]int, b.Rows), make([]types.Value, b.Rows)
		for i := range picks {
			if picks[i] = g.r.IntN(len(pool)); g.sorted {
				picks[i] = (g.round*b.Rows + i) * len(pool) / (6 * b.Rows) % len(pool)
			}
			if values[i] = pool[picks[i]]; g.r.Float64() < g.nulls[c] && g.round%3 != 1 {
				values[i] = types.Null
			}
		}
		var plain vector.Vector
		if plain.SetValues(g.Classes[c], values...); g.Classes[c] == types.ClassBytes && g.r.IntN(2) == 0 {
			nulls, dict := slices.Clone(plain.Nulls), new(vector.Vector)
			dict.SetValues(types.ClassBytes, pool...)
			for i := range plain.ResetInts(b.Rows) {
				vector.Data[int64](&plain)[i] = int64(picks[i])
			}
			plain.SetDict(dict)
			plain.AddNulls(nulls)
		}
		b.Columns[c].Append(&plain)
	}
	return b
}
