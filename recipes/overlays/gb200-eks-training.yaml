apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: gb200-eks-training
spec:
  base: eks-training
  criteria:
    service: eks
    accelerator: gb200
    intent: training
  componentRefs:
    - name: gpu-operator
      dependencyRefs: [nodewright-customizations]
      preManifestFiles:
        - components/gpu-operator/manifests/kernel-module-params.yaml
      overrides:
        cdi:
          enabled: true
        gdrcopy:
          enabled: true
        driver:
          kernelModuleConfig:
            name: nvidia-kernel-module-params
    - name: nfd
      overrides:
        topologyUpdater:
          enable: true
    - name: nodewright-customizations
      manifestFiles:
        - components/nodewright-customizations/manifests/tuning.yaml
      dependencyRefs: [nodewright-operator]
      overrides:
        accelerator: gb200
        intent: multiNodeTraining
        service: eks
  validation:
    conformance:
      checks:
        - gang-scheduling
        - pod-autoscaling
        - cluster-autoscaling
    performance:
      checks:
        - nccl-all-reduce-bw-net
        - nccl-all-reduce-bw-nvls
      constraints:
        - name: nccl-all-reduce-bw-net
          value: ">= 40"
          unit: GB/s
        - name: nccl-all-reduce-bw-net.gpus-per-node
          value: "4"
        - name: nccl-all-reduce-bw-net.template
          value: efa
        - name: nccl-all-reduce-bw-nvls
          value: ">= 500"
          unit: GB/s
        - name: nccl-all-reduce-bw-nvls.gpus-per-node
          value: "4"
        - name: nccl-all-reduce-bw-nvls.template
          value: nvls
