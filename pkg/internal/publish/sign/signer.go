// Package sign makes and checks Sigstore bundles over in-toto statements: with
// a cosign key, a key in a KMS, or a short-lived certificate for an OIDC
// identity. It says who signed. Whether to trust them is the caller's matter.
package sign

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sigstore/sigstore-go/pkg/root"
	sigstore "github.com/sigstore/sigstore-go/pkg/sign"
	"google.golang.org/protobuf/encoding/protojson"
)

const (
	// BundleType is the media type of what Sign returns.
	BundleType = "application/vnd.dev.sigstore.bundle.v0.3+json"

	payloadType = "application/vnd.in-toto+json"
)

// Options say how to sign. Without a Key, signing is keyless.
type Options struct {
	Key           string
	IdentityToken string
	// AsCluster takes the pod's service account token, or IdentityToken in its place.
	AsCluster     bool
	DeviceFlow    bool
	Yes           bool
	SigningConfig string
	TrustedRoot   string
}

// Signer signs statements. It is safe for concurrent use.
type Signer struct {
	key      func() (*keypair, error) // waits until the key is open; nil when keyless
	token    tokenSource              // nil with a key
	services *services                // nil for the public Sigstore, which is looked up late
	root     *Root
}

// New refuses all that can be refused without a network, and asks the user
// what must be asked, so that a long run does not end at a prompt.
func New(ctx context.Context, o Options, console Console) (*Signer, error) {
	s, err := Start(ctx, o, console)
	if err != nil {
		return nil, err
	}
	if err := s.Ready(); err != nil {
		return nil, err
	}
	return s, nil
}

// Start is New, but returns while a key file is still being decrypted, which is
// slow on purpose. Every question has been asked by then. Ready tells how it went.
func Start(ctx context.Context, o Options, console Console) (*Signer, error) {
	s := &Signer{}
	if err := s.loadConfig(o); err != nil {
		return nil, err
	}
	if o.AsCluster && (o.Key != "" || o.DeviceFlow) {
		return nil, errors.New("--sign-as-cluster excludes --key and --oidc-device-flow")
	}
	o.Yes = o.Yes || o.AsCluster // a pod has nobody to ask, and the flag is the consent
	if o.Key != "" {
		if o.IdentityToken != "" || o.DeviceFlow {
			return nil, errors.New("--key excludes --identity-token and --oidc-device-flow, which are for keyless signing")
		}
		key, err := openKey(ctx, o.Key, console)
		if err != nil {
			return nil, err
		}
		s.key = key
		return s, nil
	}
	token, login, err := findTokenSource(o, console)
	if err != nil {
		return nil, err
	}
	if login && s.services != nil && s.services.issuer == "" {
		return nil, fmt.Errorf("%s names no OIDC provider to log in to: add one, or pass --identity-token", o.SigningConfig)
	}
	s.token = token
	if err := s.askConsent(ctx, o, console); err != nil {
		return nil, err
	}
	return s, nil
}

// Ready waits until the key is decrypted, and fails if the password was wrong.
func (s *Signer) Ready() error {
	if s.key == nil {
		return nil
	}
	_, err := s.key()
	return err
}

func (s *Signer) loadConfig(o Options) (err error) {
	if o.TrustedRoot != "" {
		s.root, err = LoadRoot(o.TrustedRoot)
		if err != nil {
			return err
		}
	}
	if o.SigningConfig == "" {
		if o.Key != "" {
			s.services = &services{} // a key alone contacts nobody
		} else if o.TrustedRoot != "" {
			// Or someone who meant a private Sigstore would sign in public.
			return errors.New("--trusted-root needs --signing-config, to name that Sigstore's servers")
		}
		return nil
	}
	config, err := parseFile(o.SigningConfig, root.NewSigningConfigFromJSON)
	if err == nil {
		s.services, err = selectServices(config, o.Key == "")
	}
	if err != nil {
		return fmt.Errorf("the signing config %s: %w (\"cosign signing-config create\" writes one)", o.SigningConfig, err)
	}
	return nil
}

func (s *Signer) askConsent(ctx context.Context, o Options, console Console) error {
	where := "Sigstore's public log"
	if s.services != nil {
		where = "the log at " + strings.Join(s.services.logs, " and ")
	}
	if o.Yes || s.services != nil && len(s.services.logs) == 0 {
		return nil
	}
	if !console.Interactive() {
		return fmt.Errorf("keyless signing puts your identity in %s for ever: pass --yes to agree, or sign with --key", where)
	}
	agreed, err := console.Confirm(ctx, "Keyless signing puts your identity, such as your email address, in\n"+where+". It can never be removed. Go on?")
	if err == nil && !agreed {
		err = errors.New("not signing: use --key, or --no-sign and have a workflow sign")
	}
	return err
}

// Sign returns the Sigstore bundle of an in-toto statement, as JSON.
func (s *Signer) Sign(ctx context.Context, statement []byte) ([]byte, error) {
	use, trusted, err := s.resolve(ctx)
	if err != nil {
		return nil, err
	}
	opts, token := use.options, ""
	opts.Context = ctx
	var pair sigstore.Keypair
	if s.key != nil {
		pair, err = s.key()
	} else {
		token, err = s.token(ctx, use.issuer)
		if err != nil {
			return nil, err
		}
		opts.CertificateProviderOptions = &sigstore.CertificateProviderOptions{IDToken: token}
		pair, err = sigstore.NewEphemeralKeypair(nil)
	}
	if err != nil {
		return nil, err
	}
	signed, err := sigstore.Bundle(&sigstore.DSSEData{Data: statement, PayloadType: payloadType}, pair, opts)
	if err != nil {
		if token != "" { // a server's answer can echo the request
			err = errors.New(strings.ReplaceAll(err.Error(), token, "[token]"))
		}
		return nil, fmt.Errorf("signing: %w", err)
	}
	data, err := protojson.Marshal(signed)
	if err != nil {
		return nil, err
	}
	return data, selfCheck(data, trusted)
}

func (s *Signer) resolve(ctx context.Context) (*services, *Root, error) {
	if s.services != nil {
		return s.services, s.root, nil
	}
	config, err := fromTUF(ctx, root.GetSigningConfig)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot get Sigstore's signing config (%w): without a network, sign with --key", err)
	}
	trusted, err := PublicRoot(ctx)
	if err != nil {
		return nil, nil, err
	}
	use, err := selectServices(config, true)
	if err != nil {
		return nil, nil, fmt.Errorf("the public signing config: %w", err)
	}
	return use, trusted, nil
}

// selfCheck keeps a signature that nobody could verify from being published.
func selfCheck(data []byte, trusted *Root) error {
	sig, err := Parse(data)
	if err == nil && (!sig.Keyless() || trusted != nil) {
		_, err = sig.Verify(nil, trusted)
	}
	if err != nil {
		return fmt.Errorf("the new signature does not verify: %w", err)
	}
	return nil
}
