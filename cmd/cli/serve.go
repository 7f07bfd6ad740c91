package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ursusd/ursusd/server"
	"github.com/ursusd/ursusd/server/session"
	"github.com/ursusd/ursusd/server/state"
)

const passwordVariable = "URSUS_PASSWORD"

func (o *options) serve(cmd *cobra.Command, db *session.Database) error {
	slog.SetDefault(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	listener, err := net.Listen("tcp", o.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr)
	config, err := o.credentials(!address.IP.IsLoopback())
	if err != nil {
		return err
	}
	config.Database = db

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal kills
	o.greet(cmd, address, config)
	return server.Serve(ctx, listener, config)
}

func (o *options) credentials(needTLS bool) (config server.Config, err error) {
	config = server.Config{User: session.DefaultName, Password: os.Getenv(passwordVariable)}
	dir := state.Dir(o.state)
	if dir == "" && (needTLS || config.Password == "") {
		return config, errors.New("there is no config directory, so pass --state")
	}
	if config.Password == "" {
		config.Password, err = dir.Password()
	}
	if needTLS && err == nil {
		certificate, err := dir.Certificate()
		config.Certificate = &certificate
		return config, err
	}
	return config, err
}

// greet says how to connect. The password itself goes only to a terminal, never to a log.
func (o *options) greet(cmd *cobra.Command, address *net.TCPAddr, config server.Config) {
	link := url.URL{Scheme: "postgres", User: url.User(config.User), Host: address.String(), Path: config.Database.Catalogs.Default().Name()}
	if address.IP.IsUnspecified() {
		link.Host = fmt.Sprint("localhost:", address.Port)
	}
	details := []any{"address", address, "catalogs", strings.Join(config.Database.Catalogs.Names(), ","), "threads", o.threads}
	if config.Certificate != nil {
		link.RawQuery = "sslmode=require"
		details = append(details, "certificate_sha256", fmt.Sprintf("%x", sha256.Sum256(config.Certificate.Certificate[0])))
	}
	slog.Info("listening", details...)

	out := cmd.OutOrStdout()
	prefix := `PGPASSWORD="$` + passwordVariable + `" `
	if os.Getenv(passwordVariable) == "" {
		prefix = `PGPASSWORD="$(cat ` + shellQuote(state.Dir(o.state).PasswordFile()) + `)" `
		if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			prefix, link.User = "", url.UserPassword(config.User, config.Password)
		}
	}
	fmt.Fprintf(out, "Connect with:\n  %spsql %s\n", prefix, shellQuote(link.String()))
}

func shellQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
