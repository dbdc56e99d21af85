package scheduling

import (
	"slices"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// RayOperator names KubeRay's component in a recipe, and its Deployment in a cluster.
const RayOperator = "kuberay-operator"

// RayFloor names the phase constraint on the version of Ray that a workload runs.
const RayFloor = "ray-version"

const rayConfig = "data.config.yaml."

// RayOperatorConfig is the list that holds the configuration of a KubeRay operator in a namespace.
func RayOperatorConfig(namespace string) snapshot.Need {
	return snapshot.Need{Type: "configmaps", Namespace: namespace, Fields: []string{
		rayConfig + "apiVersion", rayConfig + "batchScheduler", rayConfig + "enableBatchScheduler",
	}, Local: []string{rayConfig + "watchNamespace"}}
}

// RayScheduler returns the batch scheduler that a KubeRay operator is set to,
// or "" for none. It is not known if the operator's configuration was not seen.
func RayScheduler(s *snapshot.Snapshot, operator snapshot.Workload) (name string, known bool) {
	if _, fromFile := operator.Flags["config"]; !fromFile {
		legacy, set := operator.Flags["enable-batch-scheduler"]
		return batchScheduler(operator.Flags["batch-scheduler"], set && legacy != "false"), true
	}
	file := rayConfigFile(s, operator)
	return batchScheduler(file[rayConfig+"batchScheduler"], file[rayConfig+"enableBatchScheduler"] == "true"), file != nil
}

// RayNamespaces returns the namespaces that a KubeRay operator watches, with commas, or "" for all.
func RayNamespaces(s *snapshot.Snapshot, operator snapshot.Workload) string {
	if _, fromFile := operator.Flags["config"]; !fromFile {
		return operator.Flags["watch-namespace"]
	}
	return rayConfigFile(s, operator)[rayConfig+"watchNamespace"]
}

// rayConfigFile is nil if it was not seen. With a file, the operator ignores its other flags.
func rayConfigFile(s *snapshot.Snapshot, operator snapshot.Workload) map[string]string {
	for _, o := range s.List(RayOperatorConfig(operator.Namespace)).Objects {
		if slices.Contains(operator.ConfigMaps, o.Name) && o.Fields[rayConfig+"apiVersion"] != "" {
			return o.Fields
		}
	}
	return nil
}

// RecipeRayScheduler returns the batch scheduler that the values of KubeRay's chart set, or "".
func RecipeRayScheduler(c *recipe.Component) string {
	values, _ := c.Values["batchScheduler"].(map[string]any)
	name, _ := values["name"].(string)
	return batchScheduler(name, values["enabled"] == true)
}

// batchScheduler knows that the older switch means Volcano.
func batchScheduler(name string, legacy bool) string {
	if name == "" && legacy {
		return "volcano"
	}
	return name
}
