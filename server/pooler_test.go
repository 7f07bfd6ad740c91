package server_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/ursusd/ursusd/test/ursus"
)

func TestPipeline(t *testing.T) {
	conn := connect(t, ursus.Start(t).URL)
	check(t, run(t, conn, "create table t (n int primary key)"))
	// Far more than the sockets hold goes each way before any is read.
	var batch pgx.Batch
	for n := range 3000 {
		batch.Queue("select $1::int, $2::text", n, strings.Repeat("x", 5000)).QueryRow(func(row pgx.Row) error {
			var got int
			if err := row.Scan(&got, new(string)); err != nil || got != n {
				return fmt.Errorf("reply %d is %d: %w", n, got, err)
			}
			return nil
		})
	}
	check(t, conn.SendBatch(t.Context(), &batch).Close())

	// What lies between two Syncs is one transaction, and an error skips the rest of it.
	p := conn.PgConn().StartPipeline(t.Context())
	for _, group := range [][]int{{1, 2}, {3, 1, 4}, {5}} {
		for _, n := range group {
			p.SendQueryParams(fmt.Sprintf("insert into t values (%d)", n), nil, nil, nil, nil)
		}
		check(t, p.Sync())
	}
	wantCode(t, p.Close(), "23505")
	wantValue(t, conn, "select string_agg(n::text, ' ' order by n) from t", "1 2 5")
}

// startPgBouncer pools two connections of each user's to s, and returns the server as seen through it.
func startPgBouncer(t *testing.T, s *ursus.Server, mode string) *ursus.Server {
	program, err := exec.LookPath("../.tools/pgbouncer/usr/sbin/pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("pgbouncer"); err != nil {
			t.Skip("PgBouncer is not installed: run `make pgbouncer`")
		}
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, free.Close())
	_, port, _ := net.SplitHostPort(s.Address)
	dir, pooled := t.TempDir(), *s
	pooled.Address = free.Addr().String()
	pooled.URL = strings.Replace(s.URL, s.Address, pooled.Address, 1) + "?sslmode=disable&default_query_exec_mode=exec"
	// It refuses to run as root, and has read its files by the time that it changes user.
	config := fmt.Sprintf(`[databases]
ursus = host=127.0.0.1 port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s
auth_user = ursus
pool_mode = %s
default_pool_size = 2
user = %s
`, port, free.Addr().(*net.TCPAddr).Port, filepath.Join(dir, "users"), mode, map[bool]string{true: "nobody"}[os.Geteuid() == 0])
	check(t, os.WriteFile(filepath.Join(dir, "users"), fmt.Appendf(nil, "%q %q\n", "ursus", s.Password), 0o644))
	check(t, os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), []byte(strings.Replace(config, "user = \n", "", 1)), 0o644))
	check(t, os.Chmod(filepath.Dir(dir), 0o755))
	cmd := exec.Command(program, "--quiet", filepath.Join(dir, "pgbouncer.ini"))
	libraries, _ := filepath.Glob("../.tools/pgbouncer/usr/lib/*-linux-*")
	cmd.Env = []string{"LD_LIBRARY_PATH=" + strings.Join(libraries, ":")}
	cmd.Stderr = t.Output()
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	ursus.Eventually(t, func() string {
		socket, err := net.Dial("tcp", pooled.Address)
		if err != nil {
			return err.Error()
		}
		_ = socket.Close()
		return ""
	})
	return &pooled
}

func TestBehindPgBouncer(t *testing.T) {
	for _, mode := range []string{"session", "transaction"} {
		t.Run(mode, func(t *testing.T) {
			s := ursus.Start(t)
			direct := s.Client(t, nil)
			ursus.Do(t, direct, "create user ann password 'pw'", "create table t (n int)", "grant select, insert on t to ann")
			// PgBouncer has no password of ann's: it asks the server for her verifier.
			url := startPgBouncer(t, s, mode).As("ann", "pw").URL
			var clients sync.WaitGroup
			for i := range 6 {
				clients.Go(func() {
					conn := connect(t, fmt.Sprint(url, "&application_name=client", i))
					defer conn.Close(t.Context())
					for range 5 {
						check(t, pgx.BeginFunc(t.Context(), conn, func(tx pgx.Tx) error {
							_, err := tx.Exec(t.Context(), "insert into t values ($1)", i)
							return err
						}))
						wantValue(t, conn, "select current_user || ' ' || current_setting('application_name')", fmt.Sprint("ann client", i))
					}
				})
			}
			clients.Wait()
			ursus.Want(t, direct, "select count(*), sum(n), (select count(*) <= 2 from pg_stat_activity where usename = 'ann') from t", "30 | 75 | t")

			conn := connect(t, url)
			done := background(t, conn, endless)
			await(t, direct, "select count(*) from pg_stat_activity where usename = 'ann' and query like '%generate_series%'", "1")
			check(t, conn.PgConn().CancelRequest(t.Context()))
			wantCode(t, <-done, "57014")
		})
	}
}
