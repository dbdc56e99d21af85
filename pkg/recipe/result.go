package recipe

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
)

// Marshal writes the recipe as YAML that [Parse] reads.
func (r *Recipe) Marshal() ([]byte, error) { return yamldoc.MarshalWhole(r) }

// Parse reads a self-contained resolved recipe, in YAML or JSON. Errors call it file.
func Parse(file string, data []byte) (*Recipe, error) {
	doc, err := parseWhole(file, data)
	if err != nil {
		return nil, err
	}
	return parseResult(doc)
}

// ParsePublished reads the recipe of a bundle. Unlike [Parse] it takes checks
// and constraints that this release cannot read, since another may have signed them.
func ParsePublished(file string, data []byte) (*Recipe, error) {
	doc, err := parseWhole(file, data)
	if err != nil {
		return nil, err
	}
	return decodeResult(doc)
}

func parseWhole(file string, data []byte) (document, error) {
	if err := yamldoc.CheckWhole(file, data, "write it again with 'aicr recipe'"); err != nil {
		return document{}, err
	}
	return parseDocument(file, data)
}

func parseResult(doc document) (*Recipe, error) {
	r, err := decodeResult(doc)
	if err != nil {
		return nil, err
	}
	err = errors.Join(checkNames(doc, r.Validation), checkReadable(doc, r.Constraints, r.Validation),
		checkSettingPhases(r.Validation, doc.constraintAt), checkRuleCode(doc, r.Rules))
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (d document) componentNodes() []*yaml.Node {
	if list := yamldoc.Get(d.root, "componentRefs"); list != nil {
		return list.Content
	}
	return nil
}

func decodeResult(doc document) (*Recipe, error) {
	if err := doc.checkHeader(kindResult); err != nil {
		return nil, err
	}
	for _, component := range doc.componentNodes() {
		if node := yamldoc.Get(component, "values"); node != nil {
			if fault, ok := errors.AsType[*yamldoc.Error](retag(node, "")); ok {
				return nil, yamldoc.Errorf(doc.file, fault.Line, "%s", fault.Message)
			}
		}
	}
	r := &Recipe{}
	if err := yamldoc.DecodeStrict(doc.file, doc.root, r); err != nil {
		return nil, err
	}
	r.APIVersion, r.Kind, r.Criteria = resultVersion, kindResult, r.Criteria.normal()
	r.Metadata.Name = cmp.Or(r.Metadata.Name, r.Criteria.name()+r.Metadata.SelectedProfile.suffix())
	if err := r.Metadata.check(doc); err != nil {
		return nil, err
	}
	err := cmp.Or(doc.checkIsRecipe(), checkCriteria(doc, r.Criteria), checkConstraints(doc, r.Constraints),
		checkPhases(doc, r.Validation), checkRules(doc, r.Rules), r.orderComponents(doc))
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (m Metadata) check(doc document) error {
	if err := m.SelectedProfile.validate(); err != nil {
		return doc.at("metadata", "selectedProfile").errorf("%v", err)
	}
	if err := checkName("recipe", m.Name); err != nil {
		return doc.at("metadata", "name").errorf("%v", err)
	}
	return nil
}

func (d document) checkIsRecipe() error {
	if yamldoc.Get(d.root, "componentRefs") == nil && yamldoc.Get(d.root, "validation") == nil && yamldoc.Get(d.root, "constraints") == nil {
		return d.at().errorf("this is no recipe: it has no components, constraints or checks")
	}
	return nil
}

// orderComponents derives the order anew: it is outside the digest, so what the file says is not believed.
func (r *Recipe) orderComponents(doc document) error {
	if len(r.Components) > maxComponents {
		return doc.at("componentRefs").errorf("more than the limit of %d components in one recipe", maxComponents)
	}
	if name, ok := repeated(r.Components, func(c Component) string { return c.Name }); ok {
		return doc.at("componentRefs", name).errorf("component %q is listed twice; merge the two", name)
	}
	slices.SortFunc(r.Components, compareComponents)
	for _, c := range r.Components {
		if err := cmp.Or(checkName("component", c.Name), c.Health.validate()); err != nil {
			return doc.at("componentRefs", c.Name).errorf("%v", err)
		}
		// A merge key can bring in values that parseResult did not see.
		if _, err := json.Marshal(c.Values); err != nil {
			return doc.at("componentRefs", c.Name).errorf("the values of %s are not JSON, as a chart needs: %v", c.Name, err)
		}
		for _, dependency := range c.DependencyRefs {
			if r.Component(dependency) == nil {
				return doc.at("componentRefs", c.Name, "dependencyRefs").errorf("%s depends on %q, which the recipe lacks", c.Name, dependency)
			}
		}
	}
	var cycle []string
	if r.DeploymentOrder, cycle = deploymentOrder(r.Components); cycle != nil {
		return doc.at("componentRefs", cycle[0], "dependencyRefs").errorf("%v", cycleError(cycle))
	}
	return nil
}

// Load reads a file that stands for a recipe. An overlay is resolved as a part
// of the catalog, in place of any with its name or its criteria. A resolved
// recipe that only names its values files, as NVIDIA/aicr's do, gets them from
// the catalog.
func (c *Catalog) Load(file string, data []byte) (*Recipe, error) {
	return c.loadFile(file, data, nil)
}

func (c *Catalog) loadFile(file string, data []byte, choice *Profile) (*Recipe, error) {
	doc, err := parseWhole(file, data)
	switch {
	case err != nil:
		return nil, err
	case doc.isOverlay():
		return c.loadOverlay(doc, choice)
	case !doc.is(kindResult) && !doc.is(""):
		return nil, doc.at("kind").errorf("a %s is no recipe; give an overlay (%s) or a resolved recipe (%s)",
			yamldoc.Text(doc.root, "kind"), kindOverlay, kindResult)
	case doc.isSelfContained():
		return parseResult(doc)
	}
	return c.hydrate(doc)
}

func (d document) isSelfContained() bool {
	return yamldoc.Text(d.root, "apiVersion") == resultVersion || slices.ContainsFunc(d.componentNodes(), func(n *yaml.Node) bool {
		return cmp.Or(yamldoc.Get(n, "values"), yamldoc.Get(n, "manifests"), yamldoc.Get(n, "health")) != nil
	})
}

func (c *Catalog) loadOverlay(doc document, choice *Profile) (*Recipe, error) {
	o, err := parseOverlay(doc)
	if err != nil {
		return nil, err
	}
	c.checkFiles(o)
	with := &Catalog{layers: c.layers, files: c.files, registry: c.registry, mixins: c.mixins, overlays: maps.Clone(c.overlays)}
	with.overlays[o.name] = o
	with.prepare()
	if c.overlays[o.name] == nil && o.Criteria != nil {
		// It is a renamed copy or a rival: the catalog's own must not merge over it.
		with.byCriteria[o.criteria.key()] = []*overlay{o}
	}
	return with.WithProfile(choice).Recipe(o.name)
}

// nvidiaResult is NVIDIA/aicr's resolved recipe.
type nvidiaResult struct {
	APIVersion      string     `yaml:"apiVersion"`
	Kind            string     `yaml:"kind"`
	Metadata        yaml.Node  `yaml:"metadata"`
	Criteria        Criteria   `yaml:"criteria"`
	DeploymentOrder []string   `yaml:"deploymentOrder"`
	Validation      Validation `yaml:"validation"`
	mixinSpec       `yaml:",inline"`
	// Configuration has the choices that its own commands were given. No check of ours reads them.
	Configuration yaml.Node `yaml:"configuration"`
}

func (c *Catalog) hydrate(doc document) (*Recipe, error) {
	var f nvidiaResult
	var meta Metadata
	if err := cmp.Or(doc.checkHeader(kindResult), yamldoc.DecodeStrict(doc.file, doc.root, &f), doc.checkIsRecipe()); err != nil {
		return nil, err
	}
	if !f.Metadata.IsZero() {
		if err := yamldoc.Decode(doc.file, &f.Metadata, &meta); err != nil {
			return nil, err
		}
	}
	meta.Name = cmp.Or(meta.Name, f.Criteria.normal().name()+meta.SelectedProfile.suffix())
	o, err := newOverlay(meta.Name, doc, overlaySpec{Criteria: &f.Criteria, Validation: f.Validation, mixinSpec: f.mixinSpec})
	if err != nil {
		return nil, err
	}
	if err := meta.check(doc); err != nil {
		return nil, err
	}
	c.checkFiles(o)
	c.mu.Lock()
	defer c.mu.Unlock()
	r, _, err := c.assemble(meta, o.criteria, []*overlay{o})
	return r, err
}
