package cli_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheMaintainersToolLinksHelmAndSyft(t *testing.T) {
	imports := func(program string) string {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../cmd/"+program).Output()
		require.NoError(t, err)
		return string(out)
	}
	product, tool := imports("aicr"), imports("aicr-bom")
	// Argo CD's parameters are in the syntax of --set, whose parser brings nothing else of Helm's.
	product = strings.Replace(product, "helm.sh/helm/v4/pkg/strvals\n", "", 1)
	for _, heavy := range []string{"helm.sh/", "github.com/anchore/", "github.com/openvex/"} {
		assert.NotContains(t, product, heavy)
		assert.Contains(t, tool, heavy)
	}
}
