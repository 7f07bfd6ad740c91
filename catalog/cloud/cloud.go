// Package cloud has the catalogs that are a folder in S3 or in Azure, and
// finds the files that other catalogs name by their URIs.
package cloud

import (
	"cmp"
	"errors"
	"strings"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/folder"
	"github.com/ursusd/ursusd/storage/bucket"
	"github.com/ursusd/ursusd/storage/bucket/azure"
	"github.com/ursusd/ursusd/storage/bucket/s3"
	"github.com/ursusd/ursusd/storage/remote"
)

// S3 is the type of catalog that is a prefix in an S3 bucket.
var S3 = catalog.Driver{Type: "s3", Open: func(setup catalog.Setup) (catalog.Catalog, error) {
	var o struct {
		Bucket string `yaml:"bucket"`
		Prefix string `yaml:"prefix"`
		AWS
		remote.Policy
	}
	if err := setup.Decode(&o); err != nil {
		return nil, err
	} else if o.Bucket == "" || strings.ContainsAny(o.Bucket, "/:") {
		return nil, errors.New("bucket is required, and is a name with no slash")
	}
	options, err := o.Options(o.Policy)
	options.Bucket = o.Bucket
	return folder.New(setup.Name, bucket.NewStore(s3.New(options), o.Prefix, o.Policy), setup.Resources), err
}}

// AWS is the options that say how to reach S3.
type AWS struct {
	Region       string         `yaml:"region_name"`
	Endpoint     string         `yaml:"aws_endpoint_url"`
	VirtualHosts bool           `yaml:"virtual_hosted_style"`
	Profile      string         `yaml:"profile_name"`
	KeyID        catalog.Secret `yaml:"aws_access_key_id"`
	SecretKey    catalog.Secret `yaml:"aws_secret_access_key"`
	SessionToken catalog.Secret `yaml:"aws_session_token"`
	Anonymous    bool           `yaml:"anonymous"`
}

// Options checks them. It names no bucket.
func (a AWS) Options(p remote.Policy) (o s3.Options, err error) {
	o = s3.Options{Region: a.Region, Endpoint: a.Endpoint, VirtualHosts: a.VirtualHosts, Profile: a.Profile, Policy: p}
	if a.Endpoint != "" {
		err = remote.CheckURL("the S3 endpoint", a.Endpoint)
	}
	switch hasKeys := a.KeyID != "" || a.SecretKey != "" || a.SessionToken != ""; {
	case hasKeys && (a.KeyID == "" || a.SecretKey == ""):
		err = errors.New("an access key's ID and its secret must be given together")
	case count(hasKeys, a.Anonymous, a.Profile != "") > 1:
		err = errors.New("give only one of keys, a profile and anonymous")
	case hasKeys || a.Anonymous:
		o.Keys = remote.Fixed(s3.Keys{ID: string(a.KeyID), Secret: string(a.SecretKey), SessionToken: string(a.SessionToken)})
	}
	return o, err
}

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

// Azure is the type of catalog that is a prefix in an Azure container.
var Azure = catalog.Driver{Type: "azure", Open: func(setup catalog.Setup) (catalog.Catalog, error) {
	var o struct {
		Account     string           `yaml:"account_name"`
		Container   string           `yaml:"container"`
		Prefix      string           `yaml:"prefix"`
		Endpoint    string           `yaml:"account_url"`
		Credentials AzureCredentials `yaml:"credentials"`
		remote.Policy
	}
	if err := setup.Decode(&o); err != nil {
		return nil, err
	}
	options, err := o.Credentials.Options(o.Policy)
	options.Account, options.Endpoint, options.Container = cmp.Or(o.Account, options.Account), cmp.Or(o.Endpoint, options.Endpoint), o.Container
	if err != nil {
		return nil, err
	} else if options.Account == "" || o.Container == "" {
		return nil, errors.New("account_name and container are required")
	}
	container, err := azure.New(options)
	return folder.New(setup.Name, bucket.NewStore(container, o.Prefix, o.Policy), setup.Resources), err
}}

// AzureCredentials is the options that say how to sign in to Azure Storage.
type AzureCredentials struct {
	Key              catalog.Secret `yaml:"account_key"`
	SAS              catalog.Secret `yaml:"sas_token"`
	ConnectionString catalog.Secret `yaml:"connection_string"`
	Anonymous        bool           `yaml:"anonymous"`
	Entra
}

// Entra is the options that say how to get a token from Microsoft Entra. With none, the SDK's default chain is asked.
type Entra struct {
	Token        catalog.Secret `yaml:"bearer_token"`
	TenantID     string         `yaml:"tenant_id"`
	ClientID     string         `yaml:"client_id"`
	ClientSecret catalog.Secret `yaml:"client_secret"`
	Authority    string         `yaml:"authority_host"`
}

// Tokens makes no request.
func (e Entra) Tokens(scope string, p remote.Policy) (*remote.Renewing[string], error) {
	if e.Token != "" {
		return remote.Fixed(string(e.Token)), nil
	}
	return azure.Identity{TenantID: e.TenantID, ClientID: e.ClientID, Secret: string(e.ClientSecret), Authority: e.Authority}.Tokens(scope, p)
}

// Options checks them. It names no container, and an account only if a connection string does.
func (c AzureCredentials) Options(p remote.Policy) (o azure.Options, err error) {
	if count(c.Key != "", c.SAS != "", c.ConnectionString != "", c.Anonymous, c.Token != "", c.ClientID != "") > 1 {
		return o, errors.New("give only one way to sign in to Azure")
	}
	parts := map[string]string{"AccountKey": string(c.Key), "SharedAccessSignature": string(c.SAS)}
	for part := range strings.SplitSeq(string(c.ConnectionString), ";") {
		name, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		parts[name] = value
	}
	o = azure.Options{Account: parts["AccountName"], Endpoint: parts["BlobEndpoint"], Key: parts["AccountKey"], Policy: p}
	if suffix := parts["EndpointSuffix"]; o.Endpoint == "" && suffix != "" {
		o.Endpoint = cmp.Or(parts["DefaultEndpointsProtocol"], "https") + "://" + o.Account + ".blob." + suffix
	}
	switch signature := parts["SharedAccessSignature"]; {
	case o.Key != "" || c.Anonymous:
	case signature != "":
		o.SAS = remote.Fixed(signature)
	case c.ConnectionString != "":
		err = errors.New("the connection string has neither a key nor a signature")
	default:
		o.Token, err = c.Tokens(azure.StorageScope, p)
	}
	return o, err
}
