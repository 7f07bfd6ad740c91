package azure

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/ursusd/ursusd/internal/pgerr"
	"github.com/ursusd/ursusd/storage/remote"
)

// StorageScope is what a token for storage is asked for.
const StorageScope = "https://storage.azure.com/.default"

// Identity is who signs in to Microsoft Entra: a service principal if it has a
// Secret, a managed identity if only a ClientID, and otherwise whoever the SDK's default chain finds.
type Identity struct {
	TenantID, ClientID, Secret string
	// Authority is empty for the public cloud's.
	Authority string
}

// Tokens makes no request.
func (id Identity) Tokens(scope string, p remote.Policy) (*remote.Renewing[string], error) {
	if id.Secret != "" {
		authority := strings.TrimSuffix(cmp.Or(id.Authority, "https://login.microsoftonline.com"), "/")
		if id.TenantID == "" || id.ClientID == "" {
			return nil, errors.New("a client secret needs a tenant ID and a client ID")
		} else if err := remote.CheckURL("authority_host", authority); err != nil {
			return nil, err
		}
		address := authority + "/" + url.PathEscape(id.TenantID) + "/oauth2/v2.0/token"
		return remote.Client{TokenURL: address, ID: id.ClientID, Secret: id.Secret, Scope: scope}.Tokens(p), nil
	}
	ambient := sync.OnceValues(func() (azcore.TokenCredential, error) {
		if id.ClientID != "" {
			return azidentity.NewManagedIdentityCredential(&azidentity.ManagedIdentityCredentialOptions{ID: azidentity.ClientID(id.ClientID)})
		}
		return azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{TenantID: id.TenantID})
	})
	return &remote.Renewing[string]{Fetch: func(ctx context.Context) (string, time.Time, error) {
		var token azcore.AccessToken
		credential, err := ambient()
		if err == nil {
			token, err = credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{scope}})
		}
		if err != nil { // its text has whole replies
			err = pgerr.New(pgerr.InsufficientPrivilege, "could not get a token from Microsoft Entra").
				WithHint("Give the catalog credentials, or sign in with az login.")
		}
		return token.Token, token.ExpiresOn, err
	}}, nil
}
