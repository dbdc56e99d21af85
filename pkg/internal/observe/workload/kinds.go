package workload

// kind is one kind of workload that is understood.
type kind struct {
	// api is the type that the cluster must serve. It is empty for Kubernetes' own kinds.
	api string
	// operator is the component whose controller makes the pods. It is empty for Kubernetes' own kinds.
	operator string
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
	"Job.batch":             {newSpec: func() spec { return &replicated{} }},
	"StatefulSet.apps":      {newSpec: func() spec { return &replicated{} }},
	"Deployment.apps":       {newSpec: func() spec { return &replicated{} }},
	"RayCluster.ray.io":     {"rayclusters.ray.io", "kuberay-operator", func() spec { return &rayCluster{} }},
	"RayJob.ray.io":         {"rayjobs.ray.io", "kuberay-operator", func() spec { return &rayJob{} }},
	"PodCliqueSet.grove.io": {"podcliquesets.grove.io", "grove", func() spec { return &podCliqueSet{} }},
}
