package catalogs

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ursusd/ursusd/catalog/builtin"
	"github.com/ursusd/ursusd/test/services"
	"github.com/ursusd/ursusd/test/ursus"
)

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func TestWaysToSignIn(t *testing.T) {
	s3, azure, d := services.S3(t), services.Azure(t), services.Databricks(t)
	profiles := fmt.Sprintf("[lake]\naws_access_key_id = %s\naws_secret_access_key = %s\n", services.KeyID, services.SecretKey)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", write(t, "credentials", profiles))
	t.Setenv("AWS_CONFIG_FILE", write(t, "config", ""))
	t.Setenv("DATABRICKS_CONFIG_FILE", write(t, "databrickscfg", "[work]\ntoken = "+services.PersonalToken))
	cli := write(t, "databricks", fmt.Sprintf("#!/bin/sh\n[ \"$*\" = 'auth token --host=%s' ] && echo '{\"access_token\": \"%s\"}'", d.URL, services.PersonalToken))
	t.Setenv("PATH", filepath.Dir(cli)+":"+os.Getenv("PATH"))
	databricks := databricksConfig(d, direct)
	for name, config := range map[string]string{
		"s3 profile":       s3Config(s3) + "profile_name: lake",
		"s3 default chain": s3Config(s3),
		"azure signature":  azureConfig(azure, fmt.Sprintf("sas_token: %q", "?"+services.AzureSAS(t))),
		"azure connection string": "catalog_type: azure\ncontainer: lake\nprefix: " + services.Unique() +
			fmt.Sprintf("\ncredentials:\n  connection_string: AccountName=%s;AccountKey=%s;BlobEndpoint=%s;", services.Account, services.AccountKey, azure),
		"databricks token":   databricks + "token: " + services.PersonalToken,
		"databricks profile": databricks + "profile: work",
		"databricks cli":     databricks + "auth_type: databricks-cli",
		"databricks entra": databricks + fmt.Sprintf("azure_tenant_id: tenant\nazure_client_id: %s\nazure_client_secret: %s\nauthority_host: %s",
			services.ClientID, services.ClientSecret, d.URL),
		"iceberg token": fmt.Sprintf("catalog_type: iceberg\nuri: %s/api/2.1/unity-catalog/iceberg-rest\nwarehouse: main\ntoken: %s\njournal: %s\nschema: ready",
			d.URL, services.PersonalToken, t.TempDir()),
		"iceberg with its own keys": fmt.Sprintf("catalog_type: iceberg\nuri: %s\ns3.endpoint: %s\ns3.access-key-id: %s\ns3.secret-access-key: %s",
			services.IcebergOnS3(t, services.Unique()), s3, services.KeyID, services.SecretKey),
	} {
		t.Run(name, func(t *testing.T) {
			switch name {
			case "s3 default chain":
				t.Setenv("AWS_ACCESS_KEY_ID", services.KeyID)
				t.Setenv("AWS_SECRET_ACCESS_KEY", services.SecretKey)
			case "iceberg token":
				ursus.Do(t, connect(t, databricks+"token: "+services.PersonalToken), "create schema ready")
			}
			c, table := connect(t, config), services.Unique()
			ursus.Do(t, c, "create table "+table+" as select 7 as n")
			ursus.Want(t, c, "table "+table, "7")
		})
	}
}

func TestACatalogThatFailsSaysWhyAndShowsNoSecret(t *testing.T) {
	var logged bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	paused := services.Fabric(t)
	paused.Paused.Store(true)
	const secret = "aHVudGVyMg99"
	keys, rest := "aws_access_key_id: "+secret+"\naws_secret_access_key: "+secret, "catalog_type: iceberg\nuri: "+services.GuardedREST(t).URL+"\n"
	broken := [][2]string{
		{s3Config(gone.URL) + keys, "connection refused"},
		{s3Config(services.S3(t)) + keys, "403"},
		{strings.Replace(s3Config(services.S3(t)), services.Bucket, "absent", 1) + "aws_access_key_id: test-key\naws_secret_access_key: " + services.SecretKey, "NoSuchBucket"},
		{azureConfig(gone.URL+"/a", "sas_token: sig="+secret), "connection refused"},
		{azureConfig(services.Azure(t), "sas_token: sv=2023-11-03&sr=c&sp=r&se=2099-01-01&sig="+secret), "403"},
		{azureConfig(services.Azure(t), "account_key: "+secret), "403"},
		{rest + "token: " + secret, "401"},
		{rest + "credential: id:" + secret, "invalid_client"},
		{"catalog_type: iceberg\nwarehouse: w\nuri: postgresql://user:" + secret + "@" + gone.Listener.Addr().String() + "/db", "connection refused"},
		{databricksConfig(services.Databricks(t), direct) + "client_id: id\nclient_secret: " + secret, "invalid_client"},
		{databricksConfig(services.Databricks(t), direct) + "token: " + secret, "PERMISSION_DENIED"},
		{fabricConfig(paused.URL), "CapacityNotActive"},
	}
	config := "catalogs:\n- {name: good, type: local, root: data, mounts: {far: c0.public}}\n"
	for i, b := range broken {
		config += fmt.Sprintf("- name: c%d\n  %s\n", i, strings.ReplaceAll(strings.TrimPrefix(b[0], "catalog_"), "\n", "\n  "))
	}
	c := ursus.Configured(t, config, builtin.Drivers...).Client(t, nil)
	shown := ""
	for i, b := range broken {
		_, err := c.Conn.Exec(t.Context(), fmt.Sprintf("table c%d.public.t", i)).ReadAll()
		report, failed := errors.AsType[*pgconn.PgError](err)
		if !failed || !strings.Contains(report.Message, b[1]) || !strings.Contains(report.Where, fmt.Sprintf(`"c%d"`, i)) || report.Code == "XX000" {
			t.Errorf("%s\ngave %#v, want %s", b[0], err, b[1])
		}
		shown += fmt.Sprintf("%#v", report)
	}
	ursus.Want(t, c, "create table t as select 1 as n; select n, (select count(*) from pg_tables where schemaname = 'public') from t", "1 | 1")
	for _, view := range []string{"pg_settings", "pg_database", "pg_foreign_server", "pg_stat_activity", "pg_namespace"} {
		shown += ursus.Ask(t, c, "table "+view)
	}
	for _, hidden := range []string{secret, services.SecretKey, services.ClientSecret, services.TokenPrefix, "aWQ6YUhWdWRHVnlNZzk5"} { // the last is id:secret in Base64
		if strings.Contains(shown+logged.String(), hidden) {
			t.Errorf("%s is shown in %s", hidden, shown+logged.String())
		}
	}
}
