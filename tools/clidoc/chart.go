package main

import (
	"io"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/cli"
)

// chartRules is the Helm chart's role.
func chartRules() (string, error) {
	var out strings.Builder
	cmd := cli.Command()
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	cmd.SetArgs([]string{"rbac", "--read-only", "--workloads=false"})
	err := cmd.Execute()
	return "# \"make docs\" writes this with \"aicr rbac --read-only --workloads=false\".\n" + out.String(), err
}
