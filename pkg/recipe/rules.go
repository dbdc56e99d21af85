package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/nearest"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/celrule"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraintname"
)

const maxRules = 100

// GPUNodes is the type of a rule that is for the nodes that have GPUs.
const GPUNodes = "gpu-nodes"

// Rule is a check of the recipe's own, in CEL.
type Rule struct {
	// Name has a slash, so that it is none of aicr's.
	Name string  `yaml:"name" json:"name"`
	For  Objects `yaml:"for" json:"for"`
	// Variables are read from each object. Their values are all that is recorded and published of it.
	Variables map[string]string `yaml:"variables,omitempty" json:"variables,omitempty"`
	// Expression sees only the variables, and must hold of every object.
	Expression string `yaml:"expression" json:"expression"`
	// Remedy is outside the digest.
	Remedy string `yaml:"remedy,omitempty" json:"remedy,omitempty"`
	// Phase is empty for deployment, and Severity for an error.
	Phase    string `yaml:"phase,omitempty" json:"phase,omitempty"`
	Severity string `yaml:"severity,omitempty" json:"severity,omitempty"`
	// AllowNone lets it pass where no object matches.
	AllowNone bool `yaml:"allowNone,omitempty" json:"allowNone,omitempty"`
}

// Objects selects what a rule is for.
type Objects struct {
	// Type is [GPUNodes], a plural and a group such as deployments.apps, or a core plural alone.
	Type      string            `yaml:"type" json:"type"`
	Namespace string            `yaml:"namespace,omitempty" json:"namespace,omitempty"`
	Name      string            `yaml:"name,omitempty" json:"name,omitempty"`
	Labels    map[string]string `yaml:"labels,omitempty" json:"labels,omitempty"`
}

// ListedType is the type that the API server is asked for.
func (o Objects) ListedType() string {
	if o.Type == GPUNodes {
		return "nodes"
	}
	return o.Type
}

// Validate refuses Secrets, and what could not be part of a request for a list.
func (o Objects) Validate() error {
	plural, _, grouped := strings.Cut(o.ListedType(), ".")
	switch {
	case plural == "secrets" && !grouped, plural == "secret":
		return errors.New("a rule cannot be for Secrets, since what it reads is published")
	case len(validation.IsDNS1123Subdomain(o.Type)) > 0:
		return fmt.Errorf("%q is no type; write gpu-nodes, nodes, or a plural and a group such as deployments.apps", o.Type)
	case !grouped && !slices.Contains(coreTypes(), plural):
		return fmt.Errorf("the type %q needs its group, as in deployments.apps; of the types without one, %s", o.Type, nearest.Hint(o.Type, coreTypes()))
	case o.Namespace != "" && len(validation.IsDNS1123Label(o.Namespace)) > 0:
		return fmt.Errorf("%q is no namespace; name one, or leave it out for all", o.Namespace)
	case o.Namespace != "" && slices.Contains([]string{"nodes", "namespaces", "persistentvolumes"}, o.ListedType()):
		return fmt.Errorf("%s are in no namespace; leave it out", o.Type)
	}
	for _, key := range slices.Sorted(maps.Keys(o.Labels)) {
		if len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(o.Labels[key])) > 0 {
			return fmt.Errorf("%q is no label that an object can have; write one KEY: VALUE for each", key+"="+o.Labels[key])
		}
	}
	return nil
}

func coreTypes() []string {
	return []string{
		GPUNodes, "configmaps", "endpoints", "events", "limitranges", "namespaces", "nodes", "persistentvolumeclaims", "persistentvolumes",
		"pods", "podtemplates", "replicationcontrollers", "resourcequotas", "serviceaccounts", "services",
	}
}

// InPhase is the phase that the rule is judged in.
func (r Rule) InPhase() string { return cmp.Or(r.Phase, checkname.Deployment) }

var ruleName = regexp.MustCompile(`^[a-z0-9][-a-z0-9.]{0,99}/[a-z0-9][-a-z0-9._]{0,99}$`)

// checkRules also gives each rule its one spelling. It compiles nothing: see checkRuleCode.
func checkRules(doc document, rules []Rule) error {
	if len(rules) > maxRules {
		return doc.at("rules").errorf("more than the limit of %d rules", maxRules)
	}
	for i := range rules {
		r := &rules[i]
		r.normalise()
		switch {
		case !ruleName.MatchString(r.Name) || constraintname.IsKnown(r.Name):
			return doc.atItem("rules", i).errorf("%q is no rule's name; write a domain of yours, a slash and a name, in lower case, as in example.com/mig-off", r.Name)
		case r.Phase != "" && !slices.Contains(checkname.Phases(), r.Phase):
			return doc.at("rules", r.Name, "phase").errorf("%s: unknown phase %q; %s", r.Name, r.Phase, nearest.Hint(r.Phase, checkname.Phases()))
		case r.Severity != "" && r.Severity != "warning":
			return doc.at("rules", r.Name, "severity").errorf("%s: unknown severity %q; use error or warning", r.Name, r.Severity)
		}
		if err := r.For.Validate(); err != nil {
			return doc.at("rules", r.Name, "for").errorf("%s: %v", r.Name, err)
		}
	}
	if name, twice := repeated(rules, func(r Rule) string { return r.Name }); twice {
		return doc.at("rules", name).errorf("rule %q is listed twice; rename one", name)
	}
	return nil
}

func (r *Rule) normalise() {
	word := func(text, usual string) string {
		text = strings.ToLower(strings.TrimSpace(text))
		if text == usual {
			return ""
		}
		return text
	}
	r.Phase, r.Severity, r.For.Type = word(r.Phase, checkname.Deployment), word(r.Severity, "error"), word(r.For.Type, "")
	r.Expression = strings.TrimSpace(r.Expression) // a block scalar ends in a line end
	for name, text := range r.Variables {
		r.Variables[name] = strings.TrimSpace(text)
	}
}

// checkRuleCode refuses CEL that does not compile, or that is past a limit.
func checkRuleCode(doc document, rules []Rule) error {
	var faults []error
	for _, r := range rules {
		_, err := celrule.Compile(celrule.Source{Type: r.For.ListedType(), Variables: r.Variables, Expression: r.Expression})
		fault, failed := errors.AsType[*celrule.Error](err)
		switch {
		case !failed:
		case fault.Variable == "":
			faults = append(faults, doc.at("rules", r.Name, "expression").errorf("%s: %v", r.Name, err))
		default:
			faults = append(faults, doc.at("rules", r.Name, "variables", fault.Variable).errorf("%s: %v", r.Name, err))
		}
	}
	return errors.Join(faults...)
}

func checkRulesWhole(doc document, rules []Rule) error {
	if err := checkRules(doc, rules); err != nil {
		return err
	}
	return checkRuleCode(doc, rules)
}

// mergeRules lets a later rule replace the one of its name. They come sorted by name.
func mergeRules(lower, upper []Rule) []Rule {
	if len(upper) == 0 {
		return lower
	}
	all := byName(slices.Concat(lower, upper), func(r Rule) string { return r.Name })
	return slices.SortedFunc(maps.Values(all), compareRules)
}

func compareRules(a, b Rule) int { return strings.Compare(a.Name, b.Name) }

func ruleMaterial(rules []Rule) []Rule {
	out := slices.SortedFunc(slices.Values(rules), compareRules)
	for i := range out {
		out[i].Remedy = ""
	}
	return out
}

func (d *differ) rules(from, to []Rule) {
	name := func(r Rule) string { return r.Name }
	a, b := byName(from, name), byName(to, name)
	for _, name := range keysOf(a, b) {
		if a[name].Name != b[name].Name {
			d.text("rule", a[name].Name, b[name].Name)
			continue
		}
		d.object("rule "+name+" ", asObject(new(a[name])), asObject(new(b[name])))
	}
}
