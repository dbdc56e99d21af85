package gate_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/internal/gate"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	leafName    = "a100-oke-ubuntu-training-kubeflow"
	leafFile    = "recipes/overlays/" + leafName + ".yaml"
	pointerFile = "evidence/" + leafName + ".yaml"
	policyFile  = "evidence/policy.yaml"
)

// server is a registry that counts its requests, and can be told to refuse them.
type server struct {
	host             string
	requests, status atomic.Int32
}

func serve(t *testing.T) *server {
	s := &server{}
	next := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	running := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if s.status.Load() != 0 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(int(s.status.Load()))
			return
		}
		next.ServeHTTP(w, r)
	}))
	t.Cleanup(running.Close)
	s.host = running.Listener.Addr().String()
	return s
}

// project is a repository whose policy trusts one key, with a registry.
type project struct {
	repo
	registry   *server
	maintainer key
	runs       int
}

func newProject(t *testing.T) *project {
	p := &project{repo: newRepo(t), registry: serve(t), maintainer: newKey(t)}
	p.write(policyFile, "registries: ['"+p.registry.host+"']\noptional: [probes]\nallowSimulated: true\nkeys:\n"+p.maintainer.item())
	p.commit()
	return p
}

// attest publishes a run that is a minute later than the last, and adds it to the leaf's pointer.
func (p *project) attest(signer key, edits ...func(*evidence.Run)) {
	p.Helper()
	catalog, err := recipe.Open("recipes", os.DirFS(p.path("recipes")))
	require.NoError(p, err)
	run := evidence.Run{Selection: check.Selection{ReadOnly: true}}
	run.Recipe, err = catalog.Recipe(leafName)
	require.NoError(p, err)
	require.NoError(p, bom.Attach(run.Recipe, catalog))
	data, err := os.ReadFile("../../../docs/examples/snapshot.yaml")
	require.NoError(p, err)
	run.Snapshot, err = snapshot.Parse("snapshot.yaml", data)
	require.NoError(p, err)
	p.runs++
	run.Time = time.Date(2026, 3, 1, 12, p.runs, 0, 0, time.UTC)
	run.Snapshot.Metadata.CapturedAt = run.Time
	for _, edit := range edits {
		edit(&run)
	}

	bundle, err := evidence.Build(run)
	require.NoError(p, err)
	require.NoError(p, bundle.Sign(p.Context(), signer))
	_, err = bundle.Publish(p.Context(), p.registry.host+"/me/evidence", evidence.Registry{})
	require.NoError(p, err)
	p.editPointer(func(pointer *evidence.Pointer) { require.NoError(p, pointer.Merge(bundle.Pointer())) })
}

func failing(run *evidence.Run) {
	for i := range run.Snapshot.Workloads {
		run.Snapshot.Workloads[i].Ready = 0
	}
}

func (p *project) editPointer(edit func(*evidence.Pointer)) {
	pointer := &evidence.Pointer{SchemaVersion: "1.0.0", Recipe: leafName}
	data, err := os.ReadFile(p.path(pointerFile))
	if err == nil {
		pointer, err = evidence.ParsePointer(pointerFile, data)
		require.NoError(p, err)
	}
	edit(pointer)
	data, err = pointer.Marshal()
	require.NoError(p, err)
	p.write(pointerFile, string(data))
}

// first is the worst leaf of the work tree's report, and the report as a comment.
func (p *project) first() (*gate.Affected, string) {
	p.Helper()
	report := p.gate("")
	require.NotEmpty(p, report.Affected)
	return report.Affected[0], string(report.Markdown(false))
}

func TestARemovedOrEditedAttestationIsAWarning(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer)
	p.attest(p.maintainer, failing)
	p.commit()
	for want, edit := range map[string]func(*evidence.Pointer){
		"Removed: `verdict failed, attested 2026-03-01T12:02:00Z": func(p *evidence.Pointer) { p.Attestations = p.Attestations[1:] },
		"Removed: `verdict incomplete":                            func(p *evidence.Pointer) { p.Attestations = p.Attestations[:1] },
		"`verdict: failed → passed`":                              func(p *evidence.Pointer) { p.Attestations[0].Verdict = "passed" },
		"`signer: key ":                                           func(p *evidence.Pointer) { p.Attestations[0].Signer.Identity = strings.Repeat("0", 64) },
		"`signer: removed key ":                                   func(p *evidence.Pointer) { p.Attestations[0].Signer = nil },
		"→ registry.invalid/other`":                               func(p *evidence.Pointer) { p.Attestations[0].Bundle.OCI = "registry.invalid/other" },
		"`attestedAt: 2026-03-01T12:02:00Z → 1970":                func(p *evidence.Pointer) { p.Attestations[0].AttestedAt = time.Unix(0, 0) },
		"`capturedAt: 2026-03-01T12:02:00Z → 1970":                func(p *evidence.Pointer) { p.Attestations[0].CapturedAt = time.Unix(0, 0) },
		"`recipeDigest: ":                                         func(p *evidence.Pointer) { p.Attestations[0].RecipeDigest = strings.Repeat("0", 64) },
	} {
		p.editPointer(edit)
		report := p.gate("")
		assert.Equal(t, 1, report.Warnings, want)
		assert.Contains(t, string(report.Markdown(true)), want)
		p.git("checkout", "--quiet", ".")
	}

	p.attest(p.maintainer)
	assert.Zero(t, p.gate("").Warnings, "a later run only adds")
}

func TestTheGateBelievesNoDateOfANewEntry(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer)
	p.attest(p.maintainer, failing)
	p.editPointer(func(p *evidence.Pointer) {
		failure, pass := p.Attestations[0], p.Attestations[1]
		failure.CapturedAt, failure.AttestedAt = time.Unix(0, 0), time.Unix(0, 0)
		p.Attestations = []evidence.Attestation{pass, failure}
	})
	leaf, _ := p.first()
	assert.Equal(t, "failed", leaf.Verify)
}

func TestSigningAnAttestationIsNoEdit(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer)
	signed := p.read(pointerFile)
	p.editPointer(func(p *evidence.Pointer) { p.Attestations[0].Signer, p.Attestations[0].Signature = nil, "" })
	p.commit()
	p.write(pointerFile, signed)
	report := p.gate("")
	assert.Len(t, report.Affected, 1)
	assert.Zero(t, report.Warnings)
}

func TestSwappingAttestationsOfOneSecondIsAWarning(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer)
	p.runs--
	p.attest(p.maintainer, failing)
	p.commit()
	p.editPointer(func(p *evidence.Pointer) { p.Attestations[0], p.Attestations[1] = p.Attestations[1], p.Attestations[0] })
	_, comment := p.first()
	assert.Contains(t, comment, "`place: 2 → 1`")
}

func TestTheRowSaysHowEvidenceWasMade(t *testing.T) {
	p := newProject(t)
	p.replace("recipes/overlays/a100-oke-ubuntu-training.yaml", "spec:\n", "spec:\n  validation: {conformance: {checks: []}}\n")
	p.attest(p.maintainer, func(run *evidence.Run) { run.Live = true })
	_, comment := p.first()
	assert.Regexp(t, "\\| passed \\| matches \\| `judged on a live cluster, read-only, with simulated nodes`; "+
		`checks: \d+ passed, \*\*\d+ not run\*\*; \*\*the recipe has no conformance .*driver 580.126.20.* \| 2026-03-01 \| `+"`key ", comment)
}

func TestTheWorstRowsComeFirst(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer)
	pointer := p.read(pointerFile)
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	leaves := catalog.Leaves()
	for _, leaf := range leaves {
		p.write("evidence/"+leaf.Name+".yaml", strings.ReplaceAll(pointer, p.registry.host, "registry.invalid"))
	}
	last := leaves[len(leaves)-1].Name
	p.write("evidence/"+last+".yaml", strings.Replace(pointer, "verdict: incomplete", "verdict: passed", 1))
	p.write(pointerFile, pointer)
	for i := range 600 {
		n := strconv.Itoa(i + 1)
		p.write("recipes/overlays/"+n+".yaml", strings.Replace(sizedLeaf(n, "1"), "sized-", "a", 1))
		p.write("evidence/a"+n+".yaml", "")
	}

	worst, comment := p.first()
	assert.Equal(t, last, worst.Recipe)
	assert.Contains(t, comment, "… and ", "the report is cut")
	assert.Contains(t, comment, "---|\n| `"+last+"` | present | tampered |")
	assert.Contains(t, comment, fmt.Sprintf("Worst first: 1 tampered, 600 invalid, %d registry not allowed, 1 fresh.", len(leaves)-2))
}

func TestAnUntrustedSignerRefreshesALeaf(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer)
	p.commit()
	p.replace(leafFile, "spec:\n", "spec:\n  constraints: [{name: K8s.server.version, value: '>= 1.33'}]\n")
	p.attest(newKey(t))
	leaf, comment := p.first()
	assert.Equal(t, "signer not in policy", leaf.Verify)
	assert.Equal(t, "matches", leaf.Digest)
	assert.Contains(t, comment, "the trusted evidence, of 2026-03-01, is stale")
	assert.NotContains(t, comment, leafFile+" --profile "+leaf.Profile, "only the profile's other values need a run")
	assert.Contains(t, comment, leafFile+" --profile gpuStack=operator")

	// The entry is pasted as the comment says, into each way to write the list.
	head, item, _ := strings.Cut(p.read(policyFile), "keys:\n")
	indented := "    " + strings.ReplaceAll(strings.TrimSuffix(item, "\n"), "\n", "\n    ") + "\n"
	instruction := regexp.MustCompile("(?s)paste this (at the end|right under|in place of).*?```yaml\n(.*?)```")
	for i, keys := range []string{"keys:\n" + item, "keys:\n" + indented, "", "keys: []\n", "keys:\n", fmt.Sprintf("keys: [{publicKey: %q}]\n", p.maintainer.pem)} {
		commitPolicy := func(keys string) {
			p.write(policyFile, head+keys)
			p.git("commit", "--quiet", "--allow-empty", "--message=policy", policyFile)
		}
		commitPolicy(keys)
		_, comment = p.first()
		found := instruction.FindStringSubmatch(comment)
		require.NotNil(t, found, comment)
		if found[1] == "right under" {
			commitPolicy(strings.Replace(keys, "keys:\n", "keys:\n"+found[2], 1))
		} else {
			commitPolicy(found[2])
		}
		leaf, _ = p.first()
		assert.Equal(t, "passed matches", leaf.Verify+" "+leaf.Digest, "form %d", i)
		assert.Equal(t, strings.Count(keys, "BEGIN")+1, strings.Count(p.read(policyFile), "BEGIN"), "form %d", i)
	}
}

func TestAnUntrustedRunDoesNotHideATrustedFailure(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer, failing)
	p.attest(newKey(t))
	leaf, _ := p.first()
	assert.Equal(t, "failed", leaf.Verify)
}

func TestARenamedLeafKeepsItsEvidence(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer)
	p.commit()
	p.replace(leafFile, "name: "+leafName, "name: renamed")
	p.git("mv", pointerFile, "evidence/renamed.yaml")
	leaf, _ := p.first()
	assert.Equal(t, "renamed passed matches", leaf.Recipe+" "+leaf.Verify+" "+leaf.Digest)
}

func TestARenameHidesNoRemovedFailure(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer)
	p.attest(p.maintainer, failing)
	p.commit()
	p.editPointer(func(pointer *evidence.Pointer) { pointer.Attestations = pointer.Attestations[1:] })
	p.replace(leafFile, "name: "+leafName, "name: renamed")
	p.git("mv", pointerFile, "evidence/renamed.yaml")
	leaf, comment := p.first()
	require.Len(t, leaf.Edits, 1, comment)
	assert.Equal(t, "failed", leaf.Edits[0].Verdict)
}

func TestACredentialStaysOutOfTheComment(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer)
	p.commit()
	p.replace(leafFile, "spec:\n", `spec:
  componentRefs:
    - {name: nfd, source: "https://me:s3cret@charts.example", overrides: {env: [{name: A_TOKEN, value: s3cret}]}}
    - {name: cert-manager, overrides: {args: [--password, s3cret], mirrors: {"https://me:s3cret@a.example": b}}}
    - {name: kai-scheduler, overrides: {token: shown}, notSecret: [values.token]}
`)
	leaf, comment := p.first()
	assert.NotContains(t, fmt.Sprint(comment, leaf.Changes, leaf.EarlierDrift, leaf.Notes), "s3cret")
	assert.Contains(t, comment, "nfd source: (hidden")
	assert.Contains(t, comment, "token: added shown")
}

func TestAPolicyChangeListsWhatItVoidsOrAdmits(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer)
	p.commit()
	lenient := p.read(policyFile)

	p.write(policyFile, "# why\n"+lenient)
	before := p.registry.requests.Load()
	assert.Contains(t, string(p.gate("").Markdown(false)), "It would void or admit no leaf's evidence.")
	assert.Equal(t, before, p.registry.requests.Load(), "a comment verifies nothing")

	p.write(policyFile, strings.Replace(lenient, "allowSimulated: true", "allowSimulated: false", 1))
	comment := string(p.gate("").Markdown(false))
	assert.Contains(t, comment, "\n-allowSimulated: true\n+allowSimulated: false\n")
	assert.Contains(t, comment, "| `"+leafName+"` | voids | fresh | simulated |")
	p.commit()

	p.write(policyFile, lenient)
	assert.Contains(t, string(p.gate("").Markdown(false)), "` | admits | simulated | fresh |")
	p.commit()

	p.git("rm", "--quiet", policyFile)
	assert.Contains(t, string(p.gate("").Markdown(false)), "` | voids | fresh | no policy |")

	p.write(policyFile, "```\n### Forged\n"+lenient)
	comment = string(p.gate("").Markdown(false))
	assert.Equal(t, 2, strings.Count(comment, "```\n")+strings.Count(comment, "```diff\n"), "the block opens and closes once")
	assert.NotContains(t, comment, "\n### Forged")
}

func TestAPolicyChangeListsTheClustersThatItVoids(t *testing.T) {
	p := newProject(t)
	p.attest(p.maintainer, func(run *evidence.Run) { run.Cluster = "east" })
	p.attest(p.maintainer, func(run *evidence.Run) { run.Cluster = "west" })
	p.commit()
	lenient := p.read(policyFile)
	var east string
	p.editPointer(func(pointer *evidence.Pointer) { east = pointer.Attestations[1].Bundle.Digest })

	p.write(policyFile, "revoked: ['"+east+"']\n"+lenient)
	comment := string(p.gate("").Markdown(false))
	assert.Contains(t, comment, "` on `east` | voids | passed | revoked |")
	assert.NotContains(t, comment, "` on `west` |")
	p.commit()

	p.write(policyFile, lenient)
	assert.Contains(t, string(p.gate("").Markdown(false)), "` on `east` | admits | revoked | passed | `")
}

func TestAPolicyChangeCannotChooseTheHosts(t *testing.T) {
	p := newProject(t)
	p.registry = serve(t)
	p.attest(p.maintainer)
	before := p.registry.requests.Load()
	_, rest, _ := strings.Cut(p.read(policyFile), "\n")
	for _, registries := range []string{"", "registries: ['" + p.registry.host + "']\n"} {
		p.write(policyFile, registries+rest)
		assert.Contains(t, string(p.gate("").Markdown(false)), "` | unknown | registry not allowed | not fetched |")
	}
	assert.Equal(t, before, p.registry.requests.Load())
}

func TestAdviceCanBeFollowed(t *testing.T) {
	p := newProject(t)
	p.replace(policyFile, "allowSimulated: true\n", "")
	p.commit()
	p.attest(p.maintainer)
	_, comment := p.first()
	assert.Contains(t, comment, "the policy's `allowSimulated`")
	assert.NotContains(t, comment, "--allow-simulated")

	p.replace(policyFile, "optional: [probes]\n", "")
	p.git("commit", "--quiet", "--message=policy", policyFile)
	_, comment = p.first()
	assert.Contains(t, comment, "the policy's `optional`")
	assert.NotContains(t, comment, "--optional")

	for status, want := range map[int32]string{http.StatusTooManyRequests: "need not be made again", http.StatusForbidden: "Make the package public"} {
		p.registry.status.Store(status)
		_, comment = p.first()
		assert.Contains(t, comment, want)
		assert.NotContains(t, comment, "aicr validate")
	}
}

func TestALocalChartBearsOnFreshness(t *testing.T) {
	const template = "recipes/charts/own/templates/agent.yaml"
	unrecorded := func(run *evidence.Run) { run.Recipe.Component("nfd").ChartDigest = "" }
	for name, edits := range map[string][]func(*evidence.Run){"recorded": nil, "by an earlier release": {unrecorded}} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("recipes/charts/own/Chart.yaml", "name: own\ndependencies: [{name: common, repository: 'file://../common'}]\n")
			p.write("recipes/charts/common/Chart.yaml", "name: common\ndependencies: [{name: own, repository: 'file://../own'}]\n")
			p.write(template, "spec:\n  hostPID: false\n")
			p.replace(leafFile, "spec:\n", "spec:\n  componentRefs: [{name: nfd, source: 'file://charts/own'}]\n")
			p.attest(p.maintainer, edits...)
			fresh, comment := p.first()
			require.Equal(t, "passed matches", fresh.Verify+" "+fresh.Digest, comment)
			assert.Equal(t, edits != nil, strings.Contains(comment, "does not record what the chart of nfd held"))
			p.commit()

			p.write(template, "spec:\r\n  hostPID: false\r\n")
			p.write("recipes/charts/own/.DS_Store", "\x00\x00\x00\x01Bud1")
			assert.Empty(t, p.gate("").Affected)
			for _, file := range []string{"own/templates/sub/.DS_Store", "common/templates/a.yaml"} {
				p.write("recipes/charts/"+file, "kind: Pod")
				assert.NotEmpty(t, p.gate("").Affected, file)
				require.NoError(t, os.Remove(p.path("recipes/charts/"+file)))
			}

			p.write(template, "spec:\n  hostPID: true\n")
			stale, comment := p.first()
			assert.Equal(t, "passed stale", stale.Verify+" "+stale.Digest)
			assert.Equal(t, fresh.RecipeDigest, stale.RecipeDigest, "the digest does not move")
			assert.Contains(t, comment, "this change brings:\n    - `nfd chart content: sha256:")
			assert.Equal(t, edits == nil, strings.Contains(comment, "since the evidence: nfd chart content"), "the verifier sees it too")
		})
	}
}
