package copydata

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/internal/vector"
)

// longestShown is how many bytes of the input an error's context shows.
const longestShown = 100

// parser turns blocks into vectors. It belongs to one goroutine at a time.
type parser struct {
	*Reader
	columns []inputColumn
	cells   []cell
	// unescaped holds the cells of this record that differ from their spelling.
	unescaped []byte
	// returns says that the block has a carriage return somewhere.
	returns bool
}

type inputColumn struct {
	nested.Builder
	decode                  codec.Decoder
	forceNull, forceNotNull bool
}

type cell struct {
	text string
	null bool
}

func newParser(r *Reader) *parser {
	p := &parser{Reader: r, columns: make([]inputColumn, len(r.Fields))}
	decoder := codec.TextDecoder
	if r.Binary {
		decoder = codec.BinaryDecoder
	}
	for i, f := range r.Fields {
		p.columns[i] = inputColumn{decode: decoder(f.Type, r.Env), forceNull: covers(r.forceNull, f.Name), forceNotNull: covers(r.forceNotNull, f.Name)}
	}
	return p
}

func (p *parser) block(b *block, header bool) (*vector.Batch, error) {
	data := nested.View(b.data[:b.ends[len(b.ends)-1]])
	suspect := !p.Binary && codec.CheckEncoding(data) != nil
	p.returns = !p.Binary && strings.IndexByte(data, '\r') >= 0
	for i := range p.columns {
		p.columns[i].Reset()
	}
	start := 0
	for i, end := range b.ends {
		record := data[start:end]
		if start = end; suspect {
			if err := codec.CheckEncoding(record); err != nil {
				return nil, pgerr.From(err).In(p.Where(b.lines[i]))
			}
		}
		if err := p.record(record, b.lines[i], header && i == 0); err != nil {
			return nil, err
		}
	}
	lines := b.lines
	if header {
		lines = lines[1:]
	}
	rows := vector.NewBatch(len(p.columns) + 1)
	rows.Rows = len(lines)
	for i := range p.columns {
		p.columns[i].Vector(rows.Columns[i], p.Fields[i].Type.Class())
	}
	copy(rows.Columns[len(p.columns)].ResetInts(len(lines)), lines)
	return rows, nil
}

func (p *parser) record(record string, line int64, isHeader bool) (err error) {
	if isHeader && !p.matchHeader {
		return nil
	}
	p.cells, p.unescaped = p.cells[:0], p.unescaped[:0]
	if p.Binary {
		err = p.splitBinary(record)
	} else {
		record = p.trimmed(record)
		err = p.split(record)
	}
	switch have, want := len(p.cells), len(p.columns); {
	case err != nil:
	case isHeader:
		err = p.checkHeader()
	case have < want:
		err = malformed(`missing data for column "%s"`, p.Fields[have].Name)
	case have > want && (want > 0 || record != ""):
		err = malformed("extra data after last expected column")
	default:
		return p.decode(line)
	}
	if err == nil {
		return nil
	}
	return pgerr.From(err).In(p.Where(line) + p.showing(record))
}

func (p *parser) showing(text string) string {
	if p.Binary {
		return ""
	}
	return `: "` + pgerr.Clip(text, longestShown) + `"`
}

func (p *parser) decode(line int64) (err error) {
	for i := range p.columns {
		column, cell := &p.columns[i], p.cells[i]
		if cell.null && column.forceNotNull {
			cell.null = false
		} else if column.forceNull && cell.text == p.null {
			cell.null = true
		}
		if cell.null {
			column.AddNull()
			continue
		}
		if column.Data, err = column.decode(column.Data, cell.text); err != nil {
			return pgerr.From(err).In(fmt.Sprintf("%s, column %s%s", p.Where(line), p.Fields[i].Name, p.showing(cell.text)))
		}
		column.End()
	}
	return nil
}

func (p *parser) checkHeader() error {
	if len(p.cells) != len(p.Fields) {
		return malformed("wrong number of fields in header line: got %d, expected %d", len(p.cells), len(p.Fields))
	}
	for i, f := range p.Fields {
		if p.cells[i].text != f.Name {
			return malformed(`column name mismatch in header line field %d: got "%s", expected "%s"`, i+1, p.cells[i].text, f.Name)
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

// split finds the cells of a line. It stops after one too many.
func (p *parser) split(line string) error {
	special, careful := byte('\\'), p.escapedCell
	if p.csv {
		special, careful = p.quote, p.quotedCell
	}
	plain := strings.IndexByte(line, special) < 0 && (!p.returns || strings.IndexByte(line, '\r') < 0)
	for len(p.cells) <= len(p.columns) {
		end := strings.IndexByte(line, p.delimiter)
		if end < 0 {
			end = len(line)
		}
		c := cell{text: line[:end], null: line[:end] == p.null}
		if !plain && !c.null && (strings.IndexByte(c.text, special) >= 0 || p.returns) {
			var err error
			if c.text, end, err = careful(line); err != nil {
				return err
			}
		}
		if p.cells = append(p.cells, c); end == len(line) {
			break
		}
		line = line[end+1:]
	}
	return nil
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

func (p *parser) splitBinary(record string) error {
	if len(record) < 2 {
		return errTruncated
	} else if count := int(int16(binary.BigEndian.Uint16(nested.Bytes(record)))); count != len(p.columns) {
		return malformed("row field count is %d, expected %d", count, len(p.columns))
	}
	record = record[2:]
	for range p.columns {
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
		p.cells, record = append(p.cells, cell{text: record[4:end], null: size < 0}), record[end:]
	}
	return nil
}
