package workload

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
)

// resourceFlavor is Kueue's name for a kind of node.
type resourceFlavor struct {
	Labels      map[string]text `yaml:"nodeLabels"`
	Taints      []toleration    `yaml:"nodeTaints"`
	Tolerations []toleration    `yaml:"tolerations"`
	Topology    text            `yaml:"topologyName"`

	name string
}

// suits reports whether pods tolerate a flavor and select it. Only the label keys that some flavor of its group has count.
func (f *resourceFlavor) suits(set *podSet, keys map[string]bool) bool {
	probe := podSpec{Tolerations: slices.Concat(set.Spec.Tolerations, f.Tolerations), NodeSelector: maps.Clone(set.Spec.NodeSelector)}
	for _, t := range f.Taints {
		taint := corev1.Taint{Key: t.Key, Value: t.Value, Effect: corev1.TaintEffect(t.Effect)}
		if taint.Effect != corev1.TaintEffectPreferNoSchedule &&
			!schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, probe.tolerations(), &taint, false) {
			return false
		}
	}
	maps.DeleteFunc(probe.NodeSelector, func(key string, _ text) bool { return !keys[key] })
	if required := set.Spec.Affinity.Node.Required; required != nil {
		kept := *required
		kept.Terms = nil
		for _, term := range required.Terms {
			known := slices.DeleteFunc(slices.Clone(term.Expressions), func(e expression) bool { return !keys[e.Key] })
			kept.Terms = append(kept.Terms, nodeTerm{Expressions: known})
		}
		// A term that is left empty holds for every flavor.
		if !slices.ContainsFunc(kept.Terms, func(t nodeTerm) bool { return len(t.Expressions) == 0 }) {
			probe.Affinity.Node.Required = &kept
		}
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{}}}
	for key, label := range f.Labels {
		node.Labels[key] = label.value
	}
	affinity, _ := probe.nodeAffinity()
	matches, _ := affinity.Match(node)
	return matches
}

// confine gives pods the flavor's labels to select and its tolerations, as Kueue does when it admits them.
func (f *resourceFlavor) confine(g *gang, set *podSet) {
	admitted := *set.template
	admitted.Spec.NodeSelector = overlaid(admitted.Spec.NodeSelector, f.Labels)
	admitted.Spec.Tolerations = slices.Concat(admitted.Spec.Tolerations, f.Tolerations)
	set.template = &admitted
	for _, key := range []string{"kueue.x-k8s.io/podset-required-topology", "kueue.x-k8s.io/podset-slice-required-topology"} {
		g.notModelled(key, set.Metadata.Annotations[key])
	}
	if preferred := set.Metadata.Annotations["kueue.x-k8s.io/podset-preferred-topology"]; f.Topology.line == 0 {
		g.notModelled("a topology that the flavor does not have", preferred)
	}
}
