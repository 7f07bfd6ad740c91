package access

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"
)

// What a new verifier is made with.
const (
	Iterations = 4096
	SaltSize   = 16
)

// NewVerifier returns what checks a password, in PostgreSQL's text form. A nil salt is drawn at random.
func NewVerifier(password string, salt []byte) (string, error) {
	if salt == nil {
		salt = make([]byte, SaltSize)
		_, _ = rand.Read(salt) // never fails
	}
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// Clients use a password that SASLprep refuses as it is.
		client, _ = scram.SHA256.NewClientUnprepped("", password, "")
	}
	c, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: Iterations})
	text := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", Iterations, text(salt), text(c.StoredKey), text(c.ServerKey)), err
}

var verifierForm = regexp.MustCompile(`^SCRAM-SHA-256\$([1-9]\d{0,8}):([^$]+)\$([^:]+):(.+)$`)

// ParseVerifier reads one, and reports whether the text is one.
func ParseVerifier(text string) (c scram.StoredCredentials, ok bool) {
	match := verifierForm.FindStringSubmatch(text)
	if match == nil {
		return c, false
	}
	var parts [3][]byte
	for i := range parts {
		var err error
		if parts[i], err = base64.StdEncoding.DecodeString(match[2+i]); err != nil {
			return c, false
		}
	}
	c.Iters, _ = strconv.Atoi(match[1]) // it has only digits
	c.Salt, c.StoredKey, c.ServerKey = string(parts[0]), parts[1], parts[2]
	return c, len(c.StoredKey) == sha256.Size && len(c.ServerKey) == sha256.Size
}
