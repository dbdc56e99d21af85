package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func object[T any](t *testing.T, text string) *T {
	t.Helper()
	v := new(T)
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), v))
	return v
}

func TestPodsAreCountedByWorkloadAndByNode(t *testing.T) {
	var totals podTotals
	for _, status := range []string{
		"{phase: Running, conditions: [{type: Ready, status: 'True'}], containerStatuses: [{name: c, imageID: 'docker-pullable://a/b@sha256:1'}]}",
		"{phase: Running, conditions: [{type: Ready, status: 'True'}], containerStatuses: [{name: c, imageID: 'docker.io/a/b@sha256:1'}]}",
		"{phase: Pending, containerStatuses: [{name: c, imageID: 'sha256:2', state: {waiting: {reason: ErrImagePull}}}]}",
		"{phase: Succeeded}",
	} {
		data, err := object[corev1.Pod](t, `
metadata:
  namespace: ns
  labels: {pod-template-hash: abc}
  ownerReferences: [{kind: ReplicaSet, name: web-abc, controller: true}]
spec:
  nodeName: node
  overhead: {cpu: 50m}
  initContainers: [{name: sidecar, image: "a/s:1", restartPolicy: Always, resources: {requests: {cpu: 100m}}}]
  containers: [{name: c, image: "a/b:1", resources: {requests: {cpu: 250m, nvidia.com/gpu: 1}}}]
status: `+status).Marshal()
		require.NoError(t, err)
		require.NoError(t, reduced(podFields(), decoded((*podTotals).add))(&totals, item{data: data, protobuf: true}))
	}
	assert.Equal(t, snapshot.Resources{"cpu": 1200, "nvidia.com/gpu": 3, "pods": 3}, totals.used["node"])
	w := snapshot.Workload{Kind: "Deployment", Namespace: "ns", Name: "web"}
	newPlacement(&snapshot.Snapshot{}, &totals).place(&w)
	assert.Equal(t, []snapshot.PodGroup{
		{Count: 1, Phase: "Pending", Problem: "ErrImagePull", Unready: true, Nodes: []string{"node"}, Containers: []snapshot.Container{{Image: "a/s:1"}, {Image: "a/b:1"}}},
		{Count: 2, Phase: "Running", Containers: []snapshot.Container{{Image: "a/s:1"}, {Image: "a/b:1", Digest: "sha256:1"}}},
	}, w.Pods)
}

func TestARestartLoopIsManyRestartsLately(t *testing.T) {
	const day = 24 * time.Hour
	for _, tt := range []struct {
		restarts       int32
		age, sinceLast time.Duration
		want           bool
	}{
		{1, day, time.Minute, false},
		{5, 90 * day, time.Minute, true},
		{5, 90 * day, day, false},
		{40, 90 * day, day, false},
		{400, day, time.Hour, true},
	} {
		pod := corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{RestartCount: tt.restarts}}}}
		pod.CreationTimestamp.Time = time.Now().Add(-tt.age)
		ended := &corev1.ContainerStateTerminated{}
		ended.FinishedAt.Time = time.Now().Add(-tt.sinceLast)
		pod.Status.ContainerStatuses[0].LastTerminationState.Terminated = ended
		data, err := pod.Marshal()
		require.NoError(t, err)

		var got bool
		note := decoded(func(_ *struct{}, pod *corev1.Pod) { got = describe(pod).Restarting })
		require.NoError(t, reduced(podFields(), note)(nil, item{data: data, protobuf: true}))
		assert.Equal(t, tt.want, got, "%+v", tt)
	}
}

func TestOldPodsCountUnlessTheyAreReplacedByHand(t *testing.T) {
	var all []snapshot.Workload
	for _, strategy := range []string{"RollingUpdate", "OnDelete"} {
		addDaemonSet(&all, object[appsv1.DaemonSet](t, `{spec: {updateStrategy: {type: `+strategy+`}},
  status: {desiredNumberScheduled: 4, currentNumberScheduled: 4, numberReady: 4, updatedNumberScheduled: 1}}`))
	}
	assert.Equal(t, []int{3, 0}, []int{all[0].Outdated, all[1].Outdated})
}

func TestOnlyTheFlagsThatChecksReadAreKept(t *testing.T) {
	pod := object[corev1.PodSpec](t, `containers:
  - {name: a, command: [run, --token=secret, -batch-scheduler, volcano], args: [--enable-batch-scheduler, --config=/secret, config]}`)
	assert.Equal(t, map[string]string{"batch-scheduler": "volcano", "enable-batch-scheduler": "true", "config": "true"}, flags(pod))
}

func TestOtherAnswersAreNoList(t *testing.T) {
	for mediaType, bodies := range map[string][]string{
		runtime.ContentTypeProtobuf: {"", "<html>", "k8s\x00", "k8s\x00\x12\x05\x12\x09a"},
		runtime.ContentTypeJSON:     {"", "null", "{}", `{"kind": "Status"}`, `{"kind": "Table", "rows": []}`},
		"text/html":                 {"<html>"},
	} {
		for _, body := range bodies {
			_, err := split(kube.Response{MediaType: mediaType, Body: []byte(body)})
			assert.Error(t, err, body)
		}
	}
}
