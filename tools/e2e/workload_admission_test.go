//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-toolkit/aicr/tools/testbed"
)

func TestAdmissionByDryRunAndFromWhatWasRead(t *testing.T) {
	const namespace = testbed.Private + "-baseline"
	c := sharedCluster(t)
	kubectl(t, c, "create", "namespace", namespace)
	t.Cleanup(func() { kubectl(t, c, "delete", "namespace", namespace) })
	kubectl(t, c, "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=baseline")
	kubectl(t, c, "wait", "--for=create", "serviceaccount/default", "-n", namespace)
	admin, reader := newTerminal(t).on(c).withKeys(), asReader(t, c, "preflight")
	judge := func(term terminal, pod string, flags ...string) result {
		term.write("w.yaml", fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: a, namespace: %s},
			spec: {template: {spec: {%s restartPolicy: Never, containers: [{name: a, image: "example.com/a:1"}]}}}}`, namespace, pod))
		return term.aicr(append([]string{"validate", "--workload", "w.yaml"}, flags...)...)
	}

	assert.NotContains(t, judge(admin, "").exits(0).stdout, "warning")
	judge(reader, "").exits(0).says("no dry run of pods is allowed")
	for pod, says := range map[string][2]string{
		"hostNetwork: true,":          {`violates PodSecurity "baseline`, "enforces the Pod Security level baseline"},
		"serviceAccountName: absent,": {`serviceaccount "absent" not found`, "ServiceAccount " + namespace + "/absent is in neither"},
		"runtimeClassName: absent,":   {`RuntimeClass "absent" not found`, "RuntimeClass absent is in neither"},
	} {
		judge(admin, pod).exits(1).says(says[0])
		judge(admin, pod, "--read-only").exits(1).says(says[1])
		judge(reader, pod).exits(1).says(says[1])
	}
	judge(admin, "hostNetwrok: true,").exits(1).says("unknown field")
	assert.Empty(t, kubectl(t, c, "get", "jobs,pods", "-n", namespace, "-o", "name"), "a dry run stores nothing")

	// The server's answer names the namespace.
	judge(admin, "serviceAccountName: absent,", "-r", mainRecipe, "--phase", "readiness", "--emit-attestation", "--key", "cosign.key").exits(1).says("not found")
	admin.publishedNothingPrivate()
	admin.verifyEvidence("out", "--key", "cosign.pub").exits(1).says("were judged again and agree")
}

func TestAdmissionOfWhatIsThereAndOfWhatIsNotYet(t *testing.T) {
	const namespace = "labelled"
	c := own(t, bareMetal)
	require.NoError(t, c.Apply(`
{apiVersion: v1, kind: Namespace, metadata: {name: labelled}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: old, namespace: labelled}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: team}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
  validations: [{expression: "!has(object.spec.hostname)"}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: team}, spec: {policyName: team, validationActions: [Deny]}}`))
	kubectl(t, c, "wait", "--for=create", "serviceaccount/default", "-n", namespace)
	term := newTerminal(t).on(c)
	job := func(namespace, pod string) string {
		return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: a, namespace: %s},
			spec: {template: {spec: {%s restartPolicy: Never, containers: [{name: a, image: "example.com/a:1"}]}}}}`, namespace, pod)
	}
	object := func(kind, name, more string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s, namespace: %s}, %s}", kind, name, namespace, more)
	}
	judge := func(documents ...string) result {
		term.write("w.yaml", strings.Join(documents, "\n---\n"))
		return term.aicr("validate", "--workload", "w.yaml")
	}
	require.Eventually(t, func() bool { return judge(job(namespace, "hostname: a,")).code == 1 }, time.Minute, 200*time.Millisecond, "the policy takes effect")

	const fresh = "{apiVersion: v1, kind: Namespace, metadata: {name: fresh}}"
	judge(fresh, job("fresh", "")).exits(0).says("apply those first")
	judge(fresh, job("fresh", "hostNetwrok: true,")).exits(1).says("unknown field")
	judge(object("ServiceAccount", "old", ""), job(namespace, "serviceAccountName: old, hostname: a,")).exits(1).says("ValidatingAdmissionPolicy")
	judge(object("ServiceAccount", "new", ""), job(namespace, "serviceAccountName: new, hostname: a,")).exits(4).says("ValidatingAdmissionPolicy")
	judge(object("ServiceAccount", "new", ""), job(namespace, "serviceAccountName: new,")).exits(0)
	judge(object("LimitRange", "sizes", "spec: {limit: []}"), job(namespace, "")).exits(1).says("another of the files' objects")

	const pod = `spec: {containers: [{name: a, image: "example.com/a:1"}]}`
	for kind, manifest := range map[string]string{"job": job(namespace, ""), "pod": object("Pod", "a", pod)} {
		judge(manifest).exits(0)
		term.run("kubectl", "apply", "-f", "w.yaml").exits(0)
		judge(manifest).exits(0)
		judge(kubectl(t, c, "get", "-n", namespace, kind+"/a", "-o", "yaml")).exits(0)
		judge(strings.Replace(manifest, "containers:", "hostPID: true, containers:", 1)).exits(1).says("is invalid")
	}
	kubectl(t, c, "patch", "-n", namespace, "job/a", "-p", `{"spec": {"activeDeadlineSeconds": 1}}`)
	kubectl(t, c, "wait", "-n", namespace, "job/a", "--for=condition=Failed")
	judge(job(namespace, "")).exits(1).says("has run to its end")

	// kubectl goes by the order of the file.
	judge(job("fresh", ""), fresh).exits(0).says("its Namespace fresh comes after it")
	term.run("kubectl", "apply", "-f", "w.yaml").exits(1).says(`namespaces "fresh" not found`)
	assert.NotContains(t, judge(job("fresh", ""), fresh).exits(0).stdout, "comes after it")
	term.run("kubectl", "apply", "-f", "w.yaml").exits(0)

	// What is there already takes no more of a quota on the number of objects, even if it runs no pod.
	nightly := func(name string) string {
		return fmt.Sprintf(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: %s, namespace: %s}, spec: {schedule: "0 0 29 2 *",
			jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: "example.com/a:1"}]}}}}}}`, name, namespace)
	}
	require.NoError(t, c.Apply(nightly("first")+"\n---\n"+object("ResourceQuota", "one", "spec: {hard: {count/cronjobs.batch: 1}}")))
	kubectl(t, c, "wait", "-n", namespace, "quota/one", `--for=jsonpath={.status.used.count/cronjobs\.batch}=1`)
	judge(nightly("first")).exits(0)
	judge(nightly("second")).exits(1).says("has no room in count/cronjobs.batch")
}

func TestTheReadOnlyRoleReadsVolcanosConfigurationAndNoOther(t *testing.T) {
	c := own(t, filled(rayLeaf, testbed.Layout{Charts: realCharts(t, "kuberay-operator", "volcano")}))
	require.NoError(t, c.Apply(`
{apiVersion: v1, kind: ConfigMap, metadata: {name: volcano-scheduler-configmap, namespace: volcano-system}, data: {volcano-scheduler.conf:
  '{actions: "enqueue, allocate", tiers: [{plugins: [{name: capacity, enableHierarchy: true}]}]}'}}
---
{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: child}, spec: {parent: tuning}}`))
	reader := asReader(t, c, "preflight")
	reader.aicr("validate", "--workload", workloadExample(t, "rayjob-gang.yaml")).exits(1).says("queue tuning has child queues")
	reader.run("kubectl", "get", "configmaps", "--all-namespaces").exits(1)

	kubectl(t, c, "scale", "deployment", "-n", "kuberay-system", "kuberay-operator", "--replicas=0")
	require.NoError(t, c.Settle())
	reader.aicr("validate", "--workload", workloadExample(t, "rayjob-gang.yaml")).exits(1).says("KubeRay's operator has no ready pod")
}
