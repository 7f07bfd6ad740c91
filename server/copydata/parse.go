package copydata

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/simd"
	"github.com/ursusd/ursusd/internal/vector"
)

// longestShown is how many bytes of the input an error's context shows.
const longestShown = 100

// parser turns blocks into vectors. It belongs to one goroutine at a time.
type parser struct {
	*Reader
	columns []inputColumn
	// data is the block, and delimiters has a bit for each of its bytes.
	data       string
	delimiters vector.Bitmap
	// unescaped holds the cells of this block that differ from their spelling.
	unescaped []byte
	// returns says that the block has a carriage return somewhere.
	returns bool
}

type inputColumn struct {
	spans                   []codec.Span
	decode                  codec.ColumnDecoder
	forceNull, forceNotNull bool
}

func newParser(r *Reader) *parser {
	p := &parser{Reader: r, columns: make([]inputColumn, len(r.Fields))}
	decoder := codec.TextColumnDecoder
	if r.Binary {
		decoder = codec.BinaryColumnDecoder
	}
	for i, f := range r.Fields {
		p.columns[i] = inputColumn{decode: decoder(f.Type, r.Env), forceNull: covers(r.forceNull, f.Name), forceNotNull: covers(r.forceNotNull, f.Name)}
	}
	return p
}

func (p *parser) block(b *block, header bool) (*vector.Batch, error) {
	lines := b.lines
	if header {
		lines = lines[1:]
	}
	rows := vector.NewBatch(len(p.columns) + 1)
	copy(rows.Columns[len(p.columns)].ResetInts(len(lines)), lines)
	var failure error
	rows.Rows, failure = p.splitBlock(b, header)
	// Each failure hides the rows from its own on, so the earliest is the one left.
	for i, column := range p.columns {
		in := p.inputs(column.spans[:rows.Rows])
		if bad, err := column.decode(rows.Columns[i], in); err != nil {
			where := fmt.Sprintf("%s, column %s%s", p.Where(lines[bad]), p.Fields[i].Name, p.showing(in.Text(in.Spans[bad])))
			rows.Rows, failure = bad, pgerr.From(err).In(where)
		}
	}
	return rows, failure
}

func (p *parser) inputs(spans []codec.Span) *codec.Inputs {
	return &codec.Inputs{Data: p.data, Extra: nested.View(p.unescaped), Spans: spans}
}

// splitBlock fills the columns' spans, up to the first record that is malformed.
func (p *parser) splitBlock(b *block, header bool) (rows int, err error) {
	data := nested.View(b.data[:b.ends[len(b.ends)-1]])
	suspect := !p.Binary && codec.CheckEncoding(data) != nil
	p.returns, p.unescaped = !p.Binary && strings.IndexByte(data, '\r') >= 0, p.unescaped[:0]
	p.data, p.delimiters = data, vector.Sized(p.delimiters, vector.Words(len(data)))
	simd.Between(p.delimiters, simd.Cast[int8](b.data[:len(data)]), int8(p.delimiter), int8(p.delimiter))
	for i := range p.columns {
		p.columns[i].spans = vector.Sized(p.columns[i].spans, len(b.ends))
	}
	start := 0
	for i, end := range b.ends {
		record, isHeader := data[start:end], header && i == 0
		if suspect {
			if err := codec.CheckEncoding(record); err != nil {
				return rows, pgerr.From(err).In(p.Where(b.lines[i]))
			}
		}
		if !p.Binary {
			record = p.trimmed(record)
		}
		if err := p.record(record, start, rows, isHeader); err != nil {
			return rows, pgerr.From(err).In(p.Where(b.lines[i]) + p.showing(record))
		}
		if start = end; !isHeader {
			rows++
		}
	}
	return rows, nil
}

// record makes a row of the record that lies at the given place in the block.
func (p *parser) record(record string, at, row int, isHeader bool) (err error) {
	if isHeader && !p.matchHeader {
		return nil
	}
	have, want := len(p.columns), len(p.columns)
	if p.Binary {
		err = p.splitBinary(record, at, row)
	} else {
		have, err = p.split(record, at, row)
	}
	switch {
	case err != nil:
		return err
	case isHeader:
		return p.checkHeader(have)
	case have < want:
		return malformed(`missing data for column "%s"`, p.Fields[have].Name)
	case have > want && (want > 0 || record != ""):
		return malformed("extra data after last expected column")
	}
	return nil
}

func (p *parser) showing(text string) string {
	if p.Binary {
		return ""
	}
	return `: "` + pgerr.Clip(text, longestShown) + `"`
}

func (p *parser) checkHeader(have int) error {
	if have != len(p.Fields) {
		return malformed("wrong number of fields in header line: got %d, expected %d", have, len(p.Fields))
	}
	for i, f := range p.Fields {
		span := p.columns[i].spans[0]
		got := p.inputs(nil).Text(span)
		if span == codec.NullSpan {
			got = p.null
		}
		if got != f.Name {
			return malformed(`column name mismatch in header line field %d: got "%s", expected "%s"`, i+1, got, f.Name)
		}
	}
	return nil
}

// trimmed drops the end of the line.
func (p *parser) trimmed(record string) string {
	for _, end := range [...]string{"\n", "\r"} {
		if rest, found := strings.CutSuffix(record, end); found && (p.csv || !endsInEscape(rest)) {
			record = rest
		}
	}
	return record
}

// split stores the cells of a line, and counts them. It stops after one too many.
func (p *parser) split(line string, at, row int) (cells int, err error) {
	special, careful := byte('\\'), (*parser).escapedCell
	if p.csv {
		special, careful = p.quote, (*parser).quotedCell
	}
	// The cells that end within the first plain bytes are as they are spelled.
	plain := strings.IndexByte(line, special)
	if p.returns && strings.IndexByte(line, '\r') >= 0 {
		plain = 0
	} else if plain < 0 {
		plain = len(line)
	}
	for from := 0; ; from++ {
		end := p.delimiterIn(at+from, at+len(line)) - at
		text, start := line[from:end], at+from
		null := len(text) == len(p.null) && text == p.null
		if end > plain && !null && (p.returns || strings.IndexByte(text, special) >= 0) {
			before := len(p.unescaped)
			if text, end, err = careful(p, line[from:]); err != nil {
				return 0, err
			}
			// Text that was not copied lies between the cell's quotes.
			if end, start = end+from, start+1; len(p.unescaped) > before {
				start = len(p.data) + before
			}
		}
		if cells++; cells > len(p.columns) {
			return cells, nil
		}
		c := &p.columns[cells-1]
		c.spans[row] = spanOf(start, len(text))
		if null && !c.forceNotNull || !null && c.forceNull && text == p.null {
			c.spans[row] = codec.NullSpan
		}
		if from = end; end == len(line) {
			return cells, nil
		}
	}
}

func spanOf(from, length int) codec.Span {
	return codec.Span{From: uint32(from), To: uint32(from + length)}
}

// delimiterIn returns the place of the first delimiter in bytes [from, to) of the block, or to.
func (p *parser) delimiterIn(from, to int) int {
	for ; from < to; from = from&^63 + 64 {
		if word := p.delimiters[from>>6] >> (from & 63); word != 0 {
			return min(from+bits.TrailingZeros64(word), to)
		}
	}
	return to
}

// The letters that stand for control characters after a backslash.
const (
	escapeLetters = "bfnrtv"
	escapedBytes  = "\b\f\n\r\t\v"
)

// escapedCell returns the first cell of a line of text, and the length of its spelling.
func (p *parser) escapedCell(line string) (text string, i int, err error) {
	start := len(p.unescaped)
	for i < len(line) && line[i] != p.delimiter {
		c := line[i]
		switch i++; {
		case c == '\r':
			return "", 0, malformed("literal carriage return found in data").WithHint(`Use "\r" to represent carriage return.`)
		case c != '\\':
		case i == len(line):
			continue
		case line[i] == '.':
			return "", 0, malformed("end-of-copy marker corrupt")
		default:
			var length int
			c, length = unescape(line[i:])
			i += length
		}
		p.unescaped = append(p.unescaped, c)
	}
	text = nested.View(p.unescaped[start:])
	return text, i, codec.CheckEncoding(text) // an escape may spell any byte
}

// unescape reads what follows a backslash.
func unescape(text string) (c byte, length int) {
	if i := strings.IndexByte(escapeLetters, text[0]); i >= 0 {
		return escapedBytes[i], 1
	}
	first, base := 0, 8
	if text[0] == 'x' {
		first, base = 1, 16
	}
	for length = first; length < min(3, len(text)); length++ {
		digit := strings.IndexByte("0123456789abcdefABCDEF", text[length])
		if digit >= 16 {
			digit -= 6
		}
		if digit < 0 || digit >= base {
			break
		}
		c = c*byte(base) + byte(digit)
	}
	if length == first {
		return text[0], 1
	}
	return c, length
}

// quotedCell is escapedCell for CSV.
func (p *parser) quotedCell(line string) (text string, i int, err error) {
	if line != "" && line[0] == p.quote && p.quote == p.escape {
		// Most often the quotes are just at its ends.
		if end := strings.IndexByte(line[1:], p.quote) + 2; end > 1 && (end == len(line) || line[end] == p.delimiter) {
			return line[1 : end-1], end, nil
		}
	}
	start, quoted := len(p.unescaped), false
	for ; i < len(line) && (quoted || line[i] != p.delimiter); i++ {
		switch c := line[i]; {
		case quoted && c == p.escape && i+1 < len(line) && (line[i+1] == p.quote || line[i+1] == p.escape):
			i++
		case c == p.quote:
			quoted = !quoted
			continue
		case c == '\r' && !quoted:
			return "", 0, malformed("unquoted carriage return found in data").WithHint("Use quoted CSV field to represent carriage return.")
		}
		p.unescaped = append(p.unescaped, line[i])
	}
	if quoted {
		return "", 0, malformed("unterminated CSV quoted field")
	}
	return nested.View(p.unescaped[start:]), i, nil
}

var errTruncated = malformed("unexpected EOF in COPY data")

func (p *parser) splitBinary(record string, at, row int) error {
	if len(record) < 2 {
		return errTruncated
	} else if count := int(int16(binary.BigEndian.Uint16(nested.Bytes(record)))); count != len(p.columns) {
		return malformed("row field count is %d, expected %d", count, len(p.columns))
	}
	record, at = record[2:], at+2
	for i := range p.columns {
		if len(record) < 4 {
			return errTruncated
		}
		size := int(int32(binary.BigEndian.Uint32(nested.Bytes(record))))
		end := 4 + max(size, 0)
		if size < -1 {
			return malformed("invalid field size")
		} else if end > len(record) {
			return errTruncated
		}
		if p.columns[i].spans[row] = spanOf(at+4, end-4); size < 0 {
			p.columns[i].spans[row] = codec.NullSpan
		}
		record, at = record[end:], at+end
	}
	return nil
}
