package workload

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"
)

// The rules here and in rayjobrules.go are those by which KubeRay 1.7.0 refuses
// an object that the API server has taken.

// refuse notes a part of the manifest, if it is there. What is published, so it is never the user's text.
func (g *gang) refuse(part tree, what string) {
	if part.given() {
		g.note("ray-refused", part.line(), what, "")
	}
}

// needsGate notes a part of the manifest that KubeRay takes only with a feature gate.
func (g *gang) needsGate(part tree, gate string, byDefault bool) {
	if !part.given() {
		return
	}
	switch on, known := g.rayGate(gate, byDefault); {
	case on:
	case known:
		g.note("ray-gate", part.line(), gate, "")
	default:
		g.note("ray-gate-unseen", part.line(), gate, "")
	}
}

// readRayName leaves room for the suffixes of the names that KubeRay derives.
func (g *gang) readRayName() {
	longest, limit := 47, "47"
	if g.Kind.value == "RayCluster" {
		longest, limit = 53, "53"
	}
	name := cmp.Or(g.Metadata.Name, g.Metadata.GenerateName+"xxxxx")
	if len(name) > longest || len(validation.IsDNS1035Label(name)) > 0 {
		g.note("ray-name", g.source.at("metadata").line(), limit, "")
	}
}

// raySpec is a cluster's spec while it is held to the rules.
type raySpec struct {
	*gang
	tree
	head    tree
	workers []tree
	// headEnv is the environment of the head's Ray container.
	headEnv     tree
	autoscaling bool
}

func rayContainer(group tree) tree { return group.at("template", "spec", "containers").first() }

func (c *rayCluster) validate(g *gang) {
	s := raySpec{gang: g, tree: c.Source, head: c.Source.at("headGroupSpec"), workers: c.Source.at("workerGroupSpecs").items(), autoscaling: c.Autoscaling}
	s.headEnv = rayContainer(s.head).at("env")
	g.readRayName()
	upgrade := s.at("upgradeStrategy", "type")
	g.refuse(upgrade.when(g.Kind.value != "RayCluster"), "an upgradeStrategy in the cluster of a RayJob or a RayService")
	g.refuse(upgrade.when(upgrade.text() != "Recreate" && upgrade.text() != "None"), "an upgradeStrategy other than Recreate and None")
	s.validateGroups()
	s.validateWorkers()
	s.validateAutoscaler()
	s.validateFaultTolerance()
	s.validateAuth()
	s.validateHistory()
	s.validateNetworkPolicy()
	s.validateTLS()
}

func (s raySpec) groups() []tree { return append([]tree{s.head}, s.workers...) }

func (s raySpec) rayAtLeast(floor string) bool {
	v, err := version.ParseGeneric(s.at("rayVersion").text())
	return err == nil && v.AtLeast(version.MustParseGeneric(floor))
}

func (s raySpec) validateGroups() {
	for _, group := range s.groups() {
		params := group.at("rayStartParams")
		for _, key := range []string{"num-cpus", "num-gpus", "memory", "resources"} {
			s.refuse(params.at(key).filled().when(group.at("resources").filled().given()), "resources both in rayStartParams and in the group's resources")
		}
		s.refuse(params.at("labels"), "labels in rayStartParams, and takes them in the group's labels")
		for key, value := range group.at("labels").fields() {
			s.refuse(value.when(!isLabel(key, value.text())), "a group's label that is no valid Kubernetes label")
		}
	}
}

func (s raySpec) validateWorkers() {
	taken := map[string]bool{}
	for _, group := range s.workers {
		// The name becomes a label's value and, in lower case, a part of each pod's name.
		name := group.at("groupName")
		switch text := name.text(); {
		case !name.given() || taken[text]:
			s.note("ray-group-name", cmp.Or(name, group).line(), "", "")
		case len(validation.IsValidLabelValue(text))+len(validation.IsDNS1123Subdomain("c-"+strings.ToLower(text)+"-worker")) > 0:
			s.note("ray-group-name", name.line(), "", "")
		}
		taken[name.text()] = true

		suspended := group.at("suspend").when(group.at("suspend").isTrue())
		s.needsGate(suspended, "RayJobDeletionPolicy", true)
		s.refuse(suspended.when(s.autoscaling), "a suspended group with autoscaling")

		idle, priority := group.at("idleTimeoutSeconds"), group.at("priority")
		priority = priority.when(priority.number() != 0)
		s.refuse(idle.when(idle.number() < 0), "a negative idleTimeoutSeconds")
		s.refuse(priority.when(!s.rayAtLeast("2.56.0")), "a group's priority unless rayVersion is 2.56.0 or later")
		if s.at("autoscalerOptions", "version").text() != "v2" && !s.secondAutoscalerByEnv().given() {
			s.refuse(cmp.Or(idle, priority), "a group's idleTimeoutSeconds or priority without autoscalerOptions.version: v2")
		}
	}
}

const secondAutoscaler = "RAY_enable_autoscaler_v2"

func (s raySpec) secondAutoscalerByEnv() tree {
	value := s.headEnv.with("name", secondAutoscaler).at("value")
	return value.when(value.text() == "1" || value.text() == "true")
}

// restarts returns a group's restartPolicy, unless that is Never.
func restarts(group tree) tree {
	policy := group.at("template", "spec", "restartPolicy").filled()
	return policy.when(policy.text() != "Never")
}

func (s raySpec) validateAutoscaler() {
	options := s.at("autoscalerOptions")
	idle := options.at("idleTimeoutSeconds")
	s.refuse(idle.when(idle.number() < 0), "a negative idleTimeoutSeconds")
	s.refuse(options.at("env").with("name", "KUBERAY_GEN_AUTOSCALER_START_CMD"), "KUBERAY_GEN_AUTOSCALER_START_CMD, which it sets itself")
	if !s.autoscaling {
		s.refuse(s.secondAutoscalerByEnv(), secondAutoscaler+" without enableInTreeAutoscaling")
		return
	}
	s.refuse(s.headEnv.with("name", secondAutoscaler).when(options.at("version").given()), secondAutoscaler+" beside autoscalerOptions.version")
	for _, group := range s.groups() {
		s.refuse(restarts(group).when(options.at("version").text() == "v2"), "a restartPolicy other than Never with autoscaler v2")
	}
}

func (s raySpec) validateFaultTolerance() {
	options, annotations, params := s.at("gcsFaultToleranceOptions"), s.source.at("metadata", "annotations"), s.head.at("rayStartParams")
	enabled, address := annotations.at("ray.io/ft-enabled").filled(), s.headEnv.with("name", "RAY_REDIS_ADDRESS")
	s.refuse(cmp.Or(params.at("redis-username").filled(), s.headEnv.with("name", "REDIS_USERNAME")), "a Redis user name outside gcsFaultToleranceOptions")
	if !options.given() {
		s.refuse(address.when(!strings.EqualFold(enabled.text(), "true")), "RAY_REDIS_ADDRESS without fault tolerance")
		return
	}
	for _, older := range []tree{
		enabled, address, params.at("redis-password").filled(), s.headEnv.with("name", "REDIS_PASSWORD"), annotations.at("ray.io/external-storage-namespace").filled(),
	} {
		s.refuse(older, "an older setting of fault tolerance beside gcsFaultToleranceOptions")
	}
	storage := options.at("storage")
	if options.at("backend").text() != "rocksdb" {
		s.refuse(storage, "storage for the backend redis")
		return
	}
	s.needsGate(options.at("backend"), "GCSFaultToleranceEmbeddedStorage", false)
	for _, key := range []string{"redisAddress", "redisUsername", "redisPassword", "externalStorageNamespace"} {
		s.refuse(options.at(key).filled(), key+" for the backend rocksdb")
	}
	for _, key := range []string{"size", "storageClassName", "accessModes"} {
		s.refuse(storage.at(key).filled().when(storage.at("claimName").filled().given()), key+" beside claimName")
	}
	mounts := rayContainer(s.head).at("volumeMounts")
	s.refuse(cmp.Or(
		s.headEnv.with("name", "RAY_gcs_storage", "RAY_gcs_storage_path"), mounts.with("name", "gcs-storage"), mounts.with("mountPath", "/data/gcs"),
		s.head.at("template", "spec", "volumes").with("name", "gcs-storage"),
	), "a variable or a volume that it sets itself for the backend rocksdb")
}

func (s raySpec) validateAuth() {
	options := s.at("authOptions")
	byKubernetes := options.at("enableK8sTokenAuth")
	if !byKubernetes.isTrue() {
		return
	}
	s.refuse(byKubernetes.when(s.Kind.value != "RayCluster"), "enableK8sTokenAuth in a RayJob or a RayService")
	s.refuse(byKubernetes.when(options.at("mode").text() != "token"), "enableK8sTokenAuth without mode: token")
	s.refuse(byKubernetes.when(!s.rayAtLeast("2.55.0")), "enableK8sTokenAuth unless rayVersion is 2.55.0 or later")
	s.refuse(options.at("secretName").filled(), "secretName beside enableK8sTokenAuth")
}

func (s raySpec) validateHistory() {
	options := s.at("historyServerOptions")
	if !options.given() {
		return
	}
	s.needsGate(options, "RayClusterHistoryServer", false)
	env := options.at("collectorOptions", "env")
	s.refuse(options.when(!options.at("collectorOptions", "image").filled().given()), "historyServerOptions without collectorOptions.image")
	s.refuse(env.with("name", "POD_IP", "FQ_RAY_IP", "RAY_CLUSTER_NAME", "RAY_CLUSTER_NAMESPACE", "RAY_ROLE", "OWNER_KIND", "OWNER_NAME", "EVENTS_PORT"),
		"a variable that it sets itself for the history collector")
	for _, group := range s.groups() {
		s.refuse(group.at("template", "spec", "containers").with("name", "ray-history-collector"), "a container with the name of its history collector")
	}
	literal := func(name string) string { return env.with("name", name).at("value").text() }
	lacks := func(name string) bool { return literal(name) == "" && !env.with("name", name).at("valueFrom").given() }
	needed := map[string][]string{"GCS": {"GCS_BUCKET"}, "S3": {"S3_REGION"}, "ALIYUNOSS": {"OSS_BUCKET", "OSS_ENDPOINT", "OSS_REGION"}}
	switch mode := strings.ToLower(strings.TrimSpace(literal("AZURE_STORAGE_AUTH_MODE"))); {
	case mode == "workload_identity", mode == "default", mode != "connection_string" && lacks("AZURE_STORAGE_CONNECTION_STRING"):
		needed["AZUREBLOB"] = []string{"AZURE_STORAGE_ACCOUNT_URL"}
	default:
		needed["AZUREBLOB"] = []string{"AZURE_STORAGE_CONNECTION_STRING"}
	}
	s.refuse(options.when(literal("STORAGE_BACKEND") == ""), "a history collector without a value for STORAGE_BACKEND")
	for _, name := range needed[strings.ToUpper(literal("STORAGE_BACKEND"))] {
		s.refuse(env.when(lacks(name)), "a history collector of this backend without "+name)
	}
}

func (s raySpec) validateNetworkPolicy() {
	policy := s.at("networkPolicy")
	if !policy.given() {
		return
	}
	s.needsGate(policy, "RayClusterNetworkPolicy", false)
	var names []string
	for _, group := range s.workers {
		name := group.at("groupName")
		names = append(names, name.text())
		s.refuse(name.when(len(validation.IsDNS1123Label(name.text())) > 0), "a groupName that is no DNS label with a networkPolicy")
	}
	byGroup := policy.at("workerGroups").items()
	for _, rules := range byGroup {
		s.refuse(rules.when(!slices.Contains(names, rules.at("groupName").text())), "network rules for a group that is not there")
	}
	unrestricted := map[string]string{"DenyAllEgress": "ingressRules", "DenyAllIngress": "egressRules"}[policy.at("mode").text()]
	for _, rules := range append(byGroup, policy.at("head"), policy.at("worker")) {
		s.refuse(rules.at(unrestricted).filled(), "network rules for the direction that the mode leaves open")
	}
}

func (s raySpec) validateTLS() {
	s.needsGate(s.at("tlsOptions"), "RayClusterMTLS", false)
	if !s.at("tlsOptions", "enabled").isTrue() {
		return
	}
	containers := []tree{s.at("autoscalerOptions")}
	for _, group := range s.groups() {
		containers = append(containers, rayContainer(group))
	}
	for _, c := range containers {
		s.refuse(cmp.Or(
			c.at("env").with("name", "RAY_USE_TLS", "RAY_TLS_SERVER_CERT", "RAY_TLS_SERVER_KEY", "RAY_TLS_CA_CERT"),
			c.at("volumeMounts").with("name", "ray-tls"), c.at("volumeMounts").with("mountPath", "/etc/ray/tls"),
		), "a variable or a mount that it sets itself with tlsOptions")
	}
}
