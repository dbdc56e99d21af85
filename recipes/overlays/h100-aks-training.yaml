apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-aks-training
spec:
  base: aks-training
  criteria:
    service: aks
    accelerator: h100
    intent: training
  componentRefs:
    - name: gpu-operator
      overrides:
        # It runs in the driver's pod, so it has no effect but with gpuStack=operator.
        gdrcopy:
          enabled: true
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
          value: infiniband
