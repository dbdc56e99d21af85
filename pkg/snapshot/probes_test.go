package snapshot_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func TestTheFrozenProbesOpenWhole(t *testing.T) {
	text := readText(t, "testdata/frozen/v1-probes.yaml")
	_, want, found := strings.Cut(text, "\nprobes:")
	require.True(t, found)
	_, got, _ := strings.Cut(mustMarshal(t, mustParse(t, text)), "\nprobes:")
	assert.Equal(t, want+"# end\n", got)
}

func TestWhatTheFirstReleaseShowsOfACustomProbe(t *testing.T) {
	for image, want := range map[string]bool{
		"nvcr.io/nvidia/cuda": false,
		"mirror.example/gpu/nvidia/cuda:12.9.0-base-ubuntu24.04": false,
		"nvcr.io/nvidia/cuda:13.0.0-base-ubuntu24.04":            true,
		"example.com/mine:12.9.0-base-ubuntu24.04":               true,
		snapshot.MaskedRegistry + "/image-1":                     true,
	} {
		seen := snapshot.Probes{Attempts: map[string]snapshot.Attempt{"c": {Images: []snapshot.Container{{Image: image}}}}}
		assert.Equal(t, want, seen.CustomInFirstRelease("c"), image)
	}
	for template, want := range map[string]bool{"efa": false, "infiniband": true} {
		seen := snapshot.Probes{AllReduce: map[string]snapshot.AllReduce{"c": {Template: template}}}
		assert.Equal(t, want, seen.CustomInFirstRelease("c"), template)
	}
}
