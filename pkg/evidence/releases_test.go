package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// newer is a bundle as a later release would make it, whose statement may be of another type.
type newer struct {
	edit          func(oci.Files, *Predicate)
	old, with     string // in the manifest, afterwards
	statementType string
	unknown       string
}

func (n newer) from(t *testing.T, b *Bundle, key testKey) *Bundle {
	files := forgedFiles(b, func(f oci.Files, p *Predicate) {
		if n.edit != nil {
			n.edit(f, p)
		}
	})
	replaceIn(files, manifestFile, n.old, n.with)
	out := must(fromFiles(files))
	s := out.statement()
	s.PredicateType = cmp.Or(n.statementType, s.PredicateType)
	out.add(out.parseSignature(must(key.Sign(t.Context(), must(jsondoc.Indented(s))))))
	return out
}

// laidOut writes a folder as Write would, had it known the bundle's format.
func laidOut(t *testing.T, b *Bundle) string {
	dir, files := t.TempDir(), maps.Clone(b.files)
	files[statementFile], files[attestationFile] = b.signatures[0].Statement, b.signatures[0].data
	for path, data := range files {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, path), data, 0o644))
	}
	return dir
}

func addCheck(_ oci.Files, p *Predicate) {
	p.Checks = slices.Insert(p.Checks, 1, CheckClaim{Name: "fabric-health", Phase: "readiness", Status: check.Passed, Revision: 1})
}

func laterReleases() map[string]newer {
	return map[string]newer{
		"a field":        {old: `"verdict"`, with: `"rack": "west", "verdict"`, unknown: `the field "rack"`},
		"a nested field": {old: `"live"`, with: `"strict": true, "live"`, unknown: `"method.strict"`},
		"a version":      {edit: func(_ oci.Files, p *Predicate) { p.SchemaVersion = "1.9.0" }, unknown: `"1.9.0"`},
		"a version with other types": {
			edit: func(_ oci.Files, p *Predicate) { p.SchemaVersion = "2.0.0" },
			old:  `"checks": [`, with: `"checks": 7, "results": [`, unknown: `"2.0.0"`,
		},
		"a statement's type": {statementType: predicateTypePrefix + "2", unknown: "recipe-evidence:v2"},
		"a file":             {edit: func(f oci.Files, _ *Predicate) { f["gpus/report.bin"] = []byte{1} }, unknown: "the file gpus/report.bin"},
		"an automatic check": {edit: addCheck, unknown: "the check fabric-health@1"},
		"a check of the recipe": {edit: func(f oci.Files, p *Predicate) {
			replaceIn(f, recipeFile, "- platform-health", "- platform-health\n      - fabric-health")
			digest := must(recipe.ParsePublished(recipeFile, f[recipeFile])).Digest()
			replaceIn(f, bomFile, p.Recipe.Digest, digest)
			p.Recipe.Digest = digest
			p.Checks = append(p.Checks, CheckClaim{Name: "fabric-health", Phase: "conformance", Status: check.NotRun, Revision: 1})
		}, unknown: "the check fabric-health@1"},
		"a status": {edit: func(_ oci.Files, p *Predicate) {
			c := claimOf(p, "check-nvidia-smi")
			c.Status, c.Revision = "flaky", 99
		}, unknown: `the status "flaky"`},
		"a field of the snapshot": {edit: func(f oci.Files, _ *Predicate) { replaceIn(f, snapshotFile, "\nlists:", "\njobs: []\nlists:") }, unknown: "of snapshot.yaml"},
		"a field of the recipe":   {edit: func(f oci.Files, _ *Predicate) { replaceIn(f, recipeFile, "\ncriteria:", "\nwishes: []\ncriteria:") }, unknown: "of recipe.yaml"},
		"a list of checks":        {edit: func(_ oci.Files, p *Predicate) { p.Revisions.Checks = 99 }, unknown: "checks@99"},
		"a fingerprint":           {edit: func(_ oci.Files, p *Predicate) { p.Revisions.Fingerprint, p.Fingerprint.OS = 99, "other" }, unknown: "fingerprint@99"},
	}
}

func TestALaterReleasesBundleIsNotReplayed(t *testing.T) {
	key, repository := newKey(), serve(t, false, nil)
	for name, tt := range laterReleases() {
		t.Run(name, func(t *testing.T) {
			b := tt.from(t, build(), key)
			dir := laidOut(t, b)
			for _, r := range []*Result{
				must(trusting(key).Verify(t.Context(), dir)), must(trusting(key).VerifyPointer(t.Context(), published(t, b, repository))),
			} {
				assert.Contains(t, expect(t, NotReplayed, "made by a newer aicr", r).Reason, tt.unknown)
			}
			expect(t, Untrusted, "signer not in policy", must(trusting(newKey()).Verify(t.Context(), dir)))

			require.NoError(t, os.WriteFile(filepath.Join(dir, bomFile), []byte("{}"), 0o644))
			expect(t, Tampered, "was changed", must(trusting(key).Verify(t.Context(), dir)))
		})
	}
}

func TestAnUnknownWordIsNotReplayed(t *testing.T) {
	key := newKey()
	for unknown, edit := range map[string]func(oci.Files, *Predicate){
		`the status "flaky"`:     func(_ oci.Files, p *Predicate) { claimOf(p, "platform-health").Status = "flaky" },
		`the verdict "degraded"`: func(_ oci.Files, p *Predicate) { p.Verdict = "degraded" },
	} {
		v := trusting(key)
		v.Policy.AcceptRevisions = []string{claimOf(&build().predicate, "platform-health").id()}
		expect(t, NotReplayed, unknown, must(v.Verify(t.Context(), written(t, signed(t, forge(build(), edit), key)))))
	}
}

func TestALaterReleaseMayPackOtherwise(t *testing.T) {
	key, repository := newKey(), serve(t, true, nil)
	releases := laterReleases()
	delete(releases, "a statement's type") // it comes with an artifact type of its own
	releases["a check's revision"] = newer{edit: func(_ oci.Files, p *Predicate) { claimOf(p, "platform-health").Revision = 99 }}
	releases["a BOM's revision"] = newer{edit: func(_ oci.Files, p *Predicate) { p.Revisions.BOM = 99 }}
	for name, tt := range releases {
		t.Run(name, func(t *testing.T) {
			b := tt.from(t, build(), key)
			b.artifact = must(oci.NewArtifact(oci.Spec{Type: artifactType, LayerType: layerType, LayerTitle: "other.tar"}, b.artifact.Layer))
			b.signatures = nil
			b.add(b.parseSignature(must(key.Sign(t.Context(), must(jsondoc.Indented(b.statement()))))))
			v := trusting(key)
			v.Policy.AcceptRevisions = []string{"platform-health@99", "bom@99"}
			expect(t, NotReplayed, "made by a newer aicr", must(v.VerifyPointer(t.Context(), published(t, b, repository))))
		})
	}
}

func TestALaterReleasesFailureOverrulesAnOlderPass(t *testing.T) {
	key, repository := newKey(), serve(t, false, nil)
	for name, tt := range laterReleases() {
		t.Run(name, func(t *testing.T) {
			failure := published(t, tt.from(t, build(broken, later(time.Hour)), key), repository)
			require.NoError(t, failure.Merge(published(t, signed(t, build(), key), repository)))
			v := trusting(key)
			if name != "a check of the recipe" { // which makes it another recipe
				expect(t, NotReplayed, "claims the verdict failed", must(v.VerifyPointer(t.Context(), failure)))
			}
			v.Recipe = nil
			expect(t, NotReplayed, "claims the verdict failed", must(v.VerifyPointer(t.Context(), failure)))
		})
	}
}

func TestALaterArtifactTypeIsNotReplayed(t *testing.T) {
	key, b := newKey(), build()
	b.artifact = must(oci.NewArtifact(oci.Spec{Type: artifactTypePrefix + "2", LayerType: layerType}, b.artifact.Layer))
	b.predicateType = predicateTypePrefix + "2"
	pointer := published(t, signed(t, b, key), serve(t, true, nil))
	expect(t, NotReplayed, "recipe-evidence:v2", must(trusting(key).VerifyPointer(t.Context(), pointer)))
	expect(t, NotReplayed, "recipe-evidence:v2", must(trusting(key).Verify(t.Context(), laidOut(t, b))))
}

func TestWhatIsUnknownHidesNoMismatch(t *testing.T) {
	key := newKey()
	for _, name := range []string{"a field", "a file", "an automatic check"} {
		b := laterReleases()[name].from(t, forge(build(broken), claimPassed), key)
		expect(t, Tampered, "on replay it is failed", must(trusting(key).Verify(t.Context(), laidOut(t, b))))
	}
}

func TestALaterReleasesBundleIsNotSigned(t *testing.T) {
	b := laterReleases()["a file"].from(t, build(), newKey())
	assert.ErrorContains(t, b.Sign(t.Context(), newKey()), "newer aicr")
}

func TestClaimsAreMatchedByName(t *testing.T) {
	key := newKey()
	b := forge(build(), func(_ oci.Files, p *Predicate) { slices.Reverse(p.Checks) })
	r := expect(t, Passed, "", must(trusting(key).Verify(t.Context(), written(t, signed(t, b, key)))))
	assert.Empty(t, r.Warnings)
}

func TestAnUnknownRevisionIsNoPass(t *testing.T) {
	key := newKey()
	dir := written(t, signed(t, forge(build(broken), func(f oci.Files, p *Predicate) {
		claimPassed(f, p)
		claimOf(p, "expected-resources").Revision, claimOf(p, "platform-health").Revision = 99, 99
	}), key))
	v := trusting(key)
	expect(t, NotReplayed, "expected-resources@99, platform-health@99", must(v.Verify(t.Context(), dir)))
	v.Policy.AcceptRevisions = []string{"expected-resources@99", "platform-health@98"}
	expect(t, NotReplayed, "have platform-health@99", must(v.Verify(t.Context(), dir)))
	v.Policy.AcceptRevisions[1] = "platform-health@99"
	assert.Len(t, expect(t, Passed, "", must(v.Verify(t.Context(), dir))).Warnings, 2)
}

func step(r *Result, name string) Step {
	return r.Steps[slices.IndexFunc(r.Steps, func(s Step) bool { return s.Name == name })]
}

func TestAnAcceptedRevisionSaysWhatItSkipped(t *testing.T) {
	key := newKey()
	for id, tt := range map[string]struct {
		edit    func(oci.Files, *Predicate)
		skipped string
	}{
		"component-versions@99": {func(_ oci.Files, p *Predicate) { claimOf(p, versionsCheck).Revision = 99 }, "the BOM"},
		"criteria-match@99":     {func(_ oci.Files, p *Predicate) { claimOf(p, check.CriteriaMatch).Revision = 99 }, "the fingerprint"},
		"bom@99":                {func(f oci.Files, p *Predicate) { p.Revisions.BOM, f[bomFile] = 99, []byte("{}") }, "the BOM"},
		"ctrf@99":               {func(f oci.Files, p *Predicate) { p.Revisions.CTRF, f[ctrfFile("readiness")] = 99, nil }, "the CTRF"},
		"fabric-health@1":       {addCheck, "ctrf/readiness.json"},
	} {
		t.Run(id, func(t *testing.T) {
			dir, v := written(t, signed(t, forge(build(), tt.edit), key)), trusting(key)
			expect(t, NotReplayed, id, must(v.Verify(t.Context(), dir)))
			v.Policy.AcceptRevisions = []string{id}
			r := expect(t, Passed, "", must(v.Verify(t.Context(), dir)))
			assert.Contains(t, step(r, "replay").Detail, "not compared: "+tt.skipped)
			assert.NotContains(t, step(r, "replay").Detail, "as do")
		})
	}
}

func otherImage(run *Run) {
	const old = "registry.example/widget:0.9.0"
	w := &run.Snapshot.Workloads[0]
	run.Recipe.Components[0].Images[0].Ref, w.Images[0], w.Pods[0].Containers[0].Image = old, old, old
}

func TestTheVerifiersCatalogBearsOnFreshnessAlone(t *testing.T) {
	key := newKey()
	borrowing := func(rules *recipe.Health) func(*Run) {
		return func(run *Run) {
			run.Recipe.Components = append(run.Recipe.Components, recipe.Component{
				Name: "cert-manager", Type: "Helm", Namespace: "widget", Health: rules, HealthBorrowed: true,
			})
		}
	}
	lax := &recipe.Health{Workloads: []recipe.WorkloadRule{{Name: "x", Kind: "Deployment", Labels: map[string]string{"a": "b"}, Optional: true}}}
	for change, tt := range map[string]struct{ theirs, ours func(*Run) }{
		"widget image: registry.example/widget:0.9.0 (pod) → registry.example/widget:1.2.0 (pod)": {otherImage, func(*Run) {}},
		"cert-manager borrowed health workloads":                                                  {borrowing(lax), borrowing(recipe.BorrowedHealth("cert-manager"))},
	} {
		dir, v := written(t, signed(t, build(tt.theirs), key)), trusting(key)
		v.Recipe = sampleRun(tt.ours).Recipe
		r := expect(t, Stale, "the digest matches, but", must(v.Verify(t.Context(), dir)))
		assert.Equal(t, "passed", step(r, "replay").Status)
		assert.Contains(t, strings.Join(r.Changes, "\n"), change)

		v.Recipe = nil
		expect(t, Passed, "", must(v.Verify(t.Context(), dir)))
	}
}

func TestAnImageThatNeverRanMakesNothingStale(t *testing.T) {
	key := newKey()
	v := trusting(key)
	c := &v.Recipe.Components[0]
	c.Images = append(c.Images, recipe.Image{Ref: "registry.example/migrate:2", Use: "hook"})
	expect(t, Passed, "", must(v.Verify(t.Context(), written(t, signed(t, build(), key)))))
}

func TestAnotherLockHidesNoNewerFailureAndVoidsNoOlderPass(t *testing.T) {
	key, repository := newKey(), serve(t, false, nil)
	for want, newest := range map[Outcome]*Bundle{
		Failed: build(otherImage, broken, later(time.Hour)), Passed: build(otherImage, later(time.Hour)),
	} {
		pointer := published(t, signed(t, build(), key), repository)
		require.NoError(t, pointer.Merge(published(t, signed(t, newest, key), repository)))
		expect(t, want, "", must(trusting(key).VerifyPointer(t.Context(), pointer)))
	}
}

func TestTodaysChecksOnAnEarlierRecord(t *testing.T) {
	for name, tt := range map[string]struct {
		then, now      check.Status // empty if there was no such check
		lax, demanding Outcome
	}{
		"they agree":             {check.Passed, check.Passed, Passed, Passed},
		"a mended check fails":   {check.Passed, check.Failed, Failed, Failed},
		"a new check fails":      {"", check.Failed, Failed, Failed},
		"a new check passes":     {"", check.Passed, Passed, Passed},
		"a check lacks its fact": {check.Passed, check.Error, Passed, Refused},
	} {
		for want, demanding := range map[*Outcome]bool{&tt.lax: false, &tt.demanding: true} {
			r := &Result{Outcome: Passed, Contents: &Contents{Snapshot: &snapshot.Snapshot{}, current: check.Report{Checks: []check.Result{{Name: "c", Status: tt.now, Reason: "why"}}}}}
			if tt.then != "" {
				r.Contents.Report.Checks = []check.Result{{Name: "c", Status: tt.then}}
			}
			(&verification{compiledPolicy: must(compile(&Policy{RequireCurrentChecks: demanding}))}).checkCurrent(r)
			assert.Equal(t, *want, r.Outcome, name)
			assert.Equal(t, tt.now != check.Passed, strings.Contains(fmt.Sprint(r.Reason, r.Warnings), "why"), name)
		}
	}
}
