package recipe

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

const registryFile = "registry.yaml"

// registryEntry holds a component's defaults. Other tools keep keys of their
// own in the registry, so only the health rules are read strictly.
type registryEntry struct {
	Name string `yaml:"name"`
	Helm *struct {
		Repository string `yaml:"defaultRepository"`
		Chart      string `yaml:"defaultChart"`
		Version    string `yaml:"defaultVersion"`
		Namespace  string `yaml:"defaultNamespace"`
	} `yaml:"helm"`
	Kustomize *struct {
		Source string `yaml:"defaultSource"`
		Path   string `yaml:"defaultPath"`
		Tag    string `yaml:"defaultTag"`
	} `yaml:"kustomize"`
	ImageTags      map[string]string `yaml:"imageTags"`
	OnDemandImages []string          `yaml:"onDemandImages"`
	OffersGPUs     bool              `yaml:"offersGPUs"`
	ValuesIn       string            `yaml:"valuesIn"`
	ImageSwitches  map[string]string `yaml:"imagesUnlessFalse"`
	Operands       []string          `yaml:"operands"`

	health   *Health
	at       place
	embedded bool
	fault    error // of a skimmed entry that does not parse
}

// registry has a listing for each component's name.
type registry map[string]listing

// listing gives an entry, which it may first have to parse.
type listing struct {
	entry func() *registryEntry
	// A skimmed one has the text of its rules for images.
	skimmed    bool
	imageRules string
}

func (l listing) mayHaveRule(word string) bool {
	return !l.skimmed || strings.Contains(l.imageRules, word)
}

func (r registry) has(name string) bool { return r[name].entry != nil }

// entry is empty for a component that is not listed.
func (r registry) entry(name string) *registryEntry {
	if !r.has(name) {
		return &registryEntry{}
	}
	return r[name].entry()
}

var embeddedRegistry = sync.OnceValues(func() (registry, error) { return readRegistry(embeddedLayer()) })

func embeddedEntry(name string) *registryEntry {
	entries, _ := embeddedRegistry() // it is built in, and a test reads it
	return entries.entry(name)
}

// BorrowedHealth returns the rules that the embedded catalog lends to a
// component of that name that has none of its own, or nil. A workload that a
// value can switch off is optional in them: another catalog's chart may have
// other defaults.
func BorrowedHealth(component string) *Health {
	entry := embeddedEntry(component)
	if entry.health == nil {
		return nil
	}
	rules := *entry.health
	rules.Workloads = slices.Clone(rules.Workloads)
	for i := range rules.Workloads {
		w := &rules.Workloads[i]
		if w.Unless != "" {
			w.Optional, w.Unless = true, ""
		}
	}
	return &rules
}

// Operands names the health rules of a component whose workloads its operator
// creates, and not its chart. An entry that names none borrows the embedded one's.
func (c *Catalog) Operands(component string) []string {
	if own := c.registry.entry(component).Operands; own != nil {
		return own
	}
	return embeddedEntry(component).Operands
}

func readRegistry(l layer) (registry, error) {
	if l.embedded {
		return skimRegistry(l)
	}
	data, err := l.read(registryFile)
	if err != nil {
		return nil, err
	}
	doc, err := parseDocument(l.display(registryFile), data)
	if err != nil {
		return nil, err
	}
	if err := doc.checkHeader(kindRegistry); err != nil {
		return nil, err
	}
	var list struct {
		Components []yaml.Node `yaml:"components"`
	}
	if err := yamldoc.Decode(doc.file, doc.root, &list); err != nil {
		return nil, err
	}
	entries := registry{}
	for i := range list.Components {
		entry, err := parseEntry(doc.file, &list.Components[i])
		if err != nil {
			return nil, err
		}
		if entries.has(entry.Name) {
			first := entries.entry(entry.Name)
			return nil, entry.at.errorf("component %q is already at line %d; keep one", entry.Name, first.at.line)
		}
		entries[entry.Name] = listing{entry: func() *registryEntry { return entry }}
	}
	return entries, nil
}

func parseEntry(file string, node *yaml.Node) (*registryEntry, error) {
	entry := &registryEntry{at: place{file, node.Line}}
	if err := yamldoc.Decode(file, node, entry); err != nil {
		return nil, err
	}
	if err := checkName("component", entry.Name); err != nil {
		return nil, entry.at.errorf("%v", err)
	}
	if entry.Helm != nil && entry.Kustomize != nil {
		return nil, entry.at.errorf("component %q has both helm and kustomize; keep one", entry.Name)
	}
	if entry.ValuesIn != "" && (!strings.Contains(entry.ValuesIn, ".") || len(validation.IsDNS1123Subdomain(entry.ValuesIn)) > 0) {
		return nil, entry.at.errorf("valuesIn of %s is not a plural and a group, such as clusterpolicies.nvidia.com", entry.Name)
	}
	rules := yamldoc.Get(node, "health")
	if rules == nil {
		return entry, nil
	}
	if err := yamldoc.DecodeStrict(file, rules, &entry.health); err != nil {
		return nil, err
	}
	if err := entry.health.validate(); err != nil {
		return nil, yamldoc.Errorf(file, rules.Line, "health of %s: %v", entry.Name, err)
	}
	return entry, nil
}

func (h *Health) validate() error {
	if h == nil {
		return nil
	}
	for _, w := range h.Workloads {
		switch {
		case w.Name == "":
			return fmt.Errorf("a %s rule has no name; give the workload's usual one", w.Kind)
		case w.Kind != "Deployment" && w.Kind != "DaemonSet" && w.Kind != "StatefulSet":
			return fmt.Errorf("%s has kind %q; use Deployment, DaemonSet or StatefulSet", w.Name, w.Kind)
		case w.EveryGPUNode && (w.Kind != "DaemonSet" || w.AllowZero):
			return fmt.Errorf("%s has everyGPUNode, which is for a DaemonSet without allowZero; leave one out", w.Name)
		case len(w.Labels) == 0 && w.Image == "":
			return fmt.Errorf("%s would select every %s; give it labels or an image", w.Name, w.Kind)
		}
	}
	types := slices.Clone(h.CRDs)
	for _, r := range h.Resources {
		types = append(types, r.Type)
	}
	for _, name := range types {
		if !strings.Contains(name, ".") {
			return fmt.Errorf("%q is not a plural and a group, such as clusterpolicies.nvidia.com", name)
		}
	}
	return nil
}
