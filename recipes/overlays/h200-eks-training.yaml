# H200 takes the tuning profile of H100.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h200-eks-training
spec:
  base: eks-training
  criteria:
    service: eks
    accelerator: h200
    intent: training
  componentRefs:
    - name: gpu-operator
      dependencyRefs: [nodewright-customizations]
      overrides:
        cdi:
          enabled: true
        gdrcopy:
          enabled: true
    - name: nfd
      overrides:
        topologyUpdater:
          enable: true
    - name: nodewright-customizations
      manifestFiles:
        - components/nodewright-customizations/manifests/tuning.yaml
      dependencyRefs: [nodewright-operator]
      overrides:
        accelerator: h100
        intent: multiNodeTraining
        service: eks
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
          value: ">= 300"
          unit: GB/s
        - name: nccl-all-reduce-bw.gpus-per-node
          value: "8"
        - name: nccl-all-reduce-bw.template
          value: efa
