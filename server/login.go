package server

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"log/slog"
	"slices"

	"github.com/jackc/pgproto3/v2"
	"github.com/xdg-go/scram"

	"github.com/ursusd/ursusd/internal/pgerr"
)

const (
	mechanism = "SCRAM-SHA-256"
	// boundMechanism also proves that both ends see the same certificate, which
	// defeats a man in the middle even when the certificate is self-signed.
	boundMechanism = mechanism + "-PLUS"
	iterations     = 4096
	saltSize       = 16
)

// accounts holds what is needed to check a password, and not the password.
type accounts struct {
	user        string
	credentials scram.StoredCredentials
	secret      []byte
}

func newAccounts(user, password string) (a *accounts, err error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// Clients use a password that SASLprep refuses as it is.
		client, _ = scram.SHA256.NewClientUnprepped("", password, "")
	}
	a = &accounts{user: user, secret: []byte(rand.Text())}
	a.credentials, err = client.GetStoredCredentialsWithError(a.keyFactors(user))
	return a, err
}

func (a *accounts) keyFactors(user string) scram.KeyFactors {
	mac := hmac.New(sha256.New, a.secret)
	mac.Write([]byte(user))
	return scram.KeyFactors{Salt: string(mac.Sum(nil)[:saltSize]), Iters: iterations}
}

// lookup gives an unknown user a steady salt and keys that no password has, so that login does not tell who exists.
func (a *accounts) lookup(user string) scram.StoredCredentials {
	if user == a.user {
		return a.credentials
	}
	key := sha256.Sum256([]byte(rand.Text()))
	return scram.StoredCredentials{KeyFactors: a.keyFactors(user), StoredKey: key[:], ServerKey: key[:]}
}

func (c *conn) authenticate(user string) error {
	// The name inside the exchange is ignored, as in PostgreSQL: clients leave it empty.
	verifier, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) {
		return c.server.accounts.lookup(user), nil
	})
	if err != nil {
		return err
	}
	offered, conversation := []string{mechanism}, verifier.NewConversation()
	if certificate := c.server.Certificate; certificate != nil {
		hash := sha256.Sum256(certificate.Certificate[0])
		binding := scram.ChannelBinding{Type: scram.ChannelBindingTLSServerEndpoint, Data: hash[:]}
		offered, conversation = []string{boundMechanism, mechanism}, verifier.NewConversationWithChannelBinding(binding)
	}
	var first pgproto3.SASLInitialResponse
	if err := c.exchange(&pgproto3.AuthenticationSASL{AuthMechanisms: offered}, &first); err != nil {
		return err
	} else if !slices.Contains(offered, first.AuthMechanism) {
		return violation("client selected an invalid SASL authentication mechanism")
	}
	challenge, err := conversation.Step(string(first.Data))
	if err != nil {
		return violation("malformed SCRAM message").WithDetail("%v.", err)
	}
	var proof pgproto3.SASLResponse
	if err := c.exchange(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}, &proof); err != nil {
		return err
	}
	signature, err := conversation.Step(string(proof.Data))
	if err != nil || !conversation.Valid() {
		slog.Warn("login failed", "user", user, "client", c.socket.RemoteAddr())
		return pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	}
	c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	c.send(&pgproto3.AuthenticationOk{})
	return nil
}

// exchange sends one step of the login and reads the client's reply.
func (c *conn) exchange(request pgproto3.BackendMessage, reply pgproto3.FrontendMessage) error {
	c.send(request)
	if err := c.flush(); err != nil {
		return err
	}
	if kind, err := c.in.ReadByte(); err != nil {
		return err
	} else if kind != 'p' {
		return violation("expected SASL response, got message type %d", kind)
	}
	body, err := c.readBody(maxSmallMessage)
	if err != nil {
		return err
	}
	return decode(reply, body)
}
