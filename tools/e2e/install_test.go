//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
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

func TestInstallWithGoInstall(t *testing.T) {
	const module = "github.com/aicr-toolkit/aicr"
	repository, gopath := t.TempDir(), t.TempDir()
	inCheckout(t, []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=.", "GIT_CONFIG_GLOBAL=" + os.DevNull}, "sh", "-c",
		"git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm release && git tag v1.2.3")

	// The module comes from that repository and its dependencies from this
	// machine's module cache, which the made-up version stays out of.
	inCheckout(t, nil, "go", "mod", "graph")
	downloads := filepath.Join(inCheckout(t, nil, "go", "env", "GOMODCACHE"), "cache", "download")
	inCheckout(t, []string{
		"GOBIN=" + gopath, "GOMODCACHE=" + filepath.Join(gopath, "mod"), "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0",
		"GOPROXY=file://" + downloads, "GONOPROXY=" + module, "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", module+"/cmd/aicr@v1.2.3")
	runsTheMainJob(t, filepath.Join(gopath, "aicr"), "v1.2.3")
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
