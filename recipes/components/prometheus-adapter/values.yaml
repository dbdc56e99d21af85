prometheus:
  # The Prometheus operator gives this Service its name, whatever the release's.
  url: http://prometheus-operated.monitoring.svc
# The GPU metrics that a HorizontalPodAutoscaler can scale on.
rules:
  custom:
    - seriesQuery: DCGM_FI_DEV_GPU_UTIL{namespace!="",pod!=""}
      name: {as: gpu_utilization}
      resources: {template: <<.Resource>>}
      metricsQuery: avg(<<.Series>>{<<.LabelMatchers>>}) by (<<.GroupBy>>)
    - seriesQuery: DCGM_FI_DEV_FB_USED{namespace!="",pod!=""}
      name: {as: gpu_memory_used}
      resources: {template: <<.Resource>>}
      metricsQuery: sum(<<.Series>>{<<.LabelMatchers>>}) by (<<.GroupBy>>)
    - seriesQuery: DCGM_FI_DEV_POWER_USAGE{namespace!="",pod!=""}
      name: {as: gpu_power_usage}
      resources: {template: <<.Resource>>}
      metricsQuery: sum(<<.Series>>{<<.LabelMatchers>>}) by (<<.GroupBy>>)
  external:
    - seriesQuery: DCGM_FI_DEV_POWER_USAGE
      name: {as: dcgm_gpu_power_usage}
      resources: {namespaced: false}
      metricsQuery: avg(<<.Series>>{<<.LabelMatchers>>})
