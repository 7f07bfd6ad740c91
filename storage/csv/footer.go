package csv

import (
	"context"
	"math"
	"regexp"
	"slices"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/storage/textfile"
)

// footerOffset returns where the last few lines that are not empty begin.
func footerOffset(ctx context.Context, in textfile.Input, x *syntax, start int64, lines int) (int64, error) {
	var last []int64
	pass, offset := &textfile.Survey{Syntax: x, Start: start}, start
	err := pass.Sample(ctx, in, math.MaxInt64, func(text []byte) (_ int, err error) {
		c := &textfile.Cells{Text: text}
		var next int
		for from := 0; from < len(text) && err == nil; from = next {
			empty := true
			if next, err = x.record(c, from, func(_ codec.Span, text string) { empty = empty && textfile.Trim(text) == "" }); !empty {
				last = append(last[max(0, len(last)-lines+1):], offset+int64(from))
			}
		}
		offset += int64(len(text))
		return 0, err
	})
	return append(last, offset)[0], err
}

var totalLabel = regexp.MustCompile(`(?i)^((grand )?total(s|e|es)?|sum|summe|gesamt|totaal|overall):?$`)

// checkTotals refuses a last row that is labelled as totals and does hold a column's sum: as data it would double every figure.
func checkTotals(ctx context.Context, in textfile.Input, s *textfile.Survey, last []string) error {
	if s.Rows < 3 || !slices.ContainsFunc(last, totalLabel.MatchString) {
		return nil
	}
	sums, pass := make([]float64, len(last)), &textfile.Survey{Syntax: s.Syntax, Start: s.Start}
	err := eachColumn(ctx, in, pass, len(last), math.MaxInt64, func(i int, cells *codec.Inputs) {
		for _, span := range cells.Spans {
			sums[i] += s.Columns[i].Number(cells.Text(span))
		}
	})
	for i, text := range last {
		if total := s.Columns[i].Number(text); err == nil && total != 0 && math.Abs(sums[i]-2*total) <= math.Abs(total)*1e-6 {
			offset, err := footerOffset(ctx, in, s.Syntax.(*syntax), s.Start, 1)
			if err != nil {
				return err
			}
			return in.Locate(textfile.Malformed(0, "Leave it out with the option skip_footer => 1, or keep it as data with skip_footer => 0.",
				"the last row holds the totals of the others"), offset)
		}
	}
	return err
}
