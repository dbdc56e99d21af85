package probe

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-toolkit/aicr/pkg/internal/observe/kube"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	gpuOperator = "gpu-operator"
	monitoring  = "kube-prometheus-stack"
	adapter     = "prometheus-adapter"
)

// gpuMetrics are utilisation (the second stands in for the first under MIG), memory, temperature and power.
func gpuMetrics() []string {
	return []string{
		"DCGM_FI_DEV_GPU_UTIL", "DCGM_FI_PROF_GR_ENGINE_ACTIVE", "DCGM_FI_DEV_FB_USED", "DCGM_FI_DEV_GPU_TEMP", "DCGM_FI_DEV_POWER_USAGE",
	}
}

// reached tells a Service that has nothing behind it from one that the API server has no route to.
func reached(err error) error {
	switch {
	case says(err, "no endpoints available"):
		return blocked(snapshot.ObstacleAbsent, "%v", err)
	case kube.StatusCode(err) >= http.StatusInternalServerError:
		return blocked(snapshot.ObstacleUnreachable, "%v", err)
	}
	return err
}

func (t *trial) exporter(ctx context.Context) error {
	if t.Recipe.Component(gpuOperator) == nil {
		return nil
	}
	page, err := t.api.read(ctx, proxy(probing.Exporter(t.Recipe))+"/metrics")
	if err == nil {
		t.record(func(seen *snapshot.Probes) { seen.Exporter = countSeries(string(page)) })
	}
	return reached(err)
}

// countSeries counts samples. An exporter that finds no GPU still names its metrics in comments.
func countSeries(page string) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(page) {
		if end := strings.IndexAny(line, "{ "); end > 0 && slices.Contains(gpuMetrics(), line[:end]) {
			counts[line[:end]]++
		}
	}
	return counts
}

func (t *trial) prometheus(ctx context.Context) error {
	if t.Recipe.Component(monitoring) == nil {
		return nil
	}
	var answer struct {
		Data struct {
			Result []struct {
				Metric map[string]string
				Value  [2]any // the time, and the value as text
			}
		}
	}
	query := `count by (__name__) ({__name__=~"` + strings.Join(gpuMetrics(), "|") + `"})`
	if err := t.api.get(ctx, proxy(probing.Prometheus(t.Recipe))+"/api/v1/query?query="+url.QueryEscape(query), &answer); err != nil {
		return reached(err)
	}
	counts := map[string]int{}
	for _, series := range answer.Data.Result {
		if text, ok := series.Value[1].(string); ok && slices.Contains(gpuMetrics(), series.Metric["__name__"]) {
			counts[series.Metric["__name__"]], _ = strconv.Atoi(text)
		}
	}
	custom, err := t.customMetrics(ctx)
	if err == nil {
		t.record(func(seen *snapshot.Probes) { seen.Prometheus, seen.CustomMetrics = counts, custom })
	}
	return err
}

// customMetrics counts the GPU metrics of the custom metrics API. It is nil if that API does not answer.
func (t *trial) customMetrics(ctx context.Context) (*int, error) {
	var list metav1.APIResourceList
	if err := t.api.get(ctx, "/apis/custom.metrics.k8s.io/v1beta1", &list); err != nil {
		return nil, unlessDown(err)
	}
	return new(len(slices.DeleteFunc(list.APIResources, func(r metav1.APIResource) bool {
		name := strings.ToLower(r.Name)
		return !strings.Contains(name, "gpu") && !strings.Contains(name, "dcgm")
	}))), nil
}

// unlessDown drops the error of an extension API that is missing or broken, which is an observation.
func unlessDown(err error) error {
	if kube.StatusCode(err) >= http.StatusInternalServerError {
		return nil
	}
	return unlessMissing(err)
}
