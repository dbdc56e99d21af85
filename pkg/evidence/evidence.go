// Package evidence builds, signs, publishes and verifies bundles that show how
// a cluster fared against a recipe.
//
// [Build] makes a [Bundle]; its methods sign it, write it and push it. A
// [Pointer] says where a bundle is. A [Verifier] checks the signatures, replays
// every verdict from the bundle's own contents, and applies a [Policy].
package evidence

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
)

// PredicateType is the type of the in-toto statement that is signed.
const PredicateType = "urn:aicr:recipe-evidence:v1"

// The limits on what is read. docs/evidence.md states them.
const (
	maxBundleBytes    = 32 << 20
	maxBundleFiles    = 64
	maxSignatureBytes = 1 << 20
	maxArchiveBytes   = 2 * maxBundleBytes
	maxDocumentBytes  = 1 << 20 // a pointer, a policy, manifest.json
	maxAttestations   = 32
)

var (
	// ErrInvalid marks evidence that was altered, is inconsistent or is past a limit.
	ErrInvalid = errors.New("the evidence is invalid")
	// ErrUntrusted marks evidence that is sound, and that the policy does not trust.
	ErrUntrusted = errors.New("the evidence is not trusted")
	// ErrUnavailable marks a registry that did not deliver or take the evidence.
	ErrUnavailable = errors.New("the registry failed")
)

// Registry says how registries are reached. Credentials are Docker's. The zero
// value wants TLS everywhere but on loopback.
type Registry struct {
	PlainHTTP   bool
	InsecureTLS bool
	CAFile      string        // PEM certificates to trust beside the system's
	Timeout     time.Duration // how long a registry may be silent; 20 s if zero
}

// Signer signs an in-toto statement and returns the Sigstore bundle, as JSON.
type Signer interface {
	Sign(ctx context.Context, statement []byte) ([]byte, error)
}

// markedError is an error that is also one of the sentinels, without their wording.
type markedError struct {
	error
	mark error
}

func (e markedError) Is(target error) bool { return target == e.mark }
func (e markedError) Unwrap() error        { return e.error }

func invalidf(format string, args ...any) error {
	return markedError{fmt.Errorf(format, args...), ErrInvalid}
}

// classify marks an error from reading or pushing. Only wrong or oversized
// content makes evidence invalid: an outage says nothing about it.
func classify(err error) error {
	switch cause := oci.CauseOf(err); {
	case cause == oci.Corrupt || cause == oci.TooLarge:
		return markedError{err, ErrInvalid}
	case cause != "" || errors.Is(err, context.Canceled):
		return markedError{err, ErrUnavailable}
	}
	return err
}

// firstOutage returns the first error for a part that the registry may have, and did not deliver.
func firstOutage(errs []error) error {
	for _, err := range errs {
		if errors.Is(err, ErrUnavailable) && isOutage(err) {
			return err
		}
	}
	return nil
}

// short abbreviates a digest for a message.
func short(digest string) string {
	hex := oci.Hex(digest)
	return hex[:min(len(hex), 12)]
}
