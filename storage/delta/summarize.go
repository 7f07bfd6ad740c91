package delta

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/storage/parquet"
)

// maxLoggedString is the longest string that is logged as a minimum or maximum.
const maxLoggedString = 64

// summarize returns the statistics of a file, as the log has them.
func summarize(fields []types.Field, groups []*parquet.Group) string {
	var rows int64
	s := statistics{Records: &rows, Min: map[string]json.RawMessage{}, Max: map[string]json.RawMessage{}, NullCounts: map[string]json.RawMessage{}}
	for _, g := range groups {
		rows += int64(g.Rows)
	}
	for i, f := range fields {
		class, known := f.Type.Class(), true
		all := parquet.Summary{Min: types.Null, Max: types.Null}
		for _, g := range groups {
			c := g.Columns[i]
			all.Nulls, known = all.Nulls+c.Nulls, known && (!c.Min.Null || c.Nulls == g.Rows)
			if !c.Min.Null && (all.Min.Null || c.Min.Compare(class, all.Min) < 0) {
				all.Min = c.Min
			}
			if !c.Max.Null && (all.Max.Null || c.Max.Compare(class, all.Max) > 0) {
				all.Max = c.Max
			}
		}
		s.NullCounts[f.Name], _ = json.Marshal(all.Nulls)
		if least, most := loggedValue(f.Type, all.Min, 0), loggedValue(f.Type, all.Max, time.Millisecond-1); known && least != nil && most != nil {
			s.Min[f.Name], s.Max[f.Name] = least, most
		}
	}
	encoded, _ := json.Marshal(s) // every part of it is valid
	return string(encoded)
}

// loggedValue returns nil for what other engines might misread. A timestamp is moved by slack, and cut to milliseconds.
func loggedValue(t types.Type, value types.Value, slack time.Duration) json.RawMessage {
	if value.Null || t.Is(types.Bytea) || t.Is(types.Bool) || t.Is(types.Text) && len(value.Str) > maxLoggedString {
		return nil
	}
	text := codec.Format(t, value, utc)
	switch {
	case t.Info().Category == 'N' && json.Valid([]byte(text)):
		return json.RawMessage(text)
	case t.Is(types.Timestamp) || t.Is(types.Timestamptz):
		moment, err := time.Parse(time.DateTime, strings.TrimSuffix(text, "+00"))
		if text = moment.Add(slack).Format("2006-01-02T15:04:05.000"); err != nil || moment.Year() == 9999 {
			return nil
		}
		if t.Is(types.Timestamptz) {
			text += "Z"
		}
	case !t.Is(types.Text) && (!t.Is(types.Date) || len(text) != len(time.DateOnly)):
		return nil
	}
	quoted, _ := json.Marshal(text)
	return quoted
}
