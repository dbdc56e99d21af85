package sign

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/testing/ca"
	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/kms/cliplugin/handler"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const statement = `{"_type":"https://in-toto.io/Statement/v1","subject":[{"name":"x","digest":{"sha256":"` +
	"0000000000000000000000000000000000000000000000000000000000000000" + `"}}],"predicateType":"urn:test","predicate":{}}`

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sigstore-kms-sample": samplePlugin})
}

// vault is a KMS whose one key follows from the key's name.
type vault struct{ signature.SignerVerifier }

func (vault) CreateKey(context.Context, string) (crypto.PublicKey, error) {
	return nil, os.ErrPermission
}
func (vault) SupportedAlgorithms() []string { return nil }
func (vault) DefaultAlgorithm() string      { return "" }

func (vault) CryptoSigner(context.Context, func(error)) (crypto.Signer, crypto.SignerOpts, error) {
	return nil, nil, os.ErrPermission
}

func samplePlugin() {
	args := must(handler.GetPluginArgs(os.Args))
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), bytes.Repeat([]byte(args.InitOptions.KeyResourceID), 32))
	if err != nil {
		_ = handler.WriteErrorResponse(os.Stdout, os.ErrNotExist)
		os.Exit(1)
	}
	must(handler.Dispatch(os.Stdout, os.Stdin, args, vault{must(signature.LoadDefaultSignerVerifier(key))}))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func file(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

var noTerminal = Console{In: bytes.NewReader(nil), Out: io.Discard}

func signAndVerify(t *testing.T, s *Signer) Proof {
	data, err := s.Sign(t.Context(), []byte(statement))
	require.NoError(t, err)
	sig := must(Parse(data))
	assert.JSONEq(t, statement, string(sig.Statement))
	proof, err := sig.Verify(nil, nil)
	require.NoError(t, err)

	b64 := base64.StdEncoding.EncodeToString
	edited := bytes.Replace(data, []byte(b64([]byte(statement))), []byte(b64([]byte(statement+" "))), 1)
	_, err = must(Parse(edited)).Verify(nil, nil)
	assert.ErrorContains(t, err, "does not match")
	return proof
}

func TestKeyFiles(t *testing.T) {
	private, public, err := GenerateKeyPair([]byte("pw"))
	require.NoError(t, err)
	asWindowsSaves := func(data []byte) string {
		return file(t, append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...))
	}
	t.Setenv("COSIGN_PASSWORD", "pw")
	proof := signAndVerify(t, must(New(t.Context(), Options{Key: asWindowsSaves(private)}, noTerminal)))
	assert.Equal(t, must(LoadPublicKey(t.Context(), asWindowsSaves(public))).Fingerprint(), proof.Identity)
	assert.Equal(t, string(public), proof.Key.PEM())

	t.Setenv("COSIGN_PASSWORD", "wrong")
	for key, want := range map[string]string{
		file(t, private):       "set COSIGN_PASSWORD",
		file(t, public):        "is a public key",
		file(t, []byte("x")):   "not a cosign private key",
		"missing.key":          "aicr keygen",
		string(private):        "not the key itself",
		"absentkms://some/key": "sigstore-kms-absentkms",
	} {
		_, err := New(t.Context(), Options{Key: key}, noTerminal)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "BEGIN")
	}
	_, err = ParsePublicKey(private)
	assert.ErrorContains(t, err, "it is a private key")
}

func TestKindsOfKey(t *testing.T) {
	for name, key := range map[string]crypto.PrivateKey{
		"P-384":   must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)),
		"RSA":     must(rsa.GenerateKey(rand.Reader, 2048)),
		"Ed25519": ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)),
	} {
		t.Run(name, func(t *testing.T) {
			pair := must(newKeypair(t.Context(), must(signature.LoadDefaultSignerVerifier(key))))
			assert.Equal(t, pair.public.Fingerprint(), signAndVerify(t, &Signer{key: func() (*keypair, error) { return pair, nil }, services: &services{}}).Identity)
		})
	}
}

func TestKMSPlugin(t *testing.T) {
	proof := signAndVerify(t, must(New(t.Context(), Options{Key: "sample://a"}, noTerminal)))
	assert.Equal(t, must(LoadPublicKey(t.Context(), "sample://a")).Fingerprint(), proof.Identity)
	assert.NotEqual(t, must(LoadPublicKey(t.Context(), "sample://b")).Fingerprint(), proof.Identity)
	_, err := New(t.Context(), Options{Key: "sample://missing"}, noTerminal)
	assert.ErrorContains(t, err, "does not exist")
}

// withoutCT is a root that has no certificate transparency log.
type withoutCT struct{ *ca.VirtualSigstore }

func (withoutCT) CTLogs() map[string]*root.TransparencyLog { return nil }

// sigstore-go's own test authority has a CT log, which the test bed lacks.
func TestRekorV1(t *testing.T) {
	sigstore := must(ca.NewVirtualSigstore())
	entity := must(sigstore.AttestAtTime("dev@example.com", "https://issuer.example", []byte(statement), time.Now().Add(time.Minute), true))
	sig := must(fromEntity(entity))

	proof, err := sig.Verify(nil, &Root{withoutCT{sigstore}})
	require.NoError(t, err)
	assert.Equal(t, []string{"dev@example.com", "https://issuer.example"}, []string{proof.Identity, proof.Issuer})
	assert.WithinDuration(t, time.Now(), proof.Time, time.Minute)

	_, err = sig.Verify(nil, &Root{withoutCT{must(ca.NewVirtualSigstore())}})
	assert.ErrorContains(t, err, "log")
	_, err = sig.Verify(nil, &Root{sigstore})
	assert.ErrorContains(t, err, "signed certificate timestamp", "a root with a CT log asks for its proof")
	_, err = sig.Verify(nil, nil)
	assert.ErrorContains(t, err, "needs a trusted root")
}

func TestAPastedKeyIsNotPrinted(t *testing.T) {
	_, err := LoadPublicKey(t.Context(), "-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----")
	require.ErrorContains(t, err, "not the key itself")
	assert.NotContains(t, err.Error(), "hunter2")
}
