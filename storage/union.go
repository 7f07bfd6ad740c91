package storage

import (
	"context"
	"slices"

	"github.com/ursusd/ursusd/internal/types"
)

// Concat returns the rows of parts, one after another. There is at least one, and all have the same fields.
func Concat(parts []Source) Source {
	if len(parts) == 1 {
		return parts[0]
	}
	return concatenation(parts)
}

type concatenation []Source

func (c concatenation) Fields() []types.Field {
	fields := slices.Clone(c[0].Fields())
	for _, part := range c[1:] {
		for i, field := range part.Fields() {
			fields[i].NotNull = fields[i].NotNull && field.NotNull
		}
	}
	return fields
}

func (c concatenation) Rows() (rows int64) {
	for _, part := range c {
		rows += part.Rows()
	}
	return rows
}

func (c concatenation) Segments(ctx context.Context, wanted func(Bounded) bool) (segments []Segment, err error) {
	for _, part := range c {
		more, err := part.Segments(ctx, wanted)
		if err != nil {
			return nil, err
		}
		segments = append(segments, more...)
	}
	return segments, nil
}

func (c concatenation) Estimate(field int) Estimate {
	parts := make([]Part, len(c))
	for i, part := range c {
		parts[i] = Part{Rows: float64(part.Rows()), Estimate: part.Estimate(field)}
	}
	return Combine(c[0].Fields()[field].Type.Class(), parts)
}
