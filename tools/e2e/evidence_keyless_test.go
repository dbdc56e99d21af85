//go:build e2e

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

func keylessFlags(s *testbed.Sigstore, args ...string) []string {
	return append(args, "--signing-config", s.SigningConfig, "--trusted-root", s.TrustedRoot)
}

func identityToken(t *testing.T, s *testbed.Sigstore, email string) string {
	token, err := s.Token(email)
	require.NoError(t, err)
	return token
}

func expecting(issuer, identity, root string) []string {
	return []string{"--expected-issuer", issuer, "--expected-identity-regexp", identity, "--trusted-root", root}
}

// mixedRoot writes a's trusted root with one part taken from b's.
func mixedRoot(term terminal, a, b *testbed.Sigstore, part string) string {
	var ours, theirs map[string]json.RawMessage
	anywhere := terminal{t: term.t}
	require.NoError(term.t, json.Unmarshal([]byte(anywhere.read(a.TrustedRoot)), &ours))
	require.NoError(term.t, json.Unmarshal([]byte(anywhere.read(b.TrustedRoot)), &theirs))
	require.NotEmpty(term.t, theirs[part])
	ours[part] = theirs[part]
	data, err := json.Marshal(ours)
	require.NoError(term.t, err)
	term.write(part+".json", string(data))
	return part + ".json"
}

func TestKeyless(t *testing.T) {
	s, term, repository := sharedSigstore(t), attester(t), newRepository(t)
	token := identityToken(t, s, "dev@example.com")
	term.attest(keylessFlags(s, "--push", repository, "--identity-token", token)...).exits(2).says("--yes")
	run := term.attest(keylessFlags(s, "--push", repository, "--identity-token", token, "--yes")...).exits(0)
	assert.NotContains(t, run.stdout+run.stderr, token)
	assert.Contains(t, term.read("out/pointer.yaml"), "rekorLogIndex")

	right := expecting(s.Issuer, `dev@example\.com`, s.TrustedRoot)
	for _, input := range []string{"out/pointer.yaml", "out", term.pushed("out/pointer.yaml")} {
		term.verifyEvidence(input, right...).exits(0)
	}
	term.run("cosign", "verify-attestation", "--trusted-root", s.TrustedRoot, "--certificate-identity", "dev@example.com",
		"--certificate-oidc-issuer", s.Issuer, "--insecure-ignore-sct", "--use-signed-timestamps",
		"--type", evidence.PredicateType, term.pushed("out/pointer.yaml")).exits(0)

	other := own(t, testbed.StartSigstore)
	for words, wrong := range map[string][]string{
		"identity: dev@example.com":     expecting(s.Issuer, `ops@example\.com`, s.TrustedRoot),
		"signer not in policy":          expecting(s.Issuer, `example\.com`, s.TrustedRoot), // it is anchored
		"issuer: " + s.Issuer:           expecting(other.Issuer, `dev@example\.com`, s.TrustedRoot),
		"is bad":                        expecting(s.Issuer, `dev@example\.com`, other.TrustedRoot),
		"failed to verify log":          expecting(s.Issuer, `dev@example\.com`, mixedRoot(term, s, other, "tlogs")),
		"failed to verify leaf":         expecting(s.Issuer, `dev@example\.com`, mixedRoot(term, s, other, "certificateAuthorities")),
		"failed to verify timestamps":   expecting(s.Issuer, `dev@example\.com`, mixedRoot(term, s, other, "timestampAuthorities")),
		"signer not in policy: dev@exa": {"--key", "cosign.pub", "--trusted-root", s.TrustedRoot},
	} {
		term.verifyEvidence("out/pointer.yaml", wrong...).exits(3).says(words)
	}

	term.with("SOURCE_DATE_EPOCH=1").attest("moved").exits(0)
	term.write("moved/summary-bundle/attestation.intoto.jsonl", term.read("out/summary-bundle/attestation.intoto.jsonl"))
	term.verifyEvidence("moved", right...).exits(3).says("moved from another")

	withPolicy := func(more string) result {
		term.write("policy.yaml", fmt.Sprintf("identities: [{issuer: %q, identityRegexp: '.+@example\\.com'}]\n%s\n", s.Issuer, more))
		return term.verifyEvidence("out/pointer.yaml", "--policy", "policy.yaml", "--trusted-root", s.TrustedRoot)
	}
	_, digest, _ := strings.Cut(term.pushed("out/pointer.yaml"), "@")
	withPolicy("maxAge: 1d").exits(0)
	withPolicy("maxAge: 1ms").exits(1).says("expired")
	withPolicy("revoked: [" + digest + "]").exits(3).says("revoked")
	withPolicy("minSigners: 2").exits(3).says("needs 2 distinct")

	// The same person again, by the device flow, and then a second one, as GitHub Actions.
	cosign := keylessFlags(s, "evidence", "sign", "out/pointer.yaml", "--yes")
	term.aicr(append(cosign, "--oidc-device-flow")...).exits(0)
	withPolicy("minSigners: 2").exits(3)
	term.with("ACTIONS_ID_TOKEN_REQUEST_URL="+s.TokenURL("ops@example.com"), "ACTIONS_ID_TOKEN_REQUEST_TOKEN=x").aicr(cosign...).exits(0)
	withPolicy("minSigners: 2").exits(0)
}

func TestKeylessThroughABrowser(t *testing.T) {
	s, term := sharedSigstore(t), attester(t)
	term.write("bin/xdg-open", "#!/bin/sh\n") // the test follows the link itself
	require.NoError(t, os.Chmod(term.path("bin/xdg-open"), 0o755))
	cmd := term.with("PATH="+term.path("bin")).command("aicr", attestArgs(keylessFlags(s, "--yes")...)...)
	tty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	require.NoError(t, err)
	defer tty.Close()
	cmd.Stdin = tty
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if t.Log(lines.Text()); strings.HasPrefix(lines.Text(), s.Issuer) {
			page, err := http.Get(lines.Text())
			require.NoError(t, err)
			page.Body.Close()
		}
	}
	require.NoError(t, cmd.Wait())
	term.verifyEvidence("out", expecting(s.Issuer, `dev@example\.com`, s.TrustedRoot)...).exits(0)
}

func TestAKeyWithASignedTimestamp(t *testing.T) {
	s, term := sharedSigstore(t), attester(t)
	term.attest(keylessFlags(s, "--key", "cosign.key")...).exits(0)
	term.verifyEvidence("out", "--key", "cosign.pub").exits(0)
	term.verifyEvidence("out", "--key", "cosign.pub", "--trusted-root", s.TrustedRoot, "--format", "json").exits(0).says(`"signedAt"`)
}

func TestAnArchiveVerifiesWithEveryServerStopped(t *testing.T) {
	s, registry, term := own(t, testbed.StartSigstore), own(t, testbed.StartRegistry), attester(t)
	term.with("COSIGN_IDENTITY_TOKEN=" + identityToken(t, s, "dev@example.com")).
		attest(keylessFlags(s, "--push", registry.Host+"/team/evidence", "--yes")...).exits(0)
	term.aicr("evidence", "save", "out/pointer.yaml", "-o", "evidence.tar").exits(0)
	term.write("root.json", terminal{t: t}.read(s.TrustedRoot))
	term.write("config.json", terminal{t: t}.read(s.SigningConfig))
	token := identityToken(t, s, "dev@example.com")
	s.Stop()
	registry.Stop()

	right := expecting(s.Issuer, `dev@example\.com`, "root.json")
	term.verifyEvidence("out/pointer.yaml", right...).exits(4)
	term.verifyEvidence("evidence.tar", right...).exits(0)

	_, digest, _ := strings.Cut(term.pushed("out/pointer.yaml"), "@")
	term.run("oras", "discover", "--oci-layout", "evidence.tar@"+digest).exits(0).says("sigstore.bundle")
	repository := newRepository(t)
	term.aicr("evidence", "publish", "evidence.tar", "--push", repository, "-o", "copy.yaml").exits(0)
	assert.Equal(t, repository+"@"+digest, term.pushed("copy.yaml"))
	term.verifyEvidence("copy.yaml", right...).exits(0)

	// With Sigstore gone, a run keeps its bundle and says how to finish.
	failed := term.attest("later", "--push", repository, "--yes", "--signing-config", "config.json", "--identity-token", token).
		exits(4).says("aicr evidence publish later --push " + repository)
	assert.NotContains(t, failed.stderr, token)
	term.aicr("evidence", "publish", "later", "--push", repository, "--key", "cosign.key").exits(0)
	term.verifyEvidence("later/pointer.yaml", "--key", "cosign.pub").exits(0)
}
