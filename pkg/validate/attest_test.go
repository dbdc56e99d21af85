package validate_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/pkg/validate"
)

func repositoryAt(url string) string { return strings.TrimPrefix(url, "http://") + "/me/evidence" }

func TestAttestRefusesWhatIsNoRecipeOnACluster(t *testing.T) {
	good := must(validate.Run(t.Context(), offline()))
	for name, result := range map[string]*validate.Result{
		"no result":  nil,
		"no recipe":  {Snapshot: good.Snapshot},
		"no cluster": {Recipe: good.Recipe, Snapshot: &snapshot.Snapshot{}},
	} {
		dir := filepath.Join(t.TempDir(), "out")
		_, err := validate.Attest(t.Context(), result, validate.AttestOptions{Dir: dir})
		assert.ErrorContains(t, err, "about a recipe on a cluster", name)
		assert.NoDirExists(t, dir)
	}
}

func TestAttestRefusesABadDestination(t *testing.T) {
	result, dir := must(validate.Run(t.Context(), offline())), filepath.Join(t.TempDir(), "out")
	for want, o := range map[string]validate.AttestOptions{
		"name a folder":            {},
		"not a registry reference": {Dir: dir, Repository: "me/evidence"},
		"needs --push":             {Dir: dir, PointerDir: dir},
	} {
		_, err := validate.Attest(t.Context(), result, o)
		assert.ErrorContains(t, err, want)
		assert.NoDirExists(t, dir)
	}
}

func TestEarlierEvidenceOutlivesARunThatIsNotReadyOrIsInterrupted(t *testing.T) {
	url, requests := refusing(t)
	result, dir := must(validate.Run(t.Context(), offline())), t.TempDir()
	earlier := must(validate.Attest(t.Context(), result, validate.AttestOptions{Dir: dir}))
	later := validate.AttestOptions{Dir: dir, RealNames: true, Repository: repositoryAt(url)}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	kept, err := validate.Attest(ended, result, later)
	assert.Nil(t, kept)
	assert.ErrorIs(t, err, validate.ErrUnfinished)

	later.Ready = func() error { return errNotReady }
	kept, err = validate.Attest(t.Context(), result, later)
	assert.Nil(t, kept)
	assert.Same(t, errNotReady, err)

	assert.Zero(t, requests.Load())
	assert.Equal(t, earlier.Digest(), must(evidence.Open(t.Context(), filepath.Join(dir, "pointer.yaml"), evidence.Registry{})).Digest())
}

type brokenSigner struct{ fault error }

func (s brokenSigner) Sign(context.Context, []byte) ([]byte, error) { return nil, s.fault }

func TestALateFailureKeepsTheBundleAndLeavesNoPointer(t *testing.T) {
	result, fault := must(validate.Run(t.Context(), offline())), errors.New("no")
	for name, tt := range map[string]struct {
		options validate.AttestOptions
		want    error
	}{
		"review":  {validate.AttestOptions{Review: func(context.Context) error { return fault }}, fault},
		"signing": {validate.AttestOptions{Signer: brokenSigner{fault}}, fault},
		"push":    {validate.AttestOptions{}, evidence.ErrUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			url, requests := refusing(t)
			o := tt.options
			o.Dir, o.Repository, o.RealNames = t.TempDir(), repositoryAt(url), true
			must(validate.Attest(t.Context(), result, validate.AttestOptions{Dir: o.Dir}))

			kept, err := validate.Attest(t.Context(), result, o)
			assert.ErrorIs(t, err, tt.want)
			require.NotNil(t, kept)
			assert.Equal(t, kept.Digest(), must(evidence.Open(t.Context(), o.Dir, evidence.Registry{})).Digest())
			assert.Equal(t, name == "push", requests.Load() > 0)
			_, err = os.Stat(filepath.Join(o.Dir, "pointer.yaml"))
			assert.ErrorIs(t, err, os.ErrNotExist)
		})
	}
}

func TestAnInterruptAfterTheProbesKeepsTheirEvidence(t *testing.T) {
	url, _ := refusing(t)
	ctx, interrupt := context.WithCancel(t.Context())
	result := must(validate.Run(ctx, probing(url)))
	interrupt()

	registry, requests := refusing(t)
	o := validate.AttestOptions{Dir: t.TempDir(), Repository: repositoryAt(registry)}
	kept, err := validate.Attest(ctx, result, o)
	assert.ErrorIs(t, err, validate.ErrUnfinished)
	require.NotNil(t, kept)
	assert.Zero(t, requests.Load())

	cut, _ := validate.Run(ctx, probing(url))
	none, err := validate.Attest(ctx, cut, o)
	assert.ErrorIs(t, err, validate.ErrUnfinished)
	assert.Nil(t, none, "probes that were cut short replace nothing")
	assert.Equal(t, kept.Digest(), must(evidence.Open(t.Context(), o.Dir, evidence.Registry{})).Digest())
}
