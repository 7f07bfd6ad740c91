package server

import (
	"encoding/binary"
	"math"

	"github.com/jackc/pgproto3/v2"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/server/session"
)

var errRowTooBig = pgerr.New(pgerr.ProgramLimitExceeded, "row is too big to send")

// output is the session.Output of a connection.
type output struct {
	*stream
	// describing is set in the simple protocol, where rows come with their description.
	describing bool
	columns    []column
}

type column struct {
	encode  codec.Encoder
	values  *vector.Vector
	scratch vector.Vector
}

func rowDescription(shape session.Shape) *pgproto3.RowDescription {
	fields := make([]pgproto3.FieldDescription, len(shape.Fields))
	for i, f := range shape.Fields {
		fields[i] = pgproto3.FieldDescription{
			Name: []byte(f.Name), DataTypeOID: uint32(f.Type.OID), DataTypeSize: f.Type.Info().Len, TypeModifier: f.Type.Mod,
			TableOID: f.Origin.Relation, TableAttributeNumber: f.Origin.Number,
		}
		if shape.Formats.Binary(i) {
			fields[i].Format = pgproto3.BinaryFormat
		}
	}
	return &pgproto3.RowDescription{Fields: fields}
}

func (o *output) Begin(shape session.Shape) {
	if o.describing {
		o.send(rowDescription(shape))
	}
	o.columns = make([]column, len(shape.Fields))
	for i, field := range shape.Fields {
		if shape.Formats.Binary(i) {
			o.columns[i].encode = codec.BinaryEncoder(field.Type, shape.Env)
		} else {
			o.columns[i].encode = codec.TextEncoder(field.Type, shape.Env)
		}
	}
}

// Rows encodes DataRow messages in place, filling in each length once it is known.
// The buffer takes a row only when it is whole, so a failure leaves the stream in step.
func (o *output) Rows(batch *vector.Batch) error {
	columns := o.columns
	for i := range columns {
		columns[i].values = batch.Columns[i].Plain(&columns[i].scratch)
	}
	for row := range batch.Rows {
		out := append(o.out, 'D', 0, 0, 0, 0, byte(len(columns)>>8), byte(len(columns)))
		for i := range columns {
			c := &columns[i]
			out = append(out, 0xff, 0xff, 0xff, 0xff) // the length of NULL
			if start := len(out); !c.values.IsNull(row) {
				out = c.encode(out, c.values, row)
				binary.BigEndian.PutUint32(out[start-4:], uint32(len(out)-start))
			}
		}
		length := len(out) - len(o.out) - 1
		if length > math.MaxInt32 {
			return errRowTooBig
		}
		binary.BigEndian.PutUint32(out[len(o.out)+1:], uint32(length))
		if o.out = out; len(out) >= bufferSize {
			if err := o.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *output) Complete(tag string) {
	o.columns = nil
	if tag == "" {
		o.send(&pgproto3.EmptyQueryResponse{})
	} else {
		o.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
	}
}

func (o *output) Notice(severity string, report *pgerr.Error) {
	o.send((*pgproto3.NoticeResponse)(response(severity, report)))
}
