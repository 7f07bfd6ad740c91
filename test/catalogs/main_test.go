package catalogs

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ursusd/ursusd/catalog/builtin"
	"github.com/ursusd/ursusd/test/conformance"
	"github.com/ursusd/ursusd/test/postgres"
	"github.com/ursusd/ursusd/test/services"
	"github.com/ursusd/ursusd/test/sqlfile"
	"github.com/ursusd/ursusd/test/ursus"
)

func TestMain(m *testing.M) {
	// Every catalog here has credentials of its own. Should one look for others, it must not ask the network.
	_, _ = os.Setenv("AWS_EC2_METADATA_DISABLED", "true"), os.Setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
	defer services.Stop()
	m.Run()
	if startedPostgres != nil {
		startedPostgres.Stop()
	}
}

// route gives the address by which ursusd is to reach a service.
type route func(address string) string

func direct(address string) string { return address }

// kind returns the config file of a new catalog, and whatever issues its tokens, or nil.
type kind func(t *testing.T, via route) (config string, issuer *services.Issuer)

var kinds = map[string]kind{
	"local": func(t *testing.T, _ route) (string, *services.Issuer) {
		return fmt.Sprintf("catalog_type: local\nroot: %q\n", t.TempDir()), nil
	},
	"s3": func(t *testing.T, via route) (string, *services.Issuer) {
		return s3Config(via(services.S3(t))) + fmt.Sprintf("aws_access_key_id: %s\naws_secret_access_key: %s\n", services.KeyID, services.SecretKey), nil
	},
	"azure": func(t *testing.T, via route) (string, *services.Issuer) {
		return azureConfig(via(services.Azure(t)), "account_key: "+services.AccountKey), nil
	},
	"iceberg-sqlite": func(t *testing.T, _ route) (string, *services.Issuer) { return sqliteConfig(t.TempDir()), nil },
	"iceberg-postgres-azure": func(t *testing.T, via route) (string, *services.Issuer) {
		return fmt.Sprintf("catalog_type: iceberg\nuri: %q\ncatalog_name: %s\nwarehouse: abfss://%s@%s.dfs.core.windows.net/%s\nadls.endpoint: %s\nadls.sas-token: %q\n",
			catalogDatabase(t), services.Unique(), services.Bucket, services.Account, services.Unique(), via(services.Azure(t)), services.AzureSAS(t)), nil
	},
	"iceberg-rest": func(t *testing.T, via route) (string, *services.Issuer) {
		s := services.GuardedREST(t)
		return fmt.Sprintf("catalog_type: iceberg\nuri: %s\nwarehouse: lake\ncredential: %s:%s\ns3.endpoint: %s\n",
			via(s.URL), services.ClientID, services.ClientSecret, via(s.S3)), s.Issuer
	},
	"databricks-delta": databricks("delta"), "databricks-iceberg": databricks("iceberg"),
	"fabric-delta": fabric("delta"), "fabric-iceberg": fabric("iceberg"),
	"snowflake": func(t *testing.T, via route) (string, *services.Issuer) {
		s := services.Snowflake(t)
		return fmt.Sprintf("catalog_type: snowflake\nuri: %s\ndatabase_name: lake\nrole: writer\ncredential: %s\ns3.endpoint: %s\n",
			via(s.URL), services.ClientSecret, via(s.S3)), s.Issuer
	},
}

func s3Config(address string) string {
	return fmt.Sprintf("catalog_type: s3\nbucket: %s\nprefix: %s\naws_endpoint_url: %s\n", services.Bucket, services.Unique(), address)
}

func azureConfig(address, credentials string) string {
	return fmt.Sprintf("catalog_type: azure\naccount_name: %s\ncontainer: %s\nprefix: %s\naccount_url: %s\ncredentials:\n  %s\n",
		services.Account, services.Bucket, services.Unique(), address, credentials)
}

func sqliteConfig(dir string) string {
	return fmt.Sprintf("catalog_type: iceberg\nuri: sqlite:///%s/catalog.db\nwarehouse: %[1]s/warehouse\n", dir)
}

var (
	startedPostgres *postgres.Server
	sharedPostgres  = sync.OnceValues(func() (_ *postgres.Server, err error) {
		startedPostgres, err = postgres.Start()
		return startedPostgres, err
	})
)

func catalogDatabase(t *testing.T) string {
	server, err := sharedPostgres()
	if err != nil {
		t.Skip(err)
	}
	return server.URL
}

var client = fmt.Sprintf("client_id: %s, client_secret: %s", services.ClientID, services.ClientSecret)

func databricksConfig(d *services.Workspace, via route) string {
	return fmt.Sprintf("catalog_type: databricks\nhost: %s\ncatalog_name: main\naws_endpoint_url: %s\n", via(d.URL), via(d.S3))
}

func databricks(format string) kind {
	return func(t *testing.T, via route) (string, *services.Issuer) {
		d := services.Databricks(t)
		return databricksConfig(d, via) + strings.ReplaceAll(client, ", ", "\n") + "\ndefault_table_format: " + format + "\n", d.Issuer
	}
}

func fabricConfig(address string) string {
	return fmt.Sprintf("catalog_type: fabric\nworkspace: space\nlakehouse: lake\nonelake_url: %s\niceberg_url: %[1]s/iceberg\n"+
		"credentials: {tenant_id: tenant, authority_host: %[1]q, %s}\n", address, client)
}

func fabric(format string) kind {
	return func(t *testing.T, via route) (string, *services.Issuer) {
		o := services.Fabric(t)
		return fabricConfig(via(o.URL)) + "default_table_format: " + format + "\n", o.Issuer
	}
}

func connect(t *testing.T, config string) *sqlfile.Client {
	return ursus.Configured(t, config, builtin.Drivers...).Client(t, nil)
}

// eachKind runs a test on the kinds that are named, or else on all.
func eachKind(t *testing.T, test func(*testing.T, kind), names ...string) {
	t.Parallel()
	for name, k := range kinds {
		if names == nil || slices.Contains(names, name) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, k)
			})
		}
	}
}

func TestConformance(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		conformance.Run(t, conformance.Subject{Drivers: builtin.Drivers, Config: func(t *testing.T) string {
			config, _ := k(t, direct)
			return config
		}})
	})
}
