package main

import (
	"database/sql"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed functions.sql
var functionsSuite string

// dataset is a suite's generated files:
//
//	tables/NAME.parquet
//	queries/NN.sql
//	postgres/NAME.csv, postgres/load.sql    made on request
type dataset struct{ suite, dir string }

// query is one statement, with DuckDB's spelling of it.
type query struct{ name, sql, duckDB string }

func openDataset(o options) (dataset, error) {
	d := dataset{o.suite, filepath.Join(o.dataDir, fmt.Sprintf("%s-%g", o.suite, o.scale))}
	generator, known := map[string]string{
		"tpch":      fmt.Sprintf("call dbgen(sf = %g)", o.scale),
		"tpcds":     fmt.Sprintf("call dsdgen(sf = %g)", o.scale),
		"functions": fmt.Sprintf("set variable row_count = %.0f; %s", o.scale*1e7, sections(functionsSuite)[0].sql),
	}[o.suite]
	if !known {
		return d, fmt.Errorf("unknown suite %q", o.suite)
	}
	if _, err := os.Stat(d.dir); err == nil {
		return d, nil
	}
	fmt.Fprintln(os.Stderr, "generating", d.dir)
	partial := dataset{d.suite, d.dir + ".partial"}
	if err := partial.generate(generator); err != nil {
		return d, err
	}
	return d, os.Rename(partial.dir, d.dir)
}

func (d dataset) tablesDir() string { return filepath.Join(d.dir, "tables") }

// tables maps each table's name to its file.
func (d dataset) tables() (map[string]string, error) {
	entries, err := os.ReadDir(d.tablesDir())
	tables := map[string]string{}
	for _, entry := range entries {
		tables[strings.TrimSuffix(entry.Name(), ".parquet")] = filepath.Join(d.tablesDir(), entry.Name())
	}
	return tables, err
}

func (d dataset) generate(generator string) error {
	for _, folder := range []string{"tables", "queries"} {
		if err := os.MkdirAll(filepath.Join(d.dir, folder), 0o755); err != nil {
			return err
		}
	}
	db, err := openDuckDB(generator)
	if err != nil {
		return err
	}
	defer db.Close()
	err = eachPair(db, "select table_name, '' from duckdb_tables()", func(name, _ string) error {
		_, err := db.Exec(fmt.Sprintf("copy %s to %s", name, literal(filepath.Join(d.tablesDir(), name+".parquet"))))
		return err
	})
	if err != nil || d.suite == "functions" {
		return err
	}
	return eachPair(db, "select printf('%02d.sql', query_nr), query from "+d.suite+"_queries()", func(name, text string) error {
		return os.WriteFile(filepath.Join(d.dir, "queries", name), []byte(text), 0o644)
	})
}

// exportCSV writes the tables as CSV, and the psql script that loads them.
func (d dataset) exportCSV() error {
	dir := filepath.Join(d.dir, "postgres")
	tables, err := d.tables()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	db, err := openDuckDB()
	if err != nil {
		return err
	}
	defer db.Close()
	script := ""
	for name, path := range tables {
		source := "from read_parquet(" + literal(path) + ")"
		var columns []string
		err := eachPair(db, "select column_name, column_type from (describe "+source+")", func(column, kind string) error {
			columns = append(columns, column+" "+strings.NewReplacer("VARCHAR", "text", "DOUBLE", "float8").Replace(kind))
			return nil
		})
		if err != nil {
			return err
		}
		if _, err := db.Exec(fmt.Sprintf("copy (%s) to %s (header false)", source, literal(filepath.Join(dir, name+".csv")))); err != nil {
			return err
		}
		script += fmt.Sprintf("create table %[1]s (%[2]s);\n\\copy %[1]s from %[1]s.csv csv\n", name, strings.Join(columns, ", "))
	}
	return os.WriteFile(filepath.Join(dir, "load.sql"), []byte(script), 0o644)
}

// queries returns the suite's queries, or the chosen ones.
func (d dataset) queries(chosen []string) ([]query, error) {
	var all []query
	if d.suite == "functions" {
		all = sections(functionsSuite)[1:]
	}
	entries, err := os.ReadDir(filepath.Join(d.dir, "queries"))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(d.dir, "queries", entry.Name()))
		if err != nil {
			return nil, err
		}
		all = append(all, query{strings.TrimSuffix(entry.Name(), ".sql"), string(text), string(text)})
	}
	all = slices.DeleteFunc(all, func(q query) bool {
		return len(chosen) > 0 && !slices.ContainsFunc(chosen, func(name string) bool {
			return name == q.name || "0"+name == q.name || strings.HasPrefix(q.name, name+"/")
		})
	})
	if len(all) == 0 {
		return nil, fmt.Errorf("no query matches %v", chosen)
	}
	return all, nil
}

// sections splits a file at its "-- name:" lines.
func sections(text string) (queries []query) {
	for _, section := range strings.Split(text, "\n-- name: ")[1:] {
		name, body, _ := strings.Cut(section, "\n")
		ours, theirs, differs := strings.Cut(body, "-- duckdb:\n")
		if !differs {
			theirs = ours
		}
		queries = append(queries, query{name, ours, theirs})
	}
	return queries
}

// eachPair calls visit with each row of a query of two text columns.
func eachPair(db *sql.DB, query string, visit func(a, b string) error) error {
	result := fetch(db, query)
	if result.Error != "" {
		return fmt.Errorf("%s: %s", query, result.Error)
	}
	for _, row := range result.Rows {
		if err := visit(*row[0], *row[1]); err != nil {
			return err
		}
	}
	return nil
}

func literal(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
