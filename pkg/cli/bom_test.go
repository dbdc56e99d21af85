package cli_test

import (
	"os/exec"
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
	for _, heavy := range []string{"helm.sh/", "github.com/anchore/", "github.com/openvex/"} {
		assert.NotContains(t, product, heavy)
		assert.Contains(t, tool, heavy)
	}
}
