//go:build e2e

package e2e

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// emptyTrustedRoot keeps cosign from asking the public Sigstore.
const emptyTrustedRoot = `{"mediaType":"application/vnd.dev.sigstore.trustedroot+json;version=0.1"}`

// attester returns a terminal with keys and a snapshot of the shared cluster.
func attester(t *testing.T) terminal {
	term := newTerminal(t).withKeys()
	term.on(sharedCluster(t)).aicr("snapshot", "-r", mainRecipe, "-o", "snapshot.yaml").exits(0)
	term.write("empty-root.json", emptyTrustedRoot)
	return term
}

func attestArgs(args ...string) []string {
	return append([]string{"validate", "-r", mainRecipe, "-s", "snapshot.yaml", "--no-cluster", "--emit-attestation"}, args...)
}

func (term terminal) attest(args ...string) result {
	term.t.Helper()
	return term.aicr(attestArgs(args...)...)
}

func (term terminal) verifyEvidence(input string, args ...string) result {
	term.t.Helper()
	return term.aicr(append([]string{"evidence", "verify", input, "--optional", "probes", "--allow-simulated"}, args...)...)
}

// pushed returns REPOSITORY@DIGEST of a pointer's first attestation.
func (term terminal) pushed(pointer string) string {
	term.t.Helper()
	p, err := evidence.ParsePointer(pointer, []byte(term.read(pointer)))
	require.NoError(term.t, err)
	ref, err := name.ParseReference(p.Attestations[0].Bundle.OCI)
	require.NoError(term.t, err)
	return ref.Context().Name() + "@" + p.Attestations[0].Bundle.Digest
}

// says ends the test unless the output has these words, however they were wrapped.
func (r result) says(words string) result {
	r.t.Helper()
	require.Contains(r.t, strings.Join(strings.Fields(r.stdout+" "+r.stderr), " "), words)
	return r
}

func (term terminal) cosignVerify(ref, key string) result {
	term.t.Helper()
	return term.run("cosign", "verify-attestation", "--key", key, "--type", evidence.PredicateType,
		"--insecure-ignore-tlog", "--trusted-root", "empty-root.json", ref)
}

func TestEvidenceOfALiveClusterAndStockTools(t *testing.T) {
	term := attester(t).on(sharedCluster(t))
	term.aicr("validate", "-r", mainRecipe, "--read-only", "--emit-attestation", "--push", newRepository(t), "--key", "cosign.key").exits(0)
	term.verifyEvidence("out/pointer.yaml", "--key", "cosign.pub", "-r", mainRecipe).exits(0).says("judged on a live cluster")
	ref := term.pushed("out/pointer.yaml")

	term.aicr("keygen", "--output-key-prefix", "other").exits(0)
	term.cosignVerify(ref, "cosign.pub").exits(0)
	term.cosignVerify(ref, "other.pub").exits(1)
	term.run("cosign", "verify-blob-attestation", "--key", "cosign.pub", "--type", evidence.PredicateType, "--insecure-ignore-tlog",
		"--trusted-root", "empty-root.json", "--bundle", "out/summary-bundle/attestation.intoto.jsonl", "out/summary-bundle/snapshot.yaml").exits(0)

	term.run("oras", "pull", "--plain-http", "-o", "pulled", ref).exits(0)
	assert.Contains(t, term.read("snapshot.yaml"), testbed.Private)
	assert.NotContains(t, term.read("pulled/summary-bundle.tar"), testbed.Private)
	assert.Contains(t, term.read("pulled/summary-bundle.tar"), term.read("out/summary-bundle/snapshot.yaml"))

	// cosign co-signs, with the key that aicr made.
	term.verifyEvidence(ref, "--key", "other.pub").exits(3)
	term.cosignAttest(ref, "other.key", "out/summary-bundle/manifest.json")
	term.verifyEvidence("out/pointer.yaml", "--key", "other.pub").exits(0)
}

func (term terminal) cosignAttest(ref, key, predicate string) {
	term.t.Helper()
	term.run("cosign", "signing-config", "create", "--out", "no-servers.json").exits(0)
	term.run("cosign", "attest", "--key", key, "--type", evidence.PredicateType, "--predicate", predicate,
		"--signing-config", "no-servers.json", "--trusted-root", "empty-root.json", "-y", ref).exits(0)
}

func TestAFailureEditedToAPassAndSignedByTheTrustedKey(t *testing.T) {
	term, repository := attester(t), newRepository(t)
	term.write("snapshot.yaml", strings.Replace(term.read("snapshot.yaml"), "ready: 1\n", "ready: 0\n", 1))
	term.attest("--push", repository, "--key", "cosign.key").exits(1)
	term.verifyEvidence("out/pointer.yaml", "--key", "cosign.pub").exits(1).says("Result: failed")

	ref := term.forge("out/pointer.yaml", "forged.json", func(files map[string][]byte) {
		for path, data := range files {
			files[path] = bytes.ReplaceAll(data, []byte(`: "failed"`), []byte(`: "passed"`))
		}
	})
	term.cosignAttest(ref, "cosign.key", "forged.json")
	term.cosignVerify(ref, "cosign.pub").exits(0) // a signature alone cannot tell
	term.verifyEvidence(ref, "--key", "cosign.pub").exits(3).says("the policy trusts").says("is passed, but on replay it is failed")
}

func TestPushWithTLSAndAPassword(t *testing.T) {
	registry := own(t, testbed.StartSecureRegistry)
	anonymous := attester(t)
	user := anonymous.with("DOCKER_CONFIG=" + registry.DockerConfig)
	push := []string{"--push", registry.Host + "/team/evidence", "--key", "cosign.key"}
	ca := []string{"--registry-ca", registry.CAFile}

	user.attest(push...).exits(4).says("--registry-ca")

	anonymous.write("wrong/config.json", `{"auths":{"`+registry.Host+`":{"username":"`+registry.User+`","password":"n0t-the-password"}}}`)
	refused := anonymous.with("DOCKER_CONFIG=" + anonymous.path("wrong")).attest(slices.Concat(push, ca)...).exits(4).
		says("refused the credentials").says("docker login " + registry.Host)
	assert.NotContains(t, refused.stdout+refused.stderr, "n0t-the-password")
	assert.NoFileExists(t, user.path("out/pointer.yaml"))

	_, finish, _ := strings.Cut(refused.stderr, "\n  aicr ")
	done := user.aicr(strings.Fields(finish)...).exits(0).says("cannot be pulled anonymously")
	assert.NotContains(t, done.stdout+done.stderr, registry.Password)
	user.verifyEvidence("out/pointer.yaml", "--key", "cosign.pub", "--insecure-tls").exits(0)
	user.with("SSL_CERT_FILE="+registry.CAFile).verifyEvidence("out/pointer.yaml", "--key", "cosign.pub").exits(0)
	anonymous.verifyEvidence("out/pointer.yaml", "--key", "cosign.pub", ca[0], ca[1]).exits(4).says("wants credentials")

	user.attest(slices.Concat([]string{"again"}, push, ca)...).exits(0)
}

func TestEightCosignersAtOnce(t *testing.T) {
	term := attester(t)
	term.attest("--push", newRepository(t), "--no-sign").exits(0)
	term.verifyEvidence("out/pointer.yaml", "--key", "cosign.pub").exits(3).says("unsigned")
	names := strings.Split("abcdefgh", "")
	for _, name := range names {
		term.aicr("keygen", "--output-key-prefix", name).exits(0)
		term.write(name+".yaml", term.read("out/pointer.yaml"))
	}
	var wg sync.WaitGroup
	for _, name := range names {
		cmd := term.command("aicr", "evidence", "sign", name+".yaml", "--key", name+".key")
		wg.Go(func() {
			output, err := cmd.CombinedOutput()
			assert.NoError(t, err, "%s", output)
		})
	}
	wg.Wait()
	for _, name := range names {
		term.verifyEvidence(name+".yaml", "--key", name+".pub").exits(0)
	}
}
