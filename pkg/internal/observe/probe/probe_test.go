package probe

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/check"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/recipes"
)

func TestTheProbesAreThoseThatChecksName(t *testing.T) {
	named := map[string]bool{}
	for _, d := range check.Definitions() {
		if d.Probe != nil {
			named[d.Probe.Name] = true
		}
	}
	assert.Equal(t, slices.Sorted(maps.Keys(named)), slices.Sorted(maps.Keys(probes())))
}

// clusterOf has a GPU node for each change, named by its index.
func clusterOf(changes ...func(*snapshot.NodeGroup, *snapshot.Node)) *snapshot.Snapshot {
	s := &snapshot.Snapshot{Lists: map[string]snapshot.List{snapshot.ListNodes: {State: snapshot.Listed}}}
	for i, change := range changes {
		g := snapshot.NodeGroup{Count: 1, NodeFacts: snapshot.NodeFacts{GPU: true}}
		n := snapshot.Node{Name: fmt.Sprint(i), Allocatable: snapshot.Resources{gpuResource: 8}, Labels: map[string]string{}}
		if change != nil {
			change(&g, &n)
		}
		g.Members = []snapshot.Node{n}
		s.Nodes = append(s.Nodes, g)
	}
	return s
}

func TestCoverageCountsEachNodeOnce(t *testing.T) {
	type (
		g = *snapshot.NodeGroup
		n = *snapshot.Node
	)
	tainted := func(key, effect string) func(g, n) {
		return func(_ g, n n) { n.Taints = []snapshot.Taint{{Key: key, Value: "ml", Effect: effect}} }
	}
	toleration, err := ParseToleration("team=ml:NoSchedule")
	require.NoError(t, err)
	tr := &trial{selection: recipe.NodeSelection{ExcludeNodes: []string{"0"}, MaxNodes: 3}, run: &run{Options: Options{
		Tolerations: []corev1.Toleration{toleration},
		Live: clusterOf(nil,
			tainted(gpuResource, "NoSchedule"), tainted("team", "NoSchedule"), tainted("other", "PreferNoSchedule"), nil,
			tainted("team", "NoExecute"),
			func(g g, _ n) { g.Cordoned = true },
			func(g g, _ n) { g.NotReady, g.Cordoned = true, true },
			func(_ g, n n) { n.Used = snapshot.Resources{"nvidia.com/mig-1g.5gb": 1} },
			func(_ g, n n) { n.Allocatable = nil }),
	}}}
	nodes, coverage, err := tr.nodes(allocatable)
	require.NoError(t, err)
	nodes = tr.cover(nodes, coverage)
	assert.Equal(t, []string{"1", "2", "3"}, []string{nodes[0].Name, nodes[1].Name, nodes[2].Name})
	assert.Equal(t, &snapshot.Coverage{Used: 3, Unselected: 2, Tainted: 1, Cordoned: 1, NotReady: 1, Busy: 1, NoGPU: 1}, tr.attempt.Coverage)
}

func TestASelectorWithNoValueStillNeedsItsLabel(t *testing.T) {
	const role = "node-role.kubernetes.io/gpu"
	tr := &trial{selection: recipe.NodeSelection{Selector: map[string]string{role: ""}}, run: &run{Options: Options{
		Live: clusterOf(nil,
			func(_ *snapshot.NodeGroup, n *snapshot.Node) { n.Labels[role] = "" },
			func(g *snapshot.NodeGroup, _ *snapshot.Node) { g.Labels = map[string]string{role: ""} }),
	}}}
	_, coverage, err := tr.nodes(schedulable)
	require.NoError(t, err)
	assert.Equal(t, &snapshot.Coverage{Used: 2, Unselected: 1}, coverage)
}

func TestPlacementTakesTheTwoLargestCliques(t *testing.T) {
	var changes []func(*snapshot.NodeGroup, *snapshot.Node)
	for clique := range strings.SplitSeq("a,b,b,c,c,c,c,", ",") {
		changes = append(changes, func(_ *snapshot.NodeGroup, n *snapshot.Node) { n.Labels[snapshot.LabelClique] = clique })
	}
	for limit, want := range map[int][]int{0: {4, 2}, 5: {4, 1}, 3: {2, 1}, 1: {1}} {
		_, sizes, err := (&trial{run: &run{Options: Options{Live: clusterOf(changes...), MaxNodes: limit}}}).cliques()
		require.NoError(t, err)
		assert.Equal(t, want, sizes, limit)
	}
}

const smiWithMIG = "NVIDIA H200, 550.107.02\r\nNVIDIA H200, 550.107.02\nWARNING: infoROM is corrupted at gpu 0000:01:00.0, 1.0\n" +
	"GPU 0: NVIDIA H200 (UUID: GPU-1)\n  MIG 1g.18gb     Device  0: (UUID: MIG-1)\nGPU 1: NVIDIA H200 (UUID: GPU-2)\n"

func TestParseSMI(t *testing.T) {
	g, ok := parseSMI(smiWithMIG)
	assert.True(t, ok)
	assert.Equal(t, snapshot.SMIGroup{Models: []string{"NVIDIA H200"}, Driver: "550.107.02", GPUs: 2, MIGSlices: 1}, g)
	for _, log := range []string{"", "No devices were found\n", "Failed to initialize NVML: Driver/library version mismatch\n"} {
		_, ok := parseSMI(log)
		assert.False(t, ok, log)
	}
}

func TestAlikeNodesAreOneGroup(t *testing.T) {
	var perNode []snapshot.SMIGroup
	for i := range 5001 {
		g, _ := parseSMI(smiWithMIG)
		if i%2500 == 1 {
			g = snapshot.SMIGroup{Obstacle: snapshot.ObstaclePodFailed, Detail: fmt.Sprint("on ", i)}
		}
		g.Count, g.Nodes = 1, []string{fmt.Sprint(i)}
		perNode = append(perNode, g)
	}
	groups := groupSMI(perNode)
	require.Len(t, groups, 2)
	assert.Equal(t, []any{4999, []string{"0", "2", "3"}}, []any{groups[0].Count, groups[0].Nodes})
	assert.Equal(t, snapshot.SMIGroup{Count: 2, Nodes: []string{"1", "2501"}, Obstacle: snapshot.ObstaclePodFailed, Detail: "on 1"}, groups[1])
}

func TestOnlyTheOperatorsOwnWebhookCounts(t *testing.T) {
	for message, want := range map[string]snapshot.Reaction{
		`admission webhook "validator.trainjob.trainer.kubeflow.org" denied the request`:            snapshot.ReactionRejected,
		`Internal error occurred: failed calling webhook "validator.trainjob.trainer.kubeflow.org"`: snapshot.ReactionWebhookDown,
		`admission webhook "validate.kyverno.svc-fail" denied the request: trainjob`:                "",
		`trainjobs.trainer.kubeflow.org is forbidden`:                                               "",
	} {
		got, err := reactionTo(errors.New(message), kind{name: "TrainJob"})
		assert.Equal(t, want, got, message)
		assert.Equal(t, want == "", err != nil, message)
	}
}

func TestEveryNCCLCheckOfTheCatalogHasItsJob(t *testing.T) {
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	used := map[string]bool{}
	for _, leaf := range catalog.Leaves() {
		r, err := catalog.Recipe(leaf.Name)
		require.NoError(t, err)
		for _, check := range []string{AllReduceCheck, AllReduceCheck + "-net", AllReduceCheck + "-nvls"} {
			if slices.Contains(probing.PhaseOf(r, check).Checks, check) {
				template, err := LoadTemplate(fstest.MapFS{}, r, check, "")
				require.NoError(t, err, leaf.Name)
				assert.Equal(t, usualTemplate(r, check), template.name, leaf.Name)
				used[template.name] = true
			}
		}
	}
	assert.Equal(t, map[string]bool{"efa": true, "tcpxo": true, "gib": true, "infiniband": true, "nvls": true}, used)
}

func TestATemplateAsPeopleSaveIt(t *testing.T) {
	want, err := LoadTemplate(recipes.FS(), &recipe.Recipe{}, AllReduceCheck, "")
	require.NoError(t, err)
	data, err := readCatalog(recipes.FS(), templateDir+"plain.yaml")
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "job.yaml")
	require.NoError(t, os.WriteFile(file, []byte("\ufeff---\r\n"+strings.ReplaceAll(string(data), "\n", "\r\n")), 0o600))
	got, err := LoadTemplate(recipes.FS(), &recipe.Recipe{}, AllReduceCheck, file)
	require.NoError(t, err)
	assert.Equal(t, want.Pod, got.Pod)
}
