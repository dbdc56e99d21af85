package evidence

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// captured is when testdata/snapshot.yaml says it was taken.
var captured = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func sampleRun(edits ...func(*Run)) Run {
	run := Run{
		Recipe:    must(recipe.Parse("recipe.yaml", must(os.ReadFile("testdata/recipe.yaml")))),
		Snapshot:  must(snapshot.Parse("snapshot.yaml", must(os.ReadFile("testdata/snapshot.yaml")))),
		Selection: check.Selection{ReadOnly: true},
		Time:      captured.Add(time.Minute),
	}
	for _, edit := range edits {
		edit(&run)
	}
	return run
}

func build(edits ...func(*Run)) *Bundle { return must(Build(sampleRun(edits...))) }

func broken(run *Run) { run.Snapshot.Workloads[0].Ready = 1 }

func later(d time.Duration) func(*Run) {
	return func(run *Run) {
		run.Snapshot.Metadata.CapturedAt, run.Time = captured.Add(d), captured.Add(d+time.Minute)
	}
}

// testKey writes Sigstore bundles by the specification, without our signing
// code and without the time that a cosign key takes to decrypt.
type testKey struct {
	*ecdsa.PrivateKey
	hashHint bool // name the key as cosign does
}

func newKey() testKey {
	return testKey{PrivateKey: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
}

func (k testKey) der() []byte { return must(x509.MarshalPKIXPublicKey(k.Public())) }

func (k testKey) trusted() TrustedKey {
	return TrustedKey{PublicKey: string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: k.der()}))}
}

func (k testKey) Sign(_ context.Context, statement []byte) ([]byte, error) {
	const kind = "application/vnd.in-toto+json"
	sum := sha256.Sum256(fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(kind), kind, len(statement), statement))
	sig, err := ecdsa.SignASN1(rand.Reader, k.PrivateKey, sum[:])
	hint := k.der()
	if k.hashHint {
		hash := sha256.Sum256(hint)
		hint = hash[:]
	}
	b64 := base64.StdEncoding.EncodeToString
	return fmt.Appendf(nil, `{"mediaType":%q,"verificationMaterial":{"publicKey":{"hint":%q}},"dsseEnvelope":{"payload":%q,"payloadType":%q,"signatures":[{"sig":%q}]}}`,
		sign.BundleType, b64(hint), b64(statement), kind, b64(sig)), err
}

// trusting accepts the sample run from these keys.
func trusting(keys ...testKey) Verifier {
	p := &Policy{Optional: []string{"probes"}, AllowSimulated: true}
	for _, k := range keys {
		p.Keys = append(p.Keys, k.trusted())
	}
	return Verifier{Policy: p, Recipe: sampleRun().Recipe, Now: captured.Add(24 * time.Hour)}
}

func signed(t testing.TB, b *Bundle, keys ...testKey) *Bundle {
	t.Helper()
	for _, k := range keys {
		require.NoError(t, b.Sign(t.Context(), k))
	}
	return b
}

func written(t testing.TB, b *Bundle) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, b.Write(dir))
	return dir
}

func published(t testing.TB, b *Bundle, repository string) *Pointer {
	t.Helper()
	_, err := b.Publish(t.Context(), repository, Registry{})
	require.NoError(t, err)
	return b.Pointer()
}

func expect(t testing.TB, want Outcome, reason string, r *Result) *Result {
	t.Helper()
	require.Equal(t, want, r.Outcome, r.Reason)
	require.Contains(t, r.Reason, reason)
	return r
}

// forge is what a dishonest signer can do: edit anything, then redo every digest.
func forge(b *Bundle, edit func(oci.Files, *Predicate)) *Bundle {
	return must(fromFiles(forgedFiles(b, edit)))
}

func forgedFiles(b *Bundle, edit func(oci.Files, *Predicate)) oci.Files {
	files := maps.Clone(b.files)
	var p Predicate
	if err := json.Unmarshal(files[manifestFile], &p); err != nil {
		panic(err)
	}
	edit(files, &p)
	p.Snapshot.Digest = oci.Digest(files[snapshotFile])
	p.Files = Predicate{}.derive(&recipe.Recipe{}, &snapshot.Snapshot{}, check.Report{}, files).Files
	files[manifestFile] = must(jsondoc.Indented(p))
	return files
}

func replaceIn(files oci.Files, path, old, with string) {
	if !bytes.Contains(files[path], []byte(old)) {
		panic(fmt.Sprintf("%s lacks %q:\n%s", path, old, files[path]))
	}
	files[path] = bytes.ReplaceAll(files[path], []byte(old), []byte(with))
}

// fault answers a request in the registry's place, and says whether it did.
type fault func(w http.ResponseWriter, r *http.Request, next http.Handler) bool

// serve starts a registry, and returns a repository in it.
func serve(t testing.TB, referrersAPI bool, inject fault) string {
	next := registry.New(registry.Logger(log.New(io.Discard, "", 0)), registry.WithReferrersSupport(referrersAPI))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if inject == nil || !inject(w, r, next) {
			next.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String() + "/team/evidence"
}
