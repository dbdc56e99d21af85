package evidence

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/internal/publish/sign"
	"github.com/aicr-toolkit/aicr/tools/testenv"
)

// nvidiaRun is a bundle built to NVIDIA/aicr's format. None of them is real.
type nvidiaRun struct {
	predicateType, profile, accelerator string
	statuses                            [2]string
	after                               func(oci.Files) // a change once the digests are made
}

const nvidiaRecipeText = `apiVersion: aicr.run/v1
criteria:
    accelerator: h100
    intent: training
    os: any
    service: eks
kind: RecipeResult
metadata:
    appliedOverlays:
        - base
    version: 1.0.0
validation:
    deployment:
        checks:
            - operator-health
            - check-nvidia-smi
`

func (run nvidiaRun) files() oci.Files {
	count := map[string]int{}
	var tests []string
	for i, name := range []string{"operator-health", "check-nvidia-smi"} {
		if status := run.statuses[i]; status != "" {
			count[status]++
			tests = append(tests, fmt.Sprintf(`{"name":%q,"status":%q}`, name, status))
		}
	}
	files := oci.Files{
		recipeFile: []byte(nvidiaRecipeText), bomFile: []byte("{}"),
		snapshotFile:           []byte("metadata:\n  timestamp: \"2026-03-01T11:00:00Z\"\n"),
		ctrfFile("deployment"): []byte(`{"results":{"tests":[` + strings.Join(tests, ",") + `]}}`),
	}
	var listed []File
	for path, data := range files {
		listed = append(listed, File{Path: path, Size: len(data), SHA256: oci.Digest(data)})
	}
	files[manifestFile] = fmt.Appendf(nil, `{"schemaVersion":"1.0.0","files":%s}`, must(json.Marshal(listed)))
	hashed, name, profile := nvidiaRecipeText, "h100-eks-training", ""
	if run.predicateType == nvidiaV3 {
		hashed = strings.Replace(hashed, "    version: 1.0.0\n", "", 1)
	}
	if run.profile != "" {
		name, profile = name+"-gpustack-managed", fmt.Sprintf(`"profile":{"selection":%q},`, run.profile)
	}
	digest := oci.Hex(oci.Digest([]byte(hashed)))
	predicate := fmt.Appendf(nil, `{"schemaVersion":"1.0.0","attestedAt":"2026-03-01T12:00:00Z","aicrVersion":"1.0.0",%s
		"recipe":{"name":%q,"digest":%q},"fingerprint":{"service":{"value":"eks"},"accelerator":{"value":%q},"nodeCount":{"value":2}},
		"criteriaMatch":{"matched":true},"phases":{"deployment":{"passed":%d,"failed":%d,"skipped":%d,"ctrfDigest":%q}},
		"bom":{"digest":%q},"manifest":{"digest":%q},"later":"fields are ignored"}`,
		profile, name, digest, run.accelerator, count["passed"], count["failed"], count["skipped"],
		oci.Digest(files[ctrfFile("deployment")]), oci.Digest(files[bomFile]), oci.Digest(files[manifestFile]))
	files[statementFile] = must(json.Marshal(newStatement(run.predicateType, predicate, newSubject("recipe:"+name, digest))))
	if run.after != nil {
		run.after(files)
	}
	return files
}

// inputs returns the run as a registry reference and as a folder.
func (run nvidiaRun) inputs(t *testing.T, key testKey, repository string) []string {
	files := run.files()
	var layer bytes.Buffer
	zip := gzip.NewWriter(&layer)
	must(zip.Write(must(files.Tar())))
	require.NoError(t, zip.Close())
	b := &Bundle{predicateType: run.predicateType, signed: must(parseStatement(files[statementFile])).Predicate}
	b.predicate.Recipe.Name = "foreign"
	b.artifact = must(oci.NewArtifact(oci.Spec{Type: nvidiaArtifactType, LayerType: layerType + "+gzip"}, layer.Bytes()))
	files[attestationFile] = must(key.Sign(t.Context(), must(json.Marshal(newStatement(run.predicateType, b.signed, newSubject(repository, b.Digest()))))))
	b.add(b.parseSignature(files[attestationFile]))
	published(t, b, repository)

	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "ctrf"), 0o755))
	for path, data := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, path), data, 0o644))
	}
	return []string{repository + "@" + b.Digest(), dir}
}

func TestNVIDIAsBundles(t *testing.T) {
	key, repository, pass := newKey(), serve(t, false, nil), [2]string{"passed", "passed"}
	edit := func(path, old, with string) func(oci.Files) {
		return func(f oci.Files) { replaceIn(f, path, old, with) }
	}
	for name, tt := range map[string]struct {
		run    nvidiaRun
		want   Outcome
		reason string
	}{
		"the first host":    {nvidiaRun{nvidiaV0, "", "h100", pass, nil}, Passed, ""},
		"v1":                {nvidiaRun{nvidiaV1, "", "h100", pass, nil}, Passed, ""},
		"v2":                {nvidiaRun{nvidiaV2, "gpuStack=Managed", "h100", pass, nil}, Passed, ""},
		"v2, no profile":    {nvidiaRun{nvidiaV2, "", "h100", pass, nil}, Tampered, "profile"},
		"v3":                {nvidiaRun{nvidiaV3, "", "h100", pass, nil}, Passed, ""},
		"v3 with a profile": {nvidiaRun{nvidiaV3, "gpuStack=managed", "h100", pass, nil}, Passed, ""},
		"wrong hardware":    {nvidiaRun{nvidiaV3, "", "a100", pass, nil}, WrongHardware, "a100, not h100"},
		"unknown hardware":  {nvidiaRun{nvidiaV3, "", "", pass, nil}, WrongHardware, "unknown, not h100"},
		"failed":            {nvidiaRun{nvidiaV3, "", "h100", [2]string{"failed", "passed"}, nil}, Failed, "operator-health"},
		"crashed":           {nvidiaRun{nvidiaV3, "", "h100", [2]string{"other", "passed"}, nil}, Incomplete, "error"},
		"all skipped":       {nvidiaRun{nvidiaV3, "", "h100", [2]string{"skipped", "skipped"}, nil}, Incomplete, "not run"},
		"a check left out":  {nvidiaRun{nvidiaV3, "", "h100", [2]string{"", "passed"}, nil}, Incomplete, "not run: operator-health"},
		"an optional skip":  {nvidiaRun{nvidiaV3, "", "h100", [2]string{"passed", "skipped"}, nil}, Passed, ""},
		"a changed file":    {nvidiaRun{nvidiaV3, "", "h100", pass, edit(recipeFile, "h100", "b200")}, Tampered, "recipe.yaml was changed"},
		"changed counts":    {nvidiaRun{nvidiaV3, "", "h100", [2]string{"failed", "passed"}, edit(statementFile, `"failed":1`, `"failed":0`)}, Tampered, "counts"},
		"another name":      {nvidiaRun{nvidiaV3, "", "h100", pass, edit(statementFile, "h100-eks", "b200-eks")}, Tampered, "its criteria make it"},
		"a stray file":      {nvidiaRun{nvidiaV3, "", "h100", pass, func(f oci.Files) { f["x"] = nil }}, Tampered, "stray"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, input := range tt.run.inputs(t, key, repository) {
				v := trusting(key)
				v.Recipe = nil
				r := expect(t, tt.want, tt.reason, must(v.Verify(t.Context(), input)))
				if tt.want == Passed {
					assert.Contains(t, fmt.Sprint(r.Steps), "cannot be replayed")
					assert.Equal(t, 11, r.Date.Hour(), "the snapshot's age counts")
					// Or a signer could escape replay by changing formats.
					expect(t, NotReplayed, "cannot show that this is the current recipe", must(trusting(key).Verify(t.Context(), input)))
				}
			}
		})
	}
}

func TestNVIDIAsAllSkippedIsNoPassEvenIfOptional(t *testing.T) {
	key := newKey()
	v := trusting(key)
	v.Recipe, v.Policy.Optional = nil, []string{"deployment"}
	input := nvidiaRun{nvidiaV3, "", "h100", [2]string{"skipped", "skipped"}, nil}.inputs(t, key, serve(t, true, nil))[0]
	expect(t, Incomplete, "none of the recipe's checks", must(v.Verify(t.Context(), input)))
}

func TestNVIDIAsRealFiles(t *testing.T) {
	dir := testenv.ReferenceData(t, "nvidia-aicr", "evidence")
	read := func(name string) []byte { return must(os.ReadFile(filepath.Join(dir, name))) }
	for _, name := range []string{"pointer-v1-persource.yaml", "pointer-v2-profile.yaml", "pointer-v3-flat-unsigned.yaml", "pointer-v3-profile.yaml"} {
		p, err := ParsePointer(name, read(name))
		require.NoError(t, err)
		assert.True(t, isNVIDIA(p.Attestations[0].Bundle.PredicateType), name)
	}
	policy := must(compile(must(ParsePolicy("allowlist.yaml", read("allowlist.yaml")))))
	signer := must(ParsePointer("", read("pointer-v1-persource.yaml"))).Attestations[0].Signer
	assert.Equal(t, policy.Identities[4].Source, sourceOf(proofOf(signer)))
	trusted := policy.standingOf(proofOf(signer), topic{recipe: "r"}, captured).trusted
	assert.True(t, trusted)

	var p nvidiaPredicate
	require.NoError(t, json.Unmarshal(must(parseStatement(read("statement-v3.intoto.json"))).Predicate, &p))
	assert.Equal(t, 4, p.Phases["deployment"].Failed)
	assert.Equal(t, "kind", p.Fingerprint.Service.Value)
	assert.Equal(t, 1, p.Fingerprint.NodeCount.Value)
}

func proofOf(s *NamedSigner) sign.Proof { return sign.Proof{Issuer: s.Issuer, Identity: s.Identity} }
