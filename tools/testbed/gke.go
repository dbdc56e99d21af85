package testbed

const gke = "gke"

// GKE admits a critical pod only where a quota covers it, and has such a quota in
// kube-system. See cluster/gce/addons/admission-resource-quota-critical-pods in Kubernetes.
const (
	criticalPods = `[{scopeName: PriorityClass, operator: In, values: [system-node-critical, system-cluster-critical]}]`

	gkeAdmission = `apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - name: ResourceQuota
    configuration:
      apiVersion: apiserver.config.k8s.io/v1
      kind: ResourceQuotaConfiguration
      limitedResources: [{resource: pods, matchScopes: ` + criticalPods + `}]
`
	gkeQuota = `apiVersion: v1
kind: ResourceQuota
metadata: {name: gcp-critical-pods, namespace: kube-system}
spec: {hard: {pods: 1G}, scopeSelector: {matchExpressions: ` + criticalPods + `}}
`
)

func (c *Cluster) startGKE(flags []string) error {
	if err := c.write(map[string]string{"admission.yaml": gkeAdmission}); err != nil {
		return err
	}
	if err := c.startControlPlane(append(flags, "--admission-control-config-file=admission.yaml")); err != nil {
		return err
	}
	return c.Apply(gkeQuota)
}
