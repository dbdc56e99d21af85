apiVersion: kai.scheduler/v1alpha1
kind: Topology
metadata:
  name: nvlink
spec:
  levels:
    - nodeLabel: nvidia.com/gpu.clique
    - nodeLabel: kubernetes.io/hostname
