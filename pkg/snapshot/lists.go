package snapshot

import (
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// State is what became of a list.
type State string

// The states of a list. Only Listed and NotServed say anything about the cluster.
const (
	Listed       State = "listed"
	NotServed    State = "not-served"
	Forbidden    State = "forbidden"
	NotCollected State = "not-collected"
)

// The lists that every snapshot asks for, beside those of WorkloadList.
const (
	ListAPIs       = "apis"
	ListNodes      = "nodes"
	ListNamespaces = "namespaces"
	ListPods       = "pods"
)

// WorkloadList is the list that holds a kind of workload, such as deployments.apps.
func WorkloadList(kind string) string { return strings.ToLower(kind) + "s.apps" }

func workloadKinds() []string { return []string{"DaemonSet", "Deployment", "StatefulSet"} }

func builtinLists() []string {
	keys := []string{ListAPIs, ListNodes, ListNamespaces, ListPods}
	for _, kind := range workloadKinds() {
		keys = append(keys, WorkloadList(kind))
	}
	return keys
}

// List is the outcome of one list. The lists that every snapshot asks for
// keep their items in the Snapshot's own fields, and any other in Objects.
type List struct {
	State State `yaml:"state"`
	// Kept are the paths under which the objects' fields were kept.
	Kept    []string `yaml:"kept,omitempty"`
	Objects []Object `yaml:"objects,omitempty"`
}

// Object is a Kubernetes object, reduced to some fields.
type Object struct {
	Name      string `yaml:"name"`
	Namespace string `yaml:"namespace,omitempty"`
	// Fields maps dotted paths to scalars. A list's items go by their index
	// (spec.levels.0.nodeLabel), and conditions by their type
	// (status.conditions.Ready.reason). A ConfigMap's value that is a YAML
	// mapping is opened (data.config.yaml.batchScheduler).
	Fields map[string]string `yaml:"fields,omitempty"`
}

// Needs is what checks read, beyond the lists that every snapshot has. It says
// both what to collect and what may be published.
type Needs struct {
	Objects []Need
	// APIs are the types of which a check asks only whether they are served.
	APIs []string
	// Words are values that a check compares with, so they are published as they are.
	Words []string
	// Rules are those whose variables are read.
	Rules []recipe.Rule
	// Installs are the components to compare with their releases. HelmRecords allows reading Secrets for that.
	Installs    []recipe.Component
	HelmRecords bool
	// Platforms are what a catalog adds to the built-in ones, or nil.
	Platforms *recipe.Platforms
}

// Add puts more needs into n.
func (n *Needs) Add(more Needs) {
	n.Objects = append(n.Objects, more.Objects...)
	n.APIs = append(n.APIs, more.APIs...)
	n.Words = append(n.Words, more.Words...)
	n.Rules = append(n.Rules, more.Rules...)
	n.Installs = append(n.Installs, more.Installs...)
	n.HelmRecords = n.HelmRecords || more.HelmRecords
	n.Platforms = more.Platforms.Over(n.Platforms)
}

// Need asks for the objects of one type.
type Need struct {
	// Type is a plural and a group, such as queues.scheduling.run.ai, or a core plural alone.
	Type string
	// Namespace limits the list of a namespaced type.
	Namespace string
	// Only, if set, lists just the objects of that name, which takes no right to the others.
	Only string
	// Name, if set, is the one object that is published.
	Name string
	// Fields are the paths that are kept and published. A * stands for an index.
	Fields []string
	// Local are paths that are kept with all that is below them, and not published.
	Local []string
	// Unpublished keeps all the objects out of the publishable form.
	Unpublished bool
	// Optional marks a need that is not worth contacting the cluster for, when a snapshot lacks it.
	Optional bool
}

// AsJSON follows a top-level path such as spec, and asks for all below it as one field of JSON.
const AsJSON = "@json"

// Key is the need's key in Snapshot.Lists.
func (n Need) Key() string {
	key := n.Type
	if n.Namespace != "" {
		key += "/" + n.Namespace
	}
	if n.Only != "" {
		key += " named " + n.Only
	}
	return key
}

// Paths returns the paths under which a list must keep all fields to serve n.
func (n Need) Paths() []string {
	paths := slices.Clone(n.Local)
	for _, field := range n.Fields {
		path, _, _ := strings.Cut(field, ".*")
		paths = append(paths, path)
	}
	return paths
}

// Keeps reports whether the list keeps the field at path.
func (l List) Keeps(path string) bool {
	return slices.ContainsFunc(l.Kept, func(kept string) bool {
		rest, ok := strings.CutPrefix(path, kept)
		return ok && (rest == "" || rest[0] == '.')
	})
}

// State returns what became of the list with that key.
func (s *Snapshot) State(key string) State {
	switch state := s.Lists[key].State; state {
	case Listed, NotServed, Forbidden:
		return state
	default:
		return NotCollected
	}
}

// List returns the list that serves n. One that was collected without a field
// of n counts as not collected, so that the field is not taken to be unset.
func (s *Snapshot) List(n Need) List {
	list := s.Lists[n.Key()]
	list.State = s.State(n.Key())
	n.Local = nil
	if list.State == Listed && slices.ContainsFunc(n.Paths(), func(path string) bool { return !list.Keeps(path) }) {
		return List{State: NotCollected}
	}
	return list
}
