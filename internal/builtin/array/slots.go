package array

import (
	"encoding/binary"
	"slices"

	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// slotWidth is the size of an integer or a float, as a slot and as an item.
// Arrays of those have shortcuts that only move bits.
const slotWidth = 8

func hasSlots(t types.Type) bool { return t.Class() == types.ClassInt || t.Class() == types.ClassFloat }

// constructFromSlots is ARRAY[...] with no NULLs, where every row has the same header.
func constructFromSlots(out *vector.Vector, args []*vector.Vector, site fn.Site) bool {
	var buf [256]byte
	hasNulls := func(v *vector.Vector) bool { return v.Nulls != nil }
	if len(args) == 0 || len(args) > len(buf)/(2*slotWidth) || !hasSlots(site.Args[0]) || slices.ContainsFunc(args, hasNulls) {
		return false
	}
	header := nested.AppendSlotsHeader(buf[:0], len(args), slotWidth)
	out.Reset(vector.Bytes, args[0].Len())
	for i := range out.Len() {
		array := header
		for _, v := range args {
			array = binary.LittleEndian.AppendUint64(array, vector.Data[uint64](v)[i])
		}
		out.SetBytes(i, array)
	}
	return true
}

func subscriptSlots(out *vector.Vector, args []*vector.Vector, site fn.Site) bool {
	if len(args) != 2 || !hasSlots(site.Result) {
		return false
	}
	out.Reset(vector.PlainLayout(site.Result.Class()), args[0].Len())
	slots := vector.Data[int64](out)
	for i, index := range vector.Data[int64](args[1]) {
		item := nested.Element(args[0].Str(i), int(index))
		if slots[i] = item.Int(); item.Null {
			out.SetNull(i)
		}
	}
	if out.Layout.IsInt() {
		out.Measure()
	}
	return true
}
