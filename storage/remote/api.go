package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ursusd/ursusd/internal/pgerr"
)

// API is a service that speaks JSON.
type API struct {
	Policy
	// URL is what every path is appended to.
	URL string
	// Token is nil if the service needs none.
	Token  *Renewing[string]
	Header http.Header
}

const (
	maxReply   = 512 << 20
	maxMessage = 500
	// statusExpired is what Iceberg's REST servers answer to a stale token.
	statusExpired = 419
)

// Call sends request, unless it is nil, and decodes the reply into reply, unless that is nil. A refusal is a *Status.
func (a *API) Call(ctx context.Context, method, path string, request, reply any) (err error) {
	var body []byte
	if request != nil {
		if body, err = json.Marshal(request); err != nil {
			return err
		}
	}
	return a.Do(ctx, int64(len(body)), func(ctx context.Context) error {
		header, token := http.Header{"Content-Type": {"application/json"}}, ""
		for name, values := range a.Header {
			header[http.CanonicalHeaderKey(name)] = values
		}
		if a.Token != nil {
			if token, err = a.Token.Get(ctx); err != nil {
				return err
			}
			header.Set("Authorization", "Bearer "+token)
		}
		status, err := exchange(ctx, method, a.URL+path, header, body, reply)
		if status == nil {
			return err
		}
		secrets := []string{token}
		for name, values := range a.Header {
			if !strings.HasPrefix(name, "X-Iceberg-") {
				secrets = append(secrets, values...)
			}
		}
		status.hide(secrets...)
		// Databricks answers 403 to a token that has expired.
		expired := status.Code == http.StatusForbidden && strings.Contains(strings.ToLower(status.Message), "token")
		status.Renewed = (status.Code == http.StatusUnauthorized || status.Code == statusExpired || expired) && a.Token.Refused()
		return status
	})
}

func exchange(ctx context.Context, method, address string, header http.Header, body []byte, reply any) (*Status, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header.Clone()
	response, err := HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode >= http.StatusMultipleChoices:
		return statusOf(response, text), nil
	case reply != nil && json.Unmarshal(text, reply) != nil:
		return &Status{Code: response.StatusCode, Message: "the reply is not what the protocol prescribes"}, nil
	}
	return nil, nil
}

// statusOf reads the errors of Iceberg, of OAuth and of Databricks.
func statusOf(response *http.Response, text []byte) *Status {
	var flat struct {
		Error       json.RawMessage `json:"error"`
		Description string          `json:"error_description"`
		Code        string          `json:"error_code"`
		Message     string          `json:"message"`
	}
	var inner struct{ Type, Message string }
	if json.Unmarshal(text, &flat) == nil && json.Unmarshal(flat.Error, &inner) != nil {
		_ = json.Unmarshal(flat.Error, &inner.Type) // it may well be absent
	}
	return &Status{
		Code: response.StatusCode, Wait: RetryAfter(response.Header),
		Reason: cmp.Or(inner.Type, flat.Code), Message: cmp.Or(inner.Message, flat.Description, flat.Message),
	}
}

// RetryAfter returns how long a reply asks its client to wait, or 0.
func RetryAfter(header http.Header) time.Duration {
	seconds, _ := strconv.ParseUint(header.Get("Retry-After"), 10, 16)
	return time.Duration(seconds) * time.Second
}

// hide takes out what a service may have echoed, and only then shortens its message.
func (s *Status) hide(secrets ...string) {
	for _, secret := range secrets {
		if secret != "" {
			hidden := strings.NewReplacer(secret, "[hidden]", url.QueryEscape(secret), "[hidden]")
			s.Reason, s.Message = hidden.Replace(s.Reason), hidden.Replace(s.Message)
		}
	}
	s.Message = pgerr.Clip(s.Message, maxMessage)
}

// Client is an OAuth 2 client, which signs in as itself.
type Client struct {
	// TokenURL is where it asks. ID may be empty.
	TokenURL, ID, Secret, Scope string
	// Basic sends the ID and the secret in a header, and not in the form.
	Basic bool
}

// Tokens returns the client's access tokens.
func (c Client) Tokens(p Policy) *Renewing[string] {
	form := url.Values{"grant_type": {"client_credentials"}, "client_secret": {c.Secret}, "scope": {c.Scope}}
	header, basic := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, base64.StdEncoding.EncodeToString([]byte(c.ID+":"+c.Secret))
	if c.Basic {
		form.Del("client_secret")
		header.Set("Authorization", "Basic "+basic)
	} else if c.ID != "" {
		form.Set("client_id", c.ID)
	}
	return &Renewing[string]{Fetch: func(ctx context.Context) (_ string, expires time.Time, err error) {
		var reply struct {
			Token   string      `json:"access_token"`
			Seconds json.Number `json:"expires_in"`
		}
		err = p.Do(ctx, 0, func(ctx context.Context) error {
			status, err := exchange(ctx, http.MethodPost, c.TokenURL, header, []byte(form.Encode()), &reply)
			if status == nil {
				return err
			}
			status.hide(c.Secret, basic)
			return status
		})
		if seconds, _ := reply.Seconds.Int64(); seconds > 0 {
			expires = time.Now().Add(time.Duration(seconds) * time.Second)
		}
		return reply.Token, expires, Failure(err, "could not sign in at %s", c.TokenURL)
	}}
}
