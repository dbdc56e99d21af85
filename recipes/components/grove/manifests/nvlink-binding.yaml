apiVersion: grove.io/v1alpha1
kind: ClusterTopologyBinding
metadata:
  name: nvlink
spec:
  levels:
    - domain: gpuclique
      key: nvidia.com/gpu.clique
    - domain: host
      key: kubernetes.io/hostname
  schedulerTopologyBindings:
    - schedulerName: kai-scheduler
      topologyReference: nvlink
