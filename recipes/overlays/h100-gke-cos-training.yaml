apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-gke-cos-training
spec:
  base: gke-cos-training
  criteria:
    service: gke
    accelerator: h100
    os: cos
    intent: training
  componentRefs:
    - name: gpu-operator
      dependencyRefs: [nodewright-customizations]
      overrides:
        cdi:
          enabled: true
    - name: nfd
      overrides:
        topologyUpdater:
          enable: true
    - name: nodewright-customizations
      manifestFiles:
        - components/nodewright-customizations/manifests/tuning-gke.yaml
      dependencyRefs: [nodewright-operator]
      overrides:
        accelerator: h100
        intent: multiNodeTraining
    - name: gke-nccl-tcpxo
      manifestFiles:
        - components/gke-nccl-tcpxo/manifests/installer.yaml
        - components/gke-nccl-tcpxo/manifests/device-injector.yaml
      dependencyRefs: [gpu-operator]
  validation:
    conformance:
      checks:
        - gang-scheduling
        - pod-autoscaling
        - cluster-autoscaling
        - robust-controller
        - secure-accelerator-access
    performance:
      checks:
        - nccl-all-reduce-bw
      constraints:
        - name: nccl-all-reduce-bw
          value: ">= 250"
          unit: GB/s
        - name: nccl-all-reduce-bw.gpus-per-node
          value: "8"
        - name: nccl-all-reduce-bw.template
          value: tcpxo
