//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

// An updater edits one workload, named w, in a namespace of its own.
type updater struct {
	terminal
	namespace string
}

func (u updater) kubectl(args ...string) result {
	u.t.Helper()
	return u.run("kubectl", append([]string{"-n", u.namespace}, args...)...)
}

func (u updater) judge(documents ...string) result {
	u.t.Helper()
	u.write("w.yaml", strings.Join(documents, "\n---\n"))
	return u.aicr("validate", "--workload", "w.yaml", "--workload-namespace", u.namespace)
}

func (u updater) apply(documents ...string) result {
	u.t.Helper()
	u.write("w.yaml", strings.Join(documents, "\n---\n"))
	return u.kubectl("apply", "-f", "w.yaml")
}

func (u updater) await(object, path string) {
	u.t.Helper()
	u.kubectl("wait", object, "--timeout=2m", "--for=jsonpath="+path).exits(0)
}

func podSpec(gpus int, tag, more string) string {
	return fmt.Sprintf(`{%s tolerations: [{operator: Exists}], containers: [{name: c, image: "example.com/c:%s", resources: {limits: {nvidia.com/gpu: %d}}}]}`, more, tag, gpus)
}

func replicatedAs(kind, more, pod string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: w},
		spec: {%s selector: {matchLabels: {app: w}}, template: {metadata: {labels: {app: w}}, spec: %s}}}`, kind, more, pod)
}

func jobOf(pod string) string {
	return `{apiVersion: batch/v1, kind: Job, metadata: {name: w}, spec: {template: {spec: ` + strings.Replace(pod, "{", "{restartPolicy: Never, ", 1) + `}}}`
}

func gpuQuota(gpus int) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.nvidia.com/gpu: %d}}}", gpus)
}

const (
	recreate    = "strategy: {type: Recreate},"
	selectsNone = "nodeSelector: {pool: absent},"
	usedGPUs    = `{.status.used.requests\.nvidia\.com/gpu}=`
)

func TestAnUpdateIsJudgedAsKubectlAppliesIt(t *testing.T) {
	c := own(t, bareMetal)
	for _, tt := range []struct {
		name string
		run  func(updater)
	}{
		{"removed-fields", func(u updater) {
			u.apply(replicatedAs("Deployment", "", podSpec(1, "1", "volumes: [{name: v, hostPath: {path: /v}}],"))).exits(0)
			edited := replicatedAs("Deployment", recreate, podSpec(1, "1", "volumes: [{name: v, emptyDir: {}}],"))
			u.judge(edited).exits(0)
			u.apply(edited).exits(0)
		}},
		{"made-by-another-tool", func(u updater) {
			u.write("first.yaml", replicatedAs("Deployment", "", strings.Replace(podSpec(1, "1", ""), "name: c,", "name: c, env: [{name: A, value: a}],", 1)))
			u.kubectl("create", "-f", "first.yaml").exits(0)
			edited := strings.Replace(u.read("first.yaml"), "value: a", "valueFrom: {fieldRef: {fieldPath: metadata.name}}", 1)
			u.judge(edited).exits(4).says("did not make the one that exists")
			u.apply(edited).exits(1)
		}},
		{"immutable", func(u updater) {
			u.apply(jobOf(podSpec(1, "1", "nodeSelector: {kubernetes.io/os: linux},"))).exits(0)
			u.judge(jobOf(podSpec(1, "1", ""))).exits(1).says("field is immutable); delete that one")
			u.apply(jobOf(podSpec(1, "1", ""))).exits(1)
		}},
		{"kept-fields", func(u updater) {
			unscaled := replicatedAs("Deployment", "", podSpec(8, "1", ""))
			u.apply(unscaled).exits(0)
			u.kubectl("scale", "deployment/w", "--replicas=6").exits(0)
			u.kubectl("rollout", "pause", "deployment/w").exits(0)
			u.judge(unscaled).exits(1).says("of its 6 pods").says("suspended or paused")
		}},
		{"surge-quota", func(u updater) {
			u.apply(gpuQuota(8), replicatedAs("Deployment", "", podSpec(8, "1", ""))).exits(0)
			u.await("deployment/w", "{.status.readyReplicas}=1")
			u.await("quota/q", usedGPUs+"8")
			u.judge(replicatedAs("Deployment", "", podSpec(8, "1", ""))).exits(0)
			u.judge(replicatedAs("Deployment", recreate, podSpec(8, "2", ""))).exits(0)
			u.judge(replicatedAs("Deployment", "", podSpec(8, "2", ""))).exits(1).says("has no room for one more")
			u.kubectl("apply", "-f", "w.yaml").exits(0)
			u.kubectl("wait", "deployment/w", "--timeout=2m", "--for=condition=ReplicaFailure").exits(0)
			u.judge(replicatedAs("Deployment", "", podSpec(8, "2", ""))).exits(1).says("has no room for one more")
			u.judge(replicatedAs("Deployment", "", podSpec(8, "1", ""))).exits(4).says("unless it goes back")
		}},
		{"surge-nodes", func(u updater) {
			const keepAll = "replicas: 4, strategy: {rollingUpdate: {maxUnavailable: 0}},"
			u.apply(replicatedAs("Deployment", "replicas: 4,", podSpec(8, "1", ""))).exits(0)
			u.await("deployment/w", "{.status.readyReplicas}=4")
			u.judge(replicatedAs("Deployment", keepAll, podSpec(8, "2", ""))).exits(1).says("the nodes have no room for one more")
			u.judge(replicatedAs("Deployment", "replicas: 4,", podSpec(8, "2", ""))).exits(0)
			u.kubectl("apply", "-f", "w.yaml").exits(0)
			u.kubectl("rollout", "status", "deployment/w", "--timeout=2m").exits(0)
		}},
		{"surge-and-grow", func(u updater) {
			u.apply(gpuQuota(2), replicatedAs("Deployment", "replicas: 1,", podSpec(1, "1", ""))).exits(0)
			u.await("deployment/w", "{.status.readyReplicas}=1")
			u.await("quota/q", usedGPUs+"1")
			u.judge(replicatedAs("Deployment", "replicas: 2,", podSpec(1, "1", ""))).exits(0)
			u.judge(replicatedAs("Deployment", "replicas: 1,", podSpec(1, "2", ""))).exits(0)
			u.judge(replicatedAs("Deployment", "replicas: 2,", podSpec(1, "2", ""))).exits(1).says("has no room for one more")
		}},
		{"dropped-from-the-file", func(u updater) {
			u.write("first.yaml", replicatedAs("Deployment", "", podSpec(1, "1", selectsNone)))
			u.kubectl("create", "-f", "first.yaml").exits(0)
			saved := u.kubectl("get", "deployment/w", "-o", "yaml").exits(0).stdout
			u.judge(replicatedAs("Deployment", "", podSpec(1, "1", ""))).exits(4).says("keeps them")
			u.kubectl("apply", "-f", "w.yaml").exits(0)
			u.await("deployment/w", "{.spec.template.spec.nodeSelector.pool}=absent")
			u.judge(saved).says("meets a conflict")
			u.kubectl("apply", "-f", "w.yaml").exits(1)
		}},
		{"own-pending-pod", func(u updater) {
			u.apply(gpuQuota(8), replicatedAs("Deployment", recreate, podSpec(8, "1", selectsNone))).exits(0)
			u.await("deployment/w", "{.status.replicas}=1")
			u.await("quota/q", usedGPUs+"8")
			u.judge(replicatedAs("Deployment", recreate, podSpec(8, "1", ""))).exits(0)
			u.kubectl("apply", "-f", "w.yaml").exits(0)
			u.await("deployment/w", "{.status.readyReplicas}=1")
		}},
		{"stuck-in-order", func(u updater) {
			u.apply(replicatedAs("StatefulSet", "", podSpec(1, "1", selectsNone))).exits(0)
			u.await("statefulset/w", "{.status.replicas}=1")
			u.judge(replicatedAs("StatefulSet", "", podSpec(1, "1", ""))).exits(4).says("delete that pod")
		}},
		{"own-quota", func(u updater) {
			u.apply("{apiVersion: v1, kind: Pod, metadata: {name: other}, spec: " + podSpec(2, "1", "") + "}").exits(0)
			u.await("pod/other", "{.status.phase}=Running")
			u.judge(gpuQuota(3), jobOf(podSpec(1, "1", ""))).exits(0)
			u.judge(gpuQuota(2), jobOf(podSpec(1, "1", ""))).exits(1).says("running work has 2")

			// kubectl keeps a cap that it did not apply.
			u.kubectl("create", "quota", "q", "--hard=requests.nvidia.com/gpu=2").exits(0)
			u.await("quota/q", usedGPUs+"2")
			u.judge(strings.Replace(gpuQuota(9), "requests.nvidia.com/gpu", "pods", 1), jobOf(podSpec(1, "1", ""))).exits(1).says("running work has 2")

			u.kubectl("create", "serviceaccount", "submitter").exits(0)
			u.kubectl("create", "rolebinding", "edit", "--clusterrole=edit", "--serviceaccount="+u.namespace+":submitter").exits(0)
			require.NoError(u.t, c.Apply(u.aicr("rbac", "--read-only", "--service-account", u.namespace+"/submitter").exits(0).stdout))
			kubeconfig, err := c.KubeconfigFor(u.namespace, "submitter")
			require.NoError(u.t, err)
			u.terminal = u.with("KUBECONFIG=" + kubeconfig)
			u.judge(gpuQuota(3), jobOf(podSpec(1, "1", ""))).exits(4).says("you may not apply the files' ResourceQuota q")
			u.kubectl("apply", "-f", "w.yaml").exits(1)
		}},
		{"claims", func(u updater) {
			const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
			const class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disks}, provisioner: example.com/disks}"
			mounting := jobOf(podSpec(1, "1", "volumes: [{name: d, persistentVolumeClaim: {claimName: d}}],"))
			isDefault := strings.Replace(class, "disks}", "disks, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}", 1)
			stateful := func(replicas int) string {
				return replicatedAs("StatefulSet", fmt.Sprintf(`replicas: %d, volumeClaimTemplates: [{metadata: {name: d},
					spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}}],`, replicas), podSpec(1, "1", ""))
			}
			u.apply(class).exits(0)
			u.judge(claim, mounting).exits(4).says("has no StorageClass that makes volumes")
			u.judge(stateful(2)).exits(4).says("has no StorageClass that makes volumes")
			u.judge(isDefault, claim, mounting).exits(0)

			u.apply(isDefault, strings.Replace(gpuQuota(0), "nvidia.com/gpu: 0", "storage: 25Gi", 1)).exits(0)
			u.await("quota/q", `{.status.used.requests\.storage}=0`)
			u.judge(stateful(2)).exits(0)
			u.judge(stateful(3)).exits(1).says("no room in requests.storage")
			const small = "{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 5Gi}}]}}"
			u.judge(small, stateful(1)).exits(1).says("outside the bounds of LimitRange small")

			u.apply(claim).exits(0)
			u.judge(claim, mounting).exits(0)
			u.judge(strings.Replace(claim, "1Gi", "2Gi", 1), mounting).exits(1).says("another of the files' objects")
			u.kubectl("apply", "-f", "w.yaml").exits(1)
		}},
		{"frozen", func(u updater) {
			const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}"
			u.apply(account, `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: frozen}, spec: {
				matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [serviceaccounts]}]},
				validations: [{expression: "object.metadata.name != 'a'"}]}}`,
				`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: frozen},
				spec: {policyName: frozen, validationActions: [Deny]}}`).exits(0)
			labelled, job := strings.Replace(account, "name: a", "name: a, labels: {a: b}", 1), jobOf(podSpec(1, "1", ""))
			require.Eventually(u.t, func() bool { return u.judge(labelled, job).code == 1 }, time.Minute, 200*time.Millisecond, "the policy takes effect")
			u.judge(account, job).exits(0)
			u.apply(account, job).exits(0)
		}},
		{"past-the-scheduler", func(u updater) {
			kubectl(u.t, c, "cordon", testbed.GPUNode(0))
			pinned := "{apiVersion: v1, kind: Pod, metadata: {name: w}, spec: " + podSpec(1, "1", "nodeName: "+testbed.GPUNode(0)+",") + "}"
			u.judge(pinned).exits(0)
			u.apply(pinned).exits(0)
			u.await("pod/w", "{.status.phase}=Running")
		}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			u := updater{newTerminal(t).on(c), tt.name}
			kubectl(t, c, "create", "namespace", u.namespace)
			u.kubectl("wait", "--for=create", "serviceaccount/default", "--timeout=2m").exits(0)
			// The next needs the nodes' GPUs.
			defer u.kubectl("delete", "pods", "--all", "--force", "--grace-period=0")
			defer u.kubectl("delete", "deployments,replicasets,statefulsets,jobs", "--all")
			tt.run(u)
		})
	}
}
