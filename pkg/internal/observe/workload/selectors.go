package workload

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// The functions here put a manifest's selectors and tolerations into Kubernetes' types, for its helpers to match.

// nodeAffinity returns what a pod requires of its node, and whether that is anything at all.
func (p *podSpec) nodeAffinity() (nodeaffinity.RequiredNodeAffinity, bool) {
	selector := map[string]string{}
	for key, want := range p.NodeSelector {
		selector[key] = want.value
	}

	var required *corev1.NodeSelector
	if given := p.Affinity.Node.Required; given != nil {
		required = &corev1.NodeSelector{}
		for _, term := range given.Terms {
			required.NodeSelectorTerms = append(required.NodeSelectorTerms, corev1.NodeSelectorTerm{
				MatchExpressions: nodeRequirements(term.Expressions),
				MatchFields:      nodeRequirements(term.Fields),
			})
		}
	}
	affinity := &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
	return nodeaffinity.NewRequiredNodeAffinity(selector, affinity), len(selector) > 0 || required != nil
}

func nodeRequirements(expressions []expression) []corev1.NodeSelectorRequirement {
	var all []corev1.NodeSelectorRequirement
	for _, e := range expressions {
		all = append(all, corev1.NodeSelectorRequirement{Key: e.Key, Operator: corev1.NodeSelectorOperator(e.Operator), Values: e.Values})
	}
	return all
}

func (s *labelSelector) parse() (labels.Selector, error) {
	selector := &metav1.LabelSelector{MatchLabels: s.Labels}
	for _, e := range s.Expressions {
		selector.MatchExpressions = append(selector.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: e.Key, Operator: metav1.LabelSelectorOperator(e.Operator), Values: e.Values})
	}
	return metav1.LabelSelectorAsSelector(selector)
}

func (p *podSpec) tolerations() []corev1.Toleration {
	var all []corev1.Toleration
	for _, t := range p.Tolerations {
		operator := corev1.TolerationOperator(t.Operator)
		// The API server refuses this, so the helper does not expect it, and would let it match any key.
		if t.Key == "" && operator != corev1.TolerationOpExists {
			continue
		}
		all = append(all, corev1.Toleration{Key: t.Key, Operator: operator, Value: t.Value, Effect: corev1.TaintEffect(t.Effect)})
	}
	return all
}
