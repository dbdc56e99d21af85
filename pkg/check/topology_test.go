package check

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/bom"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

var embeddedCatalog = sync.OnceValues(recipe.Embedded)

// runs has the recording judged by another leaf. Its other checks may then fail.
func (c *recorded) runs(leaf string) {
	catalog, err := embeddedCatalog()
	require.NoError(c.t, err)
	c.r, err = catalog.Recipe(leaf)
	require.NoError(c.t, err)
	require.NoError(c.t, bom.Attach(c.r, catalog))
}

func (c *recorded) list(need snapshot.Need, objects ...snapshot.Object) {
	c.s.Lists[need.Key()] = snapshot.List{State: snapshot.Listed, Kept: need.Paths(), Objects: objects}
}

func (c *recorded) fields(need snapshot.Need) map[string]string {
	return c.s.Lists[need.Key()].Objects[0].Fields
}

func objectOf(name string, fields ...string) snapshot.Object {
	o := snapshot.Object{Name: name, Fields: map[string]string{}}
	for pair := range slices.Chunk(fields, 2) {
		o.Fields[pair[0]] = pair[1]
	}
	return o
}

// onNVLink puts the four GPU nodes in cliques of three and one, with a Topology and its binding.
func onNVLink(then func(*recorded)) func(*recorded) {
	return func(c *recorded) {
		c.runs("gb200-oke-ubuntu-training-grove")
		for i, n := range c.s.Nodes[0].Members {
			n.Labels[snapshot.LabelClique] = fmt.Sprint("hushcorp-fabric.", i/3)
		}
		c.list(kaiTopologyNeed(), objectOf("hushcorp", "spec.levels.0.nodeLabel", snapshot.LabelClique, "spec.levels.1.nodeLabel", hostLevel))
		c.list(groveBindingNeed(), objectOf("hushcorp-binding",
			"metadata.generation", "2", "status.observedGeneration", "2",
			"spec.levels.0.key", snapshot.LabelClique, "spec.levels.1.key", hostLevel,
			"spec.schedulerTopologyBindings.0.schedulerName", kaiComponent, "spec.schedulerTopologyBindings.0.topologyReference", "hushcorp",
			syncStatuses+".0.schedulerName", kaiComponent, syncStatuses+".0.inSync", "true"))
		then(c)
	}
}

func TestMNNVLTopology(t *testing.T) {
	const check = "mnnvl-topology"
	set := func(need snapshot.Need, path, value string) func(*recorded) {
		return onNVLink(func(c *recorded) { c.fields(need)[path] = value })
	}
	judgeEach(t, []damage{
		{"healthy", onNVLink(func(*recorded) {}), check, Passed, "1 clique of 3 nodes, 1 clique of 1 node"},
		{"a node off the fabric", onNVLink(func(c *recorded) { delete(c.s.Nodes[0].Members[0].Labels, snapshot.LabelClique) }), check, Failed, "1 of 4 GPU nodes lack"},
		{"no node's labels", onNVLink(func(c *recorded) { c.s.Nodes[0].Members = nil }), check, Error, "nodes' own labels"},
		{"no Topology", onNVLink(func(c *recorded) { c.list(kaiTopologyNeed()) }), check, Failed, "no KAI Topology"},
		{"forbidden", onNVLink(func(c *recorded) { c.forbid(kaiTopologyNeed().Key()) }), check, Error, "forbidden"},
		{"a level on no node", set(kaiTopologyNeed(), "spec.levels.1.nodeLabel", "hushcorp.example/row"), check, Failed, "4 of 4 GPU nodes lack"},
		{"a level twice", set(kaiTopologyNeed(), "spec.levels.1.nodeLabel", snapshot.LabelClique), check, Failed, "twice"},
		{"a level below the host", set(kaiTopologyNeed(), "spec.levels.2.nodeLabel", "kubernetes.io/os"), check, Failed, "must be the last"},
		{"an own level that is there", onNVLink(func(c *recorded) {
			c.fields(kaiTopologyNeed())["spec.levels.1.nodeLabel"] = "hushcorp.example/pool"
			c.fields(groveBindingNeed())["spec.levels.1.key"] = "hushcorp.example/pool"
		}), check, Passed, "in sync"},
		{"another team's Topology", onNVLink(func(c *recorded) {
			c.list(kaiTopologyNeed(), objectOf("a", "spec.levels.0.nodeLabel", snapshot.LabelClique), c.s.Lists[kaiTopologyNeed().Key()].Objects[0])
		}), check, Passed, "Topology hushcorp"},
		{"bound to another", set(groveBindingNeed(), "spec.schedulerTopologyBindings.0.topologyReference", "other"), check, Failed, "no ClusterTopologyBinding refers"},
		{"Grove made the Topology", onNVLink(func(c *recorded) {
			delete(c.fields(groveBindingNeed()), "spec.schedulerTopologyBindings.0.schedulerName")
			c.s.Lists[groveBindingNeed().Key()].Objects[0].Name = "hushcorp"
		}), check, Passed, "in sync"},
		{"drifted", set(groveBindingNeed(), syncStatuses+".0.inSync", "false"), check, Failed, "not in sync"},
		{"other levels", set(groveBindingNeed(), "spec.levels.1.key", "x"), check, Failed, "other levels"},
		{"a stale status", set(groveBindingNeed(), "metadata.generation", "3"), check, Failed, "has not acted"},
		{"an old KAI", onNVLink(func(c *recorded) {
			c.workload("kai-scheduler-default").Images = []string{"hushcorp.example/kai-scheduler/kai-scheduler/scheduler:v0.14.1"}
		}), check, Failed, "found 0.14.1"},
		{"no ComputeDomain", onNVLink(func(c *recorded) { delete(c.s.APIs, computeDomainAPI) }), check, Failed, "is not served"},
	})
}

// onRay adds a KubeRay operator that has Volcano by flag, and a shared file system.
func onRay(then func(*recorded)) func(*recorded) {
	return func(c *recorded) {
		c.runs("h100-eks-ubuntu-training-ray")
		ray := c.r.Component(scheduling.RayOperator)
		c.s.Namespaces[ray.Namespace] = "Active"
		for _, crd := range ray.Health.CRDs {
			c.s.APIs[crd] = []string{"v1"}
		}
		c.s.Workloads = append(c.s.Workloads, snapshot.Workload{
			Kind: "Deployment", Namespace: ray.Namespace, Name: "hushcorp-ray", Desired: 1, Ready: 1, Labels: ray.Health.Workloads[0].Labels,
			Images: []string{"quay.io/kuberay/operator:v" + ray.Version}, Flags: map[string]string{"batch-scheduler": "volcano"},
		})
		c.list(storageClassNeed(), objectOf("hushcorp-files", "provisioner", "efs.csi.aws.com"))
		c.list(claimNeed())
		then(c)
	}
}

func TestRayOperator(t *testing.T) {
	const check = "ray-operator"
	flags := func(flags map[string]string) func(*recorded) {
		return onRay(func(c *recorded) { c.workload("hushcorp-ray").Flags = flags })
	}
	config := scheduling.RayOperatorConfig("kuberay-system")
	fromFile := func(mounted, scheduler string) func(*recorded) {
		return onRay(func(c *recorded) {
			w := c.workload("hushcorp-ray")
			w.Flags["config"], w.ConfigMaps = "/etc/hushcorp/config.yaml", []string{mounted}
			o := objectOf("hushcorp-config", config.Fields[0], "config.ray.io/v1alpha1", config.Fields[1], scheduler)
			o.Namespace = config.Namespace
			c.list(config, o)
		})
	}
	onDisks := func(phase string) func(*recorded) {
		return onRay(func(c *recorded) {
			c.fields(storageClassNeed())["provisioner"] = "ebs.csi.aws.com"
			claim := objectOf("hushcorp-data", "spec.accessModes.0", "ReadWriteMany", "status.phase", phase)
			claim.Namespace = "hushcorp-shop"
			c.list(claimNeed(), claim)
		})
	}
	judgeEach(t, []damage{
		{"by flag", onRay(func(*recorded) {}), check, Passed, "scheduler volcano; efs.csi.aws.com offers ReadWriteMany"},
		{"by the older flag", flags(map[string]string{"enable-batch-scheduler": "true"}), check, Passed, "volcano"},
		{"switched off", flags(map[string]string{"enable-batch-scheduler": "false"}), check, Failed, "scheduler none, not volcano"},
		{"another scheduler", flags(map[string]string{"batch-scheduler": "yunikorn"}), check, Failed, "yunikorn, not volcano"},
		{"by ConfigMap", fromFile("hushcorp-config", "volcano"), check, Passed, "volcano"},
		{"the file beats the flag", fromFile("hushcorp-config", ""), check, Failed, "none, not volcano"},
		{"a file from elsewhere", fromFile("hushcorp-other", "volcano"), check, Error, "no ConfigMap"},
		{"ConfigMaps forbidden", func(c *recorded) { fromFile("hushcorp-config", "volcano")(c); c.forbid(config.Key()) }, check, Error, "forbidden"},
		{"not ready", onRay(func(c *recorded) { c.workload("hushcorp-ray").Ready = 0 }), check, Failed, "0 of 1"},
		{"absent", onRay(func(c *recorded) { c.remove("hushcorp-ray") }), check, Failed, "missing"},
		{"too old", onRay(func(c *recorded) { c.workload("hushcorp-ray").Images[0] = "quay.io/kuberay/operator:v1.4.2" }), check, Failed, "found 1.4.2"},
		{"no version", onRay(func(c *recorded) { c.workload("hushcorp-ray").Images[0] = "quay.io/kuberay/operator:nightly" }), check, Error, "tells its version"},
		{"a tenant's claim", onDisks("Bound"), check, Passed, "bound by 1 claim"},
		{"only disks", onDisks("Pending"), check, Failed, "nothing offers ReadWriteMany"},
		{"classes forbidden", onRay(func(c *recorded) { c.forbid(storageClassNeed().Key()) }), check, Error, "forbidden"},
	})
}

func TestStorageThatCannotBeToldIsNotClaimed(t *testing.T) {
	c := loadRecorded(t)
	onRay(func(c *recorded) { c.fields(storageClassNeed())["provisioner"] = "csi.hushcorp.example" })(c)
	result := named(t, c.judge(Selection{ReadOnly: true}), "ray-operator")
	assert.Equal(t, Passed, result.Status)
	assert.NotContains(t, result.Reason, "ReadWriteMany")
	assert.Contains(t, strings.Join(result.Warnings, ""), "cannot tell")
}
