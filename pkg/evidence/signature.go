package evidence

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
)

// The annotations that cosign gives a referrer.
const (
	annotationContent   = "dev.sigstore.bundle.content"
	annotationPredicate = "dev.sigstore.bundle.predicateType"

	// cosignAnyPredicate is what "cosign attest" annotates, whatever its --type.
	cosignAnyPredicate = "https://sigstore.dev/cosign/sign/v1"
)

// signature is a Sigstore bundle whose statement has the bundle's predicate type.
type signature struct {
	*sign.Signature
	data      []byte // on one line
	statement statement
	pushedAs  string        // the digest of its manifest in the bundle's home
	cameAs    *oci.Artifact // nil unless it is from a registry or an archive
}

func (s *signature) named() *NamedSigner {
	return &NamedSigner{Identity: s.Identity, Issuer: s.Issuer, RekorLogIndex: s.LogIndex}
}

// parseSignature returns nil for an attestation of another kind, such as an SBOM.
func (b *Bundle) parseSignature(data []byte) (*signature, error) {
	if len(data) > maxSignatureBytes {
		return nil, invalidf("a signature is larger than the 1 MiB allowed")
	}
	var line bytes.Buffer
	if err := json.Compact(&line, data); err != nil {
		return nil, invalidf("a signature is not JSON: %v", err)
	}
	s := &signature{data: line.Bytes()}
	var err error
	if s.Signature, err = sign.Parse(s.data); err == nil {
		s.statement, err = parseStatement(s.Statement)
	}
	if err != nil {
		return nil, invalidf("a signature is unreadable: %v", err)
	}
	if kind := s.statement.PredicateType; kind != b.predicateType && (b.byNVIDIA() || !isLaterType(kind)) {
		return nil, nil
	}
	return s, nil
}

// add keeps a signature, or the reason that there is none: one bad signature
// must not hide a good one.
func (b *Bundle) add(s *signature, err error) {
	if err != nil {
		b.unread = append(b.unread, err)
	} else if s != nil {
		b.signatures = append(b.signatures, s)
	}
}

// Sign adds a signature. A key that has signed already keeps its first one, so
// that publishing twice changes nothing.
func (b *Bundle) Sign(ctx context.Context, signer Signer) error {
	if err := b.checkOurs(); err != nil {
		return err
	}
	payload, err := jsondoc.Indented(b.statement())
	if err != nil {
		return err
	}
	data, err := signer.Sign(ctx, payload)
	if err != nil {
		return err
	}
	s, err := b.parseSignature(data)
	if err != nil || s == nil || !bytes.Equal(s.Statement, payload) {
		return errors.Join(errors.New("the signer did not sign the bundle's statement"), err)
	}
	if s.Keyless() || !slices.ContainsFunc(b.signatures, func(old *signature) bool { return old.named().is(s.named()) && b.sound(old) == nil }) {
		b.signatures = append(b.signatures, s)
	}
	return nil
}

// sound checks all that can be checked of a signature with no key or root to trust.
func (b *Bundle) sound(s *signature) error {
	err := b.covers(s.statement)
	if err == nil && !s.Keyless() {
		_, err = s.Verify(nil, nil)
	}
	if err != nil && !errors.Is(err, sign.ErrUnknownKey) {
		return badSignature(s, err)
	}
	return nil
}

func badSignature(s *signature, err error) error {
	return invalidf("the signature of %s is bad: %v", describe(s.Issuer, s.Identity), err)
}

func describe(issuer, identity string) string {
	switch {
	case identity == "":
		return "an unnamed key"
	case issuer == sign.KeyIssuer:
		return "key " + short(identity)
	}
	return fmt.Sprintf("%s (%s)", identity, issuer)
}

// wrapped returns a signature in the manifest that it came in, if that can be
// copied. In a new one, a registry that has the signature would list it twice.
func (b *Bundle) wrapped(s *signature) (*oci.Artifact, error) {
	if s.cameAs != nil && s.cameAs.CanRefer(b.Digest()) {
		return s.cameAs, nil
	}
	return b.referrer(s.statement.PredicateType, s.data)
}

// referrer wraps a Sigstore bundle as cosign does, less the time, so that one
// signature always has one digest.
func (b *Bundle) referrer(predicateType string, data []byte) (*oci.Artifact, error) {
	annotations := map[string]string{annotationContent: "dsse-envelope", annotationPredicate: predicateType}
	if err := b.dateAudit(annotations, data); err != nil {
		return nil, err
	}
	return oci.NewArtifact(oci.Spec{
		Type: sign.BundleType, LayerType: sign.BundleType, Subject: b.artifact.Manifest, Annotations: annotations,
	}, data)
}
