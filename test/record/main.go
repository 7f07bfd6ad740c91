// Command record writes PostgreSQL 17's answers into SQL test files.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/ursusd/ursusd/test/postgres"
	"github.com/ursusd/ursusd/test/sqlfile"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(paths []string) error {
	if len(paths) == 0 {
		return errors.New("usage: record FILE [FILE...]")
	}
	server, err := postgres.Start()
	if err != nil {
		return err
	}
	defer server.Stop()
	for _, path := range paths {
		if err := server.InNewDatabase(func(empty *postgres.Server) error { return record(empty, path) }); err != nil {
			return err
		}
	}
	return nil
}

func record(server *postgres.Server, path string) error {
	file, err := sqlfile.Read(path)
	if err != nil {
		return err
	}
	client, err := sqlfile.Connect(server.Connect)
	if err != nil {
		return err
	}
	defer client.Close()
	for _, r := range file.Records {
		if r.Has(sqlfile.Ours) {
			continue
		}
		if r.Answer, err = client.Run(context.Background(), r); err != nil {
			return fmt.Errorf("%s:%d: %w", path, r.Line, err)
		}
	}
	return file.Write()
}
