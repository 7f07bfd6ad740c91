package codec

import (
	"github.com/ursusd/ursusd/internal/decimal"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// ColumnDecoder resets out to the values of inputs, or NULL where nulls has a one.
// With an error it returns the first row that is bad.
type ColumnDecoder func(out *vector.Vector, inputs []string, nulls vector.Bitmap) (bad int, err error)

// TextColumnDecoder is TextDecoder for many values. The common types go straight into their slots.
func TextColumnDecoder(t types.Type, env *fn.Env) ColumnDecoder {
	parser, bare := codecOf(t).parser, t.Mod == types.NoMod
	precision, _, declared := t.PrecisionScale()
	switch {
	case parser != nil && bare:
		return intColumn(parser(env))
	case t.Is(types.Numeric) && declared && precision <= decimal.MaxPow64:
		return scaledColumn(t, itemColumn(t, TextDecoder(t, env)))
	case t.Is(types.Text) || t.Is(types.Varchar) && bare:
		return textColumn
	}
	return itemColumn(t, TextDecoder(t, env))
}

// BinaryColumnDecoder is BinaryDecoder for many values.
func BinaryColumnDecoder(t types.Type, env *fn.Env) ColumnDecoder {
	return itemColumn(t, BinaryDecoder(t, env))
}

func itemColumn(t types.Type, decode Decoder) ColumnDecoder {
	var items nested.Builder
	return func(out *vector.Vector, inputs []string, nulls vector.Bitmap) (_ int, err error) {
		items.Reset()
		for row, input := range inputs {
			if nulls.Get(row) {
				items.AddNull()
			} else if items.Data, err = decode(items.Data, input); err != nil {
				return row, err
			} else {
				items.End()
			}
		}
		items.Vector(out, t.Class())
		return 0, nil
	}
}

func intColumn(parse intParser) ColumnDecoder {
	return func(out *vector.Vector, inputs []string, nulls vector.Bitmap) (_ int, err error) {
		slots := out.ResetInts(len(inputs))
		for row, input := range inputs {
			if nulls.Get(row) {
				slots[row] = 0
			} else if slots[row], err = parse(input); err != nil {
				return row, err
			}
		}
		out.Measure()
		markNulls(out, nulls)
		return 0, nil
	}
}

// scaledColumn reads numerics that need no rounding, and leaves a column with any other to general.
func scaledColumn(t types.Type, general ColumnDecoder) ColumnDecoder {
	precision, scale, _ := t.PrecisionScale()
	if scale < 0 || scale > precision {
		return general
	}
	return func(out *vector.Vector, inputs []string, nulls vector.Bitmap) (int, error) {
		slots, ok := out.ResetInts(len(inputs)), true
		for row, input := range inputs {
			if nulls.Get(row) {
				slots[row] = 0
			} else if slots[row], ok = decimal.ParseScaled(input, precision, scale); !ok {
				return general(out, inputs, nulls)
			}
		}
		out.Scale = uint8(scale)
		out.Measure()
		markNulls(out, nulls)
		return 0, nil
	}
}

func textColumn(out *vector.Vector, inputs []string, nulls vector.Bitmap) (int, error) {
	out.Reset(vector.Bytes, len(inputs))
	for row, input := range inputs {
		if nulls.Get(row) {
			input = ""
		}
		out.SetStr(row, input)
	}
	markNulls(out, nulls)
	return 0, nil
}

func markNulls(out *vector.Vector, nulls vector.Bitmap) {
	for row := range nulls.Ones {
		if row < out.Len() {
			out.SetNull(row)
		}
	}
}
