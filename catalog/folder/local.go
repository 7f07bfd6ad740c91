package folder

import (
	"errors"

	"github.com/ursusd/ursusd/catalog"
)

// Local is the type of catalog that is a folder on this machine.
var Local = catalog.Driver{Type: "local", Open: func(setup catalog.Setup) (catalog.Catalog, error) {
	var options struct {
		Root string `yaml:"root"`
	}
	if err := setup.Decode(&options); err != nil {
		return nil, err
	} else if options.Root == "" {
		return nil, errors.New("root is required")
	}
	return NewLocal(setup.Name, setup.Path(options.Root), setup.Resources)
}}
