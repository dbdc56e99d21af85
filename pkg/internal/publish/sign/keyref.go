package sign

import (
	"context"
	"crypto"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/sigstore/sigstore/pkg/signature/kms"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/textfile"
)

// A key is named by a file, by env://NAME, or by the URI of a key in a KMS.

const envScheme = "env://"

var variableName = regexp.MustCompile(`^[A-Za-z_]\w{0,127}$`)

func isKMS(ref string) bool {
	return strings.Contains(ref, "://") && !strings.HasPrefix(ref, envScheme) && !isPastedKey(ref)
}

// isPastedKey knows PEM, and PEM in base64 as a Kubernetes Secret holds it.
func isPastedKey(text string) bool {
	return strings.Contains(text, "-----BEGIN") || strings.Contains(text, "KEY-----") || strings.Contains(text, "LS0tLS1CRUdJTi")
}

// readKey returns the text of a file or a variable. Its errors never hold a key.
func readKey(ref string) ([]byte, error) {
	if isPastedKey(ref) {
		return nil, errors.New("--key takes the name of a file or env://NAME, not the key itself")
	}
	name, inVariable := strings.CutPrefix(ref, envScheme)
	if inVariable {
		return readVariable(name)
	}
	data, err := textfile.Read(ref)
	if err != nil {
		return nil, err
	}
	kind := textfile.Kind(data)
	if kind != "" {
		return nil, fmt.Errorf("%s is %s, and no key", ref, kind)
	}
	return data, nil
}

func readVariable(name string) ([]byte, error) {
	if !variableName.MatchString(name) {
		return nil, errors.New("env:// takes a variable's name without a $, as in env://COSIGN_KEY")
	}
	text := strings.TrimSpace(os.Getenv(name))
	switch {
	case text == "":
		return nil, fmt.Errorf("the variable %s is not set, or is empty: export it; a fork's pull request gets no secrets", name)
	case firstPEM([]byte(text)) != nil:
		return []byte(text), nil
	case isPastedKey(text):
		return nil, fmt.Errorf("the key in the variable %s is in base64, or has lost its line breaks: set it to the file's text as it is", name)
	}
	return nil, fmt.Errorf("the variable %s holds no PEM key: set it to the key file's text, not to its name", name)
}

// kmsKey speaks Sigstore's plugin protocol, so that no cloud SDK is linked.
func kmsKey(ctx context.Context, ref string) (*keypair, error) {
	signer, err := kms.Get(ctx, ref, crypto.SHA256)
	if _, missing := errors.AsType[*kms.ProviderNotFoundError](err); missing {
		return nil, missingPlugin(ref)
	}
	if err != nil {
		return nil, fmt.Errorf("the key %s: %w", ref, err)
	}
	pair, err := newKeypair(ctx, signer)
	if err != nil {
		return nil, fmt.Errorf("the key %s: %w", ref, err)
	}
	return pair, nil
}

func missingPlugin(ref string) error {
	scheme, _, _ := strings.Cut(ref, "://")
	switch scheme {
	case "awskms", "azurekms", "gcpkms", "hashivault", "openbao":
		return fmt.Errorf("the key %s needs the plugin sigstore-kms-%s: put it on PATH, by installing aicr-kms and running \"aicr-kms link\"", ref, scheme)
	case "file", "gitlab", "http", "https", "k8s": // a URL may hold a token, so it is not quoted
		return fmt.Errorf("no key is read from %s://: put the key in a file and give its path, or in a variable and give env://NAME", scheme)
	}
	return fmt.Errorf("the key %s needs the plugin sigstore-kms-%s: put it on PATH", ref, scheme)
}
