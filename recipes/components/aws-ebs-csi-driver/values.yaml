# Prometheus's claim names no class.
defaultStorageClass:
  enabled: true
