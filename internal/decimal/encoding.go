package decimal

import (
	"encoding/binary"
	"math/big"
)

// The in-memory encoding, which is never stored:
//
//	tag(1) scale(2) coefficient
//
// A 64-bit coefficient makes 11 bytes, which a string view holds inline.
const (
	tag64 = iota
	tag128
	tagPositive // a big-endian magnitude follows
	tagNegative
	tagSpecial // one byte follows: the form
	headerSize = 3
)

// Encode appends d's in-memory encoding to dst.
func (d Decimal) Encode(dst []byte) []byte {
	header := func(tag byte) []byte { return append(dst, tag, byte(d.scale), byte(d.scale>>8)) }
	switch {
	case d.form != Finite:
		return append(header(tagSpecial), byte(d.form))
	case d.large != nil && d.large.Sign() < 0:
		return append(header(tagNegative), d.large.Bytes()...)
	case d.large != nil:
		return append(header(tagPositive), d.large.Bytes()...)
	}
	if _, ok := d.small.Int64(); ok {
		return binary.LittleEndian.AppendUint64(header(tag64), d.small.Lo)
	}
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(header(tag128), d.small.Lo), uint64(d.small.Hi))
}

// Decode reads what Encode wrote. No bytes, as in a NULL's slot, read as 0.
func Decode(b []byte) Decimal {
	if len(b) == 0 {
		return Decimal{}
	}
	scale, body := int(binary.LittleEndian.Uint16(b[1:])), b[headerSize:]
	switch b[0] {
	case tag64:
		return New(int64(binary.LittleEndian.Uint64(body)), scale)
	case tag128:
		return FromInt128(Int128{Lo: binary.LittleEndian.Uint64(body), Hi: int64(binary.LittleEndian.Uint64(body[8:]))}, scale)
	case tagSpecial:
		return Special(Form(body[0]))
	}
	large := new(big.Int).SetBytes(body)
	if b[0] == tagNegative {
		large.Neg(large)
	}
	return FromBig(large, scale)
}
