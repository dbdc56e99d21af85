package main

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"time"

	trustroot "github.com/sigstore/protobuf-specs/gen/pb-go/trustroot/v1"
	"github.com/sigstore/rekor-tiles/v2/pkg/note"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
)

// rekorOrigin must be Rekor's --hostname.
const rekorOrigin = "127.0.0.1"

type services struct {
	base, issuer, rekor, rekorV1 string
	fulcioRoot                   *x509.Certificate
	timestampChain               []*x509.Certificate
}

func (s services) writeFiles() error {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	key, err := cryptoutils.MarshalPrivateKeyToPEM(private)
	if err != nil {
		return err
	}
	privateV1, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	keyV1, err := cryptoutils.MarshalPrivateKeyToPEM(privateV1)
	if err != nil {
		return err
	}
	since := time.Now().Add(-time.Hour)
	trusted, err := s.trustedRoot(public, privateV1.Public(), since)
	if err != nil {
		return err
	}
	signing, err := s.signingConfig(s.rekor, 2, since)
	if err != nil {
		return err
	}
	signingV1, err := s.signingConfig(s.rekorV1, 1, since)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile("rekor.key", key, 0o600),
		os.WriteFile("rekor-v1.key", keyV1, 0o600),
		writeJSON("trusted-root.json", trusted),
		writeJSON("signing-config.json", signing),
		writeJSON("signing-config-v1.json", signingV1))
}

func (s services) trustedRoot(rekorKey ed25519.PublicKey, rekorV1Key crypto.PublicKey, since time.Time) (*root.TrustedRoot, error) {
	_, logID, err := note.KeyHash(rekorOrigin, rekorKey)
	if err != nil {
		return nil, err
	}
	keyV1, err := cryptoutils.MarshalPublicKeyToDER(rekorV1Key)
	if err != nil {
		return nil, err
	}
	logIDV1 := sha256.Sum256(keyV1)
	chain, last := s.timestampChain, len(s.timestampChain)-1
	return root.NewTrustedRoot(root.TrustedRootMediaType01,
		[]root.CertificateAuthority{&root.FulcioCertificateAuthority{URI: s.base, Root: s.fulcioRoot, ValidityPeriodStart: since}},
		nil,
		[]root.TimestampingAuthority{&root.SigstoreTimestampingAuthority{
			URI: s.base + timestampPath, Leaf: chain[0], Intermediates: chain[1:last], Root: chain[last], ValidityPeriodStart: since,
		}},
		map[string]*root.TransparencyLog{
			hex.EncodeToString(logID): {
				BaseURL: s.rekor, ID: logID, PublicKey: rekorKey, HashFunc: crypto.SHA256, ValidityPeriodStart: since,
			},
			hex.EncodeToString(logIDV1[:]): {
				BaseURL: s.rekorV1, ID: logIDV1[:], PublicKey: rekorV1Key, HashFunc: crypto.SHA256, ValidityPeriodStart: since,
			},
		},
	)
}

func (s services) signingConfig(rekorURL string, rekorVersion uint32, since time.Time) (*root.SigningConfig, error) {
	at := func(url string, version uint32) []root.Service {
		return []root.Service{{URL: url, MajorAPIVersion: version, ValidityPeriodStart: since, Operator: "testbed"}}
	}
	anyOne := root.ServiceConfiguration{Selector: trustroot.ServiceSelector_ANY}
	return root.NewSigningConfig(root.SigningConfigMediaType02,
		at(s.base, 1), at(s.issuer, 1), at(rekorURL, rekorVersion), anyOne, at(s.base+timestampPath, 1), anyOne)
}

func writeJSON(name string, value json.Marshaler) error {
	data, err := value.MarshalJSON()
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644)
}
