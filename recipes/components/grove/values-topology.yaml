config:
  topologyAwareScheduling:
    enabled: true
  network:
    autoMNNVLEnabled: true
