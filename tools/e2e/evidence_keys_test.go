//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/evidence"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// withPlugins returns a terminal whose PATH has aicr-kms's plugins and nothing else.
func (term terminal) withPlugins() terminal {
	term.t.Helper()
	dir := term.t.TempDir()
	term.run("aicr-kms", "link", dir).exits(0)
	return term.with("PATH=" + dir)
}

func TestKeysInVault(t *testing.T) {
	vault := own(t, testbed.StartVault)
	bare := attester(t).with("PATH=", "VAULT_ADDR="+vault.Address, "VAULT_TOKEN="+vault.Token)
	bare.attest("--key", "hashivault://ecdsa-p256").exits(2).says("aicr-kms link")
	term := bare.withPlugins()
	administer := func(args ...string) {
		_, err := vault.Run(args...)
		require.NoError(t, err)
	}
	for _, kind := range []string{"ecdsa-p384", "ed25519", "rsa-2048", "ecdsa-p256"} {
		administer("write", "transit/keys/"+kind, "type="+kind)
		term.attest("--push", newRepository(t), "--key", "hashivault://"+kind).exits(0)
		term.verifyEvidence("out/pointer.yaml", "--key", "hashivault://"+kind).exits(0)
	}

	// cosign has Vault built in, and a verifier needs neither it nor the plugin.
	const key = "hashivault://ecdsa-p256"
	bare.cosignVerify(term.pushed("out/pointer.yaml"), key).exits(0)
	bare.run("cosign", "public-key", "--key", key, "--outfile", "vault.pub").exits(0)
	bare.verifyEvidence("out/pointer.yaml", "--key", "vault.pub").exits(0)
	term.verifyEvidence("out/pointer.yaml", "--key", "openbao://ecdsa-p256").exits(0)
	term.verifyEvidence("out/pointer.yaml", "--key", "hashivault://ed25519").exits(3)

	// The URI means the key's newest version.
	administer("write", "-f", "transit/keys/ecdsa-p256/rotate")
	term.verifyEvidence("out/pointer.yaml", "--key", key).exits(3)
	term.aicr("evidence", "sign", "out/pointer.yaml", "--key", key).exits(0)
	term.verifyEvidence("out/pointer.yaml", "--key", key).exits(0)

	term.attest("--key", "hashivault://absent").exits(2).says("transit/keys/absent")
	term.with("VAULT_ADDR=").attest("--key", key).exits(2).says("VAULT_ADDR")
	refused := term.with("VAULT_TOKEN=hunter2").attest("--key", key).exits(2).says("permission denied")
	assert.NotContains(t, refused.stdout+refused.stderr, "hunter2")
}

func TestLinkingThePlugins(t *testing.T) {
	term := newTerminal(t, "PATH=")
	term.write("bin/sigstore-kms-awskms", "another plugin")
	term.run("aicr-kms", "link", "bin").exits(2).says("is another program, and is left alone")
	assert.Equal(t, "another plugin", term.read("bin/sigstore-kms-awskms"))
	require.NoError(t, os.Remove(term.path("bin/sigstore-kms-awskms")))
	term.run("aicr-kms", "link", "bin").exits(0)
	for _, scheme := range []string{"awskms", "azurekms", "gcpkms", "hashivault", "openbao"} {
		assert.FileExists(t, term.path("bin/sigstore-kms-"+scheme))
	}
	term.run("aicr-kms", "link", "absent").exits(2).says("name a folder")

	// Under a name that it has no provider for, it must not call itself for ever.
	require.NoError(t, os.Symlink(programPath(t, "aicr-kms"), term.path("bin/sigstore-kms-other")))
	term.with("PATH="+term.path("bin")).verifyEvidence(".", "--key", "other://key").exits(2).says(`has no provider "other"`)
}

func TestNoKMSProviderIsLinkedIntoTheMainPrograms(t *testing.T) {
	linked := inCheckout(t, nil, "go", "list", "-deps", "./cmd/...")
	require.Contains(t, linked, "signature/kms/cliplugin")
	for _, provider := range []string{"aws", "azure", "gcp", "hashivault"} {
		assert.NotContains(t, linked, "signature/kms/"+provider)
	}
}

func TestKeysInVariables(t *testing.T) {
	term := attester(t)
	term = term.with("PRIVATE="+term.read("cosign.key"), "PUBLIC="+term.read("cosign.pub"))
	term.attest("--key", "env://PRIVATE").exits(0)
	term.verifyEvidence("out", "--key", "env://PUBLIC").exits(0)
	term.verifyEvidence("out", "--key", "env://PRIVATE").exits(2).says("it is a private key")
	term.attest("--key", "env://ABSENT").exits(2).says("ABSENT is not set")
}

func TestWhatOrasPullsIsNoTampering(t *testing.T) {
	term := attester(t)
	term.attest("--push", newRepository(t), "--key", "cosign.key").exits(0)
	term.run("oras", "pull", "--plain-http", term.pushed("out/pointer.yaml"), "-o", "pulled").exits(0)
	term.verifyEvidence(filepath.Join("pulled", "summary-bundle.tar"), "--key", "cosign.pub").exits(2).says("aicr evidence save")
}

func TestSigningWithRekorV1(t *testing.T) {
	s, term := sharedSigstore(t), attester(t)
	flags := []string{"--signing-config", s.SigningConfigV1, "--trusted-root", s.TrustedRoot, "--yes"}
	term.with("COSIGN_IDENTITY_TOKEN=" + identityToken(t, s, "dev@example.com")).attest(append(flags, "--push", newRepository(t))...).exits(0)
	assert.Contains(t, term.read("out/summary-bundle/attestation.intoto.jsonl"), "inclusionPromise", "which only Rekor v1 gives")
	term.verifyEvidence("out/pointer.yaml", expecting(s.Issuer, `dev@example\.com`, s.TrustedRoot)...).exits(0)
	otherLog := mixedRoot(term, s, own(t, testbed.StartSigstore), "tlogs")
	term.verifyEvidence("out/pointer.yaml", expecting(s.Issuer, `dev@example\.com`, otherLog)...).exits(3).says("failed to verify log")
	for cosign, more := range map[string][]string{"cosign": nil, "cosign2": {"--new-bundle-format"}} {
		args := []string{
			"verify-attestation", "--trusted-root", s.TrustedRoot, "--certificate-identity", "dev@example.com",
			"--certificate-oidc-issuer", s.Issuer, "--insecure-ignore-sct", "--type", evidence.PredicateType, term.pushed("out/pointer.yaml"),
		}
		term.run(cosign, append(args, more...)...).exits(0)
	}

	term.attest(append(flags, "--push", newRepository(t), "--key", "cosign.key")...).exits(0)
	term.verifyEvidence("out/pointer.yaml", "--key", "cosign.pub").exits(0)
	term.run("cosign", "verify-attestation", "--key", "cosign.pub", "--trusted-root", s.TrustedRoot,
		"--type", evidence.PredicateType, term.pushed("out/pointer.yaml")).exits(0)
}

func TestTheDocumentedCommandOfCosign2(t *testing.T) {
	term := attester(t)
	term.attest("--push", newRepository(t), "--key", "cosign.key").exits(0)
	term.run("cosign2", "trusted-root", "create", "--out", "empty-root.json").exits(0)
	term.run("cosign2", "verify-attestation", "--new-bundle-format", "--key", "cosign.pub", "--type", evidence.PredicateType,
		"--insecure-ignore-tlog", "--trusted-root", "empty-root.json", term.pushed("out/pointer.yaml")).exits(0)
}
