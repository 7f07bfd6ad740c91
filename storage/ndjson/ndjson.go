// Package ndjson reads and writes text that has one JSON object a line.
//
// Each key is a column. Records mostly have their keys in one order, so the
// reader first compares what follows with the key that it expects, and looks
// the key up only if that fails.
package ndjson

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/jsontext"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage/textfile"
)

// syntax is a textfile.Syntax.
type syntax struct {
	columns map[string]int
	// heads has each column's key, with its quotes and its colon.
	heads []string
	// closed says that the columns were declared, so that other keys are of no interest.
	closed bool
}

// Survey infers a file's columns from about budget bytes of it. If names is not nil, only those keys count, in any letter case.
func Survey(ctx context.Context, in textfile.Input, spelling *textfile.Spelling, names []string, budget int64) (*textfile.Survey, error) {
	x := &syntax{columns: map[string]int{}, closed: names != nil}
	s := &textfile.Survey{Syntax: x, Names: []string{}, Typed: true}
	declared := map[string]bool{}
	add := func(key string) {
		x.columns[key], x.heads = len(s.Names), append(x.heads, string(jsontext.AppendQuoted(nil, key))+":")
		s.Names, s.Columns = append(s.Names, key), append(s.Columns, textfile.Evidence{})
	}
	for _, name := range names {
		declared[strings.ToLower(name)] = true
	}
	var parser jsontext.Parser
	err := s.Sample(ctx, in, budget, func(text []byte) (rows int, _ error) {
		offset := 0
		for line := range strings.Lines(nested.View(text)) {
			at, record := offset, jsontext.Of(line)
			if offset += len(line); strings.TrimSpace(line) == "" {
				continue
			} else if parser.Validate(line) != nil || record.Kind() != jsontext.Object {
				return rows, malformed(line, at)
			}
			for quoted, value := range record.Members {
				key := quoted.Text()
				if _, known := x.columns[key]; !known && x.closed && !declared[strings.ToLower(key)] {
					continue
				} else if !known && len(s.Names) == textfile.MaxColumns {
					return rows, &textfile.Fault{Offset: at, Report: pgerr.New(pgerr.TooManyColumns, "there are more than %d keys", textfile.MaxColumns).
						WithHint("Name those that you need in the option schema.")}
				} else if !known {
					add(strings.Clone(key))
				}
				s.Columns[x.columns[key]].ObserveJSON(value, spelling)
			}
			rows++
		}
		return rows, nil
	})
	found := map[string]bool{}
	for _, name := range s.Names {
		found[strings.ToLower(name)] = true
	}
	for _, name := range names {
		if !found[strings.ToLower(name)] { // it may come later
			add(name)
		}
	}
	return s, err
}

// malformed says what is wrong with a line.
func malformed(line string, offset int) *textfile.Fault {
	fault := textfile.Malformed(offset, "Each line must be one JSON object.", "invalid JSON")
	if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") || line == "{" {
		fault.Report.Message = "the text is a JSON document, not one object a line"
		fault.Report.Hint = "Convert it, as with jq -c '.[]' for an array or jq -c . for objects."
	} else if strings.Contains(line, "}\r{") {
		fault.Report.Message = "lines end in carriage returns, with no line feeds"
	} else if _, err := new(jsontext.Parser).Normalize(nil, line); err != nil {
		fault.Report.Detail = pgerr.From(err).Detail
	} else {
		fault.Report.Message = "the line is not a JSON object"
	}
	return fault
}

// Cut implements textfile.Syntax.
func (*syntax) Cut(text []byte) int { return bytes.LastIndexByte(text, '\n') + 1 }

// Split implements textfile.Syntax.
func (x *syntax) Split(c *textfile.Cells, uses []textfile.Use) error {
	c.Reset(len(uses))
	text := nested.View(c.Text)
	s := &splitter{syntax: x, Cells: c, uses: uses}
	var end int
	for from := 0; from < len(text); from = end + 1 {
		if end = from + strings.IndexByte(text[from:], '\n'); end < from {
			end = len(text)
		}
		start := skipSpace(text[:end], from)
		if start == end {
			continue
		}
		if c.Rows == len(c.Starts) {
			if err := c.Grow(uses); err != nil {
				return err
			}
			for _, spans := range c.Columns {
				for row := c.Rows; row < len(spans); row++ {
					spans[row] = codec.NullSpan
				}
			}
		}
		if c.Starts[c.Rows] = uint32(from); !s.record(text[:end], start) {
			if s.lateKey != nil && new(jsontext.Parser).Validate(text[from:end]) == nil {
				return textfile.Malformed(from, "Read the file with the option sample_size => -1 to find every key, or name those that you need in schema.",
					"key %q is not among the inferred columns", *s.lateKey)
			}
			return malformed(text[from:end], from)
		}
		c.Rows++
	}
	return nil
}

type splitter struct {
	*syntax
	*textfile.Cells
	uses    []textfile.Use
	parser  jsontext.Parser
	spare   []byte
	lateKey *string
}

// isValid is as strict as jsonb, since text cannot hold a zero or half a surrogate pair either.
func (s *splitter) isValid(value string) bool {
	var err error
	s.spare, err = s.parser.Normalize(s.spare[:0], value)
	return err == nil
}

func skipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' && (text[at] == ' ' || text[at] == '\t' || text[at] == '\r') {
		at++
	}
	return at
}

// record stores the object from text[at] to its end, and reports whether that is one.
func (s *splitter) record(text string, at int) bool {
	if text[at] != '{' {
		return false
	} else if at = skipSpace(text, at+1); at < len(text) && text[at] == '}' {
		return skipSpace(text, at+1) == len(text)
	}
	for column := 0; ; column++ {
		if column < len(s.heads) && strings.HasPrefix(text[at:], s.heads[column]) {
			at += len(s.heads[column])
		} else if column, at = s.key(text, at); at < 0 {
			return false
		}
		if at = skipSpace(text, at); at == len(text) {
			return false
		}
		end, plain := valueEnd(text, at)
		if end <= at {
			return false
		}
		if column >= 0 && s.uses[column] != textfile.Unused {
			span := codec.Span{From: uint32(at), To: uint32(end)}
			switch first, use := text[at], s.uses[column]; {
			case first == 'n' && text[at:end] == "null":
				span = codec.NullSpan
			case use == textfile.AsWritten: // its decoder checks it
			case plain && first == '"':
				span.From, span.To = span.From+1, span.To-1
			case !s.isValid(text[at:end]):
				return false
			case first == '"':
				before := len(s.Extra)
				s.Extra = jsontext.Value(text[at:end]).AppendText(s.Extra)
				span = s.Kept(before)
			}
			s.Columns[column][s.Rows] = span
		}
		if at = skipSpace(text, end); at == len(text) || text[at] != ',' {
			return at < len(text) && text[at] == '}' && skipSpace(text, at+1) == len(text)
		}
		at = skipSpace(text, at+1)
	}
}

// key returns the column of the key at text[at], or -1 to skip it, and the place after its colon, or -1.
func (s *splitter) key(text string, at int) (column, next int) {
	if at == len(text) || text[at] != '"' {
		return 0, -1
	}
	end, plain := valueEnd(text, at)
	if end <= at || !plain && !s.isValid(text[at:end]) {
		return 0, -1
	} else if next = skipSpace(text, end); next == len(text) || text[next] != ':' {
		return 0, -1
	}
	key := jsontext.Value(text[at:end]).Text()
	if column, known := s.columns[key]; known {
		return column, next + 1
	} else if s.closed {
		return -1, next + 1
	}
	s.lateKey = new(strings.Clone(key))
	return 0, -1
}

const ones = 0x0101010101010101

// find returns the place of the first a or b from text[at], or the length of text.
func find(text string, at int, a, b byte) int {
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(nested.Bytes(text[at : at+8]))
		x, y := word^uint64(a)*ones, word^uint64(b)*ones
		if found := ((x-ones)&^x | (y-ones)&^y) & (0x80 * ones); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] != a && text[at] != b {
		at++
	}
	return min(at, len(text))
}

// valueEnd returns the place after the value at text[at], or -1 if it does not end, and whether it is a string with no escapes.
func valueEnd(text string, at int) (end int, plain bool) {
	switch text[at] {
	case '"':
		for end, plain = find(text, at+1, '"', '\\'), true; end < len(text) && text[end] == '\\'; plain = false {
			end = find(text, end+2, '"', '\\')
		}
		if end == len(text) {
			return -1, false
		}
		return end + 1, plain
	case '{', '[':
		for depth := 0; at >= 0 && at < len(text); {
			switch c := text[at]; {
			case c == '"':
				at, _ = valueEnd(text, at)
				continue
			case c|0x20 == '{':
				depth++
			case c|0x20 == '}':
				depth--
			}
			if at++; depth == 0 {
				return at, false
			}
		}
		return -1, false
	}
	for end = find(text, at, ',', '}'); end > at && text[end-1] <= ' '; {
		end--
	}
	return end, false
}
