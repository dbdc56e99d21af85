apiVersion: aicr-toolkit/v1
kind: Snapshot
fingerprint:
  service: oke
  accelerator: a100
  os: ubuntu
  osVersion: "24.04"
  kubernetesVersion: 1.34.3
  nodes: 2
  gpuNodes: 2
  simulated: true
metadata:
  capturedAt: 2026-03-01T12:00:00Z
  masked: true
server:
  version: v1.34.3
  platform: linux/amd64
nodes:
  - count: 2
    service: oke
    gpu: true
    allocatableGPUs: 8
    simulated: true
    osID: ubuntu
    osVersion: "24.04"
    osImage: Ubuntu 24.04.3 LTS
    kernel: 6.8.0-87-generic
    kubelet: v1.34.3
    labels:
      nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB
namespaces:
  widget: Active
workloads:
  - kind: Deployment
    namespace: widget
    name: masked-1
    labels:
      app: widget
    desired: 2
    ready: 2
    images:
      - registry.example/widget:1.2.0
    pods:
      - count: 2
        phase: Running
        containers:
          - image: registry.example/widget:1.2.0
            digest: sha256:1111111111111111111111111111111111111111111111111111111111111111
          - image: masked.invalid/image-2
          - image: masked.invalid/team/agent:1
lists:
  apis:
    state: listed
  daemonsets.apps:
    state: listed
  deployments.apps:
    state: listed
  namespaces:
    state: listed
  nodes:
    state: listed
  pods:
    state: listed
  statefulsets.apps:
    state: listed
