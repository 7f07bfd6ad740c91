package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var mariadb = flag.String("mariadb", "", "the socket of a MariaDB to record the answers from, in its database ursusd_tpch")

const recorded = "testdata/tpch_mariadb.txt"

// summary is a query's line in the recorded file: its number of rows, their digest, and the first of them.
func summary(name string, rows []string) string {
	return fmt.Sprintf("%s %d %.8x %s\n", name, len(rows), sha256.Sum256([]byte(strings.Join(rows, "\n"))), strings.Join(rows[:min(len(rows), 1)], ""))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func recordMariaDB(t *testing.T, data dataset, queries []query) {
	run := func(sql string) []string {
		cmd := exec.Command("mariadb", "--no-defaults", "-uroot", "--socket", *mariadb, "--batch", "--skip-column-names", "--local-infile", "-e", "set names utf8mb4 collate utf8mb4_bin;"+sql)
		cmd.Dir, cmd.Stderr = filepath.Join(data.dir, "postgres"), os.Stderr
		out, err := cmd.Output()
		check(t, err)
		return strings.FieldsFunc(strings.ReplaceAll(string(out), "\t", "|"), func(r rune) bool { return r == '\n' })
	}
	check(t, data.exportCSV())
	script, err := os.ReadFile(filepath.Join(data.dir, "postgres/load.sql"))
	check(t, err)
	load := regexp.MustCompile(`\\copy (\w+) from (\S+) csv`).ReplaceAllString(string(script), `load data local infile '$2' into table $1 fields terminated by ',' optionally enclosed by '"';`)
	const use = "use ursusd_tpch;"
	run("drop database if exists ursusd_tpch; create database ursusd_tpch collate utf8mb4_bin;" + use + load)
	for _, key := range []string{
		"lineitem (l_orderkey)", "lineitem (l_partkey, l_suppkey)", "orders (o_orderkey)", "orders (o_custkey)", "customer (c_custkey)",
		"part (p_partkey)", "partsupp (ps_partkey, ps_suppkey)", "supplier (s_suppkey)", "nation (n_nationkey)",
	} {
		run(use + "alter table " + strings.Replace(key, " ", " add index ", 1))
	}
	text := ""
	for _, q := range queries {
		text += summary(q.name, run(use+inMySQL(q.sql)))
	}
	check(t, os.WriteFile(recorded, []byte(text), 0o644))
}

var operator = regexp.MustCompile(`Scan [^;]*;[^;]*(; filter)?|\w+ Join|\w+`)

// shape is a plan's operators in order, with the columns that each scan reads. The dialects differ in their expressions, and so in projections.
func shape(plan measurement) (nodes []string) {
	for _, row := range plan.Rows {
		if node := operator.FindString(*row[0]); node != "Project" {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func TestTPCHInMySQLGivesMariaDBsAnswers(t *testing.T) {
	o := options{suite: "tpch", scale: 0.05, dataDir: t.TempDir(), threads: 2, timeout: time.Minute}
	o.binary = filepath.Join(o.dataDir, "ursusd")
	check(t, execute("go", "-C", "..", "build", "-o", o.binary, "./cmd/ursusd"))
	data, err := openDataset(o)
	check(t, err)
	queries, err := data.queries(nil, false)
	if check(t, err); *mariadb != "" {
		recordMariaDB(t, data, queries)
	}
	want, err := os.ReadFile(recorded)
	check(t, err)
	postgres, err := startUrsusd(o, "cold", data)
	check(t, err)
	defer postgres.close()
	o.mysql = true
	mysql, err := startUrsusd(o, "cold", data)
	check(t, err)
	defer mysql.close()
	for i, q := range queries {
		answer := mysql.measure(query{sql: inMySQL(q.sql)}, 1)
		var rows []string
		for _, row := range answer.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				if cells[i] = "NULL"; cell != nil {
					cells[i] = *cell
				}
			}
			rows = append(rows, strings.Join(cells, "|"))
		}
		if got, want := summary(q.name, rows), slices.Collect(strings.Lines(string(want)))[i]; got != want {
			t.Errorf("got  %swant %s%s", got, want, answer.Error)
		}
		ours, theirs := shape(mysql.measure(query{sql: "explain " + inMySQL(q.sql)}, 1)), shape(postgres.measure(query{sql: "explain " + q.sql}, 1))
		if len(ours) == 0 || !slices.Equal(ours, theirs) {
			t.Errorf("the plans of query %s differ:\n%s\n\n%s", q.name, strings.Join(ours, "\n"), strings.Join(theirs, "\n"))
		}
	}
}
