package copydata

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
	"github.com/ursusd/ursusd/storage/csv"
	"github.com/ursusd/ursusd/storage/fileset"
)

// Writer spells the rows of a COPY TO.
type Writer struct {
	*Format
	lines fileset.LineEncoder
	emit  func([]byte) error
	line  []byte
}

// NewWriter writes any header. Each call of emit has one row, which is valid only during the call.
func NewWriter(f *Format, fields []types.Field, env *fn.Env, emit func([]byte) error) (*Writer, error) {
	w := &Writer{Format: f, emit: emit}
	if f.csv {
		lines := csv.NewEncoder(f.style(fields), fields, env)
		w.lines, w.line = lines, lines.AppendHeader(nil)
	} else {
		lines := newEncoder(f, fields, env)
		w.lines, w.line = lines, lines.AppendHeader(nil)
	}
	if f.Binary {
		return w, nil // clients expect the header in one message with the first row
	} else if !f.header {
		w.line = nil
		return w, nil
	}
	return w, w.endLine()
}

func (f *Format) style(fields []types.Field) csv.Style {
	style := csv.Style{Dialect: csv.Dialect{Delimiter: f.delimiter, Quote: f.quote, Escape: f.escape}, Null: f.null}
	for _, field := range fields {
		style.Force = append(style.Force, covers(f.forceQuote, field.Name))
	}
	return style
}

// Write writes a batch.
func (w *Writer) Write(batch *vector.Batch) error {
	w.lines.Take(batch)
	for row := range batch.Rows {
		w.line = w.lines.AppendRow(w.line, row)
		if err := w.endLine(); err != nil {
			return err
		}
	}
	return nil
}

// Finish writes any trailer.
func (w *Writer) Finish() error {
	if !w.Binary {
		return nil
	}
	return w.emit(append(w.line, w.trailer()...))
}

func (f *Format) trailer() []byte {
	if f.Binary {
		return []byte{0xff, 0xff}
	}
	return nil
}

func (w *Writer) endLine() error {
	line := w.line
	w.line = line[:0]
	return w.emit(line)
}

// encoder is a fileset.LineEncoder of the text and binary formats.
type encoder struct {
	*Format
	columns []outputColumn
	// special marks the bytes that need an escape.
	special [256]bool
	spare   []byte
}

type outputColumn struct {
	name    string
	encode  codec.Encoder
	values  *vector.Vector
	scratch vector.Vector
}

func newEncoder(f *Format, fields []types.Field, env *fn.Env) *encoder {
	e, encoderOf := &encoder{Format: f, columns: make([]outputColumn, len(fields))}, codec.TextEncoder
	if f.Binary {
		encoderOf = codec.BinaryEncoder
	}
	for _, c := range append([]byte(escapedBytes+`\`), f.delimiter) {
		e.special[c] = true
	}
	for i, field := range fields {
		e.columns[i].name, e.columns[i].encode = field.Name, encoderOf(field.Type, env)
	}
	return e
}

// AppendHeader appends what comes before the rows, if anything.
func (e *encoder) AppendHeader(dst []byte) []byte {
	if e.Binary {
		return append(append(dst, signature...), make([]byte, 8)...)
	} else if !e.header {
		return dst
	}
	for i := range e.columns {
		dst = e.beginCell(dst, i)
		dst = e.escape(append(dst, e.columns[i].name...), len(dst))
	}
	return append(dst, '\n')
}

func (e *encoder) Take(batch *vector.Batch) {
	for i := range e.columns {
		e.columns[i].values = batch.Columns[i].Plain(&e.columns[i].scratch)
	}
}

func (e *encoder) AppendRow(dst []byte, row int) []byte {
	if e.Binary {
		return e.appendBinary(dst, row)
	}
	for i := range e.columns {
		dst = e.beginCell(dst, i)
		if c := &e.columns[i]; c.values.IsNull(row) {
			dst = append(dst, e.null...)
		} else {
			dst = e.escape(c.encode(dst, c.values, row), len(dst))
		}
	}
	return append(dst, '\n')
}

func (e *encoder) appendBinary(dst []byte, row int) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(e.columns)))
	for i := range e.columns {
		c := &e.columns[i]
		dst = append(dst, 0xff, 0xff, 0xff, 0xff) // the length of NULL
		if start := len(dst); !c.values.IsNull(row) {
			dst = c.encode(dst, c.values, row)
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}

func (e *encoder) beginCell(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, e.delimiter)
	}
	return dst
}

// escape protects the cell that begins at start, if it would be misread.
func (e *encoder) escape(dst []byte, start int) []byte {
	if !slices.ContainsFunc(dst[start:], func(c byte) bool { return e.special[c] }) {
		return dst
	}
	e.spare, dst = append(e.spare[:0], dst[start:]...), dst[:start]
	for _, c := range e.spare {
		if e.special[c] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(escapedBytes, c); i >= 0 {
				c = escapeLetters[i]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
