package csv

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage/textfile"
)

// Options settle what would otherwise be inferred, which is what a zero Delimiter and each nil leave.
type Options struct {
	Dialect
	textfile.Spelling
	Header, Trim         *bool
	SkipRows, SkipFooter *int
	// Nulls lists the spellings of NULL, besides an empty field.
	Nulls               []string
	KeepEmpty, PadShort bool
	// Names are those of the declared columns, by which a header is known.
	Names []string
}

const (
	headSize    = 64 << 10
	maxHeadSize = 64 << 20
	// proseBytes is the mean length from which a column's values are sentences, whose outer spaces may be their own.
	proseBytes = 20
)

// Survey infers a file's dialect and columns from about budget bytes of it.
func Survey(ctx context.Context, in textfile.Input, o *Options, budget int64) (*textfile.Survey, error) {
	var r *reading
	for size, whole := headSize, false; r == nil || !whole && len(r.lines) < 3 && size <= maxHeadSize; size *= 8 {
		head, all, err := in.Head(size)
		if err != nil {
			return nil, err
		}
		if r, whole = sniff(head, all, o), all; r.lines[0].end > 0 {
			if err := textfile.CheckText(head[r.lines[0].start:r.lines[0].end]); err != nil {
				return nil, in.Locate(err, int64(r.lines[0].start))
			}
		}
	}
	first, width := r.lines[0], r.width
	// A delimiter at the end of every line adds no column.
	for width > first.length && len(o.Names) != width && !slices.ContainsFunc(r.lines, func(l line) bool { return l.length >= width }) {
		width--
	}
	if width > textfile.MaxColumns {
		return nil, pgerr.New(pgerr.TooManyColumns, "file %q has more than %d columns", in.Name(), textfile.MaxColumns)
	}
	x := &syntax{Dialect: r.Dialect, nulls: o.Nulls, keepEmpty: o.KeepEmpty, padShort: o.PadShort, trims: make([]bool, width)}
	s := &textfile.Survey{Syntax: x, Start: int64(first.start), Columns: make([]textfile.Evidence, width)}
	headed := width > 0 && r.hasHeader(o)
	if headed {
		s.Start, s.Names = int64(first.end), columnNames(first.fields[:width])
	}
	if o.SkipFooter != nil && *o.SkipFooter > 0 {
		end, err := footerOffset(ctx, in, x, s.Start, *o.SkipFooter)
		if s.End, budget = &end, math.MaxInt64; err != nil {
			return nil, err
		}
	}
	padded, last, err := observe(ctx, in, s, o, budget)
	if textfile.Settle(s.Columns, &o.Spelling); err == nil && s.Complete && o.SkipFooter == nil {
		err = checkTotals(ctx, in, s, last)
	}
	if err != nil {
		return nil, err
	}
	isProse := func(i int) bool { return s.Columns[i].Bytes > proseBytes*s.Columns[i].Values }
	anyPadded := headed && first.padded
	for i := range padded {
		anyPadded = anyPadded || padded[i] && !isProse(i)
	}
	for i := range x.trims {
		if x.trims[i] = anyPadded || !isProse(i); o.Trim != nil {
			x.trims[i] = *o.Trim
		}
	}
	return s, nil
}

// observe gathers the evidence. It marks the columns that have spaces around an unquoted value, and returns the last row that it saw.
func observe(ctx context.Context, in textfile.Input, s *textfile.Survey, o *Options, budget int64) (padded []bool, last []string, err error) {
	padded, last = make([]bool, len(s.Columns)), make([]string, len(s.Columns))
	x := s.Syntax.(*syntax)
	return padded, last, eachColumn(ctx, in, s, len(s.Columns), budget, func(i int, cells *codec.Inputs) {
		bare := last[i]
		for _, span := range cells.Spans {
			text := cells.Text(span)
			bare = textfile.Trim(text)
			padded[i] = padded[i] || len(bare) < len(text) && !x.isQuoted(cells.Data, span)
			s.Columns[i].Observe(bare, &o.Spelling)
		}
		last[i] = strings.Clone(bare)
	})
}

// eachColumn visits the cells of a sample, a column of a block at a time.
func eachColumn(ctx context.Context, in textfile.Input, s *textfile.Survey, width int, budget int64, visit func(int, *codec.Inputs)) error {
	uses, c := slices.Repeat([]textfile.Use{textfile.AsValue}, width), new(textfile.Cells)
	return s.Sample(ctx, in, budget, func(text []byte) (int, error) {
		c.Text = text
		if err := s.Syntax.Split(c, uses); err != nil {
			return 0, err
		}
		for i := range uses {
			visit(i, c.Inputs(i))
		}
		return c.Rows, nil
	})
}

// columnNames gives each column of a header a name of its own.
func columnNames(header []string) []string {
	names, taken := make([]string, len(header)), map[string]bool{}
	for i, label := range header {
		if label == "" {
			label = textfile.ColumnName(i)
		}
		names[i] = codec.ClipName(label)
		for n := 2; taken[names[i]]; n++ {
			suffix := fmt.Sprint("_", n)
			names[i] = codec.ClipName(suffix + label)[len(suffix):] + suffix
		}
		taken[names[i]] = true
	}
	return names
}
