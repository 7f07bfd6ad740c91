package vexec

import (
	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// padder gathers lists of rows that may include keys.NoRow.
type padder struct {
	rows    []uint32
	missing vector.Bitmap
	none    bool
}

// prepare reports whether any row is missing.
func (p *padder) prepare(rows []uint32) bool {
	p.missing = vector.Sized(p.missing, vector.Words(len(rows)))
	simd.Between(p.missing, simd.Cast[int32](rows), -1, -1)
	p.rows, p.none = append(p.rows[:0], rows...), p.missing.Count() == len(rows)
	for i := range p.missing.Ones {
		p.rows[i] = 0
	}
	return p.missing.Any()
}

func (p *padder) gather(out, src *vector.Vector, class types.Class) {
	if p.none {
		out.Fill(class, types.Null, len(p.rows))
		return
	}
	out.Gather(src, p.rows)
	out.AddNulls(p.missing)
}
