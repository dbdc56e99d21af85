package probe

import (
	"io/fs"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/fabric"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
	"github.com/aicr-toolkit/aicr/recipes"
)

func ownTemplate(t *testing.T, name string) *Template {
	template, err := LoadTemplate(recipes.FS(), &recipe.Recipe{}, AllReduceCheck, "../../../../recipes/"+templateDir+name+".yaml")
	require.NoError(t, err)
	return template
}

// inManifest returns what a pattern's group matches in a file of the catalog's components.
func inManifest(t *testing.T, file, pattern string) string {
	data, err := fs.ReadFile(recipes.FS(), "components/"+file)
	require.NoError(t, err)
	found := regexp.MustCompile(pattern).FindSubmatch(data)
	require.NotNil(t, found)
	return string(found[1])
}

func TestEveryJobWithAFabricMayPinMemory(t *testing.T) {
	for _, name := range fabric.Templates() {
		if name == fabric.Plain {
			continue
		}
		template := ownTemplate(t, name)
		c := template.Pod.Spec.Containers[0].SecurityContext
		require.NotNil(t, c, name)
		assert.True(t, c.Privileged != nil && *c.Privileged || slices.Contains(c.Capabilities.Add, "IPC_LOCK"), name)
		assert.Equal(t, "privileged", template.PodSecurity, name)
	}
}

// The pairs are from gpudirect-tcpxo/README.md in GoogleCloudPlatform/container-engine-accelerators.
func TestTheTCPXODaemonIsThePairOfTheInstalledPlugin(t *testing.T) {
	daemonOf := map[string]string{"v1.0.14": "v1.0.20", "v1.0.15": "v1.0.21"}
	plugin := inManifest(t, "gke-nccl-tcpxo/manifests/installer.yaml", `image: (\S+nccl-plugin\S+)`)
	spec := ownTemplate(t, "tcpxo").Pod.Spec
	assert.Equal(t, plugin, spec.Containers[0].Image)
	assert.Equal(t, daemonOf[imageref.Parse(plugin).Tag], imageref.Parse(spec.InitContainers[0].Image).Tag)
}

func TestTheInfiniBandJobTakesAShareOfWhatTheCatalogInstalls(t *testing.T) {
	device := "rdma/" + inManifest(t, "network-operator/manifests/nic-cluster-policy.yaml", `"resourceName": "(\w+)"`)
	withRDMA := func(_ *snapshot.NodeGroup, n *snapshot.Node) { n.Allocatable[device] = 63 }
	template, tr := ownTemplate(t, "infiniband"), &trial{run: &run{Options: Options{Live: clusterOf(withRDMA, withRDMA)}}}
	nodes, err := tr.jobNodes(template)
	require.NoError(t, err)
	assert.Equal(t, corev1.ResourceList{gpuResource: quantity(8), corev1.ResourceName(device): quantity(1)},
		tr.jobPod(template, nodes, 0, nil).Spec.Containers[0].Resources.Limits)

	tr.Live = clusterOf(withRDMA, nil)
	_, err = tr.jobNodes(template)
	assert.Equal(t, snapshot.ObstacleAbsent, obstacleOf(err))
	assert.ErrorContains(t, err, "node 1 offers no "+device)
}
