package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
)

const rootName = "base"

// file is the form of an overlay or a mixin. docs/schemas/overlay.schema.json describes it.
type file[S any] struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Metadata   struct {
		Name        string            `yaml:"name"`
		Labels      map[string]string `yaml:"labels"`
		Annotations map[string]string `yaml:"annotations"`
	} `yaml:"metadata"`
	Spec S `yaml:"spec"`
}

type mixinSpec struct {
	Constraints   []Constraint    `yaml:"constraints"`
	ComponentRefs []*componentRef `yaml:"componentRefs"`
	Rules         []Rule          `yaml:"rules"`
}

type overlaySpec struct {
	Base       string       `yaml:"base"`
	Criteria   *Criteria    `yaml:"criteria"`
	Mixins     []string     `yaml:"mixins"`
	Validation Validation   `yaml:"validation"`
	Profile    *profileSpec `yaml:"profile"`
	mixinSpec  `yaml:",inline"`
}

// componentRef adds a component or amends one.
type componentRef struct {
	Name               string             `yaml:"name"`
	Type               string             `yaml:"type"`
	Source             string             `yaml:"source"`
	Chart              string             `yaml:"chart"`
	Version            string             `yaml:"version"`
	Namespace          string             `yaml:"namespace"`
	Tag                string             `yaml:"tag"`
	Path               string             `yaml:"path"`
	Patches            []string           `yaml:"patches"`
	ValuesFile         string             `yaml:"valuesFile"`
	Overrides          values             `yaml:"overrides"`
	DependencyRefs     []string           `yaml:"dependencyRefs"`
	ManifestFiles      []string           `yaml:"manifestFiles"`
	PreManifestFiles   []string           `yaml:"preManifestFiles"`
	ExpectedResources  []ExpectedResource `yaml:"expectedResources"`
	HealthCheckAsserts string             `yaml:"healthCheckAsserts"` // Chainsaw's, which aicr does not run
	HealthCheckSkip    bool               `yaml:"healthCheckSkip"`
	Cleanup            bool               `yaml:"cleanup"`
	NotSecret          []string           `yaml:"notSecret"`

	at place // the layer that gave the version, else the one that added the component
}

// overlay is one layer of a recipe. A mixin is one that has only constraints, components and rules.
type overlay struct {
	overlaySpec
	name     string
	path     string // within the catalog
	namedAt  place
	spec     document   // rooted at the spec, where there is one
	criteria Criteria   // normalized
	variants []*variant // of its profile, the default first
	// fault stops the recipes that apply this layer, and only those.
	fault error
	// parse is set on an embedded overlay that is only listed, with its name and its path.
	parse func() *overlay
	// unreadable marks an embedded overlay of which only the fault is known.
	unreadable bool
}

// whole returns the overlay with all its fields. Those in the catalog's maps may lack some.
func (o *overlay) whole() *overlay {
	if o.parse == nil {
		return o
	}
	return o.parse()
}

func (o *overlay) parent() string {
	if o.name == rootName {
		return ""
	}
	return cmp.Or(o.Base, rootName)
}

// isWildcard is true of an overlay that says it is for any service or any intent.
func (o *overlay) isWildcard() bool {
	isAny := func(s string) bool { return strings.EqualFold(strings.TrimSpace(s), "any") }
	return o.Criteria != nil && (isAny(o.Criteria.Service) || isAny(o.Criteria.Intent))
}

func (o *overlay) isLeaf() bool { return o.criteria.Service != "" && o.criteria.Accelerator != "" }

func parseOverlay(doc document) (*overlay, error) {
	name, spec, err := decodeFile[overlaySpec](doc, kindOverlay, "overlay")
	if err != nil {
		return nil, err
	}
	return newOverlay(name, doc.within("spec"), spec)
}

func parseMixin(doc document) (*overlay, error) {
	name, spec, err := decodeFile[mixinSpec](doc, kindMixin, "mixin")
	if err != nil {
		return nil, err
	}
	return newOverlay(name, doc.within("spec"), overlaySpec{mixinSpec: spec})
}

func decodeFile[S any](doc document, kind, what string) (name string, spec S, err error) {
	if err := doc.checkHeader(kind); err != nil {
		return "", spec, err
	}
	var f file[S]
	if err := yamldoc.DecodeStrict(doc.file, doc.root, &f); err != nil {
		return "", spec, err
	}
	if err := checkName(what, f.Metadata.Name); err != nil {
		return "", spec, doc.at("metadata", "name").errorf("metadata.name: %v", err)
	}
	return f.Metadata.Name, f.Spec, nil
}

func (d document) within(key string) document {
	return document{d.file, cmp.Or(yamldoc.Get(d.root, key), d.root)}
}

func newOverlay(name string, doc document, spec overlaySpec) (*overlay, error) {
	o := &overlay{overlaySpec: spec, name: name, spec: doc}
	if spec.Criteria != nil {
		o.criteria = spec.Criteria.normal()
		if err := checkCriteria(doc, o.criteria); err != nil {
			return nil, err
		}
	}
	if err := checkRefs(doc, spec.ComponentRefs); err != nil {
		return nil, err
	}
	o.fault = errors.Join(checkConstraints(doc, spec.Constraints), checkValidation(doc, spec.Validation),
		checkReadable(doc, spec.Constraints, spec.Validation), checkRulesWhole(doc, spec.Rules))
	variants, err := spec.Profile.variants(doc.within("profile"))
	o.variants, o.fault = variants, errors.Join(o.fault, err)
	return o, nil
}

func checkCriteria(doc document, c Criteria) error {
	for i, value := range c.key() {
		err := checkName(dimensions[i], value)
		if value != "" && err != nil {
			return doc.at("criteria", dimensions[i]).errorf("%v", err)
		}
	}
	return nil
}

func checkRefs(doc document, refs []*componentRef) error {
	for _, ref := range refs {
		if ref == nil {
			return doc.at("componentRefs").errorf("an item of componentRefs is empty; remove its dash")
		}
		ref.at = doc.at("componentRefs", ref.Name)
		if err := checkName("component", ref.Name); err != nil {
			return ref.at.errorf("%v", err)
		}
		switch strings.ToLower(ref.Type) {
		case "":
		case "helm":
			ref.Type = typeHelm
		case "kustomize":
			ref.Type = typeKustomize
		default:
			return doc.at("componentRefs", ref.Name, "type").errorf("unknown type %q; use Helm or Kustomize", ref.Type)
		}
	}
	name, twice := repeated(refs, func(r *componentRef) string { return r.Name })
	if twice {
		return doc.at("componentRefs", name).errorf("component %q is listed twice; merge the two", name)
	}
	return nil
}

func checkValidation(doc document, v Validation) error {
	return errors.Join(checkNames(doc, v), checkPhases(doc, v))
}

// checkNames refuses the checks that this release does not have.
func checkNames(doc document, v Validation) error {
	var faults []error
	for name, phase := range v.Phases() {
		for _, check := range phase.Checks {
			if err := checkname.Check(check); err != nil {
				faults = append(faults, doc.at("validation", name, "checks", check).errorf("%v", err))
			}
		}
	}
	return errors.Join(faults...)
}

func checkPhases(doc document, v Validation) error {
	var faults []error
	for name, phase := range v.Phases() {
		if d, err := time.ParseDuration(phase.Timeout); phase.Timeout != "" && (err != nil || d <= 0) {
			faults = append(faults, doc.at("validation", name, "timeout").errorf("timeout %q is no duration, such as 10m", phase.Timeout))
		}
		faults = append(faults, checkConstraints(doc, phase.Constraints, "validation", name))
	}
	return errors.Join(faults...)
}

// checkFiles records as the layer's fault each file that it names and the catalog lacks.
func (c *Catalog) checkFiles(o *overlay) {
	for _, ref := range o.ComponentRefs {
		find := func(field string, name *string) {
			if err := c.findFile(name); err != nil {
				o.fault = errors.Join(o.fault, o.spec.at("componentRefs", ref.Name, field, *name).errorf("%v", err))
			}
		}
		if ref.ValuesFile != "" {
			find("valuesFile", &ref.ValuesFile)
		}
		for i := range ref.PreManifestFiles {
			find("preManifestFiles", &ref.PreManifestFiles[i])
		}
		for i := range ref.ManifestFiles {
			find("manifestFiles", &ref.ManifestFiles[i])
		}
	}
}

// findFile cleans the name of a file that the catalog has.
func (c *Catalog) findFile(name *string) error {
	clean := path.Clean(*name)
	if c.files.has(clean) {
		*name = clean
		return nil
	}
	if !fs.ValidPath(clean) {
		return fmt.Errorf("%q leaves the catalog; give a path from the catalog's root", *name)
	}
	var beside []string
	for other := range c.files.all() {
		if path.Dir(other) == path.Dir(clean) {
			beside = append(beside, path.Base(other))
		}
	}
	slices.Sort(beside)
	near := nearest.Name(path.Base(clean), beside)
	if near != "" {
		return fmt.Errorf("the catalog has no file %s; did you mean %s?", *name, near)
	}
	return fmt.Errorf("the catalog has no file %s; add it, or name its catalog with --catalog or --data", *name)
}
