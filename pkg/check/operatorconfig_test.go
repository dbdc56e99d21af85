package check

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

func TestOperatorConfig(t *testing.T) {
	const check = "operator-config"
	with := func(values string, fields map[string]string) func(*recorded) {
		return func(c *recorded) {
			operator := c.r.Component(gpuOperator)
			operator.Values = nil
			require.NoError(c.t, yamldoc.Unmarshal("values", []byte(values), &operator.Values))
			maps.Copy(c.policy(), fields)
		}
	}
	const env = "toolkit: {env: [{name: A, value: b}]}"
	one := map[string]string{"spec.toolkit.env.0.name": "A", "spec.toolkit.env.0.value": "b"}
	two := map[string]string{"spec.toolkit.env.1.name": "TOKEN", "spec.toolkit.env.1.value": "hushcorp"}
	maps.Copy(two, one)
	judgeEach(t, []damage{
		{"healthy", func(*recorded) {}, check, Passed, "values not compared: cert-manager, "},
		{
			"gdrcopy off", func(c *recorded) { c.policy()["spec.gdrcopy.enabled"] = "false" },
			check, Failed, "gdrcopy.enabled is false in the ClusterPolicy, and true in the recipe",
		},
		{"a switch unset may be on", func(c *recorded) { delete(c.policy(), "spec.driver.enabled") }, check, Failed, "driver.enabled is unset"},
		{"a false that the chart omits", with("driver: {hostNetwork: false}", nil), check, Passed, "1 value"},
		{"a value that never arrived", with("driver: {secretEnv: proxy}", nil), check, Failed, "driver.secretEnv is unset"},
		{
			"a private value", with("toolkit: {installDir: /opt/a}", map[string]string{"spec.toolkit.installDir": "/hushcorp"}),
			check, Failed, "toolkit.installDir is /hushcorp",
		},
		{
			"a key that the chart renames",
			with("driver: {nvidiaDriverCRD: {enabled: true}}", map[string]string{"spec.driver.useNvidiaDriverCRD": "true"}), check, Passed, "1 value",
		},
		{"a list", with(env, one), check, Passed, "2 values"},
		{"a longer list", with(env, two), check, Failed, "toolkit.env has more than the recipe's 1 item"},
		{
			"nothing that the policy holds", with("{operator: {repository: r.io}, devicePlugin: {config: {create: true}}}", nil),
			check, NotApplicable, "gpu-operator's devicePlugin.config and operator.repository",
		},
		{"no policy", func(c *recorded) {
			list := c.s.Lists["clusterpolicies.nvidia.com"]
			list.Objects = slices.Delete(list.Objects, 0, 1)
			c.s.Lists["clusterpolicies.nvidia.com"] = list
		}, check, Failed, "clusterpolicies.nvidia.com/* is missing"},
		{"forbidden", func(c *recorded) { c.forbid("clusterpolicies.nvidia.com") }, check, Error, "forbidden"},
	})
}
