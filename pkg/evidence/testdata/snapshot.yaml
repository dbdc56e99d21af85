# A cluster that is healthy for recipe.yaml. It is made up, digests included.
apiVersion: aicr-toolkit/v1
kind: Snapshot
metadata:
  capturedAt: 2026-03-01T12:00:00Z
  revision: 2
  clusterUID: hushcorp-uid
server: {version: v1.34.3, platform: linux/amd64}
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
      hushcorp.example/pool: gpu
    members: [{name: hushcorp-gpu-0}, {name: hushcorp-gpu-1}]
namespaces: {widget: Active, hushcorp-shop: Active}
workloads:
  - kind: Deployment
    namespace: widget
    name: hushcorp-widget
    labels: {app: widget}
    desired: 2
    ready: 2
    images: ["registry.example/widget:1.2.0"]
    pods:
      - count: 2
        phase: Running
        containers:
          - image: registry.example/widget:1.2.0
            digest: sha256:1111111111111111111111111111111111111111111111111111111111111111
lists:
  apis: {state: listed}
  daemonsets.apps: {state: listed}
  deployments.apps: {state: listed}
  namespaces: {state: listed}
  nodes: {state: listed}
  pods: {state: listed}
  statefulsets.apps: {state: listed}
