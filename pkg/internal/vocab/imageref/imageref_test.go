package imageref_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
)

func TestParse(t *testing.T) {
	for in, want := range map[string]imageref.Ref{
		"busybox":                     {Registry: "docker.io", Path: "library/busybox"},
		"index.docker.io/a/b:1":       {Registry: "docker.io", Path: "a/b", Tag: "1"},
		"localhost/a":                 {Registry: "localhost", Path: "a"},
		"host:5000/a/b":               {Registry: "host:5000", Path: "a/b"},
		"quay.io/a/b:v1@sha256:abcde": {Registry: "quay.io", Path: "a/b", Tag: "v1", Digest: "sha256:abcde"},
	} {
		assert.Equal(t, want, imageref.Parse(in), in)
		assert.Equal(t, want, imageref.Parse(want.String()), in)
	}
}

func TestCopiesMatchesWholeElements(t *testing.T) {
	origin := imageref.Parse("nvcr.io/nvidia/driver:1")
	assert.True(t, imageref.Parse("mirror.example/team/nvidia/driver:2").Copies(origin))
	assert.False(t, imageref.Parse("mirror.example/not-nvidia/driver:1").Copies(origin))
}
