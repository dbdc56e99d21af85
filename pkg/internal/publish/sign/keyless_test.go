package sign

import (
	"crypto"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/theupdateframework/go-tuf/v2/metadata"
)

func jwt(expires time.Time) string {
	return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"sub":"me","exp":%d}`, expires.Unix())) + ".s3cret"
}

func withoutAmbientTokens(t *testing.T) {
	for _, name := range []string{
		"COSIGN_IDENTITY_TOKEN", "SIGSTORE_ID_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
		"GITHUB_ACTIONS",
	} {
		t.Setenv(name, "")
	}
}

// signingConfig names url for each kind of service.
func signingConfig(url string, kinds ...string) []byte {
	text := []byte(`{"mediaType":"application/vnd.dev.sigstore.signingconfig.v0.2+json","tsaConfig":{"selector":"ANY"},"rekorTlogConfig":{"selector":"ANY"}`)
	for _, kind := range kinds {
		version := map[bool]int{false: 1, true: 2}[kind == "rekorTlog"]
		text = fmt.Appendf(text, `,"%sUrls":[{"url":%q,"majorApiVersion":%d,"validFor":{"start":"2020-01-01T00:00:00Z"}}]`, kind, url, version)
	}
	return append(text, '}')
}

func TestWhatKeylessRefusesBeforeAnyWork(t *testing.T) {
	withoutAmbientTokens(t)
	token := jwt(time.Now().Add(time.Hour))
	config := func(kinds ...string) string { return file(t, signingConfig("http://127.0.0.1:1", kinds...)) }
	for name, tt := range map[string]struct {
		options Options
		want    string
	}{
		"no way to a token":   {Options{Yes: true}, "there is no terminal"},
		"no consent":          {Options{IdentityToken: token}, "Sigstore's public log for ever: pass --yes"},
		"nor to a named log":  {Options{IdentityToken: token, SigningConfig: config("ca", "tsa", "rekorTlog")}, "pass --yes"},
		"no log, no question": {Options{IdentityToken: token, SigningConfig: config("ca", "tsa")}, ""},
		"a token in a file":   {Options{IdentityToken: file(t, []byte(token+"\r\n")), Yes: true}, ""},
		"an expired token":    {Options{IdentityToken: jwt(time.Now().Add(-time.Hour)), Yes: true}, "expired"},
		"not a token":         {Options{IdentityToken: "s3cret", Yes: true}, "neither a JWT"},
		"a key and a token":   {Options{IdentityToken: token, Key: "k"}, "--key excludes"},
		"nobody tells time":   {Options{IdentityToken: token, SigningConfig: config("ca", "rekorTlog")}, "no timestamp authority"},
		"no authority":        {Options{IdentityToken: token, SigningConfig: config("tsa")}, "no current certificate authority"},
		"nowhere to log in":   {Options{DeviceFlow: true, SigningConfig: config("ca", "tsa")}, "no OIDC provider"},
		"a root alone":        {Options{IdentityToken: token, Yes: true, TrustedRoot: file(t, []byte(emptyRoot))}, "needs --signing-config"},
		"not a root":          {Options{TrustedRoot: config()}, "not a Sigstore trusted root"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := New(t.Context(), tt.options, noTerminal)
			if tt.want == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorContains(t, err, tt.want)
			assert.NotContains(t, err.Error(), "s3cret")
		})
	}
	t.Setenv("GITHUB_ACTIONS", "true")
	_, err := New(t.Context(), Options{Yes: true}, noTerminal)
	assert.ErrorContains(t, err, "id-token: write")
}

func TestOnlyYesIsConsent(t *testing.T) {
	for typed, want := range map[string]bool{"y\n": true, "Yes\r\n": true, "\n": false, "no\n": false, "": false} {
		assert.Equal(t, want, must(Console{In: strings.NewReader(typed), Out: noTerminal.Out}.Confirm(t.Context(), "?")), typed)
	}
}

const emptyRoot = `{"mediaType":"application/vnd.dev.sigstore.trustedroot+json;version=0.1"}`

// serveTUF stands where the public Sigstore's TUF repository would.
func serveTUF(t *testing.T, targetFiles map[string][]byte) *httptest.Server {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	signer := must(signature.LoadSigner(private, crypto.Hash(0)))
	expiry := time.Now().Add(time.Hour)
	top, targets, snapshot, timestamp := metadata.Root(expiry), metadata.Targets(expiry), metadata.Snapshot(expiry), metadata.Timestamp(expiry)
	top.Signed.ConsistentSnapshot = false
	for _, role := range []string{"root", "targets", "snapshot", "timestamp"} {
		require.NoError(t, top.Signed.AddKey(must(metadata.KeyFromPublicKey(private.Public())), role))
	}
	files := map[string][]byte{}
	for name, data := range targetFiles {
		targets.Signed.Targets[name], files["/targets/"+name] = must(metadata.TargetFile().FromBytes(name, data, "sha256")), data
	}
	must(top.Sign(signer))
	must(targets.Sign(signer))
	must(snapshot.Sign(signer))
	must(timestamp.Sign(signer))
	files["/targets.json"], files["/snapshot.json"], files["/timestamp.json"] = must(targets.ToBytes(false)), must(snapshot.ToBytes(false)), must(timestamp.ToBytes(false))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if files[r.URL.Path] == nil {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(files[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	t.Setenv("TUF_MIRROR", server.URL)
	t.Setenv("TUF_ROOT", t.TempDir())
	t.Setenv("TUF_ROOT_JSON", file(t, must(top.ToBytes(false))))
	return server
}

func TestTheDefaultSigstoreComesThroughTUF(t *testing.T) {
	withoutAmbientTokens(t)
	token := jwt(time.Now().Add(time.Hour))
	asked := 0
	services := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("audience") == "sigstore" && r.Header.Get("Authorization") == "Bearer runner" {
			asked++
			fmt.Fprintf(w, `{"value":%q}`, token)
			return
		}
		http.Error(w, "will not certify "+r.Header.Get("Authorization"), http.StatusForbidden)
	}))
	defer services.Close()
	t.Setenv("ACTIONS_ID_TOKEN_REQUEST_URL", services.URL+"/?api-version=2")
	t.Setenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "runner")
	mirror := serveTUF(t, map[string][]byte{"trusted_root.json": []byte(emptyRoot), "signing_config.v0.2.json": signingConfig(services.URL, "ca", "tsa")})

	signer := must(New(t.Context(), Options{Yes: true}, noTerminal))
	assert.Zero(t, asked, "the token is asked for only when signing")
	_, err := signer.Sign(t.Context(), []byte(statement))
	assert.ErrorContains(t, err, "will not certify Bearer [token]")

	mirror.Close()
	_, err = PublicRoot(t.Context())
	assert.NoError(t, err, "a fresh cache needs no network")
	t.Setenv("TUF_ROOT", t.TempDir())
	_, err = PublicRoot(t.Context())
	assert.ErrorContains(t, err, "pass --trusted-root")
}
