// Package snowflake is the catalog of a Snowflake database's Iceberg tables, which Horizon serves over Iceberg's REST protocol.
package snowflake

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/iceberg"
)

var accountName = regexp.MustCompile(`^[\w.-]+$`)

// Driver is that type of catalog.
var Driver = catalog.Driver{Type: "snowflake", Open: func(setup catalog.Setup) (catalog.Catalog, error) {
	var o struct {
		Account  string `yaml:"account"`
		Database string `yaml:"database_name"`
		Role     string `yaml:"role"`
		URI      string `yaml:"uri"`
		iceberg.Service
	}
	switch err := setup.Decode(&o); {
	case err != nil:
		return nil, err
	case o.Database == "" || o.URI == "" && !accountName.MatchString(o.Account):
		return nil, errors.New("account, as organization-account, and database_name are required")
	case o.Token == "" && (o.Credential == "" || o.Role == "" && o.Scope == ""):
		return nil, errors.New("give either a token, or a credential and a role")
	}
	// An account's underscores are hyphens in its host's name.
	uri := cmp.Or(o.URI, "https://"+strings.ReplaceAll(o.Account, "_", "-")+".snowflakecomputing.com/polaris/api/catalog")
	o.Scope, o.StageCreate = cmp.Or(o.Scope, "session:role:"+stored(o.Role)), cmp.Or(o.StageCreate, new(false))
	registry, err := o.Connect(setup, uri, stored(o.Database))
	if err != nil {
		return nil, err
	}
	registry.RecordsTable = iceberg.Name{Namespace: fold(registry.RecordsTable.Namespace), Table: fold(registry.RecordsTable.Table)}
	return iceberg.New(setup, registry, fold), nil
}}

// stored returns the name that Snowflake would take an option for, were it written in SQL.
func stored(name string) string {
	if quoted := strings.Trim(name, `"`); quoted != name {
		return quoted
	}
	return strings.ToUpper(name)
}

// fold makes a name that needs no quotes in Snowflake one that needs none in PostgreSQL. It is its
// own inverse: upper case and lower case trade places, and a name that has both is left alone.
func fold(name string) string {
	if strings.ContainsFunc(name, isUpper) && strings.ContainsFunc(name, isLower) {
		return name
	}
	return strings.Map(func(r rune) rune {
		if isUpper(r) || isLower(r) {
			return r ^ ('a' - 'A')
		}
		return r
	}, name)
}

func isUpper(r rune) bool { return 'A' <= r && r <= 'Z' }

func isLower(r rune) bool { return 'a' <= r && r <= 'z' }
