// Package nested lays out arrays and records, which vectors hold as strings.
//
// Both are a header, then a list of items:
//
//	array    dimensions(1)  { length(4) lower bound(4) }...  list
//	record   fields(4)      { type OID(4) }...               list
//	list     { end offset(4) }...  item bytes...
//
// The top bit of an end offset marks a NULL. An item is a value's slot (8 or 16
// bytes), its string, or its encoded decimal. The empty string is the empty
// array and the record with no fields. None of this is ever stored.
package nested

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// Item is one value of any class. It shares the memory of what it was read from.
type Item struct {
	Data string
	Null bool
}

// Null is the NULL item.
var Null = Item{Null: true}

// View returns b as a string, without copying it.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes is the inverse of View. The result must not be changed.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Int reads an item of the integer class. NULL reads as 0.
func (it Item) Int() int64 {
	if it.Null {
		return 0
	}
	return int64(binary.LittleEndian.Uint64(Bytes(it.Data)))
}

// Float reads an item of the float class.
func (it Item) Float() float64 { return math.Float64frombits(uint64(it.Int())) }

// Wide reads an item of the wide class.
func (it Item) Wide() decimal.Int128 {
	if it.Null {
		return decimal.Int128{}
	}
	return decimal.Int128{Lo: uint64(it.Int()), Hi: Item{Data: it.Data[8:]}.Int()}
}

// Decimal reads an item of the numeric class.
func (it Item) Decimal() decimal.Decimal { return decimal.Decode(Bytes(it.Data)) }

// Value returns the item as a value, which shares its memory.
func (it Item) Value(class types.Class) types.Value {
	switch {
	case it.Null:
		return types.Null
	case class == types.ClassInt:
		return types.Value{Int: it.Int()}
	case class == types.ClassFloat:
		return types.Value{Float: it.Float()}
	case class == types.ClassWide:
		return types.Value{Wide: it.Wide()}
	}
	return types.Value{Str: it.Data}
}

// AppendInt appends an item of the integer class.
func AppendInt(dst []byte, x int64) []byte { return binary.LittleEndian.AppendUint64(dst, uint64(x)) }

// AppendFloat appends an item of the float class.
func AppendFloat(dst []byte, x float64) []byte { return AppendInt(dst, int64(math.Float64bits(x))) }

// AppendWide appends an item of the wide class.
func AppendWide(dst []byte, x decimal.Int128) []byte {
	return AppendInt(AppendInt(dst, int64(x.Lo)), x.Hi)
}

// AppendRow appends the item for one row of a vector with no dictionary.
func AppendRow(dst []byte, v *vector.Vector, class types.Class, row int) []byte {
	switch class {
	case types.ClassInt:
		return AppendInt(dst, v.Int(row))
	case types.ClassFloat:
		return AppendFloat(dst, vector.Data[float64](v)[row])
	case types.ClassWide:
		return AppendWide(dst, vector.Data[decimal.Int128](v)[row])
	case types.ClassNumeric:
		return v.Decimal(row).Encode(dst)
	}
	return append(dst, v.Bytes(row)...)
}
