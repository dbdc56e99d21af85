package audit

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/maintain/scan"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/tools/testimage"
)

var digest = "sha256:" + strings.Repeat("a", 64)

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

// The real Grype runs in tools/e2e. This one fails, and counts its runs.
func TestEachDigestIsScannedOnceAndAFaultIsNeverClean(t *testing.T) {
	var blobs atomic.Int32
	next := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/") {
			blobs.Add(1)
		}
		if strings.Contains(r.URL.Path, "/copy/") && strings.HasSuffix(r.URL.Path, ".sig") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	}))
	defer server.Close()
	var targets []Target
	for _, name := range []string{"/app:1", "/app:latest", "/copy:1"} {
		ref := imageref.Parse(server.Listener.Addr().String() + name)
		_, err := testimage.Push(ref.String(), "libknown=1.2-3")
		require.NoError(t, err)
		targets = append(targets, Target{Ref: ref, From: ref.Repository(), Guessed: name == "/copy:1"})
	}
	client, err := oci.NewClient(oci.Options{})
	require.NoError(t, err)
	scanner, err := scan.New(t.TempDir(), "", oci.Options{})
	require.NoError(t, err)
	grype := file(t, "#!/bin/sh\necho run >>\"$0.runs\"; echo '{\"matches\": []}'; echo out of memory >&2; exit 1\n")
	a := &Auditor{
		Client: client, Scanner: scanner, VEX: &VEX{}, Jobs: 4, Progress: func(int, int, *Image) {},
		Grype: &Grype{path: grype, Database: Database{Built: time.Now()}},
	}

	r, err := a.Run(t.Context(), targets, nil)
	require.NoError(t, err)
	require.Len(t, r.Images, 2)
	runs, err := os.ReadFile(grype + ".runs")
	require.NoError(t, err)
	assert.Equal(t, "run\n", string(runs))
	assert.EqualValues(t, 3, blobs.Load(), "the config for its platform, then a config and a layer")
	assert.EqualValues(t, 2, r.Summary.Incomplete)

	app, copied := r.Images[0], r.Images[1]
	assert.Equal(t, []string{"1", "latest"}, app.Tags)
	assert.Equal(t, []Gap{{"Grype failed", "exit status 1: out of memory"}}, app.Gaps)
	assert.Equal(t, Unsigned, app.Signature.State)
	assert.Equal(t, NotChecked, copied.Signature.State, "a refusal is not the lack of a signature")
	assert.Contains(t, fmt.Sprint(copied.Gaps), "what its tag points to now")

	blobs.Store(0)
	_, err = a.Run(t.Context(), targets, nil)
	require.NoError(t, err)
	assert.EqualValues(t, 1, blobs.Load(), "the SBOM is cached")

	empty := imageref.Parse(server.Listener.Addr().String() + "/empty:1")
	_, err = testimage.PushFiles(empty.String(), map[string][]byte{"app": []byte("no package")})
	require.NoError(t, err)
	r, err = a.Run(t.Context(), []Target{{Ref: empty, From: empty.Repository()}}, nil)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(r.Images[0].Gaps), "no package")
}

func TestVEXClearsOnlyWhatItNames(t *testing.T) {
	image := &Image{Name: "r.io/team/app", Tags: []string{"1"}, Digest: digest}
	flaw := Vulnerability{ID: "GO-2022-1059", Aliases: []string{"CVE-2022-32149"}, PURL: "pkg:golang/golang.org/x/text@v0.3.7"}
	statement := func(name, product, more string) string {
		return fmt.Sprintf(`{"vulnerability": {"name": %q}, "products": [%s], %s}`, name, product, more)
	}
	fixed := func(product string) string { return statement(flaw.ID, `{"@id": "`+product+`"}`, `"status": "fixed"`) }
	within := func(part string) string {
		return statement(flaw.ID, `{"@id": "pkg:oci/app", "subcomponents": [{"@id": "`+part+`"}]}`, `"status": "fixed"`)
	}
	reopened := func(year string) string {
		return statement("CVE-2022-32149", `{"@id": "pkg:oci/app"}`, `"status": "under_investigation", "timestamp": "`+year+`-01-01T00:00:00Z"`)
	}
	read := func(statements string) (*VEX, error) {
		return ReadVEX(file(t, `{"@context": "https://openvex.dev/ns/v0.2.0", "timestamp": "2025-06-01T00:00:00Z", "statements": [`+statements+`]}`))
	}
	for statements, clears := range map[string]bool{
		fixed("pkg:oci/app"):                                    true,
		fixed("pkg:oci/app@" + digest):                          true,
		fixed("pkg:oci/app?repository_url=r.io/team/app&tag=1"): true,
		fixed("pkg:oci/app?repository_url=r.io/team"):           true,
		fixed("r.io/team/app@" + digest):                        true,
		fixed("pkg:golang/golang.org/x/text"):                   true,
		within("pkg:golang/golang.org/x/text"):                  true,
		fixed("pkg:oci/app") + "," + reopened("2025"):           true,

		reopened("2026") + "," + fixed("pkg:oci/app"):                          false,
		fixed("pkg:oci/other"):                                                 false,
		fixed("pkg:oci/app?tag=2"):                                             false,
		fixed("pkg:oci/app?repository_url=r.io/rival/app"):                     false,
		fixed("pkg:oci/app@sha256:" + strings.Repeat("b", 64)):                 false,
		fixed("pkg:golang/golang.org/x/text@v0.3.6"):                           false,
		within("pkg:golang/golang.org/x/net"):                                  false,
		statement("CVE-2000-1", `{"@id": "pkg:oci/app"}`, `"status": "fixed"`): false,
	} {
		vex, err := read(statements)
		require.NoError(t, err)
		assert.Equal(t, clears, vex.rulesOut(image, flaw) != "", statements)
	}

	vex, err := read(within("pkg:golang/golang.org/x/text"))
	require.NoError(t, err)
	assert.Empty(t, vex.rulesOut(image, Vulnerability{ID: flaw.ID}), "a package without a purl")
	_, err = read(statement(flaw.ID, `{"@id": "pkg:oci/app"}`, `"status": "not_affected"`))
	assert.ErrorContains(t, err, "statement 1: either justification or impact statement")
	_, err = read(statement(flaw.ID, ``, `"status": "fixed"`))
	assert.ErrorContains(t, err, "list its products")
}

func TestAnIdentityIsTrustedOnlyAtItsIssuerAndForItsRepositories(t *testing.T) {
	p, err := ReadPolicy(file(t, "images: [{repositories: [r.io/team], identities: [{issuer: 'https://id', identity: a.b@example.com}]}]"))
	require.NoError(t, err)
	trusts := func(repository, issuer, who string) bool {
		_, found := p.signersOf(repository).find(true, issuer, who)
		return found
	}
	assert.True(t, trusts("r.io/team/app", "https://id", "a.b@example.com"))
	assert.False(t, trusts("r.io/teammate/app", "https://id", "a.b@example.com"))
	assert.False(t, trusts("r.io/team/app", "https://other", "a.b@example.com"))
	assert.False(t, trusts("r.io/team/app", "https://id", "axb@example.com"))
	assert.False(t, trusts("r.io/team/app", "https://id", "a.b@example.com.rival.example"))
}

func TestTheFirstPolicyFormatOpensAndALaterOneIsRefused(t *testing.T) {
	p, err := ReadPolicy("testdata/policy-1.0.0.yaml")
	require.NoError(t, err)
	s := p.signersOf("registry.example.com/team/app")
	require.Len(t, s.keys, 1)
	name, _ := s.find(false, "", s.keys[0].parsed.Fingerprint())
	assert.Equal(t, "release", name)
	name, _ = s.find(true, "https://id.example.com", "builder@example.com")
	assert.Equal(t, "builder", name)
	_, found := s.find(true, "https://id.example.com", "job@ci.example.com")
	assert.True(t, found)

	_, err = ReadPolicy(file(t, "schemaVersion: 2.0.0\nrules: []"))
	assert.ErrorContains(t, err, "upgrade")
}

func TestOurBOMsReadBackWithWhatOnlyTheyState(t *testing.T) {
	want := []bom.Image{
		{Ref: "r.io/a/web:1", State: bom.AsExpected, Digest: digest, Running: []bom.Build{{Digest: digest}}},
		{Ref: "r.io/a/idle:1", State: bom.Idle},
		{Ref: "r.io/a/driver:580", State: bom.NotRunning, Incomplete: true},
	}
	written := &bom.BOM{Components: []bom.Component{{Name: "web", Images: []bom.Image{want[0], want[1], want[2]}}, {Name: "dark", From: "unknown"}}}
	written.Components[0].Images[0].Running = []bom.Build{{Digest: digest, Pods: 2}}
	cycloneDX, err := written.CycloneDX()
	require.NoError(t, err)
	spdx, err := written.SPDX(time.Now())
	require.NoError(t, err)
	for _, data := range [][]byte{cycloneDX, spdx} {
		b, err := ParseBOM("bom", data)
		require.NoError(t, err)
		assert.Equal(t, []bom.Component{{Name: "web", Images: want}, {Name: "dark", From: "unknown"}}, b.Components)
	}
}

func TestAnotherToolsBOM(t *testing.T) {
	for component, want := range map[string]string{
		`"type": "container", "name": "r.io/a/web", "version": "1"`:                                 "r.io/a/web:1",
		`"type": "container", "name": "r.io:5000/a/web:1", "version": "` + digest + `"`:             "r.io:5000/a/web:1@" + digest,
		`"type": "application", "name": "x", "purl": "pkg:oci/web?repository_url=r.io/a/web&tag=1"`: "r.io/a/web:1",
		`"type": "container", "name": "x", "purl": "pkg:docker/a/web@1?repository_url=r.io"`:        "r.io/a/web:1",
		`"type": "container", "name": "x", "purl": "pkg:docker/redis@7"`:                            "docker.io/library/redis:7",
	} {
		b, err := ParseBOM("bom", []byte(`{"bomFormat": "CycloneDX", "components": [{"type": "library", "name": "lib", "components": [{`+component+`}]}]}`))
		require.NoError(t, err)
		require.Len(t, b.Components[0].Images, 1)
		assert.Equal(t, want, b.Components[0].Images[0].Ref)
	}
}

func flawedReport(flaws int) *Report {
	image := Image{Name: "r.io/a/web", Digest: digest, Signature: Signature{State: Trusted}}
	image.Provenance = &Provenance{Builder: "\x1b[2J\n::error::forged"}
	for i := range flaws {
		image.Vulnerabilities = append(image.Vulnerabilities, Vulnerability{ID: fmt.Sprint("CVE-", i), Severity: Unknown, Package: "[a](b)\x1b"})
	}
	image.Counts = count(image.Vulnerabilities)
	image.conclude()
	gone := Image{Name: "r.io/a/gone", Gaps: []Gap{{"not fetched", "cannot reach mirror.private"}}}
	gone.Signature.State = NotChecked
	gone.conclude()
	r := &Report{Images: []Image{image, gone}, Database: Database{Problem: "no /home/private/db"}}
	r.conclude()
	return r
}

func TestWhatIsAttachedFitsAndNamesNoMirror(t *testing.T) {
	const flaws = 50_000
	r := flawedReport(flaws)
	data, err := r.Predicate()
	require.NoError(t, err)
	assert.LessOrEqual(t, len(data), maxPredicate)
	assert.NotContains(t, string(data), "private")
	var attached Report
	require.NoError(t, json.Unmarshal(data, &attached))
	assert.EqualValues(t, flaws, attached.Summary.Vulnerabilities.Unknown)
	assert.Equal(t, flaws, len(attached.Images[0].Vulnerabilities)+attached.Images[0].Omitted)
	assert.Contains(t, string(r.Table()), "mirror.private", "the report itself keeps the cause")
}

func TestAnImagesTextStaysTextAndAGapIsAResult(t *testing.T) {
	r := flawedReport(1)
	assert.NotContains(t, string(r.Table()), "\x1b")
	assert.NotRegexp(t, `(?m)^\s*::error`, string(r.Table()))
	assert.Equal(t, []int{1, 0}, []int{r.AtLeast(High), r.AtLeast(Critical)}, "an unrated flaw counts as high")
	sarif, err := r.SARIF()
	require.NoError(t, err)
	for _, want := range []string{`\\[a\\](b)`, `"ruleId": "incomplete"`, `"executionSuccessful": false`} {
		assert.Contains(t, string(sarif), want)
	}
}
