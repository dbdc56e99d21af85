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

// referrers returns the digests that oras finds attached to ref.
func (term terminal) referrers(ref string) []string {
	term.t.Helper()
	var listed struct{ Manifests []struct{ Digest string } }
	discovered := term.run("oras", "discover", "--plain-http", "--format", "json", ref).exits(0)
	require.NoError(term.t, json.Unmarshal([]byte(discovered.stdout), &listed))
	var digests []string
	for _, m := range listed.Manifests {
		digests = append(digests, m.Digest)
	}
	return digests
}

func TestSignaturesAreFoundThroughTheReferrersAPI(t *testing.T) {
	term, repository := attester(t), own(t, testbed.StartZot).Host+"/team/evidence"
	term.attest("--push", repository, "--key", "cosign.key").exits(0)
	ref := term.pushed("out/pointer.yaml")
	term.cosignVerify(ref, "cosign.pub").exits(0)

	// A bare reference names no signature, so each must come from zot's list.
	term.verifyEvidence(ref, "--key", "cosign.pub").exits(0)
	for _, signer := range []struct {
		name string
		sign func(key string)
	}{
		{"by-cosign", func(key string) { term.cosignAttest(ref, key, "out/summary-bundle/manifest.json") }},
		{"by-aicr", func(key string) { term.aicr("evidence", "sign", "out/pointer.yaml", "--key", key).exits(0) }},
	} {
		term.aicr("keygen", "--output-key-prefix", signer.name).exits(0)
		term.verifyEvidence(ref, "--key", signer.name+".pub").exits(3)
		signer.sign(signer.name + ".key")
		term.verifyEvidence(ref, "--key", signer.name+".pub").exits(0)
	}

	assert.Len(t, term.referrers(ref), 3)
	_, digest, _ := strings.Cut(ref, "@")
	assert.NotContains(t, strings.Fields(term.run("oras", "repo", "tags", "--plain-http", repository).exits(0).stdout),
		strings.Replace(digest, ":", "-", 1), "the fallback tag is for registries without the API")
}

func TestASignatureOfCosignKeepsItsDigestWhereverItGoes(t *testing.T) {
	for name, host := range map[string]string{"docker-registry": sharedRegistry(t).Host, "zot": own(t, testbed.StartZot).Host} {
		t.Run(name, func(t *testing.T) {
			term, home, mirror := attester(t), host+"/cosigned/home", host+"/cosigned/mirror"
			term.attest("--push", home, "--no-sign").exits(0)
			ref := term.pushed("out/pointer.yaml")
			term.cosignAttest(ref, "cosign.key", "out/summary-bundle/manifest.json")
			cosigned := term.referrers(ref)
			require.Len(t, cosigned, 1)

			term.aicr("evidence", "save", "out/pointer.yaml", "-o", "evidence.tar").exits(0)
			for _, repository := range []string{home, mirror} {
				pointer := strings.TrimPrefix(repository, host+"/cosigned/") + ".yaml"
				term.aicr("evidence", "publish", "evidence.tar", "--push", repository, "-o", pointer).exits(0)
				assert.Equal(t, cosigned, term.referrers(term.pushed(pointer)))
				assert.Contains(t, term.read(pointer), cosigned[0])
				term.verifyEvidence(pointer, "--key", "cosign.pub").exits(0)
				term.cosignVerify(term.pushed(pointer), "cosign.pub").exits(0)
			}

			// Of two signatures by one key, the pointer goes on naming the same one.
			term.aicr("keygen", "--output-key-prefix", "other").exits(0)
			term.cosignAttest(ref, "cosign.key", "out/summary-bundle/manifest.json")
			term.aicr("evidence", "sign", "home.yaml", "--key", "other.key").exits(0)
			assert.Contains(t, term.read("home.yaml"), cosigned[0])
		})
	}
}
