# The GPU operator finds GPU nodes by NFD's labels, and those nodes are often tainted.
worker:
  tolerations:
    - key: nvidia.com/gpu
      operator: Exists
