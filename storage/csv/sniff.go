package csv

import (
	"bytes"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/nested"
	"github.com/ursusd/ursusd/storage/textfile"
)

// line is a record of the head of a file.
type line struct {
	start, end int
	fields     []string
	// filled counts the fields that are not blank, and length is the number up to the last of those.
	filled, length int
	padded         bool
	afterGap       bool
}

// reading is the head of a file under one dialect.
type reading struct {
	Dialect
	// lines leaves out the empty ones, and those of a title.
	lines []line
	width int
	// agreement is the share of the lines that have that width.
	agreement float64
}

const (
	sniffedLines = 200
	// maxTitleLines is how far down a header is looked for.
	maxTitleLines = 30
)

func read(d Dialect, head []byte, whole bool, from int, o *Options) *reading {
	r, c, gap, broken := &reading{Dialect: d}, &textfile.Cells{Text: head}, false, 0
	if !whole {
		c.Text = head[:max(from, (&syntax{Dialect: d}).Cut(head))]
	}
	for from < len(c.Text) && len(r.lines) < sniffedLines {
		l := line{start: from, afterGap: gap}
		var err error
		from, err = d.record(c, from, func(span codec.Span, text string) {
			bare := textfile.Trim(text)
			l.padded = l.padded || bare != text && !d.isQuoted(nested.View(c.Text), span)
			if l.fields = append(l.fields, strings.Clone(bare)); bare != "" {
				l.filled, l.length = l.filled+1, len(l.fields)
			}
		})
		if err != nil {
			broken = 1
			break
		}
		if l.end, gap = from, l.filled == 0; !gap {
			r.lines = append(r.lines, l)
		}
	}
	if len(r.lines) == 0 {
		return r
	}
	if o.SkipRows == nil && (o.Header == nil || *o.Header) {
		r.lines = r.lines[r.titleLines(&o.Spelling):]
	}
	r.width = len(r.lines[0].fields)
	agreeing := 0
	for _, l := range r.lines {
		if len(l.fields) >= r.lines[0].length && l.length <= r.width {
			agreeing++
		}
	}
	r.agreement = float64(agreeing) / float64(len(r.lines)+broken)
	return r
}

// titleLines counts the lines above the header. They are too narrow to be the table's, and labels follow them.
func (r *reading) titleLines(s *textfile.Spelling) int {
	widest := 0
	for i, l := range r.lines[:min(len(r.lines), maxTitleLines)] {
		below := r.lines[i+1:]
		// The header is as wide as most of what follows, and clearly wider than what it follows.
		fits := 0
		for _, data := range below {
			if data.length <= l.length && len(data.fields) >= l.length {
				fits++
			}
		}
		labels := !slices.ContainsFunc(l.fields, func(text string) bool { return textfile.GuessOf(text, s) > textfile.Label })
		apart := l.afterGap || i > 0 && strings.HasPrefix(r.lines[i-1].fields[0], "#")
		full := l.filled >= l.length-1 && l.length > 1 && l.filled > widest
		if i > 0 && full && 2*fits >= len(below) && (labels && (widest == 1 || 2*widest <= l.filled) || apart && (labels || widest == 1)) && !r.isTable(i) {
			return i
		}
		if !strings.HasPrefix(l.fields[0], "#") {
			widest = max(widest, l.filled)
		} else {
			widest = max(widest, 1)
		}
	}
	return 0
}

// isTable reports whether the first lines look like a table of their own, which a wider line then breaks.
func (r *reading) isTable(lines int) bool {
	first := r.lines[0]
	if r.lines[lines].afterGap || strings.HasPrefix(first.fields[0], "#") {
		return false
	} else if first.filled > 1 && first.length == len(first.fields) && len(first.fields) == len(r.lines[lines].fields) {
		return true // a header with gaps
	}
	return lines > 3 || lines+1 == len(r.lines) || first.filled > 1 && lines > 1 && len(first.fields) < len(r.lines[lines].fields)
}

// delimiters are in the order in which they win a tie: a comma is the likeliest to be part of a value.
const delimiters = "\t;|,"

// sniff returns the most regular reading of the head of a file.
func sniff(head []byte, whole bool, o *Options) *reading {
	from, candidates := 0, delimiters
	for skipped := 0; o.SkipRows != nil && skipped < *o.SkipRows && from < len(head); skipped++ {
		from = skipLine(head, from)
	}
	if first := bytes.TrimRight(head[from:skipLine(head, from)], "\r\n"); len(first) == len("sep=,") && strings.EqualFold(string(first[:4]), "sep=") {
		from, candidates = skipLine(head, from), string(first[4:])
	}
	if o.Delimiter != 0 {
		candidates = string([]byte{o.Delimiter})
	}
	var best *reading
	for _, delimiter := range []byte(candidates) {
		d := o.Dialect
		d.Delimiter = delimiter
		r := read(d, head, whole, from, o)
		if best == nil || r.beats(best) {
			best = r
		}
	}
	if len(best.lines) == 0 {
		best.lines = []line{{start: from, end: from}}
	}
	return best
}

func (r *reading) beats(other *reading) bool {
	switch {
	case len(r.lines) == 0 || len(other.lines) == 0:
		return len(r.lines) > 0
	case r.width == 1 && other.width == 1:
		return r.agreement >= other.agreement
	case r.width == 1 || other.width == 1:
		return r.width > 1 // a header with a delimiter in it is not that of one column
	case r.agreement != other.agreement:
		return r.agreement > other.agreement
	case r.lines[0].start != other.lines[0].start:
		return r.lines[0].start < other.lines[0].start
	}
	return r.width > 2*other.width
}

func skipLine(text []byte, from int) int {
	i := bytes.IndexAny(text[from:], "\r\n")
	if i < 0 {
		return len(text)
	} else if bytes.HasPrefix(text[from+i:], []byte("\r\n")) {
		i++
	}
	return from + i + 1
}

// hasHeader reports whether the first line names the columns. It does unless it looks like the lines below it.
func (r *reading) hasHeader(o *Options) bool {
	if o.Header != nil {
		return *o.Header
	}
	first, alike, unlike := r.lines[0], 0, 0
	for i, text := range first.fields {
		guess, labels, values := textfile.GuessOf(text, &o.Spelling), 0, 0
		for _, l := range r.lines[1:] {
			if i >= len(l.fields) || slices.Contains(o.Nulls, l.fields[i]) {
				continue
			} else if below := textfile.GuessOf(l.fields[i], &o.Spelling); below == textfile.Label {
				labels++
			} else if below != textfile.Blank {
				values++
			}
		}
		switch {
		case slices.ContainsFunc(o.Names, func(name string) bool { return strings.EqualFold(name, text) }):
			return true
		case slices.Contains(o.Nulls, text):
		case guess == textfile.Label && values > labels:
			unlike++
		case guess > textfile.Label && values >= labels:
			alike++
		}
	}
	return unlike > 0 || alike == 0 && o.Names == nil || r.isSeries()
}

// isSeries reports whether the first line is labels and then years in a row, as the header of a pivoted table is.
func (r *reading) isSeries() bool {
	fields, years := r.lines[0].fields, 0
	for i := len(fields) - 1; i > 0 && len(fields[i]) == 4 && fields[i] >= "1800" && fields[i] < "2200" && (years == 0 || fields[i] < fields[i+1]); i-- {
		years++
	}
	isYear := func(l line) bool {
		return len(l.fields) == len(fields) && strings.HasPrefix(l.fields[len(fields)-1], fields[len(fields)-1][:2]) && len(l.fields[len(fields)-1]) == 4
	}
	return years >= 2 && len(r.lines) > 1 && !isYear(r.lines[1])
}
