package evidence

import (
	"context"
	"io"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

// SignerOptions say how to sign. Without a Key, signing is keyless.
type SignerOptions struct {
	// Key is a cosign private key's file, env://NAME for a variable that holds
	// its text, or the URI of a key in a KMS whose Sigstore plugin is on PATH.
	Key string
	// Password gives a key file's password. If it is nil, COSIGN_PASSWORD does.
	Password func() ([]byte, error)

	// IdentityToken is an OIDC token, or the name of a file that holds one. If it
	// is empty, the token comes from cosign's variables or from GitHub Actions.
	IdentityToken string
	// DeviceFlow, if it is set, is shown a code to log in with when there is no token.
	DeviceFlow io.Writer
	// Consent agrees that a keyless signer's identity enters a log for ever.
	Consent bool

	// SigningConfig and TrustedRoot are the JSON files of a private Sigstore.
	SigningConfig, TrustedRoot string
}

// NewSigner opens a key, or prepares keyless signing. It refuses all that can be
// refused without Sigstore's servers, such as a wrong password, and never reads
// the terminal. The Signer is safe for concurrent use.
func NewSigner(ctx context.Context, o SignerOptions) (Signer, error) {
	options := sign.Options{
		Key: o.Key, IdentityToken: o.IdentityToken, DeviceFlow: o.DeviceFlow != nil, Yes: o.Consent,
		SigningConfig: o.SigningConfig, TrustedRoot: o.TrustedRoot,
	}
	signer, err := sign.New(ctx, options, sign.Console{Out: o.DeviceFlow, PasswordSource: o.Password})
	if err != nil {
		return nil, err
	}
	return signer, nil
}
