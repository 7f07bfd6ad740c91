// Command serve starts PostgreSQL 17 for tests that are not in Go. It prints the folder of
// its programs and its URL, and stops it at the end of standard input.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/ursusd/ursusd/test/postgres"
)

func main() {
	bin, err := postgres.Bin()
	if err != nil {
		log.Fatal(err)
	}
	server, err := postgres.Start()
	if err != nil {
		log.Fatal(err)
	}
	defer server.Stop()
	fmt.Println(bin)
	fmt.Println(server.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}
