package delta

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/ursusd/ursusd/internal/codec"
	"github.com/ursusd/ursusd/internal/types"
	"github.com/ursusd/ursusd/storage/lake"
)

// maxLoggedString is the longest string that is logged as a minimum or maximum.
const maxLoggedString = 64

// summarize returns the statistics of a file, as the log has them.
func summarize(columns []lake.Column, w *lake.Written) string {
	s := statistics{Records: &w.Rows, Min: map[string]json.RawMessage{}, Max: map[string]json.RawMessage{}, NullCounts: map[string]json.RawMessage{}}
	for i, c := range columns {
		all := w.Columns[i]
		s.NullCounts[c.Name], _ = json.Marshal(all.Nulls)
		if least, most := loggedValue(c.Type, all.Min, 0), loggedValue(c.Type, all.Max, time.Millisecond-1); least != nil && most != nil {
			s.Min[c.Name], s.Max[c.Name] = least, most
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
