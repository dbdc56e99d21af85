package sign

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"
	"github.com/sigstore/sigstore/pkg/signature"
)

// KeyIssuer is the issuer of a signer that is a key.
const KeyIssuer = "key"

// ErrUnknownKey means that a signature cannot be checked, since it names its
// key only by a hash and the caller does not have that key.
var ErrUnknownKey = errors.New("its key is not known")

// Signature is a Sigstore bundle. Nothing in it counts until Verify says so.
type Signature struct {
	// Statement is the in-toto statement that it covers.
	Statement []byte
	// Issuer and Identity are who it says signed: a certificate's issuer and
	// subject, or KeyIssuer and a key's fingerprint.
	Issuer, Identity string
	// LogIndex is its place in a transparency log, if it has one.
	LogIndex *int64

	entity  verify.SignedEntity
	keyless bool
	key     *PublicKey // if it carries its own
	message []byte     // what it covers, if that is no statement
}

// Proof is what a sound signature shows.
type Proof struct {
	Issuer, Identity string
	Key              *PublicKey // nil if keyless
	Time             time.Time  // the earliest signed timestamp; zero if none
}

// Parse reads a Sigstore bundle that holds an in-toto statement.
func Parse(data []byte) (*Signature, error) {
	var b bundle.Bundle
	if err := b.UnmarshalJSON(data); err != nil {
		return nil, fmt.Errorf("not a Sigstore bundle that can be read: %w", err)
	}
	s, err := fromEntity(&b)
	if err != nil {
		return nil, err
	}
	entries := b.GetVerificationMaterial().GetTlogEntries()
	if len(entries) > 0 {
		s.LogIndex = new(entries[0].GetLogIndex())
	}
	return s, nil
}

func fromEntity(entity verify.SignedEntity) (*Signature, error) {
	content, err := entity.SignatureContent()
	if err != nil {
		return nil, err
	}
	envelope := content.EnvelopeContent()
	if envelope == nil || envelope.RawEnvelope().PayloadType != payloadType {
		return nil, errors.New("it holds no in-toto statement")
	}
	s := &Signature{entity: entity}
	s.Statement, err = envelope.RawEnvelope().DecodeB64Payload()
	if err != nil {
		return nil, err
	}
	return s.withSigner()
}

// withSigner reads who it says signed.
func (s *Signature) withSigner() (*Signature, error) {
	material, err := s.entity.VerificationContent()
	if err != nil {
		return nil, err
	}
	cert := material.Certificate()
	if cert != nil {
		summary, err := certificate.SummarizeCertificate(cert)
		s.keyless, s.Issuer, s.Identity = true, summary.Issuer, summary.SubjectAlternativeName
		return s, err
	}
	s.Issuer = KeyIssuer
	named := material.PublicKey()
	if named != nil {
		s.readHint(named.Hint())
	}
	return s, nil
}

// readHint takes the key itself, as we write it, or its hash, as cosign does.
// A hint is free-form, so one that is neither is no error.
func (s *Signature) readHint(hint string) {
	raw, _ := base64.StdEncoding.DecodeString(hint)
	if len(raw) == sha256.Size {
		s.Identity = "sha256:" + hex.EncodeToString(raw)
	} else if parsed, err := x509.ParsePKIXPublicKey(raw); err == nil {
		s.key, err = newPublicKey(parsed)
		if err == nil {
			s.Identity = s.key.Fingerprint()
		}
	}
}

// Keyless reports whether a certificate signed, so that Verify needs a root.
func (s *Signature) Keyless() bool { return s.keyless }

// Verify checks that the signer made this signature over Statement. It does
// not look at the statement's subjects. known are keys to try for a signature
// that does not carry its own. A key's signature needs trusted only to have
// its timestamp counted.
func (s *Signature) Verify(known []*PublicKey, trusted *Root) (Proof, error) {
	if s.keyless {
		return s.verifyCertificate(trusted)
	}
	if s.key != nil {
		return s.verifyKey(s.key, trusted)
	}
	for _, key := range known {
		if s.Identity == key.Fingerprint() {
			return s.verifyKey(key, trusted)
		}
	}
	for _, key := range known {
		if proof, err := s.verifyKey(key, trusted); err == nil {
			return proof, nil
		}
	}
	return Proof{}, ErrUnknownKey
}

// verifyCertificate asks for all that the root offers: an entry in its log if
// it has one, and proof of certificate transparency if it has that.
func (s *Signature) verifyCertificate(trusted *Root) (Proof, error) {
	if trusted == nil {
		return Proof{}, errors.New("a certificate needs a trusted root")
	}
	opts := []verify.VerifierOption{verify.WithObserverTimestamps(1)}
	if len(trusted.material.RekorLogs()) > 0 {
		opts = append(opts, verify.WithTransparencyLog(1))
	}
	if len(trusted.material.CTLogs()) > 0 {
		opts = append(opts, verify.WithSignedCertificateTimestamps(1))
	}
	at, err := s.check(trusted.material, verify.WithoutIdentitiesUnsafe(), opts...)
	if err != nil {
		return Proof{}, err
	}
	return Proof{Issuer: s.Issuer, Identity: s.Identity, Time: at}, nil
}

func (s *Signature) verifyKey(key *PublicKey, trusted *Root) (Proof, error) {
	verifier, err := signature.LoadDefaultVerifier(key.key)
	if err != nil {
		return Proof{}, err
	}
	material := root.NewTrustedPublicKeyMaterial(func(string) (root.TimeConstrainedVerifier, error) {
		return root.NewExpiringKey(verifier, time.Time{}, time.Time{}), nil
	})
	if _, err := s.check(material, verify.WithKey(), verify.WithNoObserverTimestamps()); err != nil {
		return Proof{}, errors.New("it does not match its statement")
	}
	proof := Proof{Issuer: KeyIssuer, Identity: key.Fingerprint(), Key: key}
	if trusted != nil {
		// The signature stands without a timestamp, so a missing one is no error.
		proof.Time, _ = s.check(root.TrustedMaterialCollection{material, trusted.material}, verify.WithKey(), verify.WithSignedTimestamps(1))
	}
	return proof, nil
}

func (s *Signature) check(material root.TrustedMaterial, signer verify.PolicyOption, opts ...verify.VerifierOption) (time.Time, error) {
	verifier, err := verify.NewVerifier(material, append(opts, verify.WithoutStatementPredicate())...)
	if err != nil {
		return time.Time{}, err
	}
	result, err := verifier.Verify(s.entity, verify.NewPolicy(s.artifact(), signer))
	if err != nil || len(result.VerifiedTimestamps) == 0 {
		return time.Time{}, err
	}
	earliest := slices.MinFunc(result.VerifiedTimestamps, func(a, b verify.TimestampVerificationResult) int {
		return a.Timestamp.Compare(b.Timestamp)
	})
	return earliest.Timestamp, nil
}
