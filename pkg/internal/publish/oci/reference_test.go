package oci

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseReference(t *testing.T) {
	digest := Digest(nil)
	for text, want := range map[string]Reference{
		"registry.example/me/evidence":        {Repository: "registry.example/me/evidence"},
		"oci://Registry.Example/e:v1":         {Repository: "registry.example/e", Tag: "v1"},
		"localhost/e@" + digest:               {Repository: "localhost/e", Digest: digest},
		"[::1]:5000/a_b/c--d:T.1@" + digest:   {Repository: "[::1]:5000/a_b/c--d", Tag: "T.1", Digest: digest},
		"127.0.0.1:5000/me/aicr-evidence:1.0": {Repository: "127.0.0.1:5000/me/aicr-evidence", Tag: "1.0"},
	} {
		got, err := ParseReference(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for text, want := range map[string]string{
		"me/evidence":                       "needs a registry host",
		"./out/x":                           "needs a registry host",
		"registry.example":                  "needs a registry host",
		"https://registry.example/e":        "leave out the scheme",
		"registry.example/Me/e":             "lower-case",
		"oci://Host.example/Me/E:RC1":       "use Host.example/me/e:RC1",
		"registry.example/allowed/../other": "lower-case",
		"registry.example/e?x=1":            "lower-case",
		"registry.example/e:a/b":            "its tag",
		"registry.example/e@sha256:abc":     "64 hex",
		"registry.example#.other.example/e": "host is not valid",
		"me:hunter2@registry.example/e":     "docker login",
		"me:hunter2@r.example/e@" + digest:  "docker login",
	} {
		_, err := ParseReference(text)
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	_, err := ParseDestination("registry.example/e@" + digest)
	assert.ErrorContains(t, err, "cannot push to a digest")
}

func FuzzParseReference(f *testing.F) {
	f.Add("oci://registry.example:5000/a/b:c@" + Digest(nil))
	f.Fuzz(func(t *testing.T, text string) {
		ref, err := ParseReference(text)
		if err != nil {
			return
		}
		again, err := ParseReference(ref.String())
		require.NoError(t, err)
		assert.Equal(t, ref, again)
		assert.False(t, strings.Contains(ref.Repository, "/..") || strings.ContainsAny(ref.Repository, "@?# \n"))
	})
}
