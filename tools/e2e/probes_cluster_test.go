//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// A probeCluster is a real control plane with two cliques of two simulated
// nodes, and a stand-in for each thing that would need a GPU or a cloud.
type probeCluster struct {
	*testbed.Cluster
	recipe string
	tunnel tunnel
	// broken makes every stand-in misbehave.
	broken atomic.Bool
	// keepsNodes stops the autoscaler from scaling down.
	keepsNodes atomic.Bool
	// backends maps a run's namespace to the page that its web server would serve.
	backends sync.Map
	// scraping has an exporter with GPUs as its target, and idle one with none.
	scraping, idle *testbed.Prometheus
}

func startProbeCluster(t *testing.T) *probeCluster {
	file, err := filepath.Abs("testdata/every-probe.yaml")
	require.NoError(t, err)
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	catalog, err := recipe.Embedded()
	require.NoError(t, err)
	r, err := catalog.Load(file, data)
	require.NoError(t, err)

	p := &probeCluster{recipe: file, scraping: startPrometheus(t, true), idle: startPrometheus(t, false)}
	plain, secure := httptest.NewServer(p.standIns()), httptest.NewTLSServer(p.standIns())
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	p.tunnel.standIns = plain.Listener.Addr().String()
	p.Cluster = own(t, func() (*testbed.Cluster, error) {
		return testbed.StartCluster(p.tunnel.open(t), "--runtime-config=resource.k8s.io/v1beta1=true")
	})
	require.NoError(t, p.Fill(r, testbed.Layout{Cliques: []int{2, 2}}))
	require.NoError(t, p.scraping.AwaitScrape())
	require.NoError(t, p.idle.AwaitScrape())
	p.registerServices(t)
	p.registerExtensions(t, secure)
	for i := range 4 {
		p.patch(t, "v1/nodes", "", testbed.GPUNode(i),
			`{"status":{"capacity":{"vpc.amazonaws.com/efa":"4"},"allocatable":{"vpc.amazonaws.com/efa":"4"}}}`, "status")
	}
	p.apply(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: cluster-autoscaler-status}}`)
	stop, err := p.Execute(p.play)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, stop()) })
	p.startOperators(t)
	p.startAutoscaler(t)
	return p
}

// resource takes a type as group/version/plural.
func (p *probeCluster) resource(name string) dynamic.NamespaceableResourceInterface {
	version, _ := schema.ParseGroupVersion(path.Dir(name))
	return p.Client.Resource(version.WithResource(path.Base(name)))
}

func (p *probeCluster) patch(t *testing.T, resource, namespace, name, patch string, subresource ...string) {
	_, err := p.resource(resource).Namespace(namespace).Patch(context.Background(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	assert.NoError(t, err)
}

func (p *probeCluster) create(t *testing.T, resource, namespace, manifest string, subresource ...string) {
	var o unstructured.Unstructured
	assert.NoError(t, yaml.Unmarshal([]byte(manifest), &o))
	_, err := p.resource(resource).Namespace(namespace).Create(context.Background(), &o, metav1.CreateOptions{}, subresource...)
	assert.NoError(t, err)
}

// onCreate calls react for each new object that has the labels, until the test ends.
func (p *probeCluster) onCreate(t *testing.T, resource, labels string, react func(*unstructured.Unstructured)) {
	events, err := p.resource(resource).Watch(t.Context(), metav1.ListOptions{LabelSelector: labels})
	require.NoError(t, err)
	var reacting sync.WaitGroup
	t.Cleanup(reacting.Wait)
	reacting.Go(func() {
		for event := range events.ResultChan() {
			if event.Type == watch.Added {
				react(event.Object.(*unstructured.Unstructured))
			}
		}
	})
}

// play gives each probe's pod the output of a GPU node. The name of an image can ask for a fault.
func (p *probeCluster) play(pod *corev1.Pod, c corev1.Container) *testbed.Outcome {
	env := map[string]string{}
	for _, v := range c.Env {
		env[v.Name] = v.Value
	}
	gpus, script := int(c.Resources.Limits.Name("nvidia.com/gpu", "").Value()), strings.Join(c.Command, " ")
	switch path.Base(c.Image) {
	case "hangs":
		return nil
	case "slow":
		time.Sleep(3 * time.Second)
	case "crashes":
		return &testbed.Outcome{ExitCode: 9, Log: "NVIDIA-SMI has failed on " + pod.Spec.NodeName + "\n"}
	case "silent":
		return &testbed.Outcome{Log: pod.Spec.NodeName + ":1:1 [0] NCCL INFO Bootstrap : Using eth0\n"}
	}
	switch {
	case strings.Contains(script, "nvidia-smi"):
		return &testbed.Outcome{Log: smiOutput("NVIDIA-GB200", p.either(testbed.DriverVersion, "570.1.1"), gpus)}
	case strings.Contains(script, "GPU device files"):
		return &testbed.Outcome{Log: "GPU device files: " + p.either(fmt.Sprint(gpus+len(c.Resources.Claims)), "4") + "\n"}
	case env["TOKEN"] != "":
		p.backends.Store(pod.Namespace, env["TOKEN"])
	case env["AICR_ROLE"] == "leader":
		const network = "Channel 00/0 : 3[3] -> 4[0] [send] via NET/"
		hosts, busbw := append(strings.Fields(env["AICR_PEERS"]), pod.Spec.NodeName), 600.0
		if p.broken.Load() {
			busbw = 60
		}
		info := map[string]string{
			"net":  network + p.either("Libfabric/0\n", "Socket/0\n"),
			"nvls": p.either("NVLS comm 0x1 headRank 0\n", network+"Libfabric/0\n"),
		}[env["AICR_TRANSPORT"]]
		return &testbed.Outcome{Log: allReduceOutput("NVIDIA GB200", hosts, gpus, info, busbw)}
	}
	return nil
}

// startOperators plays the DRA driver's controller, the gateway's and KubeRay.
func (p *probeCluster) startOperators(t *testing.T) {
	p.onCreate(t, "resource.nvidia.com/v1beta1/computedomains", "", func(o *unstructured.Unstructured) {
		name, _, _ := unstructured.NestedString(o.Object, "spec", "channel", "resourceClaimTemplate", "name")
		p.create(t, "resource.k8s.io/v1/resourceclaimtemplates", o.GetNamespace(), `{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: `+name+`},
 spec: {spec: {devices: {requests: [{name: channel, exactly: {deviceClassName: compute-domain-default-channel.nvidia.com}}]}}}}`)
	})
	p.onCreate(t, "gateway.networking.k8s.io/v1/httproutes", "", func(o *unstructured.Unstructured) {
		p.patch(t, "gateway.networking.k8s.io/v1/httproutes", o.GetNamespace(), o.GetName(),
			`{"status":{"parents":[{"conditions":[{"type":"Accepted","status":"True"}]}]}}`)
	})
	p.onCreate(t, "ray.io/v1/rayclusters", "", func(o *unstructured.Unstructured) {
		if !p.broken.Load() {
			p.patch(t, "ray.io/v1/rayclusters", o.GetNamespace(), o.GetName(), `{"status":{"state":"suspended"}}`)
		}
	})
}

// startVolcano plays Volcano's scheduler: it binds a PodGroup's pods once it has
// minMember of them that fit, and marks them unschedulable if one does not.
func (p *probeCluster) startVolcano(t *testing.T) {
	gangs := map[string][]*unstructured.Unstructured{}
	p.onCreate(t, "v1/pods", "aicr-toolkit/gang", func(pod *unstructured.Unstructured) {
		if scheduler, _, _ := unstructured.NestedString(pod.Object, "spec", "schedulerName"); scheduler != "volcano" {
			return
		}
		namespace, name := pod.GetNamespace(), pod.GetAnnotations()["scheduling.k8s.io/group-name"]
		group, err := p.resource("scheduling.volcano.sh/v1beta1/podgroups").Namespace(namespace).Get(context.Background(), name, metav1.GetOptions{})
		if !assert.NoError(t, err) {
			return
		}
		least, _, _ := unstructured.NestedInt64(group.Object, "spec", "minMember")
		queue, _, _ := unstructured.NestedString(group.Object, "spec", "queue")
		_, err = p.resource("scheduling.volcano.sh/v1beta1/queues").Get(context.Background(), queue, metav1.GetOptions{})
		gangs[namespace+name] = append(gangs[namespace+name], pod)
		members := gangs[namespace+name]
		if err != nil || len(members) < int(least) {
			return
		}
		fits := !slices.ContainsFunc(members, func(member *unstructured.Unstructured) bool {
			_, selects, _ := unstructured.NestedMap(member.Object, "spec", "nodeSelector")
			return selects
		})
		for _, member := range members {
			if fits {
				p.create(t, "v1/pods", namespace, fmt.Sprintf(`{apiVersion: v1, kind: Binding, metadata: {name: %s}, target: {name: %s}}`,
					member.GetName(), testbed.GPUNode(0)), "binding")
			} else {
				p.patch(t, "v1/pods", namespace, member.GetName(), `{"status":{"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable"}]}}`, "status")
			}
		}
	})
}

// startOneByOne runs Kubernetes' own scheduler under the gang schedulers' names, until the test ends.
func (p *probeCluster) startOneByOne(t *testing.T) {
	term := newTerminal(t)
	term.write("config.yaml", fmt.Sprintf(`apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: %q}
leaderElection: {leaderElect: false}
profiles: [{schedulerName: kai-scheduler}, {schedulerName: volcano}]
`, p.Kubeconfig))
	scheduler := term.command("kube-scheduler", "--config=config.yaml", "--secure-port=0")
	require.NoError(t, scheduler.Start())
	t.Cleanup(func() { _ = scheduler.Wait() })
}

// inventory names every object, but for events.
func (p *probeCluster) inventory(t *testing.T) []string {
	t.Helper()
	kinds := slices.DeleteFunc(strings.Fields(kubectl(t, p.Cluster, "api-resources", "--verbs=list,delete", "--output=name")),
		func(kind string) bool { return strings.HasPrefix(kind, "events") })
	return strings.Split(kubectl(t, p.Cluster, "get", strings.Join(kinds, ","), "--all-namespaces", "--no-headers",
		"--output=custom-columns=:.kind,:.metadata.namespace,:.metadata.name,:.metadata.uid"), "\n")
}
