config:
  scheduler:
    defaultProfileName: kai-scheduler
  topologyAwareScheduling:
    enabled: true
  network:
    autoMNNVLEnabled: true
