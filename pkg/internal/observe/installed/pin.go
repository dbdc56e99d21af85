package installed

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/catalog/imagelock"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraintname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/imageref"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

// ErrNothingToPin is for a cluster that runs no known component.
var ErrNothingToPin = errors.New("the cluster runs no component that aicr knows, so there is nothing to pin; 'aicr validate' shows what it has")

// ErrUnread is for a snapshot that does not tell what runs.
var ErrUnread = errors.New("cannot tell what the cluster runs")

// Pinned is a recipe of what a cluster runs.
type Pinned struct {
	*recipe.Recipe
	// LeftOut counts the workloads that it says nothing of.
	LeftOut int
	// Registries are those in it that the catalog does not name, and so may be the site's own.
	Registries []string
}

// Pin writes down what the cluster runs.
func (f *Finder) Pin(s *snapshot.Snapshot, name string) (*Pinned, error) {
	if err := checkRead(s); err != nil {
		return nil, err
	}
	found, others := f.find(s)
	if len(found) == 0 {
		return nil, ErrNothingToPin
	}
	cluster := s.Fingerprint()
	r, err := recipe.New(name, recipe.Criteria{Service: cluster.Service, Accelerator: cluster.Accelerator, OS: cluster.OS})
	if err != nil {
		return nil, fmt.Errorf("%w; give another with --name", err)
	}

	r.Constraints = pinFacts(s, r.Criteria)
	for _, c := range found {
		if c.valuesUnread(s) {
			return nil, errUnread(c.known.ValuesIn, s.List(valuesNeed(c.known)).State)
		}
		r.Components = append(r.Components, c.pin(s))
	}
	r.Validation.Deployment = &recipe.Phase{Checks: []string{"expected-resources", "component-versions"}}
	if slices.ContainsFunc(r.Components, func(c recipe.Component) bool { return len(c.Values) > 0 }) {
		r.Validation.Deployment.Checks = append(r.Validation.Deployment.Checks, "operator-config")
	}
	known := registriesOf(f.components())
	own := slices.DeleteFunc(registriesOf(r.Components), func(registry string) bool { return slices.Contains(known, registry) })
	return &Pinned{Recipe: r, LeftOut: len(others), Registries: own}, nil
}

func registriesOf(components []recipe.Component) []string {
	var all []string
	for _, c := range components {
		for _, image := range c.Images {
			all = append(all, imageref.Parse(image.Ref).Registry)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func checkRead(s *snapshot.Snapshot) error {
	for _, key := range []string{
		snapshot.ListNodes, snapshot.ListAPIs, snapshot.WorkloadList("Deployment"), snapshot.WorkloadList("DaemonSet"), snapshot.WorkloadList("StatefulSet"),
	} {
		if state := s.State(key); state != snapshot.Listed {
			return errUnread(key, state)
		}
	}
	return nil
}

func errUnread(list string, state snapshot.State) error {
	return fmt.Errorf("%w: the list of %s is %s; use a snapshot of aicr's own, taken with the role of 'aicr rbac --read-only'", ErrUnread, list, state)
}

var minorVersion = regexp.MustCompile(`^v?(\d+)\.(\d+)`)

// pinFacts lets Kubernetes take patches, as a managed service does unasked.
func pinFacts(s *snapshot.Snapshot, criteria recipe.Criteria) []recipe.Constraint {
	var all []recipe.Constraint
	if parts := minorVersion.FindStringSubmatch(s.Server.Version); parts != nil {
		minor, _ := strconv.Atoi(parts[2]) // these are digits
		all = append(all, recipe.Constraint{Name: "K8s.server.version", Value: fmt.Sprintf(">= %s.%d < %[1]s.%[3]d", parts[1], minor, minor+1)})
	}

	facts := []string{"OS.release.VERSION_ID", "GPU.smi.driver", "GPU.hardware.gpu-count"}
	if criteria.OS == "" {
		facts = append(facts, "OS.release.ID")
	}
	if criteria.Accelerator == "" {
		facts = append(facts, "GPU.hardware.model")
	}
	for _, name := range facts {
		readings, _ := s.Fact(name) // without GPU nodes there are none
		var values []string
		for _, reading := range readings {
			values = append(values, reading.Value)
		}
		value := strings.Join(slices.Compact(slices.Sorted(slices.Values(values))), " || ")
		if len(values) > 0 && !slices.Contains(values, "") && constraintname.Check("", name, value) == nil {
			all = append(all, recipe.Constraint{Name: name, Value: value})
		}
	}
	return all
}

func (c *install) pin(s *snapshot.Snapshot) recipe.Component {
	out := recipe.Component{
		Name: c.Name, Type: c.Type, Version: c.Version, Namespace: c.Namespace, Values: c.Values,
		Health: &recipe.Health{Resources: c.Health.Resources}, Images: c.pinImages(), ImagesFrom: imagelock.Observed,
	}
	if c.byHelm {
		out.Source, out.Chart = c.Source, c.Chart
		out.Version, _, _ = strings.Cut(c.Version, "_")
	}
	for _, rule := range c.Health.Workloads {
		switch {
		case slices.ContainsFunc(c.workloads, func(w *snapshot.Workload) bool { return w.Fits(rule) }):
			rule.Optional, rule.Unless = false, ""
			rule.AllowZero = rule.AllowZero && !c.wantsPod(rule)
		case rule.Optional || c.Unfamiliar && !c.OffersGPUs || isOff(c.Values, rule.Unless):
			continue
		}
		out.Health.Workloads = append(out.Health.Workloads, rule)
	}
	for _, crd := range c.Health.CRDs {
		if len(s.APIs[crd]) > 0 || !c.Unfamiliar {
			out.Health.CRDs = append(out.Health.CRDs, crd)
		}
	}
	return out
}

func (c *install) wantsPod(rule recipe.WorkloadRule) bool {
	return slices.ContainsFunc(c.workloads, func(w *snapshot.Workload) bool { return w.Fits(rule) && w.Desired > 0 })
}

func isOff(values map[string]any, path string) bool {
	key, rest, deeper := strings.Cut(path, ".")
	inner, _ := values[key].(map[string]any)
	return deeper && isOff(inner, rest) || !deeper && values[key] == false
}

// pinImages gives a known image under its own repository, since a mirror's name
// is the site's, and leaves out what the site added beside it.
func (c *install) pinImages() []recipe.Image {
	uses := map[string]string{}
	for _, w := range c.workloads {
		for i, image := range w.Images {
			ref := imageref.Parse(image)
			m, known := imagelock.Nearest(c.known.Images, ref)
			if known {
				origin := imageref.Parse(m.Ref)
				ref.Registry, ref.Path = origin.Registry, origin.Path
			} else if i > 0 && ref.Registry != imageref.Parse(w.Images[0]).Registry {
				continue
			}
			uses[ref.String()] = cmp.Or(uses[ref.String()], imagelock.Disabled)
			if w.Desired > 0 {
				uses[ref.String()] = imagelock.Pod
			}
		}
	}

	var images []recipe.Image
	for ref, use := range uses {
		images = append(images, recipe.Image{Ref: ref, Use: use})
	}
	slices.SortFunc(images, func(a, b recipe.Image) int { return strings.Compare(a.Ref, b.Ref) })
	return images
}
