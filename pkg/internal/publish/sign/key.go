package sign

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/sigstore/cosign/v2/pkg/cosign"
	common "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/options"
)

// PublicKey is a key that signatures are checked with.
type PublicKey struct {
	key crypto.PublicKey
	der []byte
}

func newPublicKey(key crypto.PublicKey) (*PublicKey, error) {
	der, err := x509.MarshalPKIXPublicKey(key)
	if err != nil {
		return nil, err
	}
	if _, err := signature.GetDefaultAlgorithmDetails(key); err != nil {
		return nil, fmt.Errorf("it is a kind of key that Sigstore does not use: %w", err)
	}
	return &PublicKey{key: key, der: der}, nil
}

// ParsePublicKey reads a PEM public key.
func ParsePublicKey(data []byte) (*PublicKey, error) {
	block := firstPEM(data)
	if block != nil && strings.Contains(block.Type, "PRIVATE") {
		return nil, errors.New("it is a private key: give the public one, such as cosign.pub")
	}
	if block == nil {
		return nil, errors.New("it is not a PEM public key, such as the cosign.pub of \"aicr keygen\"")
	}
	key, err := cryptoutils.UnmarshalPEMToPublicKey(pem.EncodeToMemory(block))
	if err != nil {
		return nil, fmt.Errorf("it is not a PEM public key: %w", err)
	}
	return newPublicKey(key)
}

func firstPEM(data []byte) *pem.Block {
	block, _ := pem.Decode(bytes.TrimPrefix(data, []byte("\ufeff")))
	return block
}

// LoadPublicKey reads the public key in a file or a variable, or asks a KMS plugin for it.
func LoadPublicKey(ctx context.Context, ref string) (*PublicKey, error) {
	if isKMS(ref) {
		pair, err := kmsKey(ctx, ref)
		if err != nil {
			return nil, err
		}
		return pair.public, nil
	}
	data, err := readKey(ref)
	if err != nil {
		return nil, fmt.Errorf("reading the public key: %w", err)
	}
	key, err := ParsePublicKey(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ref, err)
	}
	return key, nil
}

// Fingerprint is "sha256:" and the hash of the key's PKIX encoding.
func (k *PublicKey) Fingerprint() string {
	sum := sha256.Sum256(k.der)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// PEM returns the key as a cosign.pub file holds it.
func (k *PublicKey) PEM() string {
	return string(cryptoutils.PEMEncode(cryptoutils.PublicKeyPEMType, k.der))
}

// GenerateKeyPair makes a cosign key pair. The private key is encrypted.
func GenerateKeyPair(password []byte) (private, public []byte, err error) {
	keys, err := cosign.GenerateKeyPair(func(bool) ([]byte, error) { return password, nil })
	if err != nil {
		return nil, nil, err
	}
	return keys.PrivateBytes, keys.PublicBytes, nil
}

// openKey starts to decrypt a key, and returns a function that waits for it.
func openKey(ctx context.Context, ref string, console Console) (func() (*keypair, error), error) {
	if isKMS(ref) {
		pair, err := kmsKey(ctx, ref)
		return func() (*keypair, error) { return pair, nil }, err
	}
	data, err := readKey(ref)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading the signing key: %w (\"aicr keygen\" makes one)", err)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the signing key: %w", err)
	}
	block := firstPEM(data)
	switch {
	case block != nil && strings.Contains(block.Type, "PUBLIC"):
		return nil, fmt.Errorf("%s is a public key: sign with the private one, such as cosign.key", ref)
	case block == nil || block.Type != cosign.SigstorePrivateKeyPemType && block.Type != cosign.CosignPrivateKeyPemType:
		return nil, fmt.Errorf("%s is not a cosign private key: make one with \"aicr keygen\", or convert yours with \"cosign import-key-pair\"", ref)
	}
	password, err := console.Password("Password for " + ref + ": ")
	if err != nil {
		return nil, err
	}
	next := "set COSIGN_PASSWORD to its password"
	if console.PasswordSource != nil {
		next = "check its password"
	}
	decrypt := sync.OnceValues(func() (*keypair, error) {
		signer, err := cosign.LoadPrivateKey(pem.EncodeToMemory(block), password, &[]signature.LoadOption{})
		if err != nil {
			return nil, fmt.Errorf("cannot open %s (%w): %s", ref, err, next)
		}
		return newKeypair(ctx, signer)
	})
	go func() { _, _ = decrypt() }() // whoever waits gets the error
	return decrypt, nil
}

// keypair adapts a long-lived key to sigstore-go.
type keypair struct {
	signer    signature.Signer
	public    *PublicKey
	algorithm signature.AlgorithmDetails
}

func newKeypair(ctx context.Context, signer signature.Signer) (*keypair, error) {
	key, err := signer.PublicKey(options.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	public, err := newPublicKey(key)
	if err != nil {
		return nil, err
	}
	algorithm, err := signature.GetDefaultAlgorithmDetails(key)
	return &keypair{signer: signer, public: public, algorithm: algorithm}, err
}

func (k *keypair) GetHashAlgorithm() common.HashAlgorithm { return k.algorithm.GetProtoHashType() }
func (k *keypair) GetPublicKey() crypto.PublicKey         { return k.public.key }
func (k *keypair) GetPublicKeyPem() (string, error)       { return k.public.PEM(), nil }

func (k *keypair) GetSigningAlgorithm() common.PublicKeyDetails {
	return k.algorithm.GetSignatureAlgorithm()
}

// GetHint returns the key itself, where cosign puts its hash. A verifier can
// then tell a sound signature by a stranger from a broken one, and say what
// would trust the stranger.
func (k *keypair) GetHint() []byte {
	return base64.StdEncoding.AppendEncode(nil, k.public.der)
}

func (k *keypair) GetKeyAlgorithm() string {
	switch k.public.key.(type) {
	case *ecdsa.PublicKey:
		return "ECDSA"
	case *rsa.PublicKey:
		return "RSA"
	}
	return "ED25519"
}

func (k *keypair) SignData(ctx context.Context, data []byte) (sig, digest []byte, err error) {
	digest = data
	hash := k.algorithm.GetHashType()
	if hash != 0 {
		h := hash.New()
		h.Write(data)
		digest = h.Sum(nil)
	}
	// Ed25519's lack of a hash is passed on too, or a KMS would use the SHA-256 that it was opened with.
	sig, err = k.signer.SignMessage(bytes.NewReader(data), options.WithContext(ctx), options.WithCryptoSignerOpts(hash))
	return sig, digest, err
}
