package types

import (
	"encoding/binary"
	"math"

	"github.com/ursusd/ursusd/internal/decimal"
)

// Class is how the engine holds a type's values.
type Class uint8

// The classes.
const (
	ClassInt     Class = iota // booleans (0 or 1), integers, dates, times, timestamps
	ClassFloat                // float64; a real is a float64 that float32 holds exactly
	ClassWide                 // 16 bytes: interval, timetz, uuid
	ClassBytes                // text, and the serialized arrays, records and jsonb
	ClassNumeric              // exact decimals
)

// Value is one constant, parameter or statistic; data flows in vectors instead.
// The type's Class says which field is set. A numeric is encoded in Str.
type Value struct {
	Null  bool
	Int   int64
	Float float64
	Wide  decimal.Int128
	Str   string
}

// Null is the NULL of every type.
var Null = Value{Null: true}

// BoolValue returns a boolean.
func BoolValue(b bool) Value {
	if b {
		return Value{Int: 1}
	}
	return Value{}
}

// DecimalValue returns a numeric.
func DecimalValue(d decimal.Decimal) Value { return Value{Str: string(d.Encode(nil))} }

// Decimal decodes a numeric.
func (v Value) Decimal() decimal.Decimal { return decimal.Decode([]byte(v.Str)) }

// Identical reports whether two values have the same bits. Unlike SQL's
// equality it tells 1.0 from 1.00 and 0 from -0.
func (v Value) Identical(w Value) bool {
	return v.Null == w.Null && v.Int == w.Int && v.Wide == w.Wide && v.Str == w.Str &&
		math.Float64bits(v.Float) == math.Float64bits(w.Float)
}

// UUIDWide packs a UUID so that signed comparison gives its byte order.
func UUIDWide(b [16]byte) decimal.Int128 {
	return decimal.Int128{Hi: int64(binary.BigEndian.Uint64(b[:]) ^ 1<<63), Lo: binary.BigEndian.Uint64(b[8:])}
}

// UUIDBytes is the inverse of UUIDWide.
func UUIDBytes(w decimal.Int128) (b [16]byte) {
	binary.BigEndian.PutUint64(b[:], uint64(w.Hi)^1<<63)
	binary.BigEndian.PutUint64(b[8:], w.Lo)
	return b
}
