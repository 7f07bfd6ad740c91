package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// duckDBWorker is the argument that makes this program the DuckDB peer.
const duckDBWorker = "duckdb-worker"

// floatTolerances gives the relative error allowed where DuckDB computes in floating point.
var floatTolerances = map[string]float64{"DOUBLE": 1e-9, "FLOAT": 1e-6}

func openDuckDB(statements ...string) (*sql.DB, error) {
	db, err := sql.Open("duckdb", "")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			return nil, errors.Join(err, db.Close())
		}
	}
	return db, nil
}

func serveDuckDB(in io.Reader, out io.Writer) error {
	questions, answers := json.NewDecoder(in), json.NewEncoder(out)
	var s setup
	if err := questions.Decode(&s); err != nil {
		return err
	}
	// The last two settings make it ask the question that PostgreSQL would.
	statements := []string{
		fmt.Sprint("set threads = ", s.Threads),
		"set integer_division = true", "set default_null_order = 'nulls_last_on_asc_first_on_desc'",
	}
	if s.MemoryLimit != "" {
		// Its GB is 10^9 bytes, and ours 2^30.
		statements = append(statements, "set memory_limit = "+literal(strings.Replace(s.MemoryLimit, "B", "iB", 1)))
	}
	kind := map[bool]string{true: "table", false: "view"}[s.Hot]
	for name, path := range s.Tables {
		statements = append(statements, fmt.Sprintf("create %s %s as from read_parquet(%s)", kind, name, literal(path)))
	}
	db, err := openDuckDB(statements...)
	if err != nil {
		return err
	}
	defer db.Close()
	var version string
	if err := db.QueryRow("select 'DuckDB ' || ltrim(version(), 'v')").Scan(&version); err != nil {
		return err
	}
	for err = answers.Encode(version); err == nil && questions.More(); {
		var r request
		if err = questions.Decode(&r); err == nil {
			err = answers.Encode(measureDuckDB(db, r))
		}
	}
	return err
}

// measureDuckDB stops the clock once DuckDB holds the whole result, before Go reads any of it.
func measureDuckDB(db *sql.DB, r request) measurement {
	began := time.Now()
	m := fetch(db, r.SQL)
	if m.Milliseconds = milliseconds(began); r.Runs == 0 {
		return m
	}
	var err error
	m.Milliseconds, err = best(r.Runs, func() (float64, error) {
		start := time.Now()
		rows, err := db.Query(r.SQL)
		if err != nil {
			return 0, err
		}
		return milliseconds(start), rows.Close()
	})
	if err != nil {
		m.Error = err.Error()
	}
	return m
}

func milliseconds(since time.Time) float64 { return time.Since(since).Seconds() * 1000 }

// fetch returns a query's rows, printed as PostgreSQL would print them.
func fetch(db *sql.DB, query string) (m measurement) {
	rows, err := db.Query(query)
	if err != nil {
		return measurement{Error: err.Error()}
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	targets := make([]any, len(columns))
	for i, column := range columns {
		targets[i] = new(any)
		m.Tolerances = append(m.Tolerances, floatTolerances[column.DatabaseTypeName()])
	}
	for err == nil && rows.Next() {
		err = rows.Scan(targets...)
		row := make([]*string, len(columns))
		for i, target := range targets {
			if value := *target.(*any); value != nil {
				row[i] = new(printed(value, columns[i].DatabaseTypeName()))
			}
		}
		m.Rows = append(m.Rows, row)
	}
	if err = errors.Join(err, rows.Err()); err != nil {
		m.Error = err.Error()
	}
	return m
}

func printed(value any, kind string) string {
	switch value := value.(type) {
	case time.Time:
		if kind == "DATE" {
			return value.Format(time.DateOnly)
		}
		return value.Format("2006-01-02 15:04:05.999999")
	case duckdb.Decimal:
		return value.String()
	case bool:
		return fmt.Sprint(value)[:1]
	}
	return fmt.Sprint(value)
}
