package main

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed suites/*.sql
var suites embed.FS

//go:embed shuffle.py
var shuffler string

//go:embed limited.sql
var largeQueries string

// dataset is a suite's generated files:
//
//	tables/NAME.parquet
//	queries/NN.sql
//	postgres/NAME.csv, postgres/load.sql    made on request
type dataset struct{ suite, dir string }

// query is one statement, with the spellings of the peers that need their own.
type query struct {
	name, sql string
	spellings map[string]string
}

func openDataset(o options) (dataset, error) {
	d := dataset{o.suite, filepath.Join(o.dataDir, fmt.Sprintf("%s-%g", o.suite, o.scale))}
	generator, known := map[string]string{
		"tpch": fmt.Sprintf("call dbgen(sf = %g)", o.scale), "tpcds": fmt.Sprintf("call dsdgen(sf = %g)", o.scale),
	}[o.suite]
	if own := d.sections(); own != nil {
		generator = fmt.Sprintf("set variable row_count = %.0f; %s", o.scale*1e7, own[0].sql)
	} else if !known {
		return d, fmt.Errorf("unknown suite %q", o.suite)
	}
	if err := d.ensure(func(partial dataset) error { return partial.generate(generator) }); err != nil || !o.shuffled {
		return d, err
	}
	shuffled := dataset{d.suite, d.dir + "-shuffled"}
	return shuffled, shuffled.ensure(func(partial dataset) error {
		python, err := peerPython(o.dataDir)
		return errors.Join(err, execute(python, "-c", shuffler, d.tablesDir(), partial.tablesDir()), os.CopyFS(partial.queriesDir(), os.DirFS(d.queriesDir())))
	})
}

// ensure has the files made in another folder, unless they exist, and then renames that.
func (d dataset) ensure(generate func(partial dataset) error) error {
	if _, err := os.Stat(d.dir); err == nil {
		return nil
	}
	fmt.Fprintln(os.Stderr, "generating", d.dir)
	partial := dataset{d.suite, d.dir + ".partial"}
	if err := errors.Join(os.RemoveAll(partial.dir), os.MkdirAll(partial.tablesDir(), 0o755), os.Mkdir(partial.queriesDir(), 0o755)); err != nil {
		return err
	} else if err := generate(partial); err != nil {
		return err
	}
	return os.Rename(partial.dir, d.dir)
}

func (d dataset) queriesDir() string { return filepath.Join(d.dir, "queries") }

func (d dataset) tablesDir() string { return filepath.Join(d.dir, "tables") }

// scratch returns a copy, by hard links, that may be written to. Its folder is the caller's to remove.
func (d dataset) scratch() (copied dataset, err error) {
	tables, err := d.tables()
	if err != nil {
		return d, err
	} else if copied.dir, err = os.MkdirTemp(filepath.Dir(d.dir), "scratch"); err != nil {
		return d, err
	}
	err = os.Mkdir(copied.tablesDir(), 0o755)
	for _, path := range tables {
		err = errors.Join(err, os.Link(path, filepath.Join(copied.tablesDir(), filepath.Base(path))))
	}
	return copied, err
}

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
	db, err := openDuckDB(generator)
	if err != nil {
		return err
	}
	defer db.Close()
	err = eachPair(db, "select table_name, '' from duckdb_tables()", func(name, _ string) error {
		_, err := db.Exec(fmt.Sprintf("copy %s to %s", name, literal(filepath.Join(d.tablesDir(), name+".parquet"))))
		return err
	})
	if err != nil || d.sections() != nil {
		return err
	}
	return eachPair(db, "select printf('%02d.sql', query_nr), query from "+d.suite+"_queries()", func(name, text string) error {
		return os.WriteFile(filepath.Join(d.queriesDir(), name), []byte(text), 0o644)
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
func (d dataset) queries(chosen []string, large bool) ([]query, error) {
	var all []query
	if own := d.sections(); own != nil {
		all = own[1:]
	}
	entries, err := os.ReadDir(d.queriesDir())
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(d.queriesDir(), entry.Name()))
		if err != nil {
			return nil, err
		}
		all = append(all, query{strings.TrimSuffix(entry.Name(), ".sql"), string(text), nil})
	}
	if large && d.suite == "tpch" {
		all = append(all, sections(largeQueries)...)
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

var spellingMark = regexp.MustCompile(`(?m)^-- (\w+):$`)

// sections splits the suite's own file at its "-- name:" lines. It returns nil for a suite that has none.
func (d dataset) sections() []query {
	text, _ := suites.ReadFile("suites/" + d.suite + ".sql")
	return sections(string(text))
}

func sections(text string) (queries []query) {
	for _, section := range strings.Split(text, "\n-- name: ")[1:] {
		name, body, _ := strings.Cut(section, "\n")
		texts := spellingMark.Split(body, -1)
		q := query{name, texts[0], map[string]string{}}
		for i, mark := range spellingMark.FindAllStringSubmatch(body, -1) {
			q.spellings[mark[1]] = texts[i+1]
		}
		queries = append(queries, q)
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
