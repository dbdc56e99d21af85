# prometheus-operator-crds installs them.
crds:
  enabled: false
prometheus:
  prometheusSpec:
    # Scrape the other components' monitors too, not only this release's.
    serviceMonitorSelectorNilUsesHelmValues: false
    podMonitorSelectorNilUsesHelmValues: false
