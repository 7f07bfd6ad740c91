// Command slowcommit is ursusd with one more type of catalog, "slow": a folder whose commits take a second, as a remote catalog's may.
package main

import (
	"context"
	"time"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/folder"
	"github.com/ursusd/ursusd/cmd/cli"
)

type slow struct{ catalog.Catalog }

func (s slow) Begin() catalog.Transaction { return slowCommit{s.Catalog.Begin()} }

type slowCommit struct{ catalog.Transaction }

func (t slowCommit) Commit(ctx context.Context) error {
	time.Sleep(time.Second)
	return t.Transaction.Commit(ctx)
}

func main() {
	cli.Main(catalog.Driver{Type: "slow", Open: func(setup catalog.Setup) (catalog.Catalog, error) {
		local, err := folder.Local.Open(setup)
		return slow{local}, err
	}})
}
