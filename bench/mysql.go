package main

import "regexp"

// mysqlSpellings turn a TPC-H query into what someone who knows MySQL would write.
var mysqlSpellings = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`(?s)count\(o_orderkey\)(.*)AS c_orders \([^)]*\)`), "count(o_orderkey) AS c_count${1}AS c_orders"},
	{regexp.MustCompile(`CAST\('1998-09-02' AS date\)`), "date_sub('1998-12-01', INTERVAL 90 DAY)"},
	{regexp.MustCompile(`CAST\(('[-0-9]+') AS date\)`), "$1"},
	{regexp.MustCompile(`extract\(year FROM (\w+)\)`), "YEAR($1)"},
	{regexp.MustCompile(`LIMIT (\d+)`), "LIMIT 0, $1"},
	{regexp.MustCompile(`\b((?:[clnoprs]|ps)_[a-z]+)\b`), "`$1`"},
	{regexp.MustCompile(`'([^']*)'`), `"$1"`},
}

func inMySQL(sql string) string {
	for _, s := range mysqlSpellings {
		sql = s.from.ReplaceAllString(sql, s.to)
	}
	return sql
}
