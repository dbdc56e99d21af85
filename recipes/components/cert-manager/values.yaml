crds:
  enabled: true
