//go:build e2e

package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/recipes"
	"github.com/aicr-toolkit/aicr/tools/testgrype"
	"github.com/aicr-toolkit/aicr/tools/testimage"
)

// auditor is a terminal with Grype, a database that is two days old, keys, and a place for images.
type auditor struct {
	terminal
	under  string
	images map[string]string // REPOSITORY@DIGEST by name
}

var (
	databaseBuilt   = time.Now().UTC().Add(-48 * time.Hour)
	installDatabase = sync.OnceValue(func() error { return testgrype.Install(filepath.Join(binDir, "grype-database"), databaseBuilt) })
)

func newAuditor(t *testing.T) auditor {
	require.NoError(t, installDatabase())
	database := filepath.Join(binDir, "grype-database")
	term := newTerminal(t, "GRYPE_DB_CACHE_DIR="+database, "PATH="+filepath.Dir(programPath(t, "grype"))+":"+os.Getenv("PATH"),
		"TUF_MIRROR=http://"+sharedRegistry(t).Host) // which has no root to give
	term.write("empty-root.json", emptyTrustedRoot)
	term.run("cosign", "signing-config", "create", "--out", "no-servers.json").exits(0)
	return auditor{term.withKeys(), newRepository(t), map[string]string{}}
}

// push gives each image a package of its own, and so a digest of its own.
func (a auditor) push(names ...string) {
	for _, name := range names {
		digest, err := testimage.Push(a.under+"/"+name+":1", name+"=1.0")
		require.NoError(a.t, err)
		a.images[name] = a.under + "/" + name + "@" + digest
	}
}

func (a auditor) pushFlawed() {
	program, err := os.ReadFile(programPath(a.t, "flawed"))
	require.NoError(a.t, err)
	digest, err := testimage.PushFiles(a.under+"/flawed:1", map[string][]byte{"app": program})
	require.NoError(a.t, err)
	a.images["flawed"] = a.under + "/flawed@" + digest
}

// cosign writes the bundle form, and cosign2 the tag form.
func (a auditor) cosign(verb, key, image string, more ...string) {
	a.run("cosign", append([]string{verb, a.images[image], "-y", "--key", key, "--signing-config", "no-servers.json", "--trusted-root", "empty-root.json"}, more...)...).exits(0)
}

func (a auditor) cosign2(verb, key, image string, more ...string) {
	a.run("cosign2", append([]string{verb, a.images[image], "-y", "--key", key, "--tlog-upload=false"}, more...)...).exits(0)
}

func (a auditor) keyItem(name, file string) string {
	return fmt.Sprintf("[{name: %s, publicKey: %q}]", name, a.read(file))
}

func (a auditor) list(names ...string) string {
	a.write("images.txt", a.under+"/"+strings.Join(names, ":1\n"+a.under+"/")+":1\n")
	return "images.txt"
}

func (a auditor) audit(args ...string) result {
	a.t.Helper()
	return a.run("aicr-bom", append([]string{"audit"}, args...)...)
}

// rows are the table's, in its order, without the registry.
func (a auditor) rows(r result) []string {
	var rows []string
	for line := range strings.Lines(r.stdout) {
		if fields := strings.Fields(line); len(fields) == 5 && line[0] != ' ' && strings.HasPrefix(fields[4], a.under) {
			rows = append(rows, strings.Replace(strings.Join(fields, " "), a.under+"/", "", 1))
		}
	}
	return rows
}

const (
	commit       = "0123456789abcdef0123456789abcdef01234567"
	provenanceV1 = `{"buildDefinition": {"buildType": "https://example.com/make", "externalParameters": {}, "resolvedDependencies": [
		{"uri": "pkg:docker/debian@13"}, {"uri": "git+https://example.com/app@refs/tags/v1", "digest": {"gitCommit": "` + commit + `"}}]},
		"runDetails": {"builder": {"id": "https://example.com/builder"}}}`
	provenanceV02 = `{"builder": {"id": "https://example.com/old-builder"}, "buildType": "https://example.com/make",
		"invocation": {"configSource": {"uri": "git+https://example.com/old@refs/tags/v1", "digest": {"sha1": "` + commit + `"}}}}`
)

func TestImageAuditTellsSignersApart(t *testing.T) {
	a := newAuditor(t)
	a.run("cosign", "generate-key-pair", "--output-key-prefix", "other").exits(0)
	names := []string{"bundle", "tag", "other-bundle", "other-tag", "unsigned", "built", "built-tag", "moved"}
	a.push(names...)
	a.write("v1.json", provenanceV1)
	a.write("v02.json", provenanceV02)
	a.cosign("sign", "cosign.key", "bundle")
	a.cosign2("sign", "other.key", "tag") // beside the trusted one, it changes nothing
	a.cosign2("sign", "cosign.key", "tag")
	a.cosign("sign", "other.key", "other-bundle")
	a.cosign("attest", "other.key", "other-bundle", "--type", "slsaprovenance1", "--predicate", "v1.json")
	a.cosign2("sign", "other.key", "other-tag")
	a.cosign("sign", "cosign.key", "built")
	a.cosign("attest", "cosign.key", "built", "--type", "slsaprovenance1", "--predicate", "v1.json")
	a.cosign2("attest", "cosign.key", "built-tag", "--type", "slsaprovenance02", "--predicate", "v02.json")
	sigTag := func(image string) string { return strings.Replace(a.images[image], "@sha256:", ":sha256-", 1) + ".sig" }
	require.NoError(t, crane.Copy(sigTag("tag"), sigTag("moved")))
	a.write("signers.yaml", "images: [{repositories: ['"+a.under+"'], keys: "+a.keyItem("release", "cosign.pub")+"}]")

	run := a.audit(a.list(append(names, "gone")...), "--policy", "signers.yaml").exits(1).says("1 of 9 images could not be audited in full")
	assert.Equal(t, []string{
		"critical invalid none 0 moved:1",
		"high unsigned trusted 0 built-tag:1",
		"incomplete not-checked ? ? gone:1",
		"high other-signer untrusted 0 other-bundle:1",
		"high other-signer none 0 other-tag:1",
		"high unsigned none 0 unsigned:1",
		"clean trusted trusted 0 built:1",
		"clean trusted none 0 bundle:1",
		"clean trusted none 0 tag:1",
	}, a.rows(run), run.stdout)
	run.says("by https://example.com/builder from git+https://example.com/app@refs/tags/v1 at " + commit).
		says("by https://example.com/old-builder from git+https://example.com/old@refs/tags/v1 at " + commit).
		says("it was made for another image").says("[9/9]")

	a.audit(a.list("bundle", "tag"), "--policy", "signers.yaml", "--fail-on", "negligible").exits(0).says("2 of 2 images clean")
	a.audit(a.list("unsigned"), "--policy", "signers.yaml", "--fail-on", "high").exits(1)

	// The right key, named for a repository whose name only starts alike.
	a.write("signers.yaml", "images: [{repositories: ['"+a.under+"/bun'], keys: "+a.keyItem("release", "cosign.pub")+"}]")
	assert.Equal(t, []string{"low no-policy none 0 bundle:1"}, a.rows(a.audit(a.list("bundle"), "--policy", "signers.yaml", "--fail-on", "low").exits(1)))
}

// certify writes certified.key and Fulcio's certificate for it. cosign 2 would ask
// for one through Fulcio's first API, which the test bed does not serve.
func (a auditor) certify(fulcio, token string) {
	t := a.t
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	a.write("plain.key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	a.run("cosign2", "import-key-pair", "--key", "plain.key", "--output-key-prefix", "certified").exits(0)

	csr, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, key)
	require.NoError(t, err)
	request := fmt.Sprintf(`{"credentials": {"oidcIdentityToken": %q}, "certificateSigningRequest": %q}`,
		token, base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: csr})))
	response, err := http.Post(fulcio+"/api/v2/signingCert", "application/json", strings.NewReader(request))
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	var answer struct {
		SignedCertificateDetachedSct struct {
			Chain struct{ Certificates []string }
		}
	}
	require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
	a.write("certified.pem", answer.SignedCertificateDetachedSct.Chain.Certificates[0])
}

func TestImageAuditOfKeylessSigners(t *testing.T) {
	a, s := newAuditor(t), sharedSigstore(t)
	a.push("bundle", "tag")
	a.write("v02.json", provenanceV02)
	var config struct{ CaURLs, RekorTlogURLs []struct{ URL string } }
	require.NoError(t, json.Unmarshal([]byte(terminal{t: t}.read(s.SigningConfigV1)), &config))
	token := identityToken(t, s, "dev@example.com")
	a.run("cosign", "sign", a.images["bundle"], "-y", "--signing-config", s.SigningConfigV1, "--trusted-root", s.TrustedRoot,
		"--identity-token", token, "--oidc-disable-ambient-providers").exits(0)
	a.certify(config.CaURLs[0].URL, token)
	certified := []string{a.images["tag"], "-y", "--key", "certified.key", "--certificate", "certified.pem", "--rekor-url", config.RekorTlogURLs[0].URL}
	a.run("cosign2", append([]string{"sign"}, certified...)...).exits(0)
	a.run("cosign2", append([]string{"attest", "--type", "slsaprovenance02", "--predicate", "v02.json"}, certified...)...).exits(0)

	audit := func(identity string, exit int, more ...string) []string {
		a.write("signers.yaml", fmt.Sprintf("images: [{repositories: [%q], identities: [{issuer: %q, identityRegexp: %q}]}]", a.under, s.Issuer, identity))
		return a.rows(a.audit(append([]string{a.list("bundle", "tag"), "--policy", "signers.yaml"}, more...)...).exits(exit))
	}
	assert.Equal(t, []string{"clean trusted none 0 bundle:1", "clean trusted trusted 0 tag:1"}, audit(`.+@example\.com`, 0, "--trusted-root", s.TrustedRoot))
	assert.Equal(t, []string{"high other-signer none 0 bundle:1", "high other-signer untrusted 0 tag:1"}, audit(`example\.com`, 0))
	assert.Equal(t, []string{"critical invalid none 0 bundle:1", "critical invalid untrusted 0 tag:1"}, audit(`.+@example\.com`, 0, "--trusted-root", "empty-root.json"))
	assert.Equal(t, []string{"incomplete not-checked ? 0 bundle:1", "incomplete not-checked ? 0 tag:1"}, audit(`.+@example\.com`, 1))
}

func TestImageAuditFindsARealFlaw(t *testing.T) {
	a := newAuditor(t)
	a.pushFlawed()
	a.cosign("sign", "cosign.key", "flawed")
	a.write("signers.yaml", "images: [{repositories: ['"+a.under+"'], keys: "+a.keyItem("release", "cosign.pub")+"}]")
	args := []string{a.list("flawed"), "--policy", "signers.yaml"}
	with := func(more ...string) []string { return slices.Concat(args, more) }

	// Grype would obey each of these.
	a.write(".grype.yaml", "ignore: [{vulnerability: GHSA-28r2-q6m8-9hpx}]")
	a.terminal = a.with("GRYPE_ONLY_NOTFIXED=true")
	found := a.audit(with("--fail-on", "critical")...).exits(0).
		says("high GHSA-28r2-q6m8-9hpx (CVE-2022-30323) in github.com/hashicorp/go-getter v1.5.11, fixed in 1.6.1").
		says("unrated GO-2022-1059 (CVE-2022-32149) in golang.org/x/text v0.3.7, fixed in 0.3.8").
		says("database of " + databaseBuilt.Format(time.DateOnly))
	assert.NotContains(t, found.stdout, "GO-2021-0113", "x/text mended it in this very version")
	a.audit(with("--fail-on", "high", "--format", "sarif")...).exits(1).says(`"ruleId": "GO-2022-1059"`).says("a finding that is high or worse in 1 of 1")

	var report struct {
		Images []struct{ Vulnerabilities []struct{ ID string } }
	}
	require.NoError(t, json.Unmarshal([]byte(a.audit(with("--format", "json")...).exits(0).stdout), &report))
	var statements []string
	for _, v := range report.Images[0].Vulnerabilities {
		name := strings.Replace(v.ID, "GO-2022-1059", "CVE-2022-32149", 1) // any of its names will do
		statements = append(statements, `{"vulnerability": {"name": "`+name+`"}, "products": [{"@id": "pkg:oci/flawed"}],
			"status": "not_affected", "justification": "vulnerable_code_not_in_execute_path"}`)
	}
	a.write("vex.json", `{"@context": "https://openvex.dev/ns/v0.2.0", "timestamp": "2026-01-01T00:00:00Z", "statements": [`+strings.Join(statements, ",")+`]}`)
	args = append(args, "--vex", "vex.json")
	assert.Equal(t, []string{"clean trusted none 0 flawed:1"}, a.rows(a.audit(with("--fail-on", "negligible")...).exits(0).says("ruled out by VEX")))

	assert.Equal(t, []string{"incomplete trusted none 0 flawed:1"}, a.rows(a.audit(with("--max-db-age", "1d")...).exits(1).says("which is too old")))
	a.terminal = a.with("GRYPE_DB_CACHE_DIR=" + t.TempDir())
	assert.Equal(t, []string{"incomplete trusted none ? flawed:1"}, a.rows(a.audit(args...).exits(1).says("database does not exist")))
}

func TestImageAuditScansThePlatformsThatRun(t *testing.T) {
	a := newAuditor(t)
	program, err := os.ReadFile(programPath(t, "flawed"))
	require.NoError(t, err)
	var index v1.ImageIndex = empty.Index
	for architecture, files := range map[string]map[string][]byte{
		"arm64": {"app": program},
		"amd64": {"var/lib/dpkg/status": []byte("Package: a\nStatus: install ok installed\nVersion: 1\n")},
	} {
		ref := a.under + "/" + architecture + ":1"
		_, err := testimage.PushFilesFor(architecture, ref, files)
		require.NoError(t, err)
		image, err := crane.Pull(ref)
		require.NoError(t, err)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}}})
	}
	both, err := name.ParseReference(a.under + "/both:1")
	require.NoError(t, err)
	require.NoError(t, remote.WriteIndex(both, index))
	digest, err := index.Digest()
	require.NoError(t, err)

	const flaw = "GHSA-28r2-q6m8-9hpx"
	a.audit(a.list("both")).exits(0).says(flaw)
	a.audit(a.list("arm64"), "--platform", "linux/amd64").exits(0).says(flaw)
	a.audit(a.list("both"), "--platform", "linux/s390x").exits(1).says("no image for linux/s390x")

	onNodes := func(architecture string, digests ...string) result {
		s, err := snapshot.Parse("snapshot.yaml", []byte(terminal{t: t}.read("../../docs/examples/snapshot.yaml")))
		require.NoError(t, err)
		for _, group := range s.Nodes {
			group.Labels["kubernetes.io/arch"] = architecture
		}
		s.Images = nil
		for _, digest := range digests {
			s.Images = append(s.Images, snapshot.PodImage{Namespace: "a", Image: both.String(), Digest: digest, Pods: 1})
		}
		data, err := s.Marshal()
		require.NoError(t, err)
		a.write("snapshot.yaml", string(data))
		return a.audit("snapshot.yaml")
	}
	onNodes("arm64", digest.String()).exits(0).says(flaw)
	assert.NotContains(t, onNodes("amd64", digest.String()).exits(0).says("scanned linux/amd64").stdout, flaw)
	onNodes("amd64", digest.String(), "").exits(1).says("did not tell which digest")
}

func TestImageAuditAttachedToEvidence(t *testing.T) {
	a, repository := newAuditor(t), newRepository(t)
	a.pushFlawed()
	a.push("plain")
	a.cosign("sign", "cosign.key", "plain")
	a.run("cosign", "generate-key-pair", "--output-key-prefix", "other").exits(0)
	a.write("signers.yaml", "images: [{repositories: ['"+a.under+"'], keys: "+a.keyItem("release", "cosign.pub")+"}]")

	// Simulated nodes pull nothing, so the recorded cluster is given real images.
	s, err := snapshot.Parse("snapshot.yaml", []byte(terminal{t: t}.read("../../docs/examples/snapshot.yaml")))
	require.NoError(t, err)
	s.Images = nil
	for _, image := range a.images {
		name, digest, _ := strings.Cut(image, "@")
		s.Images = append(s.Images, snapshot.PodImage{Namespace: "tenant", Image: name + ":1", Digest: digest, Pods: 1})
	}
	data, err := s.Marshal()
	require.NoError(t, err)
	a.write("snapshot.yaml", string(data))
	require.NoError(t, os.CopyFS(a.path("recipes"), recipes.FS()))
	a.write("evidence/policy.yaml", "{optional: [probes], allowSimulated: true, keys: "+a.keyItem("maintainer", "cosign.pub")+"}")
	a.bash("git init -qb main; git add recipes evidence; git commit -qm catalog").exits(0)
	a.attest("--full", "--push", repository, "--key", "cosign.key", "--pointer-dir", "evidence").exits(0)
	pointer := "evidence/" + mainRecipe + ".yaml"
	show := func(args ...string) result { return a.aicr(append([]string{"evidence", "show"}, args...)...).exits(0) }
	assert.NotContains(t, show(pointer).stdout, "Audit")

	const says = "1 of 2 images clean; 1 with a trusted signature, 0 with trusted provenance; vulnerabilities found: 1 high"
	a.audit(pointer, "--policy", "signers.yaml", "--attach", "--key", "other.key").exits(0).says(says)
	show(pointer, "--key", "cosign.pub").says("NOT TRUSTED (the policy does not name its signer)").says(says)
	a.audit(pointer, "--policy", "signers.yaml", "--attach", "--key", "cosign.key", "--fail-on", "high").exits(1).says("Attached")
	show(pointer).says("NOT TRUSTED (no key or policy says whom to trust)")
	show(pointer, "--policy", "evidence/policy.yaml").says("Audit trusted, of").says("by maintainer").says(says)
	show(pointer, "--key", "cosign.pub", "--format", "html").says(says)
	a.aicr("evidence", "gate", "--base", "main", "--strict").exits(0).says("Audit of its images: `trusted, of").says(says)

	a.run("cosign", "verify-attestation", "--key", "cosign.pub", "--type", evidence.AuditType,
		"--insecure-ignore-tlog", "--trusted-root", "empty-root.json", a.pushed(pointer)).exits(0)
	assert.NotContains(t, a.verifyEvidence(pointer, "--key", "cosign.pub", "--format", "json").exits(0).stdout, "audit")
	a.aicr("evidence", "save", pointer, "-o", "saved.tar").exits(0)
	assert.NotContains(t, show("saved.tar", "--key", "cosign.pub").stdout, "Audit")
	a.audit("saved.tar", "--policy", "signers.yaml").exits(0).says(says)
	a.audit("snapshot.yaml", "--policy", "signers.yaml").exits(0).says(says)
}
