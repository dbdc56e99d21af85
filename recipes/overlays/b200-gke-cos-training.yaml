# No TCPXO: B200 nodes on GKE talk RDMA.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: b200-gke-cos-training
spec:
  base: gke-cos-training
  criteria:
    service: gke
    accelerator: b200
    os: cos
    intent: training
  componentRefs:
    - name: gpu-operator
      dependencyRefs: [nodewright-customizations]
      overrides:
        cdi:
          enabled: true
        # No effect: it runs in the driver's pod, and COS has none.
        gdrcopy:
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
        accelerator: b200
        intent: multiNodeTraining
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
        # A placeholder: nobody has measured this service and GPU yet.
        - name: nccl-all-reduce-bw
          value: ">= 100"
          unit: GB/s
        - name: nccl-all-reduce-bw.gpus-per-node
          value: "8"
        - name: nccl-all-reduce-bw.template
          value: gib
