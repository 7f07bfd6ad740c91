package vexec

import (
	"github.com/ursusd/ursusd/internal/keys"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// padder gathers lists of rows that may include keys.NoRow.
type padder struct {
	rows    []uint32
	missing vector.Bitmap
	none    bool
}

func (p *padder) prepare(rows []uint32) {
	p.rows, p.missing = vector.Sized(p.rows, len(rows)), p.missing.Zeroed(len(rows))
	for i, row := range rows {
		missing := vector.Bit(row == keys.NoRow)
		p.rows[i] = row + uint32(missing)
		p.missing[i>>6] |= missing << (i & 63)
	}
	p.none = p.missing.Count() == len(rows)
}

func (p *padder) gather(out, src *vector.Vector, class types.Class) {
	if p.none {
		out.Fill(class, types.Null, len(p.rows))
		return
	}
	out.Gather(src, p.rows)
	out.AddNulls(p.missing)
}
