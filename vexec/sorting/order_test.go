package sorting

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ursusd/ursusd/internal/keys"
	"github.com/ursusd/ursusd/internal/memory"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/internal/vector/vectortest"
)

func TestOrderIsThatOfAStableComparisonSort(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		g := vectortest.New(r)
		rows := vector.NewBatch(len(g.Classes))
		rows.Append(g.Batch())
		for seed%40 == 0 && rows.Rows < 3*taskItems || r.IntN(3) > 0 {
			rows.Append(g.Batch())
		}
		by, values := make([]Key, len(g.Classes)), make([][]types.Value, len(g.Classes))
		for i, column := range rows.Columns {
			by[i] = Key{column, r.IntN(2) == 0, r.IntN(2) == 0}
			for row := range rows.Rows {
				values[i] = append(values[i], column.Value(g.Classes[i], row))
			}
		}
		sign := map[bool]int{false: 1, true: -1}
		want := vector.Sequence(nil, 0, rows.Rows)
		slices.SortStableFunc(want, func(a, b uint32) (order int) {
			for i := 0; order == 0 && i < len(by); i++ {
				if x, y := values[i][a], values[i][b]; x.Null || y.Null {
					order = sign[by[i].NullsFirst] * cmp.Compare(vector.Bit(x.Null), vector.Bit(y.Null))
				} else {
					order = sign[by[i].Descending] * x.Compare(g.Classes[i], y)
				}
			}
			return order
		})
		if got, err := Order(by, rows.Rows, memory.NewPool(0), 2, keys.Serial); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: wrong order of %d rows (%v)", seed, rows.Rows, err)
		}
	}
}
