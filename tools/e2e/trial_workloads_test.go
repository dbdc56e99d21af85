//go:build e2e && trial

package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A trialWorkload is a generated manifest, and what it takes to say that it started.
type trialWorkload struct {
	name, kind, namespace string
	manifest              string
	// pods is how many must be bound to nodes.
	pods int
	// onlyTheServerKnows marks a fault that nothing but a dry run can find.
	onlyTheServerKnows bool
}

// draft is a workload while it is being drawn.
type draft struct {
	*rand.Rand
	trialWorkload
	labels, annotations []string
	// pod and container are fields of their specs, and limits those of the container.
	pod, container, limits []string
	kai                    bool
}

func pick[T any](d *draft, from ...T) T { return from[d.IntN(len(from))] }

func (d *draft) oneIn(n int) bool { return d.IntN(n) == 0 }

func flow(fields ...string) string {
	return "{" + strings.Join(slices.DeleteFunc(slices.Clone(fields), func(f string) bool { return f == "" }), ", ") + "}"
}

var trialKinds = []string{"Job", "Job", "CronJob", "Pod", "Deployment", "StatefulSet", "JobSet", "JobSet", "LeaderWorkerSet",
	"TrainJob", "TrainJob", "RayCluster", "RayCluster", "RayJob", "RayJob", "RayService"}

// drawWorkload depends on its number alone, so that one can be run again by itself.
func drawWorkload(number int) trialWorkload {
	d := &draft{Rand: rand.New(rand.NewPCG(17, uint64(number)))}
	d.name, d.kind = fmt.Sprintf("w%03d", number), trialKinds[number%len(trialKinds)]
	d.drawPlace()
	d.drawPod()
	apiVersion, spec := d.drawSpec()
	d.manifest = flow("apiVersion: "+apiVersion, "kind: "+d.kind,
		"metadata: "+flow("name: "+d.name, "namespace: "+d.namespace, "labels: "+flow(d.labels...), "annotations: "+flow(d.annotations...)), "spec: "+spec)
	return d.trialWorkload
}

func (d *draft) isRay() bool { return strings.HasPrefix(d.kind, "Ray") }

// drawPlace picks the namespace, with its queue and its scheduler.
func (d *draft) drawPlace() {
	d.namespace = pick(d, "plain", "plain", "plain", "kai", "kai", "kai", "kueue", "kueue", "kueue", "kueue", "baseline", "restricted", "quota", "quota", "limited")
	if d.oneIn(30) {
		d.namespace = pick(d, "absent", "unwatched")
	}
	switch d.namespace {
	case "kueue":
		d.labels = append(d.labels, "kueue.x-k8s.io/queue-name: "+pick(d, "borrower", "borrower", "borrower", "alone", "alone", "pools", "pools", "stopped", "absent"))
	case "kai":
		d.kai = true
		d.labels = append(d.labels, "kai.scheduler/queue: "+pick(d, "default-queue", "default-queue", "default-queue", "small", "small", "absent"))
		if !d.isRay() {
			d.pod = append(d.pod, "schedulerName: kai-scheduler")
		}
	}
}

func (d *draft) drawPod() {
	if gpus := pick(d, 0, 1, 2, 4, 4, 8, 8); gpus > 0 {
		d.limits = append(d.limits, fmt.Sprint("nvidia.com/gpu: ", gpus))
	}
	d.limits = append(d.limits, pick(d, "", "cpu: 1", "cpu: 1", "cpu: 8", "cpu: 8", "cpu: 100"), pick(d, "", "memory: 1Gi", "memory: 64Gi"))
	if d.namespace == "restricted" && !d.oneIn(4) {
		d.container = append(d.container, "securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}")
	}
	if d.namespace == "baseline" {
		d.pod = append(d.pod, pick(d, "", "", "hostNetwork: true", "hostPID: true", "volumes: [{name: h, hostPath: {path: /data}}]"))
	}
	switch d.IntN(24) {
	case 0, 1:
		d.pod = append(d.pod, "serviceAccountName: "+pick(d, "runner", "absent"))
	case 2, 3:
		d.pod = append(d.pod, "runtimeClassName: "+pick(d, "sandbox", "absent"))
	case 4, 5:
		d.pod = append(d.pod, "nodeSelector: {pool: "+pick(d, "a", "b", "absent")+"}")
	case 6:
		d.pod = append(d.pod, "priorityClassName: "+pick(d, "modest", "absent"))
	case 7:
		d.container = append(d.container, "volumeMounts: [{name: absent, mountPath: /data}]")
	case 8:
		d.container = append(d.container, pick(d, "imagePullPolicy: Sometimes", "resorces: {}", "workingDir: /forbidden"))
		d.onlyTheServerKnows = true
	}
}

func (d *draft) podSpec(name, image, restart string, limits []string) string {
	container := flow(append([]string{"name: " + name, "image: '" + image + "'", "resources: {limits: " + flow(limits...) + "}"}, d.container...)...)
	return flow(append([]string{restart, "terminationGracePeriodSeconds: 0", "containers: [" + container + "]"}, d.pod...)...)
}

func (d *draft) template(restart string) string {
	return "{metadata: {labels: {app: " + d.name + "}}, spec: " + d.podSpec("main", "example.com/main:1", restart, d.limits) + "}"
}

func (d *draft) jobSpec(pods int, mode string) string {
	return fmt.Sprintf("{parallelism: %d, completions: %[1]d, completionMode: %s, template: %s}", pods, mode, d.template("restartPolicy: Never"))
}

func (d *draft) drawSpec() (apiVersion, spec string) {
	d.pods = pick(d, 1, 2, 2, 3, 4, 4, 5, 6)
	switch d.kind {
	case "Pod":
		d.pods = 1
		return "v1", d.podSpec("main", "example.com/main:1", "", d.limits)
	case "Deployment", "StatefulSet":
		return "apps/v1", fmt.Sprintf("{replicas: %d, selector: {matchLabels: {app: %s}}, template: %s}", d.pods, d.name, d.template(""))
	case "Job", "CronJob":
		return "batch/v1", d.drawJob()
	case "JobSet":
		copies := pick(d, 1, 1, 2)
		jobs := fmt.Sprintf("{name: a, replicas: %d, template: {spec: %s}}", copies, d.jobSpec(d.pods, "Indexed"))
		if d.pods *= copies; d.oneIn(3) {
			d.pods++
			jobs += ", " + flow("name: "+pick(d, "b", "b", "b", "a"), pick(d, "", "dependsOn: [{name: a, status: Ready}]"), "template: {spec: "+d.jobSpec(1, "Indexed")+"}")
		}
		return "jobset.x-k8s.io/v1alpha2", "{replicatedJobs: [" + jobs + "]}"
	case "LeaderWorkerSet":
		size, copies := d.pods, pick(d, 1, 1, 2)
		d.pods *= copies
		return "leaderworkerset.x-k8s.io/v1", fmt.Sprintf("{replicas: %d, leaderWorkerTemplate: {size: %d, workerTemplate: %s}}", copies, size, d.template(""))
	case "TrainJob":
		return "trainer.kubeflow.org/v1alpha1", d.drawTrainJob()
	}
	return "ray.io/v1", d.drawRay()
}

func (d *draft) drawJob() string {
	mode := pick(d, "Indexed", "NonIndexed")
	spec := d.jobSpec(d.pods, mode)
	switch {
	case d.kai && d.kind == "Job" && !d.oneIn(3):
		d.pods = 1 + d.IntN(d.pods)
		d.annotations = append(d.annotations, fmt.Sprintf("kai.scheduler/batch-min-member: '%d'", d.pods))
	case mode == "NonIndexed":
		d.pods = 1 // they take turns
	}
	if d.kind == "Job" {
		return spec
	}
	labels := d.labels
	d.labels = nil
	return "{schedule: '0 0 30 2 *', jobTemplate: {metadata: {labels: " + flow(labels...) + "}, spec: " + spec + "}}"
}

// drawTrainJob keeps of the pod only what a TrainJob may patch.
func (d *draft) drawTrainJob() string {
	d.onlyTheServerKnows = false
	runtime := pick(d, "torch", "torch", "torch", "torch", "torch", "absent")
	if d.kai {
		runtime += "-kai"
	}
	patch := flow(slices.DeleteFunc(d.pod, func(field string) bool {
		return !strings.HasPrefix(field, "serviceAccountName") && !strings.HasPrefix(field, "nodeSelector")
	})...)
	return fmt.Sprintf("{runtimeRef: {name: %s}, trainer: {numNodes: %d, resourcesPerNode: {limits: %s}}, runtimePatches: [{manager: example.com/trial, "+
		"trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: {spec: %s}}}}]}}}}]}", runtime, d.pods, flow(d.limits...), patch)
}

func (d *draft) drawRay() string {
	template := func(limits ...string) string {
		return "rayStartParams: {}, template: {spec: " + d.podSpec("ray", "rayproject/ray:2.55.1", "", limits) + "}"
	}
	workers := d.pods
	group := func(name string) string {
		return fmt.Sprintf("{groupName: %s, replicas: %d, minReplicas: %[2]d, maxReplicas: %[2]d, %s}", name, workers, template(d.limits...))
	}
	groups, more := group("w"), ""
	d.pods++
	switch d.IntN(20) {
	case 0:
		groups = group("gpu_workers")
	case 1, 2:
		groups += ", " + group(pick(d, "w", "x"))
		d.pods += workers
	case 3:
		d.name += pick(d, strings.Repeat("x", 43), strings.Repeat("x", 46), strings.Repeat("x", 50), ".a")
	case 4, 5:
		more = "enableInTreeAutoscaling: true"
	case 6:
		more = "tlsOptions: {enabled: true}"
	}
	cluster := flow("rayVersion: 2.55.1", more, "headGroupSpec: {"+template("cpu: 1", "memory: 2Gi")+"}", "workerGroupSpecs: ["+groups+"]")
	switch d.kind {
	case "RayCluster":
		return cluster
	case "RayService":
		return "{serveConfigV2: 'applications: []', rayClusterConfig: " + cluster + "}"
	}
	mode := pick(d, "K8sJobMode", "K8sJobMode", "HTTPMode", "SidecarMode")
	if mode == "K8sJobMode" {
		d.pods++
	}
	ending := pick(d, "", "", "", "", "ttlSecondsAfterFinished: 60", "shutdownAfterJobFinishes: false", "runtimeEnvYAML: '- a'")
	return flow("entrypoint: python a.py", "submissionMode: "+mode, cmp.Or(ending, "shutdownAfterJobFinishes: true"), "rayClusterSpec: "+cluster)
}
