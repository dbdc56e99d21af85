//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// goInstalling is the environment in which "go install" takes this checkout as the release
// v1.2.3. Its dependencies come from this machine's module cache, which that version stays out of.
func goInstalling(t *testing.T) []string {
	const module = "github.com/aicr-toolkit/aicr"
	repository, gopath := t.TempDir(), t.TempDir()
	inCheckout(t, []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=.", "GIT_CONFIG_GLOBAL=" + os.DevNull}, "sh", "-c",
		"git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm release && git tag v1.2.3")
	inCheckout(t, nil, "go", "mod", "graph")
	goEnv := func(name string) string { return inCheckout(t, nil, "go", "env", name) }
	return []string{
		"PATH=" + strings.Join([]string{gopath, filepath.Join(goEnv("GOROOT"), "bin"), os.Getenv("PATH")}, ":"),
		"GOBIN=" + gopath, "GOMODCACHE=" + filepath.Join(gopath, "mod"), "GOCACHE=" + goEnv("GOCACHE"), "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0",
		"GOPROXY=file://" + filepath.Join(goEnv("GOMODCACHE"), "cache", "download"), "GONOPROXY=" + module, "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}
}

// TestTheTutorial runs each command of the page, and wants each line that the page shows
// below it. A command that ends in "# exits N" must; any other must succeed.
func TestTheTutorial(t *testing.T) {
	term := newTerminal(t, append(goInstalling(t), "REPO="+newRepository(t))...).on(own(t, bareMetal))
	varies := regexp.MustCompile(`[0-9a-f]{12,}|\d{4}-\d\d-\d\dT\S+`)
	plain := func(text string) string { return strings.Join(strings.Fields(varies.ReplaceAllString(text, "*")), " ") }

	page := terminal{t: t}.read("../../docs/tutorial.md")
	blocks := regexp.MustCompile("(?s)```console(.*?)```").FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		for _, step := range strings.Split(block[1], "\n$ ")[1:] {
			command, shown, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
			_, number, _ := strings.Cut(command, "# exits ")
			code, _ := strconv.Atoi(number)
			printed := plain(term.run("/bin/sh", "-c", "exec 2>&1; "+command).exits(code).stdout)
			for line := range strings.Lines(strings.ReplaceAll(shown, "...", "")) {
				_, rest, found := strings.Cut(printed, plain(line))
				require.True(t, found, "%s\nlacks: %s\nin: %s", command, line, printed)
				printed = rest
			}
		}
	}
	term.run("/bin/sh", "-c", "aicr version").exits(0).says("v1.2.3")
}
