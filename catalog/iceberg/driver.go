package iceberg

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/cloud"
	"github.com/ursusd/ursusd/storage/remote"
)

// Driver is the type of catalog that is an Iceberg REST or SQL catalog.
var Driver = catalog.Driver{Type: "iceberg", Open: func(setup catalog.Setup) (catalog.Catalog, error) {
	var o struct {
		URI         catalog.Secret `yaml:"uri"` // a database's has its password
		Kind        string         `yaml:"pyiceberg_type"`
		Warehouse   string         `yaml:"warehouse"`
		CatalogName string         `yaml:"catalog_name"`
		Service
	}
	if err := setup.Decode(&o); err != nil {
		return nil, err
	}
	uri, kind := string(o.URI), "sql"
	if strings.HasPrefix(uri, "http:") || strings.HasPrefix(uri, "https:") {
		kind = "rest"
	}
	if cmp.Or(o.Kind, kind) != kind {
		return nil, errors.New("pyiceberg_type must be rest, with an http or https uri, or sql")
	} else if kind == "rest" {
		registry, err := o.Connect(setup, uri, o.Warehouse)
		return New(setup, registry, nil), err
	}
	database, err := openDatabase(setup, uri, cmp.Or(o.CatalogName, setup.Name))
	if err != nil {
		return nil, err
	}
	registry, err := newPointed(setup, database, o.Warehouse, o.Storage, database.file == "")
	return New(setup, registry, nil), err
}}

// Service is the options of a REST catalog, named as pyiceberg names them.
type Service struct {
	Token      catalog.Secret            `yaml:"token"`
	Credential catalog.Secret            `yaml:"credential"`
	Scope      string                    `yaml:"scope"`
	TokenURL   string                    `yaml:"oauth2-server-uri"`
	Prefix     string                    `yaml:"prefix"`
	Headers    map[string]catalog.Secret `yaml:"headers"`
	// StageCreate is unset to find out whether the service can.
	StageCreate *bool `yaml:"stage_create"`
	Storage
}

// Connect makes no request.
func (s Service) Connect(setup catalog.Setup, uri, warehouse string) (*REST, error) {
	uri = strings.TrimSuffix(strings.TrimSuffix(uri, "/"), "/v1")
	s.TokenURL = cmp.Or(s.TokenURL, uri+"/v1/oauth/tokens")
	files, err := s.Locator()
	if err = cmp.Or(remote.CheckURL("uri", uri), remote.CheckURL("oauth2-server-uri", s.TokenURL), err); err != nil {
		return nil, err
	}
	r := NewREST(remote.API{URL: uri, Policy: s.Policy}, warehouse, files)
	r.prefix, r.records, r.NoStaging = s.Prefix, absolute(setup, s.Journal), s.StageCreate != nil && !*s.StageCreate
	for name, value := range s.Headers {
		r.api.Header.Set(name, string(value))
	}
	switch id, secret, hasID := strings.Cut(string(s.Credential), ":"); {
	case s.Token != "" && s.Credential != "":
		return nil, errors.New("give only one of token and credential")
	case s.Token != "":
		r.api.Token = remote.Fixed(string(s.Token))
	case s.Credential != "":
		if !hasID {
			id, secret = "", id
		}
		r.api.Token = remote.Client{TokenURL: s.TokenURL, ID: id, Secret: secret, Scope: cmp.Or(s.Scope, "catalog")}.Tokens(s.Policy)
	}
	return r, nil
}

// Storage is the options that say how to reach tables' files, where the catalog gives out no credentials.
type Storage struct {
	// Journal is the URI of a folder for ursusd's own records, if not the usual one.
	Journal string `yaml:"journal"`

	S3Endpoint     string         `yaml:"s3.endpoint"`
	S3Region       string         `yaml:"s3.region"`
	S3VirtualHosts bool           `yaml:"s3.force-virtual-addressing"`
	S3Profile      string         `yaml:"s3.profile-name"`
	S3KeyID        catalog.Secret `yaml:"s3.access-key-id"`
	S3SecretKey    catalog.Secret `yaml:"s3.secret-access-key"`
	S3SessionToken catalog.Secret `yaml:"s3.session-token"`
	S3Anonymous    bool           `yaml:"s3.anonymous"`

	AzureEndpoint         string         `yaml:"adls.endpoint"`
	AzureKey              catalog.Secret `yaml:"adls.account-key"`
	AzureSAS              catalog.Secret `yaml:"adls.sas-token"`
	AzureConnectionString catalog.Secret `yaml:"adls.connection-string"`
	AzureToken            catalog.Secret `yaml:"adls.token"`
	AzureTenantID         string         `yaml:"adls.tenant-id"`
	AzureClientID         string         `yaml:"adls.client-id"`
	AzureClientSecret     catalog.Secret `yaml:"adls.client-secret"`
	remote.Policy
}

// Locator makes no request.
func (s Storage) Locator() (_ *cloud.Locator, err error) {
	l := &cloud.Locator{}
	if l.S3, err = (cloud.AWS{
		Endpoint: s.S3Endpoint, Region: s.S3Region, VirtualHosts: s.S3VirtualHosts, Profile: s.S3Profile,
		KeyID: s.S3KeyID, SecretKey: s.S3SecretKey, SessionToken: s.S3SessionToken, Anonymous: s.S3Anonymous,
	}).Options(s.Policy); err != nil {
		return nil, err
	}
	l.Azure, err = cloud.AzureCredentials{
		Key: s.AzureKey, SAS: s.AzureSAS, ConnectionString: s.AzureConnectionString,
		Entra: cloud.Entra{Token: s.AzureToken, TenantID: s.AzureTenantID, ClientID: s.AzureClientID, ClientSecret: s.AzureClientSecret},
	}.Options(s.Policy)
	l.Azure.Endpoint = cmp.Or(s.AzureEndpoint, l.Azure.Endpoint)
	return l, err
}

// absolute returns the URI for an option that may be a path, or empty.
func absolute(setup catalog.Setup, uri string) string {
	if uri == "" || !cloud.IsLocal(uri) {
		return strings.TrimSuffix(uri, "/")
	}
	return "file://" + filepath.Clean(setup.Path(strings.TrimPrefix(strings.TrimPrefix(uri, "file:"), "//")))
}
