package server

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgproto3/v2"
	"github.com/xdg-go/scram"

	"github.com/ursusd/ursusd/catalog"
	"github.com/ursusd/ursusd/catalog/access"
	"github.com/ursusd/ursusd/internal/datetime"
	"github.com/ursusd/ursusd/internal/pgerr"
)

const (
	mechanism = "SCRAM-SHA-256"
	// boundMechanism also proves that both ends see the same certificate, which
	// defeats a man in the middle even when the certificate is self-signed.
	boundMechanism = mechanism + "-PLUS"
)

func saltFor(roles *access.State, user string) []byte {
	mac := hmac.New(sha256.New, []byte(roles.Secret))
	mac.Write([]byte(user))
	return mac.Sum(nil)[:access.SaltSize]
}

// credentials returns what checks a user's password. One who is unknown, or has no valid password,
// gets a steady salt and keys that no password has, so that login does not tell who exists.
func (s *server) credentials(roles *access.State, user string) (*access.Role, scram.StoredCredentials) {
	r, verifier := roles.Named(user), ""
	switch {
	case r == nil:
	case r.Verifier != nil:
		verifier = *r.Verifier
	case r.ID == catalog.FirstUser:
		verifier = s.firstVerifier
	}
	key := sha256.Sum256([]byte(rand.Text()))
	c, known := access.ParseVerifier(verifier)
	if !known {
		c.KeyFactors = scram.KeyFactors{Salt: string(saltFor(roles, user)), Iters: access.Iterations}
	}
	if !known || r.ValidUntil != nil && *r.ValidUntil < datetime.FromTime(time.Now()) {
		c.StoredKey, c.ServerKey = key[:], key[:]
	}
	return r, c
}

// authenticate returns the role whose password the client knows.
func (c *conn) authenticate(user string) (*access.Role, error) {
	roles, err := c.server.Database.Roles.Current()
	if err != nil {
		slog.Error("cannot read the roles", "error", err)
		return nil, pgerr.New(pgerr.IOError, "could not read the roles")
	}
	role, credentials := c.server.credentials(roles, user)
	return role, c.challenge(user, credentials)
}

func (c *conn) challenge(user string, credentials scram.StoredCredentials) error {
	// The name inside the exchange is ignored, as in PostgreSQL: clients leave it empty.
	verifier, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return credentials, nil })
	if err != nil {
		return err
	}
	offered, conversation := []string{mechanism}, verifier.NewConversation()
	if hash := bindingHash(c.server.Certificate); hash != nil {
		binding := scram.ChannelBinding{Type: scram.ChannelBindingTLSServerEndpoint, Data: hash}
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
	valid := err == nil && conversation.Valid()
	if time.Sleep(c.server.throttle.delay(c.socket.RemoteAddr(), user, valid)); !valid {
		slog.Warn("login failed", "user", user, "client", c.socket.RemoteAddr().String())
		return pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	}
	c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	c.send(&pgproto3.AuthenticationOk{})
	return nil
}

// bindingHash returns what binds a login to a certificate (RFC 5929), or nil if its signature names no hash.
func bindingHash(certificate *tls.Certificate) []byte {
	if certificate == nil {
		return nil
	}
	leaf, err := x509.ParseCertificate(certificate.Certificate[0])
	if err != nil {
		return nil
	}
	switch leaf.SignatureAlgorithm {
	case x509.PureEd25519, x509.UnknownSignatureAlgorithm:
		return nil
	case x509.SHA384WithRSA, x509.SHA384WithRSAPSS, x509.ECDSAWithSHA384:
		return new(sha512.Sum384(leaf.Raw))[:]
	case x509.SHA512WithRSA, x509.SHA512WithRSAPSS, x509.ECDSAWithSHA512:
		return new(sha512.Sum512(leaf.Raw))[:]
	}
	return new(sha256.Sum256(leaf.Raw))[:]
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
