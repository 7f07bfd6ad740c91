package ursus

import (
	"strings"
	"testing"

	"github.com/ursusd/ursusd/test/sqlfile"
)

// Ask returns the rows that sql gives, as "1 | a; 2 | b", or else its command tag or its error. Of several statements only the last counts.
func Ask(t testing.TB, c *sqlfile.Client, sql string) string {
	t.Helper()
	results, err := c.Conn.Exec(t.Context(), sql).ReadAll()
	if err != nil {
		return err.Error()
	}
	last := results[len(results)-1]
	if !last.CommandTag.Select() || last.FieldDescriptions == nil && last.CommandTag.RowsAffected() > 0 {
		return last.CommandTag.String()
	}
	rows := make([]string, len(last.Rows))
	for i, row := range last.Rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			if cells[j] = string(cell); cell == nil {
				cells[j] = "NULL"
			}
		}
		rows[i] = strings.Join(cells, " | ")
	}
	return strings.Join(rows, "; ")
}

// Do runs statements that must succeed.
func Do(t testing.TB, c *sqlfile.Client, statements ...string) {
	t.Helper()
	for _, sql := range statements {
		if got := Ask(t, c, sql); strings.Contains(got, "SQLSTATE") || c.Conn.IsClosed() {
			t.Fatalf("%s\n%s", sql, got)
		}
	}
}

// Want checks what Ask returns.
func Want(t testing.TB, c *sqlfile.Client, sql, want string) {
	t.Helper()
	if got := Ask(t, c, sql); got != want {
		t.Errorf("%s\ngot:  %s\nwant: %s", sql, got, want)
	}
}

// WantError checks that sql fails with an error that has the text, or the SQLSTATE.
func WantError(t testing.TB, c *sqlfile.Client, sql, text string) {
	t.Helper()
	if got := Ask(t, c, sql); !strings.Contains(got, "SQLSTATE") || !strings.Contains(got, text) {
		t.Errorf("%s\ngot:  %s\nwant an error with: %s", sql, got, text)
	}
}
