# The GPU operator finds GPU nodes by NFD's labels, and those nodes are often tainted.
worker:
  tolerations:
    - key: nvidia.com/gpu
      operator: Exists
# For the leaves that enable it. It exits at once without its CRD.
topologyUpdater:
  createCRDs: true
  tolerations:
    - key: nvidia.com/gpu
      operator: Exists
