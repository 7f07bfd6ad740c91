package copydata

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/fn"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/internal/vector"
)

// Writer spells the rows of a COPY TO.
type Writer struct {
	*Format
	columns []outputColumn
	emit    func([]byte) error
	// special marks the bytes that need an escape or quotes.
	special     [256]bool
	line, spare []byte
}

type outputColumn struct {
	encode     codec.Encoder
	forceQuote bool
	values     *vector.Vector
	scratch    vector.Vector
}

// NewWriter writes any header. Each call of emit has one row, which is valid only during the call.
func NewWriter(f *Format, fields []types.Field, env *fn.Env, emit func([]byte) error) (*Writer, error) {
	w := &Writer{Format: f, emit: emit, columns: make([]outputColumn, len(fields))}
	special, encoder := escapedBytes+`\`, codec.TextEncoder
	if f.csv {
		special = string([]byte{'\n', '\r', f.quote})
	} else if f.Binary {
		// Clients expect the header in one message with the first row.
		encoder, w.line = codec.BinaryEncoder, append([]byte(signature), make([]byte, 8)...)
	}
	for _, c := range append([]byte(special), f.delimiter) {
		w.special[c] = true
	}
	for i, field := range fields {
		w.columns[i].encode, w.columns[i].forceQuote = encoder(field.Type, env), covers(f.forceQuote, field.Name)
		if f.header {
			start := w.beginCell(i)
			w.line = append(w.line, field.Name...)
			w.protect(start, false)
		}
	}
	if f.header {
		return w, w.endLine()
	}
	return w, nil
}

// Write writes a batch.
func (w *Writer) Write(batch *vector.Batch) error {
	for i := range w.columns {
		w.columns[i].values = batch.Columns[i].Plain(&w.columns[i].scratch)
	}
	add := w.addText
	if w.Binary {
		add = w.addBinary
	}
	for row := range batch.Rows {
		add(row)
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
	return w.emit(append(w.line, 0xff, 0xff))
}

func (w *Writer) endLine() error {
	if !w.Binary {
		w.line = append(w.line, '\n')
	}
	line := w.line
	w.line = line[:0]
	return w.emit(line)
}

func (w *Writer) addBinary(row int) {
	w.line = binary.BigEndian.AppendUint16(w.line, uint16(len(w.columns)))
	for i := range w.columns {
		c := &w.columns[i]
		w.line = append(w.line, 0xff, 0xff, 0xff, 0xff) // the length of NULL
		if start := len(w.line); !c.values.IsNull(row) {
			w.line = c.encode(w.line, c.values, row)
			binary.BigEndian.PutUint32(w.line[start-4:], uint32(len(w.line)-start))
		}
	}
}

func (w *Writer) addText(row int) {
	for i := range w.columns {
		if c, start := &w.columns[i], w.beginCell(i); c.values.IsNull(row) {
			w.line = append(w.line, w.null...)
		} else {
			w.line = c.encode(w.line, c.values, row)
			w.protect(start, c.forceQuote)
		}
	}
}

func (w *Writer) beginCell(i int) (start int) {
	if i > 0 {
		w.line = append(w.line, w.delimiter)
	}
	return len(w.line)
}

// protect escapes or quotes the cell that begins at start, if it would be misread.
func (w *Writer) protect(start int, force bool) {
	text := w.line[start:]
	force = force || w.csv && (string(text) == w.null || len(w.columns) == 1 && string(text) == `\.`)
	if !force && !slices.ContainsFunc(text, func(c byte) bool { return w.special[c] }) {
		return
	}
	w.spare, w.line = append(w.spare[:0], text...), w.line[:start]
	if w.csv {
		w.line = append(w.line, w.quote)
	}
	for _, c := range w.spare {
		if w.csv && (c == w.quote || c == w.escape) {
			w.line = append(w.line, w.escape)
		} else if !w.csv && w.special[c] {
			w.line = append(w.line, '\\')
			if i := strings.IndexByte(escapedBytes, c); i >= 0 {
				c = escapeLetters[i]
			}
		}
		w.line = append(w.line, c)
	}
	if w.csv {
		w.line = append(w.line, w.quote)
	}
}
