package workload

import (
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// The types here are the parts of a manifest that bear on whether it starts,
// with the lines that findings point to.

// text is a string. Its line is 0 where it is absent.
type text struct {
	value string
	line  int
	// bare marks a number or a boolean, which the API server does not take for a string.
	bare bool
}

func (t *text) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind != yaml.ScalarNode {
		return yamldoc.Errorf("", n.Line, "a single value belongs here; fill in any {{ template }}, or quote the text")
	}
	*t = text{value: n.Value, line: n.Line, bare: n.Tag == "!!int" || n.Tag == "!!float" || n.Tag == "!!bool"}
	return nil
}

// count is a number of replicas. Its line is 0 where it is absent.
type count struct {
	value int64
	line  int
}

func (c *count) UnmarshalYAML(n *yaml.Node) error {
	value, err := strconv.ParseInt(n.Value, 10, 64)
	if err != nil || value < 0 || value > math.MaxInt32 {
		return yamldoc.Errorf("", n.Line, "%q is no count; write a whole number from 0 to %d", n.Value, math.MaxInt32)
	}
	*c = count{value: value, line: n.Line}
	return nil
}

func (c count) or(fallback int64) int64 {
	if c.line == 0 {
		return fallback
	}
	return c.value
}

type metadata struct {
	Name         string          `yaml:"name"`
	GenerateName string          `yaml:"generateName"`
	Namespace    string          `yaml:"namespace"`
	Labels       map[string]text `yaml:"labels"`
	Annotations  map[string]text `yaml:"annotations"`
}

type template struct {
	Metadata metadata `yaml:"metadata"`
	Spec     podSpec  `yaml:"spec"`
}

type podSpec struct {
	Source tree `yaml:",inline"`

	Containers        []container        `yaml:"containers"`
	InitContainers    []container        `yaml:"initContainers"`
	Resources         requirements       `yaml:"resources"`
	SchedulerName     text               `yaml:"schedulerName"`
	PriorityClassName text               `yaml:"priorityClassName"`
	NodeName          string             `yaml:"nodeName"`
	NodeSelector      map[string]text    `yaml:"nodeSelector"`
	Tolerations       []toleration       `yaml:"tolerations"`
	Affinity          affinity           `yaml:"affinity"`
	Spread            []spreadConstraint `yaml:"topologySpreadConstraints"`
	SchedulingGates   []named            `yaml:"schedulingGates"`
	ResourceClaims    []deviceReference  `yaml:"resourceClaims"`
	HostNetwork       bool               `yaml:"hostNetwork"`
	Volumes           []volume           `yaml:"volumes"`
}

type named struct {
	Name text `yaml:"name"`
}

type container struct {
	Name          text         `yaml:"name"`
	Image         text         `yaml:"image"`
	Resources     requirements `yaml:"resources"`
	RestartPolicy string       `yaml:"restartPolicy"`
	Env           []struct {
		Name      string    `yaml:"name"`
		Value     text      `yaml:"value"`
		ValueFrom *struct{} `yaml:"valueFrom"`
	} `yaml:"env"`
	EnvFrom []struct{} `yaml:"envFrom"`
	Ports   []struct {
		ContainerPort count `yaml:"containerPort"`
		HostPort      count `yaml:"hostPort"`
	} `yaml:"ports"`
}

type requirements struct {
	Requests map[string]text `yaml:"requests"`
	Limits   map[string]text `yaml:"limits"`
}

type toleration struct {
	Key      string `yaml:"key"`
	Operator string `yaml:"operator"`
	Value    string `yaml:"value"`
	Effect   string `yaml:"effect"`
}

type affinity struct {
	Node struct {
		Required *struct {
			Terms []nodeTerm `yaml:"nodeSelectorTerms"`
		} `yaml:"requiredDuringSchedulingIgnoredDuringExecution"`
	} `yaml:"nodeAffinity"`
	Pod     podAffinity `yaml:"podAffinity"`
	PodAnti podAffinity `yaml:"podAntiAffinity"`
}

type nodeTerm struct {
	Expressions []expression `yaml:"matchExpressions"`
	Fields      []expression `yaml:"matchFields"`
}

type expression struct {
	Key      string   `yaml:"key"`
	Operator string   `yaml:"operator"`
	Values   []string `yaml:"values"`
}

type podAffinity struct {
	Required []podTerm `yaml:"requiredDuringSchedulingIgnoredDuringExecution"`
}

type labelSelector struct {
	Labels      map[string]string `yaml:"matchLabels"`
	Expressions []expression      `yaml:"matchExpressions"`
}

type podTerm struct {
	Selector          *labelSelector `yaml:"labelSelector"`
	TopologyKey       text           `yaml:"topologyKey"`
	Namespaces        []string       `yaml:"namespaces"`
	NamespaceSelector *struct{}      `yaml:"namespaceSelector"`
	MatchLabelKeys    []string       `yaml:"matchLabelKeys"`
	MismatchLabelKeys []string       `yaml:"mismatchLabelKeys"`
}

type spreadConstraint struct {
	WhenUnsatisfiable text `yaml:"whenUnsatisfiable"`
}

type deviceReference struct {
	Name     text   `yaml:"name"`
	Template string `yaml:"resourceClaimTemplateName"`
}

type volume struct {
	Claim struct {
		Name text `yaml:"claimName"`
	} `yaml:"persistentVolumeClaim"`
}
