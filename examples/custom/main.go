// Command custom is ursusd with one more type of catalog: a folder of Arrow IPC files.
//
//	catalog_type: arrow
//	root: ./tables      # <root>/<schema>/<table>.arrow
package main

import (
	"errors"
	"path/filepath"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/builtin"
	"github.com/ursusd/ursusd/catalog/custom"
	"github.com/ursusd/ursusd/cmd/cli"
)

var driver = catalog.Driver{Type: "arrow", Open: func(setup catalog.Setup) (catalog.Catalog, error) {
	var options struct {
		Root string `yaml:"root"`
	}
	if err := setup.Decode(&options); err != nil {
		return nil, err
	} else if options.Root == "" {
		return nil, errors.New("root is required")
	}
	root := setup.Path(options.Root)
	return custom.FromTables(setup, folder(root), filepath.Join(root, ".ursusd")), nil
}}

func main() { cli.Main(append(builtin.Drivers, driver)...) }
