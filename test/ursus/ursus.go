// Package ursus runs ursusd inside a test, on a loopback port and a folder of its own.
package ursus

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ursusd/ursusd/server"
	"github.com/ursusd/ursusd/server/session"
	"github.com/ursusd/ursusd/test/sqlfile"
)

// Threads is the size of the engine, whatever the machine's.
const Threads = 4

// Server is a running ursusd.
type Server struct {
	Dir, Address, Password, URL string
	Database                    *session.Database
	// Stop drains the server. The end of the test calls it too.
	Stop func()
}

// Start serves a new, empty folder.
func Start(t testing.TB) *Server { return Serve(t, t.TempDir(), nil) }

// Serve serves a folder, over TLS if there is a certificate.
func Serve(t testing.TB, dir string, certificate *tls.Certificate) *Server {
	t.Helper()
	db, err := session.OpenFolder(dir, Threads, 2<<30)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Dir: dir, Address: listener.Addr().String(), Password: rand.Text(), Database: db}
	s.URL = fmt.Sprintf("postgres://ursus:%s@%s/ursus", s.Password, s.Address)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() {
		done <- server.Serve(ctx, listener, server.Config{Database: db, User: "ursus", Password: s.Password, Certificate: certificate})
	}()
	s.Stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(s.Stop)
	return s
}

// Client connects with the given start-up settings, until the end of the test.
func (s *Server) Client(t testing.TB, settings map[string]string) *sqlfile.Client {
	t.Helper()
	client, err := sqlfile.Connect(func(onNotice pgconn.NoticeHandler) (*pgconn.PgConn, error) {
		config, err := pgconn.ParseConfig(s.URL)
		if err != nil {
			return nil, err
		}
		config.OnNotice = onNotice
		maps.Copy(config.RuntimeParams, settings)
		return pgconn.ConnectConfig(t.Context(), config)
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}
