// Command ursusd makes a folder, a bucket or a lakehouse catalog look like a PostgreSQL server.
package main

import (
	"github.com/ursusd/ursusd/catalog/builtin"
	"github.com/ursusd/ursusd/cmd/cli"
)

func main() { cli.Main(builtin.Drivers...) }
