package main

import (
	"strings"
	"testing"
)

func rows(text string) (result [][]*string) {
	for row := range strings.FieldsSeq(text) {
		var cells []*string
		for cell := range strings.SplitSeq(row, "|") {
			if cell == "NULL" {
				cells = append(cells, nil)
			} else {
				cells = append(cells, &cell)
			}
		}
		result = append(result, cells)
	}
	return result
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		got, want string
		tolerance float64
		verdict   string
	}{
		{"a|1.50 b|NULL", "a|1.5 b|NULL", 0, "exact"},
		{"a|1 b|2 c|3", "c|3 a|1 b|2", 0, "exact, in another order"},
		{"a|0.33333333333333333333", "a|0.3333333333333333", 1e-9, "floats within 1e-09"},
		{"a|0.3333", "a|0.3334", 1e-9, ""},
		{"a|10000000000000000.01", "a|10000000000000000.02", 0, ""},
		{"a|1 a|1", "a|1 a|2", 0, ""},
		{"a|1", "a|1 a|1", 0, ""},
		{"a|NULL", "a|0", 1e-9, ""},
		{strings.Repeat("a|1 ", 49) + "b|0.58", strings.Repeat("a|1 ", 49) + "b|0.57", 1e-9, "floats within 1e-09, 1 rounded the other way"},
		{strings.Repeat("b|0.58 ", 50), strings.Repeat("b|0.57 ", 50), 1e-9, ""},
		{"01|1", "1|1", 0, ""},
	} {
		verdict, err := compare(rows(c.got), measurement{Rows: rows(c.want), Tolerances: []float64{0, c.tolerance}})
		if verdict != c.verdict || (err == nil) != (c.verdict != "") {
			t.Errorf("%s against %s: %q, %v; want %q", c.got, c.want, verdict, err, c.verdict)
		}
	}
}
