//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

func TestInstallFromReleaseArchive(t *testing.T) {
	term, again := newTerminal(t), newTerminal(t)
	for _, dir := range []string{term.dir, again.dir} {
		inCheckout(t, nil, "go", "run", "./tools/dist", "-version=v1.2.3", "-platforms="+runtime.GOOS+"/"+runtime.GOARCH, "-o", dir)
	}
	assert.Equal(t, term.read("checksums.txt"), again.read("checksums.txt"), "a second build gives the same bytes")

	stem := "aicr_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	checked := term.run("/bin/sh", "-c", "sha256sum --check checksums.txt && tar -xzf "+stem+".tar.gz").exits(0)
	assert.Contains(t, checked.stdout, stem+".tar.gz: OK")
	assert.Contains(t, term.read("LICENSE"), "Apache License")
	assert.Contains(t, term.run("syft", "convert", stem+".cdx.json", "-o", "purls").exits(0).stdout, "pkg:golang/github.com/sigstore/sigstore-go@")
	term.run("/bin/sh", "-c", "tar -xzf aicr-kms_v1.2.3_*.tar.gz && ./aicr-kms link && ./aicr-kms version").exits(0).says("aicr-kms v1.2.3")
	assert.FileExists(t, term.path("sigstore-kms-hashivault"))
	runsTheMainJob(t, term.path("aicr"), "v1.2.3")
}

func inCheckout(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	root, err := testbed.ModuleRoot()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = root, append(os.Environ(), env...)
	out, err := testbed.Output(cmd)
	require.NoError(t, err)
	return out
}

// runsTheMainJob uses an empty folder, and no program but aicr.
func runsTheMainJob(t *testing.T, aicr, version string) {
	t.Helper()
	term := newTerminal(t, "PATH=").on(sharedCluster(t))
	assert.Contains(t, term.run(aicr, "version").exits(0).stdout, version)
	term.run(aicr, "keygen").exits(0)
	term.run(aicr, "snapshot", "-o", "snapshot.yaml").exits(0)
	term.run(aicr, "validate", "-r", mainRecipe, "-s", "snapshot.yaml", "--read-only",
		"--emit-attestation", "./out", "--push", newRepository(t), "--key", "cosign.key").exits(0)
	term.run(aicr, "evidence", "verify", "out/pointer.yaml", "--key", "cosign.pub", "--optional", "probes", "--allow-simulated").exits(0)
}
