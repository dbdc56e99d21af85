package evidence

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/jsondoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func claimOf(p *Predicate, name string) *CheckClaim {
	return &p.Checks[slices.IndexFunc(p.Checks, func(c CheckClaim) bool { return c.Name == name })]
}

// claimPassed makes the predicate and the CTRF say what a healthy run's do.
func claimPassed(files oci.Files, p *Predicate) {
	healthy := build()
	p.Verdict, p.Checks = healthy.predicate.Verdict, healthy.predicate.Checks
	for _, phase := range []string{"deployment", "conformance"} {
		files[ctrfFile(phase)] = healthy.File(ctrfFile(phase))
	}
}

func TestReplayCatchesATrustedSignersEdits(t *testing.T) {
	key := newKey()
	narrowed := func(run *Run) {
		run.Snapshot.Metadata.NodeSelector, run.Snapshot.Metadata.LeftOut = map[string]string{"a": "b"}, 3
	}
	for name, tt := range map[string]struct {
		from   *Bundle
		edit   func(oci.Files, *Predicate)
		reason string
	}{
		"a failure, everywhere": {build(broken), claimPassed, "claims that expected-resources is passed, but on replay it is failed"},
		"the verdict alone":     {build(broken), func(_ oci.Files, p *Predicate) { p.Verdict = check.VerdictPassed }, `"verdict"`},
		"the CTRF alone": {build(broken), func(f oci.Files, _ *Predicate) {
			replaceIn(f, ctrfFile("conformance"), `tatus": "failed"`, `tatus": "passed"`)
		}, "ctrf/conformance.json"},
		"the CTRF's summary": {build(broken), func(f oci.Files, _ *Predicate) {
			replaceIn(f, ctrfFile("conformance"), `"failed": 1`, `"failed": 0`)
		}, "ctrf/conformance.json"},
		"a CTRF removed": {build(broken), func(f oci.Files, _ *Predicate) { delete(f, ctrfFile("conformance")) }, "ctrf/conformance.json"},
		"a CTRF added": {build(), func(f oci.Files, _ *Predicate) {
			f[ctrfFile("performance")] = f[ctrfFile("conformance")]
		}, "ctrf/performance.json is no part"},
		"a check dropped": {build(broken), func(_ oci.Files, p *Predicate) { p.Checks = p.Checks[:len(p.Checks)-1] }, "has the check platform-health"},
		"a check added": {build(), func(_ oci.Files, p *Predicate) {
			p.Checks = append(p.Checks, CheckClaim{Name: "nccl-all-reduce-bw", Phase: "performance", Status: check.Passed, Revision: 1})
		}, `"checks"`},
		"a probe that never ran": {build(), func(_ oci.Files, p *Predicate) { claimOf(p, "check-nvidia-smi").Status = check.Passed }, "on replay it is not-run"},
		"a failure made a warning": {build(broken), func(_ oci.Files, p *Predicate) {
			claimOf(p, "platform-health").Severity = "warning"
		}, `"checks"`},
		"a status under another spelling": {build(), func(_ oci.Files, p *Predicate) { claimOf(p, "platform-health").Status = "Passed" }, "is Passed, but on replay"},
		"revision 0":                      {build(), func(_ oci.Files, p *Predicate) { claimOf(p, "platform-health").Revision = 0 }, "revisions start at 1"},
		"a check claimed twice": {build(), func(_ oci.Files, p *Predicate) {
			again := *claimOf(p, "platform-health")
			again.Revision = 99
			p.Checks = append(p.Checks, again)
		}, "once more"},
		"the true images under another spelling": {build(), func(f oci.Files, _ *Predicate) {
			replaceIn(f, bomFile, `"components": [`, `"components": [], "Components": [`)
		}, bomFile},
		"the true images under the same key": {build(), func(f oci.Files, _ *Predicate) {
			replaceIn(f, bomFile, `"components": [`, `"components": [], "components": [`)
		}, bomFile},
		"the BOM's metadata":     {build(), func(f oci.Files, _ *Predicate) { replaceIn(f, bomFile, `"a100-oke-ubuntu-example"`, `"other"`) }, bomFile},
		"the BOM's dependencies": {build(), func(f oci.Files, _ *Predicate) { replaceIn(f, bomFile, `"ref": "recipe"`, `"ref": "other"`) }, bomFile},
		"a status in the CTRF under another spelling": {build(), func(f oci.Files, _ *Predicate) {
			replaceIn(f, ctrfFile("conformance"), `"status": "passed"`, `"status": "passed", "Status": "failed"`)
		}, "ctrf/conformance.json"},
		"a key of the snapshot under another spelling": {build(), func(f oci.Files, _ *Predicate) {
			replaceIn(f, snapshotFile, "\nlists:", "\nNodes: []\nlists:")
		}, `unknown key "Nodes"`},
		"a key of the recipe under another spelling": {build(), func(f oci.Files, _ *Predicate) {
			replaceIn(f, recipeFile, "\ncriteria:", "\nCriteria: {}\ncriteria:")
		}, `unknown key "Criteria"`},
		"the BOM's digest": {build(), func(f oci.Files, _ *Predicate) { replaceIn(f, bomFile, "11111111", "22222222") }, bomFile},
		"the BOM's state":  {build(), func(f oci.Files, _ *Predicate) { replaceIn(f, bomFile, "as-expected", "not-running") }, bomFile},
		"simulated":        {build(), func(_ oci.Files, p *Predicate) { p.Method.Simulated = false }, `"method"`},
		"narrowed":         {build(narrowed), func(_ oci.Files, p *Predicate) { p.Method.Narrowed, p.Method.GPUNodesLeftOut = false, 0 }, `"method"`},
		"the fingerprint":  {build(), func(_ oci.Files, p *Predicate) { p.Fingerprint.GPUNodes = 512 }, `"fingerprint"`},
		"the snapshot's own fingerprint": {build(), func(f oci.Files, _ *Predicate) {
			replaceIn(f, snapshotFile, "\n  accelerator: a100", "\n  accelerator: h100")
		}, "fingerprint in snapshot.yaml"},
		"the capture time":  {build(), func(_ oci.Files, p *Predicate) { p.Snapshot.CapturedAt = captured.Add(time.Hour) }, `"snapshot"`},
		"the recipe's name": {build(), func(_ oci.Files, p *Predicate) { p.Recipe.Name = "h100-eks" }, `"recipe"`},
		"a weaker recipe under the old digest": {build(), func(f oci.Files, _ *Predicate) {
			replaceIn(f, recipeFile, ">= 1.30", ">= 1.20")
		}, "recipe.yaml has the digest"},
	} {
		t.Run(name, func(t *testing.T) {
			r := must(trusting(key).Verify(t.Context(), written(t, signed(t, forge(tt.from, tt.edit), key))))
			assert.Nil(t, expect(t, Tampered, tt.reason, r).Predicate)
		})
	}
}

func TestASignatureMustSayWhatTheBundleSays(t *testing.T) {
	key := newKey()
	for name, tt := range map[string]struct {
		edit   func(*statement)
		want   Outcome
		reason string
	}{
		"another predicate": {func(s *statement) { s.Predicate = build(later(time.Hour)).signed }, Tampered, "differs"},
		"another subject":   {func(s *statement) { s.Subject[1] = newSubject("recipe:x", oci.Digest(nil)) }, Tampered, "not this bundle's"},
		"no subject":        {func(s *statement) { s.Subject = nil }, Tampered, "other content"},
		"another type":      {func(s *statement) { s.PredicateType = nvidiaV3 }, Unsigned, ""},
		"as cosign has it":  {func(s *statement) { s.Type, s.Subject = cosignStatementType, s.Subject[:1] }, Passed, ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := build()
			s := b.statement()
			tt.edit(&s)
			b.add(b.parseSignature(must(key.Sign(t.Context(), must(jsondoc.Indented(s))))))
			expect(t, tt.want, tt.reason, must(trusting(key).Verify(t.Context(), written(t, b))))
		})
	}
}

func TestNamesThatDifferOnlyInCaseAreTampering(t *testing.T) {
	for _, twin := range []string{
		`"verdict": "passed", "Verdict": "failed"`, `"Verdict": "failed", "verdict": "failed"`, `"Verdict": "failed"`,
		`"verdict": "passed", "verdict": "failed"`,
	} {
		files := build(broken).files
		replaceIn(files, manifestFile, `"verdict": "failed"`, twin)
		_, err := fromFiles(files)
		assert.ErrorIs(t, err, ErrInvalid, twin)
	}
	_, err := fromFiles(forgedFiles(build(), func(f oci.Files, _ *Predicate) { f["Recipe.yaml"] = nil }))
	assert.ErrorIs(t, err, ErrInvalid)
}

func TestOtherWordingIsNoTampering(t *testing.T) {
	key := newKey()
	b := forge(build(), func(f oci.Files, _ *Predicate) {
		replaceIn(f, ctrfFile("conformance"), `"message": "`, `"message": "Splendid: `)
		replaceIn(f, bomFile, "\n  ", "\n\t")
	})
	r := expect(t, Passed, "", must(trusting(key).Verify(t.Context(), written(t, signed(t, b, key)))))
	require.Len(t, r.Warnings, 1)
	assert.Contains(t, r.Warnings[0], "only their statuses were confirmed")
	assert.NotContains(t, r.Contents.Report.Checks[len(r.Predicate.Checks)-1].Reason, "Splendid")
}

func TestARecipeOfTheSignersOwnIsPointedOut(t *testing.T) {
	key := newKey()
	v := trusting(key)
	v.Recipe = nil
	b := build(func(run *Run) { run.Recipe.Metadata.Name = "a100-oke-ubuntu-training" })
	r := must(v.Verify(t.Context(), written(t, signed(t, b, key))))
	assert.Empty(t, r.Freshness)
	assert.Contains(t, r.Steps[len(r.Steps)-1].Detail, "the signer's choice")
}

func TestPolicyOnHonestRuns(t *testing.T) {
	key := newKey()
	asIs, noChange := func(*Run) {}, func(*Verifier) {}
	optional := func(names ...string) func(*Verifier) { return func(v *Verifier) { v.Policy.Optional = names } }
	maxAge := func(age string) func(*Verifier) { return func(v *Verifier) { v.Policy.MaxAge = age } }
	revoke := func(digest string) func(*Verifier) { return func(v *Verifier) { v.Policy.Revoked = []string{digest} } }
	narrowed := func(run *Run) {
		run.Snapshot.Metadata.NodeSelector, run.Snapshot.Metadata.LeftOut = map[string]string{"a": "b"}, 3
	}
	for name, tt := range map[string]struct {
		run    func(*Run)
		policy func(*Verifier)
		want   Outcome
		reason string
	}{
		"healthy":                  {asIs, noChange, Passed, "a100-oke-ubuntu-example passed"},
		"failed":                   {broken, noChange, Failed, "expected-resources, platform-health"},
		"a failure is no optional": {broken, optional("deployment", "conformance"), Failed, ""},
		"an error is no optional": {
			func(run *Run) { run.Snapshot.Lists["pods"] = snapshot.List{State: snapshot.Forbidden} },
			optional("probes", "component-versions"), Incomplete, "ended in error",
		},
		"probes are needed":      {asIs, optional(), Incomplete, "not run: check-nvidia-smi"},
		"optional by name":       {asIs, optional("check-nvidia-smi"), Passed, ""},
		"optional by phase":      {asIs, optional("deployment"), Passed, ""},
		"a skip is not a probe":  {func(run *Run) { run.Selection.Skip = []string{"platform-health"} }, noChange, Incomplete, "not run: platform-health"},
		"nothing was asked for":  {func(run *Run) { run.Selection.Phases = []string{"performance"} }, optional("deployment", "conformance"), Incomplete, "none of the recipe's checks"},
		"wrong hardware":         {func(run *Run) { run.Snapshot.Nodes[0].Labels["nvidia.com/gpu.product"] = "NVIDIA-H100-80GB-HBM3" }, noChange, WrongHardware, "h100, not a100"},
		"simulated":              {asIs, func(v *Verifier) { v.Policy.AllowSimulated = false }, Simulated, ""},
		"one pool":               {narrowed, noChange, Passed, ""},
		"one pool, refused":      {narrowed, func(v *Verifier) { v.Policy.RefuseNarrowed = true }, Refused, "3 GPU nodes were left out"},
		"young":                  {asIs, maxAge("2d"), Passed, ""},
		"old":                    {asIs, maxAge("23h"), Expired, "2026-03-01T12:00:00Z"},
		"old, but bundled anew":  {func(run *Run) { run.Time = captured.Add(24 * time.Hour) }, maxAge("23h"), Expired, ""},
		"dated in the future":    {later(1000 * time.Hour), maxAge("2d"), Expired, "in the future"},
		"undated":                {func(run *Run) { run.Snapshot.Metadata.CapturedAt = time.Time{} }, maxAge("2d"), Expired, "no date"},
		"revoked":                {asIs, revoke(build().Digest()), Revoked, ""},
		"revoked, and rebundled": {func(run *Run) { run.Time = captured }, revoke(build().predicate.Snapshot.Digest), Revoked, ""},
		"another is revoked":     {asIs, revoke(build(broken).Digest()), Passed, ""},
		"no policy":              {asIs, func(v *Verifier) { v.Policy = nil }, Untrusted, "names anyone to trust"},
	} {
		t.Run(name, func(t *testing.T) {
			v := trusting(key)
			tt.policy(&v)
			expect(t, tt.want, tt.reason, must(v.Verify(t.Context(), written(t, signed(t, build(tt.run), key)))))
		})
	}
}

func TestStaleSaysWhatChanged(t *testing.T) {
	key := newKey()
	v := trusting(key)
	v.Recipe.Components[0].Values["replicas"] = 3
	r := expect(t, Stale, "validate again", must(v.Verify(t.Context(), written(t, signed(t, build(), key)))))
	assert.Equal(t, DigestStale, r.Freshness)
	assert.Equal(t, []string{"widget values replicas: 2 → 3"}, r.Changes)
	assert.Equal(t, 1, r.Outcome.ExitCode())
}

func TestImportedResults(t *testing.T) {
	const name = "nccl-all-reduce-bw"
	imported := func(run *Run) {
		run.Recipe.Validation.Performance = &recipe.Phase{Checks: []string{name}, Constraints: []recipe.Constraint{{Name: name, Value: ">= 300"}}}
		run.Snapshot.Probes = &snapshot.Probes{
			Attempts:  map[string]snapshot.Attempt{name: {}},
			AllReduce: map[string]snapshot.AllReduce{name: {Imported: true, Hosts: 2, Ranks: 16, Bytes: 8 << 30, BusBandwidth: 330, InPlace: 330}},
		}
	}
	key := newKey()
	v := trusting(key)
	v.Recipe = sampleRun(imported).Recipe
	dir := written(t, signed(t, build(imported), key))
	expect(t, Passed, "", must(v.Verify(t.Context(), dir)))
	v.Policy.RefuseImported = true
	expect(t, Refused, name, must(v.Verify(t.Context(), dir)))

	hidden := forge(build(imported), func(_ oci.Files, p *Predicate) { p.Method.ImportedResults = nil })
	expect(t, Tampered, `"method"`, must(v.Verify(t.Context(), written(t, signed(t, hidden, key)))))
}
