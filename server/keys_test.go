package server_test

import (
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/ursusd/ursusd/test/ursus"
)

// In each race the first transaction is still open when the second commits.
func TestKeysHoldUnderConcurrentWriters(t *testing.T) {
	url := ursus.Start(t).URL
	a, b := connect(t, url), connect(t, url)
	check(t, run(t, a, "create table p (k int primary key, n int default 1); create table c (k int references p); insert into p values (1), (2)"))
	for _, race := range [][2]string{
		{"insert into p values (3)", "insert into p values (3)"},
		{"insert into p values (4) on conflict do nothing", "insert into p values (4)"},
		{"insert into c values (1)", "delete from p where k = 1"},
		{"delete from p where k = 2", "insert into c values (2)"},
	} {
		check(t, run(t, a, "begin; "+race[0]))
		check(t, run(t, b, race[1]))
		wantCode(t, run(t, a, "commit"), "40001")
	}
	var writers sync.WaitGroup
	for _, conn := range []*pgx.Conn{a, b} {
		writers.Go(func() {
			for range 10 {
				if _, err := conn.Exec(t.Context(), "insert into p values ($1) on conflict (k) do update set n = p.n + 1", 9); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	wantValue(t, a, "select string_agg(n::text, ',') from p where k = 9", "20")
}
