package workload

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	job      = "nvlink-job"
	serving  = "nvlink-serving"
	training = "ray-training"
	tuning   = "rayjob-gang"

	jobImage = "registry.example.com/research/pretrain:1.4.0"
	// inPod is a line of the Job's pod spec, and inJob one of its own spec.
	inPod = "restartPolicy: Never"
	inJob = "completionMode: Indexed"
)

// A noteCase breaks an example or its cluster, and expects a note at the first line that has the text at.
type noteCase struct {
	note, example, at string
	edits             []string
	cluster           func(testCluster)
}

func swap(pairs ...string) []string { return pairs }

func jobAs(kind string) []string {
	return swap("batch/v1\nkind: Job", "apps/v1\nkind: "+kind, "parallelism: 2", "replicas: 2")
}

func podMetadata(text string) []string {
	return swap("  template:\n", "  template:\n    metadata: "+text+"\n")
}

func forbid(list string) func(testCluster) {
	return func(c testCluster) { c.state(list, snapshot.Forbidden) }
}

func manifestCases() []noteCase {
	onVolcano := swap("schedulerName: kai-scheduler", "schedulerName: volcano")
	worker := func(fields string) []string {
		return swap("spec: *trainer", "spec: {containers: [{name: w, image: 'w:1', "+fields+"}]}")
	}
	return []noteCase{
		{"unknown-kind", job, "kind: Job", swap("batch/v1", "batch.example.com/v1"), nil},
		{"api-not-served", training, "kind: RayCluster", nil, func(c testCluster) { clear(c.APIs) }},
		{"bad-name", job, "kind: Job", swap("name: pretrain", "name: Pre_train"), nil},
		{"no-container", job, "kind: Job", swap("containers:", "container:"), nil},
		{"not-a-string", job, "min-member", swap(`"2"`, "2"), nil},
		{"markdown-link", job, "[nvidia", swap("key: nvidia.com/gpu", `key: "[nvidia.com/gpu](https://nvidia.com/gpu)"`), nil},
		{"markdown-link", job, "[nvidia", swap("{nvidia.com/gpu:", `{"[nvidia.com/gpu](https://nvidia.com/gpu)":`), nil},
		{"suspended", job, "kind: Job", swap(inJob, "suspend: true"), nil},
		{"no-image", job, "name: trainer", swap("image:", "imag:"), nil},
		{"image-placeholder", job, "image:", swap("research", "${NGC_ORG}"), nil},
		{"image-placeholder", job, "image:", swap("research", "<YOUR_NGC_ORG>"), nil},
		{"image-placeholder", job, "image:", swap("research", "YOUR_NGC_ORG"), nil},
		{"image-latest", job, "image:", swap("1.4.0", "latest"), nil},
		{"image-latest", job, "image:", swap(jobImage, "registry.example.com:5000/pretrain"), nil},
		{"image-invalid", job, "image:", swap("research", "Research"), nil},
		{"resource-name", job, "limits:", swap("{nvidia.com/gpu", "{gpu"), nil},
		{"resource-quantity", job, "limits:", swap("400Gi", "400GB"), nil},
		{"resource-quantity", job, "limits:", swap("gpu: 4", "gpu: 0.5"), nil},
		{"resource-limit", job, "requests:", swap("limits:", "requests:"), nil},
		{"belongs-on-owner", job, "{annotations", podMetadata("{annotations: {kai.scheduler/topology: other}}"), nil},
		{"belongs-on-pod", job, "gpu-fraction", swap("  annotations:\n", "  annotations:\n    gpu-fraction: '0.5'\n"), nil},
		{"belongs-in-label", job, "/queue", swap("  labels:\n", "", "  annotations:\n", "", "    kai", "  annotations:\n    kai"), nil},
		{"other-scheduler", job, "topology: nvlink", swap("      schedulerName: kai-scheduler\n", ""), nil},
		{"other-operator", training, "volcano.sh/queue-name", nil, func(c testCluster) {
			c.Workloads = []snapshot.Workload{{Kind: "Deployment", Labels: map[string]string{"app.kubernetes.io/name": scheduling.RayOperator}}}
		}},
		{"mixed-schedulers", serving, "schedulerName", swap("            tolerations:", "            schedulerName: volcano\n            tolerations:"), nil},
		{"ray-queue-label", training, "scheduling.volcano", swap("labels:\n    volcano.sh", "annotations:\n    scheduling.volcano.sh"), nil},
		{"pod-queue", job, "volcano.sh/queue", append(swap("kai.scheduler/queue", "volcano.sh/queue-name"), onVolcano...), nil},
		{"deployment-as-gang", job, "required-placement", jobAs("Deployment"), nil},
		{"not-a-job", job, "min-member", jobAs("StatefulSet"), nil},
		{"no-gang", job, "kind: Deployment", jobAs("Deployment"), nil},
		{"no-gang", job, "kind: Job", swap("    kai.scheduler/batch-min-member: \"2\"\n", ""), nil},
		{"gang-size", job, "min-member", swap("completions: 2", "completions: 1"), nil},
		{"gang-size", serving, "minAvailable", swap("replicas: 2", "replicas: 2\n          minAvailable: 3"), nil},
		{"ordered-gang", job, "min-member", slices.Concat(jobAs("StatefulSet"), onVolcano, swap(kaiMinMember, volcanoMinMember)), nil},
		{"beyond-gang", job, "kind: Job", swap(`"2"`, `"1"`), nil},
		{"rayjob-mode", tuning, "kind: RayJob", swap("volcano.sh/queue-name: tuning", "kai.scheduler/queue: default-queue"), rayFlag("batch-scheduler", kai)},
		{"rayjob-bad-mode", tuning, "submissionMode", swap("shutdownAfterJobFinishes: true", "submissionMode: HttpMode"), nil},
		{"rayjob-no-spec", tuning, "kind: RayJob", swap("  rayClusterSpec:", "  clusterSelector: {ray.io/cluster: rl}\n  other:"), nil},
		{"ray-replicas", training, "minReplicas", swap("minReplicas: 1", "minReplicas: 2"), nil},
		{"ray-no-version", training, "kind: RayCluster", swap("  rayVersion: \"2.55.1\"\n", ""), nil},
		{"ray-versions", tuning, "2.49.2", swap("2.55.1-gpu", "2.49.2-gpu"), nil},
		{"ray-no-token", training, "mode: disabled", swap("mode: token", "mode: disabled"), nil},
		{"ray-old-token", training, "mode: token", swap("2.55.1", "2.51.0"), nil},
		{"ray-config-unread", training, "kind: RayCluster", nil, func(c testCluster) {
			c.Workloads = []snapshot.Workload{{
				Kind: "Deployment", Namespace: "ray", Labels: map[string]string{"app.kubernetes.io/name": scheduling.RayOperator}, Flags: map[string]string{"config": "c"},
			}}
		}},
		{"interface-differs", training, "name: w,", worker("env: [{name: NCCL_SOCKET_IFNAME, value: eth}]"), nil},
		{"interface-differs", training, "name: w,", worker("resources: {limits: {nvidia.com/gpu: 1}}"), nil},
		{"interface-unset", training, "name: w,", worker("env: []"), nil},
		{"host-interface", training, "bond0", swap("eth0", "bond0"), nil},
		{"claim-missing", training, "claimName", swap("claimName: rl-workspace", "claimName: other"), nil},
		{"claim-not-shared", training, "claimName", swap("ReadWriteMany", "ReadWriteOnce"), nil},
		{"claim-not-shared", training, "claimName", swap("claimName: rl-workspace", "claimName: disk"), func(c testCluster) {
			c.put(claims, "default/disk", "spec.accessModes.0=ReadWriteOnce", "status.phase=Bound")
		}},
		{"claim-unseen", training, "claimName", swap("claimName: rl-workspace", "claimName: other"), nil},
		{"claim-class", training, "claimName", swap("storageClassName: shared", "storageClassName: other"), nil},
		{"claim-class", job, "ephemeral", swap(inPod, "volumes: [{name: e, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: other}}}}]"), nil},
		{"claim-unbound", training, "claimName", swap("storageClassName: shared", "storageClassName: ''"), nil},
		{"claim-unbound", training, "claimName", nil, func(c testCluster) { c.put(storageClasses, "shared", "provisioner="+noProvisioner) }},
		{"manifest-unread", training, "claimName", swap("storageClassName: shared", "volumeMode: Filesystem"), func(c testCluster) {
			c.Lists[storageClasses] = snapshot.List{State: snapshot.Forbidden}
		}},
		{"claim-deleted", training, "claimName", nil, func(c testCluster) {
			c.put(claims, "default/rl-workspace", "status.phase=Bound", claimDeletedAt+"=2026-01-01T00:00:00Z")
		}},
		{"claim-block", training, "claimName", nil, func(c testCluster) { c.put(storageClasses, "shared", "provisioner=ebs.csi.aws.com") }},
		{"priority-missing", job, "priorityClassName", swap(inPod, "priorityClassName: urgent"), nil},
		{"manifest-unread", training, "claimName", swap("claimName: rl-workspace", "claimName: other"), forbid(claims)},
		{"level-no-topology", job, "required-placement", swap("    kai.scheduler/topology: nvlink\n", ""), nil},
		{"level-no-topology", serving, "pack:", swap("          topologyName: nvlink\n", ""), nil},
		{"topology-no-level", job, "topology: nvlink", swap("topology-required-placement", "other"), nil},
		{"clique-unknown", serving, "cliqueNames", swap("    cliques:", "    podCliqueScalingGroups: [{cliqueNames: [shards]}]\n    cliques:"), nil},
		{"clique-twice", serving, "cliqueNames", swap("    cliques:", "    podCliqueScalingGroups: [{cliqueNames: [shard]}, {cliqueNames: [shard]}]\n    cliques:"), nil},
		{"pack-domain", serving, "packDomain", swap("pack: {required: gpuclique}", "packDomain: gpuclique"), nil},
		{"two-topologies", serving, "topologyName: nvlink", swap("    cliques:", "    topologyConstraint: {topologyName: other}\n    cliques:"), nil},
	}
}

func clusterCases() []noteCase {
	return []noteCase{
		{"queue-missing", job, "/queue", swap("default-queue", "other"), nil},
		{"queue-missing", job, "/queue", nil, func(c testCluster) { c.put(kaiQueues, "default-queue", "spec.parentQueue=gone") }},
		{"queue-closed", training, "queue-name", nil, func(c testCluster) { c.put(volcanoQueues, "default", "status.state=Closed") }},
		{"queue-not-leaf", job, "/queue", nil, func(c testCluster) { c.put(kaiQueues, "child", "spec.parentQueue=default-queue") }},
		{"queue-loop", job, "/queue", nil, func(c testCluster) { c.put(kaiQueues, "default-queue", "spec.parentQueue=default-queue") }},
		{"queue-no-api", tuning, "queue-name", nil, func(c testCluster) { c.state(volcanoQueues, snapshot.NotServed) }},
		{"queue-unseen", job, "/queue", nil, nil},
		{"queue-unread", tuning, "queue-name", nil, forbid(volcanoQueues)},
		{"queue-unread", job, "kind: Job", nil, forbid(quotas)},
		{"queue-elsewhere", job, "{annotations", podMetadata("{annotations: {pod-group-name: mine}}"), nil},
		{"topology-missing", job, "topology: other", swap("topology: nvlink", "topology: other"), nil},
		{"topology-missing", serving, "topologyName", swap("topologyName: nvlink", "topologyName: other"), nil},
		{"level-missing", job, "required-placement", swap("gpu.clique", "clique"), nil},
		{"level-missing", serving, "pack:", swap("required: gpuclique", "preferred: nvidia.com/gpu.clique"), nil},
		{"level-wider", serving, "required: gpuclique", swap("    cliques:", "    topologyConstraint: {topologyName: nvlink, packDomain: host}\n    cliques:"), nil},
		{"nodes-unread", job, "kind: Job", nil, forbid(snapshot.ListPods)},
		{"nodes-unread", job, "topology: nvlink", nil, forbid(topologies)},
		{"nodes-unlisted", job, "kind: Job", nil, func(c testCluster) { c.Nodes[0].Members = nil }},
		{"not-modelled", job, "resourceClaims", swap(inPod, "resourceClaims: [{name: g, resourceClaimTemplateName: gpus}]"), nil},
		{"not-modelled", job, "DoNotSchedule", swap(inPod, "topologySpreadConstraints: [{whenUnsatisfiable: DoNotSchedule}]"), nil},
		{"not-modelled", job, "podAffinity", swap(inPod, "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}"), nil},
		{"not-modelled", job, "podAntiAffinity", swap(inPod, "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}"), nil},
		{"not-modelled", job, "podAntiAffinity", swap(inPod, "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "+
			"[{topologyKey: kubernetes.io/hostname, labelSelector: {matchExpressions: [{key: a, operator: in, values: [b]}]}}]}}"), nil},
		{"not-modelled", job, "hostPort", swap("          resources:", "          ports: [{hostPort: 80}]\n          resources:"), nil},
		{"not-modelled", job, "kind: Job", swap("schedulerName: kai-scheduler", "schedulerName: yunikorn"), nil},
		{"taint-unsure", job, "name: trainer", swap("key: nvidia.com/gpu", "key: other"), func(c testCluster) {
			c.node(0).Taints = []snapshot.Taint{{Key: gpu, Effect: "NoSchedule"}}
		}},
		{"ray-host-ports", training, "kind: RayCluster", swap("        tolerations:", "        hostNetwork: true\n        tolerations:"), nil},
	}
}

func TestEachNoteIsAtItsLine(t *testing.T) {
	tested := map[string]bool{}
	tested["name-repeated"], tested["dry-run-partial"] = true, true // by TestWhatOnlySeveralObjectsShow
	tested["applied-late"] = true                                   // by TestWhatMustBeAppliedFirstComesFirst
	for _, note := range []string{
		"surge-no-quota", "surge-no-room", "update-refused", "update-unsure", "update-waits",
		"update-keeps", "saved-earlier", "surge-unsure", "claim-size",
	} {
		tested[note] = true // against real controllers, by TestAnUpdateIsJudgedAsKubectlAppliesIt
	}
	for _, tt := range dryRunCases() {
		tested[tt.note] = true
	}
	for _, tt := range slices.Concat(manifestCases(), clusterCases(), kindCases(), admissionCases(), listenerCases(), rayCases(), volcanoCases()) {
		tested[tt.note] = true
		t.Run(tt.note, func(t *testing.T) {
			text, c := edit(t, example(t, tt.example), tt.edits...), newCluster(2, 2)
			if tt.cluster != nil {
				tt.cluster(c)
			}
			if strings.HasSuffix(tt.note, "-unseen") {
				c.Snapshot = nil
			}
			line := 1 + slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool { return strings.Contains(line, tt.at) })
			notes := observe(t, c.Snapshot, text)[0].Notes
			i := slices.IndexFunc(notes, func(n snapshot.Note) bool { return n.Rule == tt.note && n.Line == line })
			require.GreaterOrEqual(t, i, 0, "at line %d, among %v", line, notes)
			assert.Regexp(t, `^[^ ].*; .`, scheduling.Explain(notes[i]).Text, "a finding and a remedy")
			assert.NotContains(t, scheduling.Explain(notes[i]).Text, "  ", "a word is missing")
		})
	}
	for _, name := range scheduling.NoteNames() {
		assert.True(t, tested[name], "no case for %s", name)
	}
}

func TestWhatIsRightDrawsNoNote(t *testing.T) {
	for name, text := range map[string]string{
		"latest by digest":     edit(t, example(t, job), "1.4.0", "latest@sha256:"+strings.Repeat("a", 64)),
		"a level's alias":      edit(t, example(t, job), snapshot.LabelClique, "rack"),
		"the same on the pods": edit(t, example(t, job), podMetadata("{annotations: {kai.scheduler/topology: nvlink}}")...),
		"an excluded prefix":   edit(t, example(t, training), "eth0", "'^docker,lo'"),
		"a read-only claim":    edit(t, example(t, training), "ReadWriteMany", "ReadOnlyMany"),
		"a merge key":          edit(t, example(t, training), "spec: *trainer", "spec: {<<: *trainer, nodeSelector: {}}"),
		"other objects":        example(t, job) + "---\napiVersion: v1\nkind: ConfigMap\ndata: {README: '[a](b)'}\n",
	} {
		assert.Empty(t, observe(t, newCluster(2, 2).Snapshot, text)[0].Notes, name)
	}
}
