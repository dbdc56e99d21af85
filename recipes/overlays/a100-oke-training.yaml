# No performance phase: nobody has measured a bandwidth floor for it yet.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-oke-training
spec:
  base: oke-training
  criteria:
    service: oke
    accelerator: a100
    intent: training
  componentRefs:
    - name: gpu-operator
      overrides:
        # It runs in the driver's pod, so it has no effect but with gpuStack=operator.
        gdrcopy:
          enabled: true
    - name: nfd
      overrides:
        topologyUpdater:
          enable: true
  validation:
    conformance:
      checks:
        - gang-scheduling
        - pod-autoscaling
        - cluster-autoscaling
