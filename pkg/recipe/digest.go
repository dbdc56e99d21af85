package recipe

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cyberphone/json-canonicalization/go/src/webpki.org/jsoncanonicalizer"
)

// materialSchema changes only if the meaning of an existing field does. A new
// field must be omitted when empty, so that it changes no old digest.
const materialSchema = 1

// material is what the digest covers, less the components.
type material struct {
	Schema      int          `json:"schema"`
	Criteria    Criteria     `json:"criteria,omitzero"`
	Profile     *Profile     `json:"profile,omitempty"`
	Constraints []Constraint `json:"constraints,omitempty"`
	Validation  Validation   `json:"validation,omitzero"`
	Rules       []Rule       `json:"rules,omitempty"`
}

type componentMaterial struct {
	Name              string             `json:"name"`
	Type              string             `json:"type,omitempty"`
	Source            string             `json:"source,omitempty"`
	Chart             string             `json:"chart,omitempty"`
	Version           string             `json:"version,omitempty"`
	Tag               string             `json:"tag,omitempty"`
	Path              string             `json:"path,omitempty"`
	Namespace         string             `json:"namespace,omitempty"`
	Dependencies      []string           `json:"dependencies,omitempty"`
	ExpectedResources []ExpectedResource `json:"expectedResources,omitempty"`
	Values            map[string]any     `json:"values,omitempty"`
	PreManifests      []string           `json:"preManifests,omitempty"`
	Manifests         []string           `json:"manifests,omitempty"`
	Health            *Health            `json:"health,omitempty"`
}

// Digest is the SHA-256, in hex, of the RFC 8785 JSON of the recipe's material:
// its criteria, profile, components, constraints, checks and rules. Names of files and overlays,
// remediation text, images and borrowed health rules are outside it.
//
// It panics if a caller has put into Values something that JSON cannot hold.
func (r *Recipe) Digest() string {
	components := slices.SortedFunc(slices.Values(r.Components), compareComponents)
	encoded := make([][]byte, len(components))
	for i := range components {
		encoded[i] = canonical(components[i].material())
	}
	return digest(r, encoded)
}

// digest joins parts that are canonical already. The whole is canonical too,
// because "components" sorts before every key of material.
func digest(r *Recipe, components [][]byte) string {
	h := sha256.New()
	h.Write([]byte("{"))
	if len(components) > 0 {
		fmt.Fprintf(h, `"components":[%s],`, bytes.Join(components, []byte(",")))
	}
	h.Write(canonical(r.material())[1:])
	return hex.EncodeToString(h.Sum(nil))
}

func canonical[T material | componentMaterial](v T) []byte {
	data, err := json.Marshal(v)
	if err == nil {
		data, err = jsoncanonicalizer.Transform(data)
	}
	if err != nil {
		panic(fmt.Errorf("recipe: the material is not JSON: %w", err))
	}
	return data
}

func (r *Recipe) material() material {
	v := r.Validation
	return material{
		Schema: materialSchema, Criteria: r.Criteria.normal(), Constraints: constraintMaterial(r.Constraints),
		Profile: r.Metadata.SelectedProfile, Rules: ruleMaterial(r.Rules),
		Validation: Validation{
			Readiness: v.Readiness.material(), Deployment: v.Deployment.material(),
			Conformance: v.Conformance.material(), Performance: v.Performance.material(),
		},
	}
}

func constraintMaterial(list []Constraint) []Constraint {
	out := slices.SortedFunc(slices.Values(list), compareConstraints)
	for i := range out {
		out[i].Remediation = ""
	}
	return out
}

// material is nil for a phase that asks for nothing. The order of checks means nothing.
func (p *Phase) material() *Phase {
	if p == nil {
		return nil
	}
	out := *p
	out.Checks, out.Constraints = sortedSet(p.Checks), constraintMaterial(p.Constraints)
	if s := p.NodeSelection; s != nil && len(s.Selector)+len(s.ExcludeNodes) == 0 && s.MaxNodes == 0 {
		out.NodeSelection = nil
	}
	if len(out.Checks)+len(out.Constraints) == 0 && out.Timeout+out.Infrastructure == "" && out.NodeSelection == nil {
		return nil
	}
	return &out
}

func (c *Component) material() componentMaterial {
	m := componentMaterial{
		Name: c.Name, Type: c.Type, Source: c.Source, Chart: c.Chart, Version: c.Version,
		Tag: c.Tag, Path: c.Path, Namespace: c.Namespace, Dependencies: sortedSet(c.DependencyRefs),
		ExpectedResources: slices.Compact(slices.SortedFunc(slices.Values(c.ExpectedResources), func(a, b ExpectedResource) int {
			return cmp.Or(strings.Compare(a.Kind, b.Kind), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
		})),
		Values: c.Values, PreManifests: texts(c.PreManifests), Manifests: texts(c.Manifests),
	}
	if h := c.Health; h != nil && !c.HealthBorrowed && len(h.Workloads)+len(h.CRDs)+len(h.Resources) > 0 {
		m.Health = &Health{Workloads: h.Workloads, CRDs: sortedSet(h.CRDs), Resources: h.Resources}
	}
	return m
}

func texts(manifests []Manifest) []string {
	var out []string
	for _, m := range manifests {
		out = append(out, manifestText([]byte(m.Text)))
	}
	return out
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func compareComponents(a, b Component) int { return strings.Compare(a.Name, b.Name) }
