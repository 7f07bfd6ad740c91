package databricks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"gopkg.in/ini.v1"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/cloud"
	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage/remote"
)

// signIn is the options that Databricks' own tools take, under their names.
type signIn struct {
	Host              string         `yaml:"host"`
	Token             catalog.Secret `yaml:"token"`
	ClientID          string         `yaml:"client_id"`
	ClientSecret      catalog.Secret `yaml:"client_secret"`
	AzureTenantID     string         `yaml:"azure_tenant_id"`
	AzureClientID     string         `yaml:"azure_client_id"`
	AzureClientSecret catalog.Secret `yaml:"azure_client_secret"`
	AzureAuthority    string         `yaml:"authority_host"`
	Profile           string         `yaml:"profile"`
	// Type is needed only for the ways that have no option of their own.
	Type string `yaml:"auth_type"`
}

// entraScope names Azure Databricks, in every tenant.
const entraScope = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d/.default"

// api makes no request.
func (s signIn) api(p remote.Policy) (api remote.API, err error) {
	if s.Profile != "" {
		if err := s.readProfile(); err != nil {
			return api, err
		}
	}
	if s.Host = strings.TrimSuffix(s.Host, "/"); s.Host != "" && !strings.Contains(s.Host, "://") {
		s.Host = "https://" + s.Host
	}
	api = remote.API{URL: s.Host, Policy: p}
	switch err = remote.CheckURL("host", s.Host); {
	case err != nil:
	case s.Token != "":
		api.Token = remote.Fixed(string(s.Token))
	case s.ClientSecret != "":
		api.Token = remote.Client{TokenURL: s.Host + "/oidc/v1/token", ID: s.ClientID, Secret: string(s.ClientSecret), Scope: "all-apis", Basic: true}.Tokens(p)
	case s.AzureClientID != "" || strings.HasPrefix(s.Type, "azure-"):
		api.Token, err = cloud.Entra{TenantID: s.AzureTenantID, ClientID: s.AzureClientID, ClientSecret: s.AzureClientSecret, Authority: s.AzureAuthority}.Tokens(entraScope, p)
	case s.Type == "databricks-cli":
		api.Token = &remote.Renewing[string]{Fetch: s.askCLI}
	default:
		err = errors.New("give a token, a client_id and client_secret, an azure_client_id, a profile, or auth_type databricks-cli or azure-cli")
	}
	return api, err
}

// readProfile fills in what the config file leaves out.
func (s *signIn) readProfile() error {
	home, _ := os.UserHomeDir()
	name := cmp.Or(os.Getenv("DATABRICKS_CONFIG_FILE"), filepath.Join(home, ".databrickscfg"))
	file, err := ini.LoadSources(ini.LoadOptions{SpaceBeforeInlineComment: true}, name)
	if err != nil || !file.HasSection(s.Profile) { // its own error may quote a line
		return fmt.Errorf("cannot read profile %q from %s", s.Profile, name)
	}
	values := file.Section(s.Profile).KeysHash()
	for key, option := range map[string]*string{
		"host": &s.Host, "token": (*string)(&s.Token), "client_id": &s.ClientID, "client_secret": (*string)(&s.ClientSecret), "auth_type": &s.Type,
		"azure_tenant_id": &s.AzureTenantID, "azure_client_id": &s.AzureClientID, "azure_client_secret": (*string)(&s.AzureClientSecret),
	} {
		*option = cmp.Or(*option, values[key])
	}
	return nil
}

// askCLI gets the token of whoever has run `databricks auth login`.
func (s signIn) askCLI(ctx context.Context) (string, time.Time, error) {
	var reply struct {
		Token  string `json:"access_token"`
		Expiry time.Time
	}
	which := "--host=" + s.Host
	if s.Profile != "" {
		which = "--profile=" + s.Profile
	}
	output, err := exec.CommandContext(ctx, "databricks", "auth", "token", which).Output()
	if err != nil || json.Unmarshal(output, &reply) != nil {
		return "", reply.Expiry, pgerr.New(pgerr.InsufficientPrivilege, "could not get a token from the Databricks CLI").WithHint("Run databricks auth login.")
	}
	return reply.Token, reply.Expiry, nil
}
