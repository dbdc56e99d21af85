package workload

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// kind is one kind of workload that is understood.
type kind struct {
	// api is the type that the cluster must serve. It is empty for Kubernetes' own kinds.
	api string
	// operators make its pods.
	operators []listener
	// newSpec returns what the object's spec is decoded into.
	newSpec func() spec
}

// spec gives a workload's pods and its gang.
type spec interface {
	templates() []*template
	// plan adds the pods to the gang, and notes what is particular to the kind.
	plan(*gang)
}

// kinds is keyed by header.groupKind.
var kinds = map[string]kind{
	"Job.batch":        {newSpec: func() spec { return &replicated{} }},
	"StatefulSet.apps": {newSpec: func() spec { return &replicated{} }},
	"Deployment.apps":  {newSpec: func() spec { return &replicated{} }},
	"CronJob.batch":    {newSpec: func() spec { return &cronJob{} }},
	"Pod":              {newSpec: func() spec { return &barePod{} }},

	"RayCluster.ray.io":     {"rayclusters.ray.io", []listener{rayOperator}, func() spec { return &rayCluster{} }},
	"RayJob.ray.io":         {"rayjobs.ray.io", []listener{rayOperator}, func() spec { return &rayJob{} }},
	"RayService.ray.io":     {"rayservices.ray.io", []listener{rayOperator}, func() spec { return &rayService{} }},
	"PodCliqueSet.grove.io": {"podcliquesets.grove.io", []listener{groveOperator}, func() spec { return &podCliqueSet{} }},
	"Job.batch.volcano.sh":  {volcanoJobs, []listener{volcanoController}, func() spec { return &volcanoJob{} }},

	"TrainJob.trainer.kubeflow.org": {"trainjobs.trainer.kubeflow.org", []listener{trainerController, jobSetController}, func() spec { return &trainJob{} }},
	"JobSet.jobset.x-k8s.io":        {"jobsets.jobset.x-k8s.io", []listener{jobSetController}, func() spec { return &jobSet{} }},
	"PyTorchJob.kubeflow.org":       {"pytorchjobs.kubeflow.org", []listener{trainingOperator}, func() spec { return &pyTorchJob{} }},

	"LeaderWorkerSet.leaderworkerset.x-k8s.io": {"leaderworkersets.leaderworkerset.x-k8s.io", []listener{lwsController}, func() spec { return &leaderWorkerSet{} }},
}

// podless are the outside groups, and single kinds, that are known to make no workload's pods.
var podless = []string{
	"kueue.x-k8s.io", "scheduling.x-k8s.io", "scheduling.volcano.sh", "scheduling.run.ai", "kai.scheduler",
	"cert-manager.io", "external-secrets.io", "secrets-store.csi.x-k8s.io", "k8s.cni.cncf.io", "route.openshift.io",
	"networking.istio.io", "security.istio.io", "inference.networking.x-k8s.io",
	"SealedSecret.bitnami.com", "ServiceMonitor.monitoring.coreos.com", "PodMonitor.monitoring.coreos.com", "PrometheusRule.monitoring.coreos.com",
}

// mayMakePods is for a kind that is not understood. A custom resource need not
// show its pods: a TrainJob only names a runtime. Kubernetes' own kinds do.
func mayMakePods(h header, root *yaml.Node) bool {
	if slices.ContainsFunc(supports, func(s support) bool { return s.groupKind == h.groupKind() }) {
		return false
	}
	for known := range kinds {
		if name, _, _ := strings.Cut(known, "."); name == h.Kind.value {
			return true // its apiVersion is wrong
		}
	}
	_, group, _ := strings.Cut(h.groupKind(), ".")
	// Spark's operator took a group that is otherwise kept for Kubernetes' own.
	custom := strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") || group == "sparkoperator.k8s.io"
	return hasContainers(root) || custom && !slices.Contains(podless, group) && !slices.Contains(podless, h.groupKind())
}

func hasContainers(n *yaml.Node) bool {
	list := yamldoc.Get(n, "containers")
	return list != nil && list.Kind == yaml.SequenceNode || slices.ContainsFunc(n.Content, hasContainers)
}
