package snapshot

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

const (
	// LabelVersion is the workload label that tells an application's version.
	LabelVersion = "app.kubernetes.io/version"
	// LabelOLMOwner marks a workload that the Operator Lifecycle Manager installed.
	LabelOLMOwner = "olm.owner"
)

// Workload is a Deployment, a DaemonSet or a StatefulSet. Its counts all come
// from its own status, so they add up whatever its pods did meanwhile.
type Workload struct {
	Kind      string            `yaml:"kind"`
	Namespace string            `yaml:"namespace"`
	Name      string            `yaml:"name"`
	Labels    map[string]string `yaml:"labels,omitempty"`
	Desired   int               `yaml:"desired"`
	Ready     int               `yaml:"ready"`
	// Outdated counts the pods that a rollout under way has yet to replace.
	Outdated int `yaml:"outdated,omitempty"`
	// Unobserved is set while its controller has not seen its latest spec.
	Unobserved bool `yaml:"unobserved,omitempty"`
	// Rolling is set while a rollout is under way, and MaxUnavailable is how many pods that may take away.
	Rolling        bool `yaml:"rolling,omitempty"`
	MaxUnavailable int  `yaml:"maxUnavailable,omitempty"`
	// Stalled is set once a Deployment's rollout has passed its progress deadline.
	Stalled bool `yaml:"stalled,omitempty"`
	// Paused is set while someone holds a Deployment's rollout.
	Paused bool `yaml:"paused,omitempty"`
	// Missing counts the untroubled GPU nodes that have no pod of a DaemonSet.
	// MissingOn names them, unless it is on none. It is never published.
	Missing   int      `yaml:"missing,omitempty"`
	MissingOn []string `yaml:"missingOn,omitempty,flow"`
	// Images are those of its pod template. The last InitImages are only in init containers.
	Images     []string `yaml:"images,omitempty"`
	InitImages int      `yaml:"initImages,omitempty"`
	// Flags holds the few command-line flags that checks read, and ConfigMaps
	// what it mounts if one of them is --config.
	Flags      map[string]string `yaml:"flags,omitempty"`
	ConfigMaps []string          `yaml:"configMaps,omitempty"`
	Pods       []PodGroup        `yaml:"pods,omitempty"`
}

// PodGroup is a number of a workload's pods that are alike.
type PodGroup struct {
	Count int    `yaml:"count"`
	Phase string `yaml:"phase"`
	// Problem is why the pods do not run, such as CrashLoopBackOff or Unschedulable.
	Problem    string      `yaml:"problem,omitempty"`
	Containers []Container `yaml:"containers,omitempty"`
	Unready    bool        `yaml:"unready,omitempty"`
	// Restarting is set if a container has restarted again and again, and lately.
	Restarting bool `yaml:"restarting,omitempty"`
	// NodeTroubled is set if their nodes are not ready or, for a DaemonSet's pods, [NodeHealth.Troubled].
	NodeTroubled bool `yaml:"nodeTroubled,omitempty"`
	// Nodes are those of pods that are unready or restarting. They are never published.
	Nodes []string `yaml:"nodes,omitempty,flow"`
}

// Container is an image as a pod names it, with the digest that its node reports.
type Container struct {
	Image  string `yaml:"image"`
	Digest string `yaml:"digest,omitempty"`
}

// String names the workload as reports do.
func (w Workload) String() string { return w.Kind + " " + w.Namespace + "/" + w.Name }

// MainImages are those of the containers that keep running.
func (w *Workload) MainImages() []string {
	return w.Images[:max(0, len(w.Images)-max(0, w.InitImages))]
}

var chartVersion = regexp.MustCompile(`^v?\d+\.\d`)

// IsChartVersion reports whether a text starts as a version does.
func IsChartVersion(text string) bool { return chartVersion.MatchString(text) }

// ChartVersion is the version in the workload's label for a chart, or "". A subchart's label names another chart.
func (w *Workload) ChartVersion(chart string) string {
	for _, key := range []string{"helm.sh/chart", "chart"} {
		version, ok := strings.CutPrefix(w.Labels[key], chart+"-")
		if ok && IsChartVersion(version) {
			return version
		}
	}
	return ""
}

// Matching returns the workloads in a namespace that a rule selects.
func (s *Snapshot) Matching(namespace string, rule recipe.WorkloadRule) []Workload {
	return s.workloads(func(w *Workload) bool { return w.matches(namespace, rule) })
}

// WorkloadsOf returns the workloads that a component's health rules or expected resources select.
func (s *Snapshot) WorkloadsOf(c recipe.Component) []Workload {
	return s.workloads(func(w *Workload) bool { return w.belongsTo(&c) })
}

func (s *Snapshot) workloads(keep func(*Workload) bool) []Workload {
	var found []Workload
	for i := range s.Workloads {
		if keep(&s.Workloads[i]) {
			found = append(found, s.Workloads[i])
		}
	}
	return found
}

func (w *Workload) belongsTo(c *recipe.Component) bool {
	return c.Health != nil && slices.ContainsFunc(c.Health.Workloads, func(rule recipe.WorkloadRule) bool {
		return w.matches(c.Namespace, rule)
	}) || slices.ContainsFunc(c.ExpectedResources, func(e recipe.ExpectedResource) bool {
		return w.Kind == e.Kind && w.Name == e.Name && w.Namespace == cmp.Or(e.Namespace, c.Namespace)
	})
}

func (w *Workload) matches(namespace string, rule recipe.WorkloadRule) bool {
	return w.Namespace == namespace && w.Fits(rule)
}

// Fits reports whether a rule would select the workload, for a component in its namespace.
func (w *Workload) Fits(rule recipe.WorkloadRule) bool {
	if w.Kind != rule.Kind || slices.ContainsFunc(rule.Except, func(end string) bool { return strings.HasSuffix(w.Name, end) }) {
		return false
	}
	for key, want := range rule.Labels {
		if got, ok := w.Labels[key]; !ok || got != want {
			return false
		}
	}
	return rule.Image == "" || slices.ContainsFunc(w.Images, func(image string) bool {
		return strings.HasSuffix("/"+imageref.Parse(image).Path, "/"+rule.Image)
	})
}
