// Package order says how the types compare whose class does not say it.
//
// Arrays, records and jsonb map to keys: bytes that compare as the values do,
// and are equal just when the values are. No key is a prefix of another, so
// keys can be joined into longer ones.
package order

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/ursusd/ursusd/internal/builtin/def"
	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/jsontext"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/types"
)

func init() {
	key := func(signature string, body def.Body) {
		f := def.Unlisted(signature, body)
		fn.RegisterOrdering(f.Args[0], fn.Ordering{Key: f})
	}
	key("$key(bpchar) text total", def.Unpadded)
	key("$key(timetz) int8", def.Pure1(datetime.Timetz.Key))
	key("$key(interval) uuid", def.Pure1(datetime.Interval.Span)) // uuid stands for any 128-bit integer
	whole := def.Build(func(dst []byte, r *def.Row) ([]byte, error) { return AppendKey(dst, r.Args[0], r.Item(0)) })
	key("$key(anyarray) bytea", whole)
	key("$key(record) bytea", whole)
	key("$key(jsonb) bytea total", whole)
	for _, t := range []types.Type{types.JSON, types.JSONPath, types.Void} {
		fn.RegisterOrdering(t, fn.Ordering{None: true})
	}
}

// Each item's key starts with a mark, so that NULL sorts last and a shorter list first.
const (
	markEnd = iota
	markValue
	markNull
)

func appendInt(dst []byte, x int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(x)^1<<63)
}

func appendWide(dst []byte, x decimal.Int128) []byte {
	return binary.BigEndian.AppendUint64(appendInt(dst, x.Hi), x.Lo)
}

// AppendKey appends the key of an item of type t. NULL equals NULL.
func AppendKey(dst []byte, t types.Type, item nested.Item) ([]byte, error) {
	if item.Null {
		return append(dst, markNull), nil
	}
	dst = append(dst, markValue)
	switch t.OID {
	case types.Bpchar.OID:
		return appendString(dst, def.Unpad(item.Data)), nil
	case types.Timetz.OID:
		return appendInt(dst, datetime.TimetzOf(item.Wide()).Key()), nil
	case types.Interval.OID:
		return appendWide(dst, datetime.IntervalOf(item.Wide()).Span()), nil
	case types.Record.OID:
		return appendRecord(dst, nested.ReadRecord(item.Data))
	case types.JSONB.OID:
		return appendDocument(dst, jsontext.Value(item.Data)), nil
	case types.JSON.OID, types.JSONPath.OID:
		return dst, pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", t)
	}
	switch info := t.Info(); {
	case info.Elem != 0:
		return appendArray(dst, types.Type{OID: info.Elem}, nested.ReadArray(item.Data))
	case info.Class == types.ClassInt:
		return appendInt(dst, item.Int()), nil
	case info.Class == types.ClassFloat:
		return appendFloat(dst, item.Float()), nil
	case info.Class == types.ClassWide:
		return appendWide(dst, item.Wide()), nil
	case info.Class == types.ClassNumeric:
		return appendDecimal(dst, item.Decimal()), nil
	}
	return appendString(dst, item.Data), nil
}

func appendFloat(dst []byte, x float64) []byte {
	bits := int64(math.Float64bits(math.Abs(x)))
	switch {
	case math.IsNaN(x):
		bits = math.MaxInt64
	case x < 0:
		bits = -bits
	}
	return appendInt(dst, bits)
}

// appendString ends a string with two zeros, and escapes those within it.
func appendString(dst []byte, s string) []byte {
	for {
		part, rest, more := strings.Cut(s, "\x00")
		if dst = append(dst, part...); !more {
			return append(dst, 0, 0)
		}
		dst, s = append(dst, 0, 1), rest
	}
}

// appendDecimal appends the sign, the magnitude and the significant digits, inverted if negative.
func appendDecimal(dst []byte, d decimal.Decimal) []byte {
	if dst = append(dst, byte(d.Form()+1), byte(d.Sign()+1)); d.Form() != decimal.Finite || d.IsZero() {
		return dst
	}
	start := len(dst)
	dst = d.AppendDigits(appendInt(dst, int64(d.WholeDigits())))
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	dst = append(dst, markEnd)
	for i := start; d.Sign() < 0 && i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	return dst
}

// appendArray orders by elements first, and by shape only if they are all equal.
func appendArray(dst []byte, elem types.Type, array nested.Array) (_ []byte, err error) {
	for _, item := range array.All {
		if dst, err = AppendKey(dst, elem, item); err != nil {
			return dst, err
		}
	}
	dst = append(dst, markEnd, byte(array.Rank()))
	for i := range array.Rank() {
		dst = appendInt(dst, int64(array.Dim(i).Len))
	}
	for i := range array.Rank() {
		dst = appendInt(dst, int64(array.Dim(i).Lower))
	}
	return dst, nil
}

func appendRecord(dst []byte, record nested.Record) (_ []byte, err error) {
	for i, item := range record.All {
		if dst, err = AppendKey(dst, record.Type(i), item); err != nil {
			return dst, err
		}
	}
	return append(dst, markEnd), nil
}

// appendDocument is appendJSON at the top level, where the empty array sorts before everything.
func appendDocument(dst []byte, v jsontext.Value) []byte {
	if v == "[]" {
		return append(dst, markEnd)
	}
	return appendJSON(dst, v)
}

func appendJSON(dst []byte, v jsontext.Value) []byte {
	dst = append(dst, markValue+byte(v.Kind()))
	switch v.Kind() {
	case jsontext.Number:
		return appendDecimal(dst, v.Decimal())
	case jsontext.Array:
		dst = appendInt(dst, int64(v.Len()))
		for _, element := range v.Elements {
			dst = appendJSON(dst, element)
		}
	case jsontext.Object:
		dst = appendInt(dst, int64(v.Len()))
		for key, value := range v.Members {
			dst = appendJSON(appendString(dst, key.Text()), value)
		}
	default:
		return appendString(dst, v.Text())
	}
	return dst
}

// Comparer compares items of one type. It serves one thread.
type Comparer struct {
	Type types.Type
	a, b []byte
}

// Compare returns -1, 0 or 1. NULL equals NULL and is greatest.
func (c *Comparer) Compare(a, b nested.Item) (_ int, err error) {
	if c.a, err = AppendKey(c.a[:0], c.Type, a); err == nil {
		c.b, err = AppendKey(c.b[:0], c.Type, b)
	}
	return strings.Compare(nested.View(c.a), nested.View(c.b)), err
}

// Index returns the first position from start on where a list holds x, or -1. NULL equals NULL.
func (c *Comparer) Index(list nested.List, x nested.Item, start int) (int, error) {
	// Most types have just one way to spell each value.
	class := c.Type.Class()
	literal := class != types.ClassFloat && class != types.ClassNumeric && fn.OrderingOf(c.Type) == fn.Ordering{}
	for i := start; i < list.Len(); i++ {
		if literal {
			if list.At(i) == x {
				return i, nil
			}
		} else if sign, err := c.Compare(list.At(i), x); sign == 0 || err != nil {
			return i, err
		}
	}
	return -1, nil
}
