package services

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

// The OAuth client that the fakes know.
const ClientID, ClientSecret = "test-client", "test-client-secret"

// Issuer gives out tokens, and temporary credentials for S3.
type Issuer struct {
	// S3 is SeaweedFS as it is to those who have such credentials. It lists two objects a page.
	S3 string

	issued sync.Map // the grant of each token
}

// grant is what a token allows: a scope, or a prefix of the bucket.
type grant struct {
	scope    string
	writable bool
}

// TokenPrefix begins every token and temporary secret, none of which may ever be shown.
const TokenPrefix = "issued-"

func (i *Issuer) issue(g grant) string {
	token := TokenPrefix + rand.Text()
	i.issued.Store(token, g)
	return token
}

// Expire makes all that has been given out so far worthless, before the time that it was said to last.
func (i *Issuer) Expire() { i.issued.Clear() }

func (i *Issuer) allows(r *http.Request, scope string) bool {
	g, _ := i.issued.Load(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	return g == grant{scope: scope}
}

func reply(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body)
}

type object = map[string]any

// tokenEndpoint serves OAuth's client credentials grant. A refusal echoes the request, as a careless service might.
func (i *Issuer) tokenEndpoint(scope string, client func(*http.Request) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("grant_type") != "client_credentials" || r.PostFormValue("scope") != scope || !client(r) {
			reply(w, http.StatusUnauthorized, object{"error": "invalid_client", "error_description": fmt.Sprint(r.PostForm, r.Header["Authorization"])})
			return
		}
		reply(w, http.StatusOK, object{"access_token": i.issue(grant{scope: scope}), "token_type": "bearer", "expires_in": 3600})
	}
}

func inForm(id string) func(*http.Request) bool {
	return func(r *http.Request) bool {
		return r.PostFormValue("client_id") == id && r.PostFormValue("client_secret") == ClientSecret
	}
}

// keys returns temporary credentials for a folder, and when they are said to expire.
func (i *Issuer) keys(uri string, writable bool) (id, secret, token string, expires int64) {
	token = i.issue(grant{strings.TrimSuffix(strings.TrimPrefix(uri, "s3://"+Bucket+"/"), "/") + "/", writable})
	return "temporary", token + "-secret", token, time.Now().Add(time.Hour).UnixMilli()
}

func (i *Issuer) guardS3(t testing.TB) {
	forward := forwardTo(S3(t), func(r *http.Request) {
		if query := r.URL.Query(); query.Has("list-type") {
			query.Set("max-keys", "2")
			r.URL.RawQuery = query.Encode()
		}
		r.Header.Del("X-Amz-Security-Token")
		sign(r)
	})
	i.S3 = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse := func(code int, reason string) {
			w.WriteHeader(code)
			fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", reason, r.Header.Get("X-Amz-Security-Token"))
		}
		key := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/"+Bucket), "/") + r.URL.Query().Get("prefix")
		held, known := i.issued.Load(r.Header.Get("X-Amz-Security-Token"))
		if g, _ := held.(grant); !known {
			refuse(http.StatusBadRequest, "ExpiredToken")
		} else if !strings.HasPrefix(key, g.scope) || !g.writable && r.Method != http.MethodGet && r.Method != http.MethodHead {
			refuse(http.StatusForbidden, "AccessDenied")
		} else {
			forward.ServeHTTP(w, r)
		}
	}))
}
