package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/checkname"
	"github.com/aicr-toolkit/aicr/pkg/internal/vocab/probing"
	"github.com/aicr-toolkit/aicr/pkg/recipe"
	"github.com/aicr-toolkit/aicr/pkg/snapshot"
)

const (
	metricsAdapter = "prometheus-adapter"
	monitoring     = "kube-prometheus-stack"
)

// coreMetrics are utilisation, memory, temperature and power. Each is a list of
// names, of which one will do: under MIG, DCGM reports the engine's activity instead.
func coreMetrics() [][]string {
	return [][]string{
		{"DCGM_FI_DEV_GPU_UTIL", "DCGM_FI_PROF_GR_ENGINE_ACTIVE"}, {"DCGM_FI_DEV_FB_USED"}, {"DCGM_FI_DEV_GPU_TEMP"}, {"DCGM_FI_DEV_POWER_USAGE"},
	}
}

func metricNeeds(*recipe.Recipe) snapshot.Needs {
	return snapshot.Needs{Words: slices.Concat(coreMetrics()...)}
}

func metricChecks() []definition {
	return []definition{
		definition{
			name: "accelerator-metrics", phase: checkname.Conformance, needsGPUNode: true, requirement: "accelerator_metrics",
			passes: "One DCGM exporter has samples of utilisation, memory, temperature and power. Its Service is " +
				"`nvidia-dcgm-exporter:9400` unless the setting names another.",
			inapplicable: "no GPU operator, or its exporter is off",
			needs:        metricNeeds,
			probe:        &Probe{Name: "exporter", Deadline: time.Minute, Rights: exporterRights},
			settings:     objectSettings(probing.ExporterSetting),
		}.judgedBy(probeJudge{
			through: gpuOperator, inapplicable: (*probed).withoutExporter, judge: (*probed).exporter,
			wants: "the DCGM exporter has samples of utilisation, memory, temperature and power",
			next:  "See the nvidia-dcgm-exporter pods, and the list of metrics that they are given.",
		}),
		definition{
			name: "ai-service-metrics", phase: checkname.Conformance, needsGPUNode: true, requirement: "ai_service_metrics",
			passes: "Prometheus has GPU utilisation and, if the recipe has prometheus-adapter, the custom metrics API " +
				"offers a GPU metric. Its Service is `prometheus-operated:9090` unless the setting names another.",
			inapplicable: "no kube-prometheus-stack",
			needs:        metricNeeds,
			probe:        &Probe{Name: "prometheus", Deadline: time.Minute, Rights: prometheusRights},
			settings:     objectSettings(probing.PrometheusSetting),
		}.judgedBy(probeJudge{
			through: monitoring, judge: (*probed).prometheus,
			wants: "Prometheus has GPU utilisation, and the custom metrics API offers GPU metrics",
			next:  "Check that Prometheus scrapes the DCGM exporter, then see the log of prometheus-adapter.",
		}),
		definition{
			name: "pod-autoscaling", phase: checkname.Conformance, needsGPUNode: true, requirement: "pod_autoscaling",
			passes: "A HorizontalPodAutoscaler on the external metric `dcgm_gpu_power_usage` (the setting " +
				"`pod-autoscaling.metric`) takes a Deployment from one pod to two and back. Each pod holds a GPU, so it needs two that are idle.",
			inapplicable: "no prometheus-adapter",
			probe:        &Probe{Name: "pod-scaling", Deadline: 5 * time.Minute, Rights: podScalingRights},
			settings:     []Setting{{Name: "pod-autoscaling.metric", Form: "text", OfProbe: true}},
		}.judgedBy(probeJudge{
			through: metricsAdapter, judge: (*probed).podScaling,
			wants: "a HorizontalPodAutoscaler scales up and down on a GPU metric",
			next:  "Check the adapter's external rules; with --no-cleanup, 'kubectl describe hpa -A' says more.",
		}.thenBy((*probed).gpuPodScaling, "a HorizontalPodAutoscaler scales GPU pods up and down on a GPU metric")...),
		definition{
			name: "cluster-autoscaling", phase: checkname.Conformance, requirement: "cluster_autoscaling",
			passes: "A GPU pod that is barred from every present GPU node is bound to a new one, and once the pod is gone " +
				"that node is removed. It is `not-run` if the autoscaler says that no group can grow, or another GPU pod takes the node.",
			inapplicable: "no Karpenter NodePool and no ConfigMap `kube-system/cluster-autoscaler-status`, or as the setting names it",
			probe:        &Probe{Name: "node-scaling", Deadline: 45 * time.Minute, Rights: nodeScalingRights},
			settings:     objectSettings(probing.AutoscalerSetting),
		}.judgedBy(probeJudge{
			inapplicable: (*probed).withoutAutoscaler, judge: (*probed).nodeScaling,
			wants: "the autoscaler adds a node for a pending GPU pod",
			next:  "See the autoscaler's log and the cloud's quota, or give it longer with --timeout.",
		}.thenBy((*probed).nodeScalingBothWays, "the autoscaler adds a node for a pending GPU pod, and removes it afterwards")...),
	}
}

func objectSettings(names ...string) (all []Setting) {
	for _, name := range names {
		all = append(all, Setting{Name: name, Form: "object", OfProbe: true})
	}
	return all
}

func exporterRights(r *recipe.Recipe) []Right {
	return with(r, gpuOperator, allow("services/proxy", "get", probing.Exporter(r).Service()))
}

func prometheusRights(r *recipe.Recipe) []Right {
	return with(r, monitoring, allow("services/proxy", "get", probing.Prometheus(r).Service()))
}

func podScalingRights(r *recipe.Recipe) []Right {
	return with(r, metricsAdapter, append(gpuPodRights(r), allow("deployments.apps", "create delete"), allow("jobs.batch", "create get"),
		allow("horizontalpodautoscalers.autoscaling", "create patch"), allow(probing.ScalingMetric(r)+".external.metrics.k8s.io", "list"))...)
}

func nodeScalingRights(r *recipe.Recipe) []Right {
	return append(gpuPodRights(r), allow(probing.NodePools, "list"), allow("configmaps", "get", probing.AutoscalerStatus(r).Name), allow("events", "list"))
}

func series(counts map[string]int, names []string) int {
	most := 0
	for _, name := range names {
		most = max(most, counts[name])
	}
	return most
}

func (p *probed) withoutExporter() string {
	if switchedOff(p.recipe.Component(gpuOperator).Values, "dcgmExporter.enabled") {
		return "the recipe switches off the DCGM exporter"
	}
	return ""
}

func (p *probed) exporter() string {
	for _, names := range coreMetrics() {
		if series(p.seen.Exporter, names) == 0 {
			p.failf("the exporter has no sample of %s", names[0])
		}
	}
	return "one exporter reports the utilisation of " + plural(series(p.seen.Exporter, coreMetrics()[0]), "GPU")
}

func (p *probed) prometheus() string {
	utilisation, custom := coreMetrics()[0], p.seen.CustomMetrics
	gpus := series(p.seen.Prometheus, utilisation)
	if gpus == 0 {
		p.failf("Prometheus has no series of %s", utilisation[0])
	}
	seen := "Prometheus has the utilisation of " + plural(gpus, "GPU")
	switch {
	case p.recipe.Component(metricsAdapter) == nil:
	case custom == nil:
		p.failf("the custom metrics API does not answer")
	case *custom < 1:
		p.failf("the custom metrics API offers no GPU metric")
	default:
		seen += ", and the custom metrics API offers " + plural(*custom, "GPU metric")
	}
	return seen
}

func (p *probed) podScaling() string {
	switch s := p.seen.PodScaling; {
	case !p.recorded(s != nil):
	case !s.MetricHasData:
		p.failf("the external metrics API has no value for the GPU metric")
	case !s.ScaledUp:
		p.failf("the Deployment was not scaled up in time")
	case !s.ScaledDown:
		p.failf("the Deployment was scaled up, but not down in time")
	default:
		return "a Deployment was scaled from 1 pod to 2 and back"
	}
	return ""
}

func (p *probed) gpuPodScaling() string {
	if p.podScaling() == "" {
		return ""
	}
	if !p.seen.PodScaling.GPUPods {
		p.errorf("the pods that were scaled held no GPU")
		p.advice = "Run validate again."
	}
	return "a Deployment was scaled from 1 GPU pod to 2 and back"
}

func (p *probed) withoutAutoscaler() string {
	if s := p.seen.NodeScaling; s != nil && s.Autoscaler == "" && p.attempt.Obstacle == "" {
		return "the cluster has neither Karpenter nor the Cluster Autoscaler"
	}
	return ""
}

func (p *probed) nodeScaling() string {
	switch s := p.seen.NodeScaling; {
	case !p.recorded(s != nil):
	case s.NodeAdded:
		return fmt.Sprintf("a pending GPU pod got a new node under %s", s.Autoscaler)
	case s.Declined:
		p.unable = detailed(s.Autoscaler+" says that no GPU node group can grow", p.attempt.Detail)
		p.advice = "Let a GPU node group grow by one node, or leave this out with --skip-check."
	default:
		p.failf("%s added no node for a pending GPU pod in time", s.Autoscaler)
	}
	return ""
}

func (p *probed) nodeScalingBothWays() string {
	added := p.nodeScaling()
	switch s := p.seen.NodeScaling; {
	case added == "":
	case !s.Vacated:
		p.errorf("scaling down was not tried")
		p.advice = "Run validate again."
	case s.NodeRemoved:
		return added + ", which was removed afterwards"
	case s.NodeTaken:
		p.unable = added + ", but another GPU pod then took it, so it could not be removed"
		p.advice = "Run validate again while no other GPU pod is pending."
	default:
		p.failf("%s", detailed(s.Autoscaler+" added a node, but did not remove it in time", p.attempt.Detail))
	}
	return ""
}
