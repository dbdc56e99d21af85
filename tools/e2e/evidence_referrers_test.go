//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

func TestSignaturesAreFoundThroughTheReferrersAPI(t *testing.T) {
	term, repository := attester(t), own(t, testbed.StartZot).Host+"/team/evidence"
	term.attest("--push", repository, "--key", "cosign.key").exits(0)
	ref := term.pushed("out/pointer.yaml")
	term.cosignVerify(ref, "cosign.pub").exits(0)

	// A bare reference names no signature, so each must come from zot's list.
	term.verifyEvidence(ref, "--key", "cosign.pub").exits(0)
	for name, sign := range map[string]func(key string){
		"by-aicr":   func(key string) { term.aicr("evidence", "sign", "out/pointer.yaml", "--key", key).exits(0) },
		"by-cosign": func(key string) { term.cosignAttest(ref, key, "out/summary-bundle/manifest.json") },
	} {
		term.aicr("keygen", "--output-key-prefix", name).exits(0)
		term.verifyEvidence(ref, "--key", name+".pub").exits(3)
		sign(name + ".key")
		term.verifyEvidence(ref, "--key", name+".pub").exits(0)
	}

	var listed struct{ Manifests []struct{ Digest string } }
	discovered := term.run("oras", "discover", "--plain-http", "--distribution-spec", "v1.1-referrers-api", "--format", "json", ref).exits(0)
	require.NoError(t, json.Unmarshal([]byte(discovered.stdout), &listed))
	assert.Len(t, listed.Manifests, 3)
	_, digest, _ := strings.Cut(ref, "@")
	assert.NotContains(t, strings.Fields(term.run("oras", "repo", "tags", "--plain-http", repository).exits(0).stdout),
		strings.Replace(digest, ":", "-", 1), "the fallback tag is for registries without the API")
}
