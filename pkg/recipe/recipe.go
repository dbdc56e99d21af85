// Package recipe resolves a catalog of overlays into recipes, and digests,
// compares and lints them.
package recipe

import (
	"iter"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
)

// Recipe is a resolved recipe. It is self-contained: it needs no catalog to be
// checked, digested or compared. It holds only the components that are enabled.
type Recipe struct {
	APIVersion      string       `yaml:"apiVersion" json:"apiVersion"`
	Kind            string       `yaml:"kind" json:"kind"`
	Metadata        Metadata     `yaml:"metadata" json:"metadata"`
	Criteria        Criteria     `yaml:"criteria" json:"criteria"`
	Constraints     []Constraint `yaml:"constraints,omitempty" json:"constraints,omitempty"`
	Components      []Component  `yaml:"componentRefs" json:"componentRefs"`
	DeploymentOrder []string     `yaml:"deploymentOrder" json:"deploymentOrder"`
	Validation      Validation   `yaml:"validation,omitempty" json:"validation,omitzero"`
	Rules           []Rule       `yaml:"rules,omitempty" json:"rules,omitempty"`
}

// Component returns the component of that name, or nil.
func (r *Recipe) Component(name string) *Component {
	for i := range r.Components {
		if r.Components[i].Name == name {
			return &r.Components[i]
		}
	}
	return nil
}

// Metadata says where a recipe came from. But for the profile, it is outside the digest.
type Metadata struct {
	Name            string   `yaml:"name" json:"name"`
	AppliedOverlays []string `yaml:"appliedOverlays,omitempty" json:"appliedOverlays,omitempty"`
	SelectedProfile *Profile `yaml:"selectedProfile,omitempty" json:"selectedProfile,omitempty"`
}

// Criteria say which clusters and which use a recipe is for. An empty field means any.
type Criteria struct {
	Service     string `yaml:"service,omitempty" json:"service,omitempty"`
	Accelerator string `yaml:"accelerator,omitempty" json:"accelerator,omitempty"`
	OS          string `yaml:"os,omitempty" json:"os,omitempty"`
	Intent      string `yaml:"intent,omitempty" json:"intent,omitempty"`
	Platform    string `yaml:"platform,omitempty" json:"platform,omitempty"`
	Nodes       int    `yaml:"nodes,omitempty" json:"nodes,omitempty"`
}

// Constraint is a requirement on a fact of the cluster or, in a phase, a
// threshold or a setting of a check.
type Constraint struct {
	Name        string `yaml:"name" json:"name"`
	Value       string `yaml:"value" json:"value"`
	Severity    string `yaml:"severity,omitempty" json:"severity,omitempty"` // "warning", or empty for an error
	Remediation string `yaml:"remediation,omitempty" json:"remediation,omitempty"`
	Unit        string `yaml:"unit,omitempty" json:"unit,omitempty"`
}

// Validation holds the checks by phase. A phase that the recipe lacks is nil.
type Validation struct {
	Readiness   *Phase `yaml:"readiness,omitempty" json:"readiness,omitempty"`
	Deployment  *Phase `yaml:"deployment,omitempty" json:"deployment,omitempty"`
	Conformance *Phase `yaml:"conformance,omitempty" json:"conformance,omitempty"`
	Performance *Phase `yaml:"performance,omitempty" json:"performance,omitempty"`
}

// Phase returns the phase of that name, or nil.
func (v Validation) Phase(name string) *Phase {
	switch name {
	case "readiness":
		return v.Readiness
	case "deployment":
		return v.Deployment
	case "conformance":
		return v.Conformance
	case "performance":
		return v.Performance
	}
	return nil
}

// Phases yields the phases that the recipe has, by name and in order.
func (v Validation) Phases() iter.Seq2[string, *Phase] {
	return func(yield func(string, *Phase) bool) {
		for _, name := range checkname.Phases() {
			if phase := v.Phase(name); phase != nil && !yield(name, phase) {
				return
			}
		}
	}
}

// Constraints returns those of all the phases, in order.
func (v Validation) Constraints() []Constraint {
	var all []Constraint
	for _, phase := range v.Phases() {
		all = append(all, phase.Constraints...)
	}
	return all
}

// Phase is a list of checks with their thresholds.
type Phase struct {
	Checks         []string       `yaml:"checks,omitempty" json:"checks,omitempty"`
	Constraints    []Constraint   `yaml:"constraints,omitempty" json:"constraints,omitempty"`
	Timeout        string         `yaml:"timeout,omitempty" json:"timeout,omitempty"`
	Infrastructure string         `yaml:"infrastructure,omitempty" json:"infrastructure,omitempty"`
	NodeSelection  *NodeSelection `yaml:"nodeSelection,omitempty" json:"nodeSelection,omitempty"`
}

// NodeSelection limits the nodes that a phase's probes use.
type NodeSelection struct {
	Selector     map[string]string `yaml:"selector,omitempty" json:"selector,omitempty"`
	MaxNodes     int               `yaml:"maxNodes,omitempty" json:"maxNodes,omitempty"`
	ExcludeNodes []string          `yaml:"excludeNodes,omitempty" json:"excludeNodes,omitempty"`
}

// Component is one chart, kustomization or set of manifests, as the recipe pins it.
type Component struct {
	Name              string             `yaml:"name" json:"name"`
	Type              string             `yaml:"type" json:"type"`
	Source            string             `yaml:"source" json:"source"`
	Chart             string             `yaml:"chart,omitempty" json:"chart,omitempty"`
	Version           string             `yaml:"version,omitempty" json:"version,omitempty"`
	Namespace         string             `yaml:"namespace,omitempty" json:"namespace,omitempty"`
	Tag               string             `yaml:"tag,omitempty" json:"tag,omitempty"`   // of a kustomization
	Path              string             `yaml:"path,omitempty" json:"path,omitempty"` // of a kustomization
	DependencyRefs    []string           `yaml:"dependencyRefs,omitempty" json:"dependencyRefs,omitempty"`
	ExpectedResources []ExpectedResource `yaml:"expectedResources,omitempty" json:"expectedResources,omitempty"`
	// Patches and Cleanup are carried for other tools. aicr acts on neither, so they are outside the digest.
	Patches []string `yaml:"patches,omitempty" json:"patches,omitempty"`
	Cleanup bool     `yaml:"cleanup,omitempty" json:"cleanup,omitempty"`

	// NotSecret are paths that look like credentials and may be published, such
	// as values.auth.token. They are outside the digest.
	NotSecret []string `yaml:"notSecret,omitempty" json:"notSecret,omitempty"`

	// Values are the effective Helm values. Recipes may share them: do not change them.
	Values map[string]any `yaml:"values,omitempty" json:"values,omitempty"`
	// PreManifests are applied before the chart, and Manifests after it.
	PreManifests []Manifest `yaml:"preManifests,omitempty" json:"preManifests,omitempty"`
	Manifests    []Manifest `yaml:"manifests,omitempty" json:"manifests,omitempty"`

	Health *Health `yaml:"health,omitempty" json:"health,omitempty"`
	// HealthBorrowed marks rules taken from the embedded component of the same
	// name. They are outside the digest.
	HealthBorrowed bool `yaml:"healthBorrowed,omitempty" json:"healthBorrowed,omitempty"`
	// Images are those that the image lock expects. They are outside the digest.
	Images []Image `yaml:"images,omitempty" json:"images,omitempty"`
	// ImagesFrom says how the lock got them: rendered, declared or unknown. It is observed if they are a cluster's.
	ImagesFrom string `yaml:"imagesFrom,omitempty" json:"imagesFrom,omitempty"`
	// ChartDigest is that of a chart that lies in the catalog. It is outside the recipe's digest.
	ChartDigest string `yaml:"chartDigest,omitempty" json:"chartDigest,omitempty"`
}

// Manifest is the text of a file, which may be a Helm template.
type Manifest struct {
	Path string `yaml:"path" json:"path"`
	Text string `yaml:"text" json:"text"`
}

// ExpectedResource names one object that must exist and, if it is a workload, be ready.
type ExpectedResource struct {
	Kind      string `yaml:"kind" json:"kind"`
	Name      string `yaml:"name" json:"name"`
	Namespace string `yaml:"namespace,omitempty" json:"namespace,omitempty"`
}

// Image is a container image that a component may run.
type Image struct {
	Ref    string `yaml:"ref" json:"ref"`
	Use    string `yaml:"use" json:"use"` // pod, operand, on-demand, hook or disabled
	Digest string `yaml:"digest,omitempty" json:"digest,omitempty"`
	// Incomplete marks a reference without a tag, or with one that an operator completes.
	Incomplete bool `yaml:"incomplete,omitempty" json:"incomplete,omitempty"`
}

// Health says what a cluster shows when a component works.
type Health struct {
	Workloads []WorkloadRule `yaml:"workloads,omitempty" json:"workloads,omitempty"`
	// CRDs must be served. Each is a plural and a group: clusterpolicies.nvidia.com.
	CRDs      []string       `yaml:"crds,omitempty" json:"crds,omitempty"`
	Resources []ResourceRule `yaml:"resources,omitempty" json:"resources,omitempty"`
}

// WorkloadRule selects workloads in the component's namespace by their own
// labels. There must be one; each must be ready; together they must want a pod.
type WorkloadRule struct {
	// Name is what reports call the workload: its name in a usual install. Nothing is matched by it.
	Name   string            `yaml:"name" json:"name"`
	Kind   string            `yaml:"kind" json:"kind"` // Deployment, DaemonSet or StatefulSet
	Labels map[string]string `yaml:"labels,omitempty" json:"labels,omitempty"`
	// Image tells apart workloads whose labels are alike: one container's repository must end in it.
	Image string `yaml:"image,omitempty" json:"image,omitempty"`
	// Except leaves out the workloads whose names end in one of these, where not even an image tells them apart.
	Except []string `yaml:"except,omitempty" json:"except,omitempty"`
	// Optional lets the workload be absent. One that is there is still judged.
	Optional bool `yaml:"optional,omitempty" json:"optional,omitempty"`
	// Unless is a dotted path into the values. The rule is optional where that value is false.
	Unless string `yaml:"unlessFalse,omitempty" json:"unlessFalse,omitempty"`
	// AllowZero lets the workloads want no pod.
	AllowZero bool `yaml:"allowZero,omitempty" json:"allowZero,omitempty"`
	// EveryGPUNode holds the DaemonSets, together, to a pod on each GPU node in service.
	EveryGPUNode bool `yaml:"everyGPUNode,omitempty" json:"everyGPUNode,omitempty"`
}

// ResourceRule requires a custom resource with certain fields.
type ResourceRule struct {
	// Type is a plural and a group: clusterpolicies.nvidia.com.
	Type string `yaml:"type" json:"type"`
	// Name is the object's. Without it there must be one, and all must have the fields.
	// An object that has a namespace must be in the component's.
	Name string `yaml:"name,omitempty" json:"name,omitempty"`
	// Fields maps dotted paths to values. Conditions go by their type:
	// status.conditions.Ready.reason.
	Fields map[string]string `yaml:"fields,omitempty" json:"fields,omitempty"`
}
