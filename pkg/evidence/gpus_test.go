package evidence

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/publish/oci"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/tools/testgpu"
)

// hopper gives the sample's two nodes two H100s each.
func hopper(run *Run) {
	run.Recipe.Criteria.Accelerator = "h100"
	run.Snapshot.Nodes[0].GPUs = 2
	run.Snapshot.Nodes[0].Labels["nvidia.com/gpu.product"] = "NVIDIA-H100-80GB-HBM3"
	run.Snapshot.Nodes[0].Labels[snapshot.LabelDriver] = "590.12.01"
}

// A gpuScene is signed evidence, and a verifier that trusts its signer and a test authority.
type gpuScene struct {
	t         *testing.T
	b         *Bundle
	v         Verifier
	authority testgpu.Holder
	nonce     []byte
}

func newGPUScene(t *testing.T) gpuScene {
	key := newKey()
	s := gpuScene{t: t, b: signed(t, build(hopper), key), v: trusting(key), authority: testgpu.NewAuthority()}
	nonce := must(s.b.GPUNonce())
	s.nonce, s.v.Recipe, s.v.Policy.GPURoots = nonce[:], nil, []string{s.authority.Root()}
	return s
}

func (s gpuScene) node(gpus int) []byte { return s.authority.Node(gpus, "GH100", s.nonce, "590.12") }

func (s gpuScene) attach(input string, files ...[]byte) (int, error) {
	o := GPUOptions{Policy: s.v.Policy}
	for _, text := range files {
		o.Files = append(o.Files, filepath.Join(s.t.TempDir(), "node.json"))
		require.NoError(s.t, os.WriteFile(o.Files[len(o.Files)-1], text, 0o644))
	}
	return must(Open(s.t.Context(), input, Registry{})).AttachGPUs(s.t.Context(), o)
}

// slippedIn verifies reports that did not come through attach.
func (s gpuScene) slippedIn(files ...[]byte) *Result {
	dir := written(s.t, s.b)
	for _, text := range files {
		require.NoError(s.t, s.b.writeGPUSets(dir, []gpuSet{{data: text}}))
	}
	return must(s.v.Verify(s.t.Context(), dir))
}

func TestTheNonceIsOfTheSnapshotAndTheRecipe(t *testing.T) {
	b := &Bundle{}
	b.predicate.Snapshot.Digest, b.predicate.Recipe.Digest = "sha256:aa", "bb"
	assert.Equal(t, oci.Digest([]byte("urn:aicr:gpu-nonce:v1\naa\nbb\n")), fmt.Sprintf("sha256:%x", b.nonce()))
	assert.NotEqual(t, build().nonce(), build(later(1e9)).nonce())
	assert.NotEqual(t, build().nonce(), build(func(run *Run) { run.Recipe.Constraints[0].Value = ">= 1.29" }).nonce())
}

func TestReportsGoWhereTheBundleGoes(t *testing.T) {
	for _, referrersAPI := range []bool{true, false} {
		s := newGPUScene(t)
		ctx, dir, first := t.Context(), written(t, s.b), s.node(1)
		attested := func(input string) int {
			r := expect(t, Passed, "", must(s.v.Verify(ctx, input)))
			assert.Equal(t, s.b.Digest(), r.Digest)
			assert.Empty(t, r.Warnings)
			return r.GPUs.Attested
		}
		assert.Nil(t, must(s.v.Verify(ctx, dir)).GPUs)
		assert.Equal(t, 1, must(s.attach(dir, first, append([]byte("\ufeff"), first...))))
		assert.Equal(t, 1, attested(filepath.Join(dir, folderName)))

		repository := serve(t, referrersAPI, nil)
		published(t, must(Open(ctx, dir, Registry{})), repository)
		ref := repository + "@" + s.b.Digest()
		assert.Equal(t, 1, must(s.attach(ref, first, s.node(1))))
		assert.Equal(t, 2, attested(ref))

		archive := filepath.Join(t.TempDir(), "evidence.tar")
		require.NoError(t, os.WriteFile(archive, must(must(Open(ctx, ref, Registry{})).Archive()), 0o644))
		assert.Equal(t, 2, must(s.attach(archive, s.node(2))))
		published(t, must(Open(ctx, archive, Registry{})), repository+"-inside")
		assert.Equal(t, 4, attested(repository+"-inside@"+s.b.Digest()))

		require.NoError(t, build(hopper, later(1e9)).Write(dir))
		assert.Zero(t, must(Open(ctx, dir, Registry{})).GPUReports(), "an earlier run's are not the next one's")
	}
}

func TestOnlyACopyOfTheSameBundleGivesItsReports(t *testing.T) {
	s := newGPUScene(t)
	dir := written(t, s.b)
	must(s.attach(dir, s.node(2)))
	with, other := must(Open(t.Context(), dir, Registry{})), build(hopper, later(1e9))
	for range 2 {
		require.NoError(t, errors.Join(s.b.KeepGPUReports(with), other.KeepGPUReports(with)))
	}
	assert.Equal(t, 2, s.b.GPUReports())
	assert.Zero(t, other.GPUReports())
}

func TestNothingIsAttachedUnlessAllHold(t *testing.T) {
	s := newGPUScene(t)
	dir := written(t, s.b)
	for says, bad := range map[string][]byte{
		"its chain of certificates fails": testgpu.NewAuthority().Node(1, "GH100", s.nonce, "590.12"),
		"its nonce fails":                 s.authority.Node(1, "GH100", make([]byte, 32), "590.12"),
		"is a mismatch":                   s.authority.Node(1, "GB100", s.nonce, "590.12"),
		"does not know which GPUs":        s.authority.Node(1, "GZ100", s.nonce, "590.12"),
	} {
		_, err := s.attach(dir, s.node(1), bad)
		require.ErrorIs(t, err, ErrUntrusted)
		require.ErrorContains(t, err, says)
		assert.NoDirExists(t, filepath.Join(dir, gpuFolder))
	}
}

func TestOnlyDistinctSoundGPUsCount(t *testing.T) {
	s := newGPUScene(t)
	s.v.Policy.MinAttestedGPUs = 2
	device := s.authority.Device("GH100")
	one := testgpu.JSON(device.Report(s.nonce, "590.12"))
	expect(t, Refused, "no GPU's report is attached", s.slippedIn())
	for name, other := range map[string][]byte{
		"other firmware": testgpu.JSON(device.Report(s.nonce, "590.12")),
		"another key":    testgpu.JSON(s.authority.Twin(device).Report(s.nonce, "590.12")),
		"another nonce":  s.authority.Node(1, "GH100", make([]byte, 32), "590.12"),
		"another root":   testgpu.NewAuthority().Node(1, "GH100", s.nonce, "590.12"),
		"no report":      []byte("{"),
	} {
		assert.Contains(t, s.slippedIn(one, other).Reason, "1 of 4 GPUs attested", name)
		expect(t, Passed, "", s.slippedIn(one, other, s.node(1)))
	}

	r := expect(t, Passed, "", s.slippedIn(s.node(5)))
	assert.Contains(t, r.GPUs.String(), "4 of 4 GPUs attested, GH100, driver 590.12, under a root that is NOT NVIDIA's")
	assert.Contains(t, r.Warnings[0], "1 more GPUs signed")
	assert.Contains(t, s.slippedIn(s.authority.Node(2, "GH100", s.nonce, "590.1")).Warnings[0], "the driver 590.1, which no node")
	assert.Contains(t, s.slippedIn(testgpu.JSON(device.Report(s.nonce, "590.12"), device.Report(s.nonce, "1.1"))).GPUs.Drivers, "1.1")
	expect(t, WrongHardware, "a GB100 signed, and the snapshot's GPUs are h100", s.slippedIn(s.node(2), s.authority.Node(1, "GB100", s.nonce, "590.12")))

	s.v.Policy.GPURoots = nil
	expect(t, Refused, "0 of 4 GPUs attested", s.slippedIn(s.node(4)))
	s.v.Policy.MinAttestedGPUs = 0
	assert.Contains(t, expect(t, Passed, "", s.slippedIn(s.node(4))).Warnings[0], "4 of 4 GPU reports do not count")
}

func TestAnotherCopyOfABundleHidesNoReports(t *testing.T) {
	for chip, want := range map[string]Outcome{"GH100": Passed, "GB100": WrongHardware} {
		s, repository := newGPUScene(t), serve(t, true, nil)
		s.v.Policy.MinAttestedGPUs = map[Outcome]int{Passed: 1}[want]
		bare := published(t, s.b, repository).Attestations[0]
		require.NoError(t, s.b.addGPUSet(s.authority.Node(1, chip, s.nonce, "590.12")))
		inEitherOrder(t, s.v, want, published(t, s.b, repository+"-other").Attestations[0], bare)
	}
}

func TestWithheldReportsAreNoVerdict(t *testing.T) {
	s := newGPUScene(t)
	require.NoError(t, s.b.addGPUSet(s.node(1)))
	withheld := oci.Digest(s.b.gpuSets[0].data)
	pointer := published(t, s.b, serve(t, true, func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		refuse := r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, withheld)
		if refuse {
			w.WriteHeader(http.StatusForbidden)
		}
		return refuse
	}))
	assert.NotEmpty(t, expect(t, Passed, "", must(s.v.VerifyPointer(t.Context(), pointer))).Warnings)
	s.v.Policy.MinAttestedGPUs = 1
	expect(t, Unavailable, "reports may be missing", must(s.v.VerifyPointer(t.Context(), pointer)))
	_, err := must(Open(t.Context(), pointer.Attestations[0].Bundle.OCI, Registry{})).Archive()
	assert.ErrorIs(t, err, ErrUnavailable)
}

func TestABundleTakesOnlySoManyReports(t *testing.T) {
	s := newGPUScene(t)
	dir := written(t, s.b)
	for i := range maxGPUGoes {
		require.NoError(t, s.b.writeGPUSets(dir, []gpuSet{{data: fmt.Appendf(nil, `[{"certificate": "AA==", "evidence": "AA==", "n": %d}]`, i)}}))
	}
	_, err := s.attach(dir, s.node(1))
	require.ErrorIs(t, err, errTooManyGPUs)
	for _, policy := range []string{"minAttestedGPUs: -1", "minAttestedGPUs: 5000", "minAttestedGPUs:", "minAttestedGPUs: 1.5", "gpuRoots: [abc]"} {
		_, err := ParsePolicy("policy.yaml", []byte(policy))
		assert.Error(t, err, policy)
	}
}
