package release

import (
	"cmp"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

type helmRelease struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Chart struct {
			Spec struct {
				Chart       string   `json:"chart"`
				Version     string   `json:"version"`
				ValuesFiles []string `json:"valuesFiles"`
			} `json:"spec"`
		} `json:"chart"`
		TargetNamespace string       `json:"targetNamespace"`
		KubeConfig      *struct{}    `json:"kubeConfig"`
		Values          values       `json:"values"`
		ValuesFrom      []valuesFrom `json:"valuesFrom"`
		PostRenderers   []struct{}   `json:"postRenderers"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64              `json:"observedGeneration"`
		Conditions         []metav1.Condition `json:"conditions"`
		// History has the latest first. The beta APIs have LastAppliedRevision instead.
		History []struct {
			ChartName    string `json:"chartName"`
			ChartVersion string `json:"chartVersion"`
		} `json:"history"`
		LastAppliedRevision string `json:"lastAppliedRevision"`
	} `json:"status"`
}

type valuesFrom struct {
	TargetPath string `json:"targetPath"`
}

// AddFlux takes in a HelmRelease, as JSON.
func AddFlux(all *[]Release, data []byte) {
	var h helmRelease
	if utiljson.Unmarshal(data, &h) != nil || h.Spec.KubeConfig != nil { // the latter is for another cluster
		return
	}
	chart := h.Spec.Chart.Spec
	r := Release{
		by: snapshot.ByFlux, name: h.Metadata.Name, namespace: cmp.Or(h.Spec.TargetNamespace, h.Metadata.Namespace),
		version: cmp.Or(h.Status.LastAppliedRevision, exact(chart.Version)), values: h.Spec.Values,
		partial: len(h.Spec.ValuesFrom)+len(chart.ValuesFiles) > 0,
	}
	if chart.Chart != "" {
		r.chart = path.Base(chart.Chart)
	}
	if len(h.Status.History) > 0 {
		r.chart, r.version = h.Status.History[0].ChartName, h.Status.History[0].ChartVersion
	}

	switch {
	case len(chart.ValuesFiles) > 0: // Helm gets them as the chart's defaults
		r.pastRecord = snapshot.DoubtOtherValues
	case len(h.Spec.PostRenderers) > 0:
		r.pastRecord = snapshot.DoubtPatched
	case h.Status.ObservedGeneration < h.Metadata.Generation || !meta.IsStatusConditionTrue(h.Status.Conditions, "Ready"):
		r.pastRecord = snapshot.DoubtUnsettled
	}
	r.doubt = r.pastRecord
	if r.partial {
		r.doubt = snapshot.DoubtOtherValues
	}
	if slices.ContainsFunc(h.Spec.ValuesFrom, func(from valuesFrom) bool { return from.TargetPath != "" }) {
		r.values = nil // such a one replaces the inline value
	}
	*all = append(*all, r)
}
