package vector_test

import (
	"math/rand/v2"
	"testing"

	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/internal/vector/vectortest"
)

func TestMovingRowsKeepsTheirValues(t *testing.T) {
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		g := vectortest.New(r)
		class := g.Classes[0]
		var want []types.Value
		var parts []*vector.Vector
		var appended, moved vector.Vector
		for range 4 {
			part := g.Batch().Columns[0]
			for row := range part.Len() {
				want = append(want, part.Value(class, row))
			}
			appended.Append(part)
			parts = append(parts, part)
		}
		check := func(how string, v *vector.Vector, rows []uint32) {
			if v.Len() != len(rows) {
				t.Fatalf("seed %d: %s gave %d rows, want %d", seed, how, v.Len(), len(rows))
			}
			for i, row := range rows {
				if got := v.Value(class, i); !got.Identical(want[row]) {
					t.Fatalf("seed %d: %s gave %+v at row %d, want %+v", seed, how, got, i, want[row])
				}
				if v.Layout.IsInt() && (v.Int(i) < v.Min || v.Int(i) > v.Max) {
					t.Fatalf("seed %d: %s left %d outside [%d, %d]", seed, how, v.Int(i), v.Min, v.Max)
				}
			}
		}
		all := vector.Sequence(nil, 0, len(want))
		check("Append", &appended, all)
		check("Concat", vector.Concat(parts), all)
		check("Clone", appended.Clone(), all)
		check("Plain", appended.Plain(&moved), all)

		from := r.IntN(len(want))
		moved.Slice(&appended, from, len(want)-from)
		check("Slice", &moved, all[from:])

		mask, density := vector.Bitmap{}.Zeroed(len(want)), r.Float64()
		for row := range want {
			if r.Float64() < density*density {
				mask.Set(row)
			}
		}
		var selection vector.Selection
		selection.Set(mask)
		moved.Pick(&appended, &selection)
		check("Pick", &moved, selection.Rows())
	}
}
