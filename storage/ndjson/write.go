package ndjson

import (
	"bytes"

	"github.com/ursusd/ursusd/internal/builtin/json"
	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/jsontext"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/storage/textfile"
)

// Encoder spells rows as to_json does. It belongs to one goroutine.
type Encoder struct{ columns []outputColumn }

type outputColumn struct {
	head    []byte
	encode  codec.Encoder
	values  *vector.Vector
	scratch vector.Vector
}

// NewEncoder returns one for rows of the given fields.
func NewEncoder(fields []types.Field, env *fn.Env) *Encoder {
	e := &Encoder{columns: make([]outputColumn, len(fields))}
	for i, f := range fields {
		c := &e.columns[i]
		c.head, c.encode = append(jsontext.AppendQuoted([]byte(",")[:min(i, 1)], f.Name), ':'), json.Encoder(f.Type, env)
		if element, _ := f.Type.Elem(); f.Type.Class() == types.ClassFloat {
			c.encode = textfile.WithFraction(c.encode)
		} else if f.Type.Is(types.JSON) || element.Is(types.JSON) || f.Type.Is(types.Record) || element.Is(types.Record) {
			c.encode = onOneLine(c.encode)
		}
	}
	return e
}

// onOneLine replaces the line ends that a json value may have between its tokens.
func onOneLine(encode codec.Encoder) codec.Encoder {
	return func(dst []byte, v *vector.Vector, row int) []byte {
		start := len(dst)
		dst = encode(dst, v, row)
		for i := start; bytes.ContainsAny(dst[i:], "\r\n"); dst[i] = ' ' {
			i += bytes.IndexAny(dst[i:], "\r\n")
		}
		return dst
	}
}

// Take makes rows the batch that AppendRow reads.
func (e *Encoder) Take(rows *vector.Batch) {
	for i := range e.columns {
		e.columns[i].values = rows.Columns[i].Plain(&e.columns[i].scratch)
	}
}

// AppendRow appends a row's line.
func (e *Encoder) AppendRow(dst []byte, row int) []byte {
	dst = append(dst, '{')
	for i := range e.columns {
		c := &e.columns[i]
		if dst = append(dst, c.head...); c.values.IsNull(row) {
			dst = append(dst, "null"...)
		} else {
			dst = c.encode(dst, c.values, row)
		}
	}
	return append(dst, '}', '\n')
}
