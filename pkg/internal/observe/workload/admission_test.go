package workload

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/scheduling"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

func enforce(level string) func(testCluster) {
	return func(c testCluster) {
		c.put(namespaces, "default", "metadata.labels.pod-security.kubernetes.io/enforce="+level)
	}
}

func limitRange(fields ...string) func(testCluster) {
	return func(c testCluster) {
		c.put(limitRanges, "default/sizes", "spec.limits.0.type=Container")
		for _, field := range fields {
			c.put(limitRanges, "default/sizes", "spec.limits.0."+field)
		}
	}
}

func inTheJobsPod(line string) []string { return swap(inPod, inPod+"\n      "+line) }

func admissionCases() []noteCase {
	return []noteCase{
		{"pod-field", job, "name: trainer", inTheJobsPod("hostIPC: [1]"), nil},
		{"container-name", job, "name: Trainer", swap("name: trainer", "name: Trainer"), nil},
		{"mount-no-volume", job, "volumeMounts", swap("          resources:", "          volumeMounts: [{name: data, mountPath: /d}]\n          resources:"), nil},
		{"namespace-missing", job, "namespace: gone", swap("  name: pretrain", "  name: pretrain\n  namespace: gone"), nil},
		{"namespace-missing", job, "kind: Job", nil, func(c testCluster) { c.Namespaces["default"] = "Terminating" }},
		{"object-missing", job, "serviceAccountName", inTheJobsPod("serviceAccountName: trainer"), nil},
		{"object-missing", job, "runtimeClassName", inTheJobsPod("runtimeClassName: nvidia"), nil},
		{"manifest-unread", job, "serviceAccountName", inTheJobsPod("serviceAccountName: trainer"), forbid(serviceAccounts)},
		{"pod-security", job, "name: trainer", inTheJobsPod("hostNetwork: true"), enforce("baseline")},
		{"pod-security", job, "name: trainer", nil, enforce("restricted")},
		{"limit-range", job, "name: trainer", nil, limitRange("max.cpu=63")},
		{"limit-range", job, "name: trainer", nil, limitRange("min.memory=1Ti")},
		{"limit-range", job, "name: trainer", swap("limits:", "requests: {cpu: 1}\n            limits:"), limitRange("maxLimitRequestRatio.cpu=2")},
		{"quota-needs", job, "name: trainer", swap(" cpu: 64,", ""), func(c testCluster) { c.put(quotas, "default/q", "spec.hard.requests.cpu=999") }},
		{"pod-security", job, "name: trainer", swap("\napiVersion", "\n{apiVersion: v1, kind: Namespace, metadata: {name: default}}\n---\napiVersion"), enforce("restricted")},
		{"api-version", job, "apiVersion", swap("batch/v1", "batch/v1beta1"), nil},
		{"bad-label", job, "a b", podMetadata("{labels: {team: a b}}"), nil},
		{"bad-selector", job, "kind: Deployment", jobAs("Deployment"), nil},
		{"bad-selector", job, "selector", append(jobAs("StatefulSet"), inJob, "selector: {matchLabels: {a: b}}"), nil},
		{"suspended", job, "paused", append(jobAs("Deployment"), inJob, "paused: true"), nil},
		{"made-name", job, "kind: StatefulSet", append(jobAs("StatefulSet"), "name: pretrain", "name: "+strings.Repeat("a", 53)), nil},
		{"restart-policy", job, "name: trainer", swap(inPod, ""), nil},
		{"restart-policy", job, "restartPolicy", jobAs("Deployment"), nil},
		{"restart-policy", trainer, "runtimeRef", swap("runtimeRef:\n    name: torch-gpu", "runtimeRef: {name: torch-gpu}", "tolerations:", "restartPolicy: Always\n                  tolerations:"), nil},
		{"trainer-env", trainer, "PET_", swap("  trainer:", "  trainer:\n    env: [{name: PET_NNODES, value: '2'}]"), nil},
		{"queue-elsewhere", job, "managedBy", swap(inJob, "managedBy: example.com/other"), nil},
		{"cron-schedule", "{apiVersion: batch/v1, kind: CronJob, metadata: {name: a},\nspec: {schedule: 'TZ=UTC'}}", "schedule", nil, nil},
		{"cron-schedule", "{apiVersion: batch/v1, kind: CronJob, metadata: {name: a},\nspec: {schedule: '* * *'}}", "schedule", nil, nil},
		{"class-conflict", job, "priority:", inTheJobsPod("priorityClassName: low\n      priority: 5"), func(c testCluster) { c.put(priorityClasses, "low", "value=10") }},
		{"class-conflict", job, "nodeSelector", inTheJobsPod("runtimeClassName: kata\n      nodeSelector: {pool: a}"), func(c testCluster) {
			c.put(runtimeClasses, "kata", "scheduling.nodeSelector.pool=b")
		}},
		{"quota-count", job, "kind: Job", nil, func(c testCluster) {
			c.put(quotas, "default/q", "spec.hard.count/jobs.batch=2", "status.used.count/jobs.batch=2")
		}},
		{"cron-never", "{apiVersion: batch/v1, kind: CronJob, metadata: {name: a},\nspec: {schedule: '0 0 30 2 *'}}", "schedule", nil, nil},
		{"quota-count", "{apiVersion: batch/v1, kind: CronJob, metadata: {name: a},\nspec: {}}", "kind", nil, func(c testCluster) {
			c.put(quotas, "default/q", "spec.hard.count/jobs.batch=0")
		}},
		{"quota-count", job, "kind: Job", nil, func(c testCluster) { // the API server writes 1000 so
			c.put(quotas, "default/q", "spec.hard.count/jobs.batch=1k", "status.used.count/jobs.batch=1k")
		}},
		{"quota-count", training, "kind: RayCluster", nil, func(c testCluster) {
			c.put(quotas, "default/q", "spec.hard.requests.storage=1Gi", "status.used.requests.storage=1Gi")
		}},
		{"quota-count", training, "kind: RayCluster", nil, func(c testCluster) { c.put(quotas, "default/q", "spec.hard.services=0") }},
		{"listener-unsure", training, "kind: RayCluster", nil, rayFlag("watch-namespace", "$(NS)")},
		{"admission-unread", job, "kind: Job", nil, func(c testCluster) { delete(c.Lists, limitRanges) }},
	}
}

func TestWhatAdmissionTakesDrawsNoNote(t *testing.T) {
	const account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: trainer}}\n"
	for name, tt := range map[string]struct {
		text    string
		cluster func(testCluster)
	}{
		"a plain pod under baseline": {example(t, job), enforce("baseline")},
		"at a LimitRange's bound":    {example(t, job), limitRange("max.cpu=64", "min.cpu=64")},
		"the files' own account":     {edit(t, example(t, job), inTheJobsPod("serviceAccountName: trainer")...) + account, enforce("privileged")},
		"the last Job of a quota": {example(t, job), func(c testCluster) {
			c.put(quotas, "default/q", "spec.hard.count/jobs.batch=2", "status.used.count/jobs.batch=1")
		}},
		"a default request under a quota": {edit(t, example(t, job), " cpu: 64,", ""), func(c testCluster) {
			limitRange("defaultRequest.cpu=1")(c)
			c.put(quotas, "default/q", "spec.hard.requests.cpu=999")
		}},
	} {
		c := newCluster(2, 2)
		tt.cluster(c)
		assert.Empty(t, observe(t, c.Snapshot, tt.text)[0].Notes, name)
	}
}

func TestAPodIsAsLargeAsTheServerMakesIt(t *testing.T) {
	c := newCluster(2, 2)
	limitRange("default.cpu=3")(c)
	c.put(runtimeClasses, "kata", "overhead.podFixed.cpu=250m", "scheduling.nodeSelector.sandbox=yes")
	text := edit(t, example(t, job), append(inTheJobsPod("runtimeClassName: kata"), " cpu: 64,", "")...)
	pods := observe(t, c.Snapshot, text)[0].Pods[0]
	assert.EqualValues(t, 3250, pods.Requests[cpu])
	assert.Equal(t, map[string]int{"not selected": 4}, pods.Barred)
}

// A dryRunCase injects one answer of the API server's. The end-to-end tests have a real one.
type dryRunCase struct {
	note, plural string
	answer       scheduling.Answer
	err          error
}

func dryRunCases() []dryRunCase {
	refused := func(why string) scheduling.Answer { return scheduling.Answer{Judged: true, Refusal: why} }
	return []dryRunCase{
		{"refused", "jobs.batch", refused("unknown field"), nil},
		{"pod-refused", pods, refused("a policy denied it"), nil},
		{"dry-run-early", "jobs.batch", refused(`no queue "own"`), nil},
		{"own-refused", kaiQueues, refused(`Queue "own" is invalid: a`), nil},
		{"already-ended", "jobs.batch", scheduling.Answer{Judged: true, Exists: true, Before: []byte(`{"status": {"conditions": [{"type": "Failed", "status": "True"}]}}`)}, nil},
		{"being-deleted", "jobs.batch", scheduling.Answer{Judged: true, Before: []byte(`{"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}`)}, nil},
		{"own-barred", kaiQueues, scheduling.Answer{}, nil},
		{"dry-run-failed", pods, scheduling.Answer{}, errors.New("timeout")},
		{"dry-run-failed", kaiQueues, scheduling.Answer{}, errors.New("timeout")},
		{"dry-run-barred", pods, scheduling.Answer{}, nil},
	}
}

func TestTheServersAnswersBecomeNotes(t *testing.T) {
	for _, tt := range dryRunCases() {
		set := Set{DryRun: func(plural, _, _ string, object any) (scheduling.Answer, error) {
			if pod, ok := object.(*corev1.Pod); ok {
				assert.Equal(t, jobImage, pod.Spec.Containers[0].Image)
			}
			if plural != tt.plural {
				return scheduling.Answer{Judged: true}, nil
			}
			return tt.answer, tt.err
		}}
		require.NoError(t, set.Add("w.yaml", []byte(example(t, job)+"---\n{apiVersion: scheduling.run.ai/v2, kind: Queue, metadata: {name: own}}")))
		notes := set.Observe(nil, newCluster(2, 2).Snapshot).Files[0].Gangs[0].Notes
		require.Len(t, notes, 1, tt.note)
		assert.Equal(t, tt.note, notes[0].Rule)
		assert.Contains(t, notes[0].Said, tt.answer.Refusal)
	}
}

func TestWhatOnlySeveralObjectsShow(t *testing.T) {
	twice := observe(t, newCluster(2, 2).Snapshot, example(t, job)+"---\n"+example(t, job))
	assert.Empty(t, twice[0].Notes)
	assert.Equal(t, "name-repeated", twice[1].Notes[0].Rule)

	set := Set{DryRun: func(_, _, _ string, object any) (scheduling.Answer, error) {
		if pod, ok := object.(*corev1.Pod); ok {
			assert.Empty(t, pod.Spec.ServiceAccountName, "the server does not have it yet")
		}
		return scheduling.Answer{Judged: true}, nil
	}}
	text := edit(t, example(t, job), inTheJobsPod("serviceAccountName: a")...) + "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}"
	require.NoError(t, set.Add("w.yaml", []byte(text)))
	assert.Equal(t, "dry-run-partial", set.Observe(nil, newCluster(2, 2).Snapshot).Files[0].Gangs[0].Notes[0].Rule)
}

func TestWhatMustBeAppliedFirstComesFirst(t *testing.T) {
	const (
		namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: new}}"
		account   = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: new}}"
		spec      = "spec: {serviceAccountName: a, restartPolicy: Never, containers: [{name: a, image: 'example.com/a:1'}]}"
		aPod      = "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: new}, " + spec + "}"
		aJob      = "{apiVersion: batch/v1, kind: Job, metadata: {name: a, namespace: new}, spec: {template: {" + spec + "}}}"
	)
	for _, tt := range []struct{ documents, late []string }{
		{[]string{namespace, account, aPod}, nil},
		{[]string{namespace, aJob, account}, nil},
		{[]string{namespace, aPod, account}, []string{"ServiceAccount"}},
		{[]string{aJob, namespace, account}, []string{"Namespace"}},
	} {
		var late []string
		for _, n := range observe(t, nil, strings.Join(tt.documents, "\n---\n"))[0].Notes {
			if n.Rule == "applied-late" {
				late = append(late, n.Term)
			}
		}
		assert.Equal(t, tt.late, late, tt.documents)
	}
}

func TestJoinedFilesAreToldOfTheirByteOrderMark(t *testing.T) {
	marked := "\ufeff{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n"
	require.NoError(t, new(Set).Add("w.yaml", []byte(marked)))
	assert.ErrorContains(t, new(Set).Add("w.yaml", []byte(marked+"---\n"+marked)), "w.yaml:3: a byte-order mark")
}

func rayFlag(name, value string) func(testCluster) {
	return func(c testCluster) { c.operator("kuberay").Flags[name] = value }
}

func listenerCases() []noteCase {
	down := func(image string) func(testCluster) { return func(c testCluster) { c.operator(image).Ready = 0 } }
	tagged := func(image, tag string) func(testCluster) {
		return func(c testCluster) { c.operator(image).Images[0] = "mirror.example/" + image + ":" + tag }
	}
	return []noteCase{
		{"listener-down", training, "kind: RayCluster", nil, down("kuberay")},
		{"listener-down", training, "kind: RayCluster", nil, down("vc-scheduler")},
		{"listener-down", job, "kind: Job", nil, down("binder")},
		{"listener-down", trainer, "kind: TrainJob", nil, down("jobset")},
		{"listener-down", queued, "kind: JobSet", nil, down("kueue")},
		{"listener-absent", job, "kind: Job", nil, func(c testCluster) { c.Workloads = nil }},
		{"listener-elsewhere", training, "kind: RayCluster", nil, rayFlag("watch-namespace", "a,b")},
		{"listener-elsewhere", training, "kind: RayCluster", nil, func(c testCluster) {
			rayFlag("config", "true")(c)
			c.operator("kuberay").ConfigMaps = []string{"config"}
			c.Lists["configmaps/system"] = snapshot.List{State: snapshot.Listed, Kept: []string{"data"}}
			c.put("configmaps/system", "system/config", "data.config.yaml.apiVersion=v1alpha1", "data.config.yaml.watchNamespace=a")
		}},
		{"listener-old", job, "min-member", nil, tagged("kai-scheduler/scheduler", "v0.14.1")},
		{"listener-old", tuning, "kind: RayJob", nil, tagged("kuberay/operator", "v1.4.2")},
		{"listener-version", job, "min-member", nil, tagged("kai-scheduler/scheduler", "nightly")},
	}
}
