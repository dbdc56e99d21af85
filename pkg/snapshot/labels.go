package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/constraintname"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
)

// LabelValue is one value of a label, with the GPU nodes that have it.
type LabelValue struct {
	Value string `yaml:"value,omitempty"`
	// Unset stands for the nodes that lack the label.
	Unset bool `yaml:"unset,omitempty"`
	Count int  `yaml:"count"`
	// Names are never stored.
	Names []string `yaml:"-"`
}

// GPUNodeLabel returns a label's values on the GPU nodes. It is false if the snapshot does not tell them.
func (s *Snapshot) GPUNodeLabel(key string) ([]LabelValue, bool) {
	if values, ok := s.NodeLabels[key]; ok {
		return values, true
	}
	groups := s.healthGroups()
	byValue := map[string]LabelValue{}
	for i := range groups {
		g := &groups[i]
		if !g.GPU {
			continue
		}
		if len(g.Members) == 0 || len(g.Signs) > 0 { // it is published, with only some labels
			return nil, false
		}
		for _, n := range g.Members {
			value, set := g.Label(n, key)
			id := value
			if !set {
				id = "!" // no label has that value
			}
			had := byValue[id]
			byValue[id] = LabelValue{Value: value, Unset: !set, Count: had.Count + 1, Names: append(had.Names, n.Name)}
		}
	}
	var values []LabelValue
	for _, id := range sortedKeys(byValue) {
		values = append(values, byValue[id])
	}
	return values, len(values) > 0
}

// publishLabels has the labels that the recipe's constraints name.
func (s *Snapshot) publishLabels(r *recipe.Recipe, m *masker) map[string][]LabelValue {
	out := map[string][]LabelValue{}
	for _, c := range constraintsOf(r) {
		label, isLabel := constraintname.ParseLabel(c.Name, c.Value)
		if !isLabel {
			continue
		}
		m.learn(label.Exactly)
		values, known := s.GPUNodeLabel(label.Key)
		if !known {
			continue
		}
		var masked []LabelValue
		for _, v := range values {
			masked = append(masked, LabelValue{Value: m.fact(v.Value), Unset: v.Unset, Count: v.Count})
		}
		slices.SortStableFunc(masked, func(a, b LabelValue) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Value, b.Value)) })
		out[label.Key] = masked
	}
	return out
}
