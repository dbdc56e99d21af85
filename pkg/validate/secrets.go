package validate

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/base/yamldoc"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/credential"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// ErrPrivate marks a recipe that evidence must not hold. The error says where, and never what.
var ErrPrivate = errors.New("evidence would publish the recipe")

// CheckPublishable refuses a recipe that has what looks like a credential at a
// path that is not in its component's NotSecret, or that names nodes unless
// realNames is set. Neither can be masked, because a verifier computes the
// digest from the published recipe.
//
// [Attest] calls it too. Call it before [Run], so that a long run need not find out at its end.
func CheckPublishable(r *recipe.Recipe, realNames bool) error {
	places, err := credentialsIn(r)
	if err != nil {
		return err
	}
	if len(places) > 0 {
		return fmt.Errorf("%w, and these look like credentials:\n%s\n"+
			"Keep each in a Secret and refer to that, as with a chart's existingSecret or a secretKeyRef; "+
			"for a source, log in with helm and leave the URL bare. "+
			"If one is no secret, add its path to the component's notSecret list, which leaves the digest as it is",
			ErrPrivate, indented(places))
	}
	places = nodeNamesIn(r)
	if len(places) > 0 && !realNames {
		return fmt.Errorf("%w, and it names nodes:\n%s\n"+
			"Pick them by a label that is no name, in nodeSelection.selector or with --node-selector; or publish real names with --full",
			ErrPrivate, indented(places))
	}
	return nil
}

// checkRuleValues refuses a value that a rule read and that looks like a credential.
func checkRuleValues(r *recipe.Recipe, s *snapshot.Snapshot) error {
	var places []string
	for _, rule := range r.Rules {
		for _, g := range s.Rule(rule).Groups {
			values, err := yamldoc.Parse(rule.Name, []byte(cmp.Or(g.Values, "{}")))
			if err != nil {
				return err
			}
			for _, path := range credential.Paths(values) {
				places = append(places, rule.Name+": variables."+path)
			}
		}
	}
	if len(places) == 0 {
		return nil
	}
	return fmt.Errorf("%w with what its rules read, and these look like credentials:\n%s\n"+
		"Let the variable give only the answer, such as true or false; if it is no secret, rename it",
		ErrPrivate, indented(slices.Compact(slices.Sorted(slices.Values(places)))))
}

func indented(lines []string) string { return "  " + strings.Join(lines, "\n  ") }

func credentialsIn(r *recipe.Recipe) ([]string, error) {
	var places []string
	for _, c := range r.Components {
		paths, err := c.Credentials()
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			places = append(places, c.Name+": "+path)
		}
	}

	rest := *r
	rest.Components, rest.DeploymentOrder = nil, nil
	var tree yaml.Node
	if err := tree.Encode(rest); err != nil {
		return nil, err
	}
	for _, path := range credential.Paths(&tree) {
		places = append(places, path+" (in no component: reword it)")
	}
	return places, nil
}

func nodeNamesIn(r *recipe.Recipe) []string {
	var places []string
	for name, phase := range r.Validation.Phases() {
		if phase.NodeSelection == nil {
			continue
		}
		path := "validation." + name + ".nodeSelection."
		if len(phase.NodeSelection.ExcludeNodes) > 0 {
			places = append(places, path+"excludeNodes")
		}
		if phase.NodeSelection.Selector[corev1.LabelHostname] != "" {
			places = append(places, path+"selector."+corev1.LabelHostname)
		}
	}
	return places
}

// withoutMarks leaves out NotSecret, a key that earlier releases would refuse in a bundle.
func withoutMarks(r *recipe.Recipe) *recipe.Recipe {
	out := *r
	out.Components = slices.Clone(r.Components)
	for i := range out.Components {
		out.Components[i].NotSecret = nil
	}
	return &out
}

// OutsideValues names the components whose values or manifests are not the
// embedded catalog's. Only those are known to be public: others may hold a
// secret that looks like none, so a person should read them before a push.
func OutsideValues(r *recipe.Recipe) []string {
	public := embeddedFor(r.Criteria, r.Metadata.SelectedProfile)
	var names []string
	for _, c := range r.Components {
		known := public.Component(c.Name)
		if known == nil {
			known = &recipe.Component{}
		}
		sameValues := onlySwitches(c.Values) || reflect.DeepEqual(c.Values, known.Values)
		if !sameValues || !within(c.Manifests, known.Manifests) || !within(c.PreManifests, known.PreManifests) {
			names = append(names, c.Name)
		}
	}
	return names
}

// onlySwitches is true of values that have nowhere to hold a secret.
func onlySwitches(values map[string]any) bool {
	for key, value := range values {
		_, isSwitch := value.(bool)
		inner, isBlock := value.(map[string]any)
		if (!isSwitch || key != "enabled") && (!isBlock || !onlySwitches(inner)) {
			return false
		}
	}
	return true
}

// embeddedFor is empty for criteria that the embedded catalog does not serve.
func embeddedFor(criteria recipe.Criteria, profile *recipe.Profile) *recipe.Recipe {
	catalog, err := recipe.Embedded()
	if err != nil {
		return &recipe.Recipe{}
	}
	r, err := catalog.WithProfile(profile).Resolve(criteria)
	if err != nil {
		return &recipe.Recipe{}
	}
	return r
}

func within(manifests, known []recipe.Manifest) bool {
	return !slices.ContainsFunc(manifests, func(m recipe.Manifest) bool { return !slices.Contains(known, m) })
}
