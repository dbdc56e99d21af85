//go:build e2e

package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/recipes"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

func (term terminal) bash(script string) result {
	term.t.Helper()
	bash, err := exec.LookPath("bash")
	require.NoError(term.t, err)
	return term.with("GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.com").run(bash, "-eo", "pipefail", "-c", script)
}

func TestGateOnEvidenceFromACluster(t *testing.T) {
	registry, err := testbed.StartRegistry()
	require.NoError(t, err)
	term := newTerminal(t).on(sharedCluster(t)).withKeys()
	func() {
		defer registry.Stop()
		require.NoError(t, os.CopyFS(term.path("recipes"), recipes.FS()))
		term.write("evidence/policy.yaml", "registries: ['"+registry.Host+"']\noptional: [probes]\nallowSimulated: true\n"+
			"keys:\n- publicKey: |\n    "+strings.ReplaceAll(term.read("cosign.pub"), "\n", "\n    "))
		term.bash("git init -qb main; git add -A; git commit -qm catalog").exits(0)
		term.aicr("validate", "-r", "recipes/overlays/"+mainRecipe+".yaml", "--read-only", "--emit-attestation",
			"--push", registry.Host+"/me/evidence", "--key", "cosign.key", "--pointer-dir", "evidence").exits(0)
		fresh := term.aicr("evidence", "gate", "--base", "main", "--strict").exits(0).stdout
		assert.Regexp(t, `\| present \| passed \| matches \|.*live cluster, read-only, with simulated nodes.*driver \d+\.\d+.*Kubernetes 1\.`, fresh)

		term.bash("git add -A; git commit -qm evidence; echo 'changed: true' >>recipes/components/gpu-operator/values-oke.yaml").exits(0)
		stale := term.aicr("evidence", "gate", "--base", "main").exits(0).stdout
		assert.Contains(t, stale, "| present | passed | stale |")
		assert.Contains(t, stale, "gpu-operator values changed: added true")
	}()

	assert.Contains(t, term.aicr("evidence", "gate", "--base", "main").exits(0).stdout, "| present | unavailable |")
	term.aicr("evidence", "gate", "--base", "main", "--strict").exits(1)
}

// standInGH answers with the file pulls.json, keeps a pull request's one comment in a file, and logs each write.
const standInGH = `#!/bin/bash
case "$*" in
*/pulls*head=someone:change*) jq -r "${@: -1}" ../pulls.json ;;
*--paginate*) if [ -e comment ]; then echo 7; fi ;;
*) echo "$4 $5" >>writes; cp "${7#body=@}" comment ;;
esac
`

type actionStep struct {
	ID, If, Run string
	Env         map[string]string
}

// runAction runs the action's own scripts, after those that build aicr, on an event's values.
func runAction(t *testing.T, term terminal, values map[string]string) {
	t.Helper()
	data, err := os.ReadFile("../../.github/actions/evidence-gate/action.yml")
	require.NoError(t, err)
	var action struct{ Runs struct{ Steps []actionStep } }
	require.NoError(t, yaml.Unmarshal(data, &action))

	values["inputs.pointer-dir"], values["inputs.strict"] = "evidence", "false"
	evaluate := func(expression string) string {
		first, second, _ := strings.Cut(strings.Trim(expression, "${} "), " || ")
		return cmp.Or(values[first], values[second])
	}
	runner := term.with("PATH="+term.path("bin")+":"+os.Getenv("PATH"), "RUNNER_TEMP="+term.path("bin"), "GITHUB_REPOSITORY=owner/name",
		"GITHUB_SERVER_URL=https://github.example", "GITHUB_STEP_SUMMARY="+term.path("summary"), "GITHUB_OUTPUT="+term.path("output"))
	for _, step := range action.Runs.Steps[2:6] { // find, fetch, gate, comment
		require.NotContains(t, step.Run, "${{", "an expression in a script could make code of the change's text")
		if strings.HasPrefix(step.If, "steps.pull.outputs.number != ''") && values["steps.pull.outputs.number"] == "" {
			continue
		}
		shell := runner
		for name, value := range step.Env {
			shell = shell.with(name + "=" + regexp.MustCompile(`\$\{\{ .* \}\}`).ReplaceAllStringFunc(value, evaluate))
		}
		term.write("output", "")
		shell.bash("cd clone\n" + step.Run).exits(0)
		for line := range strings.Lines(term.read("output")) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			values["steps."+step.ID+".outputs."+name] = value
		}
	}
}

// The action runs in a shallow clone, as actions/checkout leaves one.
func TestGateAction(t *testing.T) {
	term := newTerminal(t)
	require.NoError(t, os.CopyFS(term.path("origin/recipes"), recipes.FS()))
	term.write("bin/gh", standInGH)
	term.bash(`chmod +x bin/gh; ln -s "` + programPath(t, "aicr") + `" bin/aicr; cd origin
		git init -qb main; git add -A; git commit -qm catalog; git checkout -qb change
		echo 'changed: true' >>recipes/components/kuberay-operator/values.yaml; git commit -qam change
		git checkout -q main; git commit -qm later --allow-empty; git clone -q --depth 1 "file://$PWD" ../clone`).exits(0)

	commit := func(ref string) string {
		return strings.TrimSpace(term.bash("git -C origin rev-parse " + ref).exits(0).stdout)
	}
	runSteps := func(head string) {
		runAction(t, term, map[string]string{
			"github.event.pull_request.base.ref": "main", "github.event.pull_request.number": "5",
			"github.event.pull_request.head.sha": commit(head),
		})
	}

	runSteps("main")
	assert.NoFileExists(t, term.path("clone/comment"), "a change with nothing to report gets no comment")
	runSteps("change")
	assert.Contains(t, term.read("summary"), "Affected leaf overlays: 3")
	assert.Regexp(t, `^<!-- aicr-evidence-gate -->\n## Recipe evidence check\n\nAffected leaf overlays: 3`, term.read("clone/comment"))
	assert.NotContains(t, term.read("clone/recipes/components/kuberay-operator/values.yaml"), "changed", "the head is not checked out")
	runSteps("main")
	assert.Contains(t, term.read("clone/comment"), "Affected leaf overlays: 0")
	assert.Equal(t, "POST repos/owner/name/issues/5/comments\nPATCH repos/owner/name/issues/comments/7\n", term.read("clone/writes"))

	t.Run("a fork, on workflow_run", func(t *testing.T) {
		_, err := exec.LookPath("jq")
		if err != nil {
			t.Skip("jq is not installed")
		}
		term.bash("rm clone/comment clone/writes").exits(0)
		term.write("pulls.json", `[{"number": 9, "base": {"ref": "main"}, "head": {"sha": "`+commit("change")+`"}}]`)
		afterRun := func(head string) {
			runAction(t, term, map[string]string{
				"github.event.workflow_run.head_sha": commit(head), "github.event.workflow_run.head_branch": "change",
				"github.event.workflow_run.head_repository.owner.login": "someone",
			})
		}
		afterRun("change")
		assert.Contains(t, term.read("clone/comment"), "Affected leaf overlays: 3")
		afterRun("change~1")
		assert.Equal(t, "POST repos/owner/name/issues/9/comments\n", term.read("clone/writes"), "a run for an earlier push writes nothing")
	})
}
