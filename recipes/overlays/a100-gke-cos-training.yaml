# No performance phase: nobody has measured a bandwidth floor for it yet.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: a100-gke-cos-training
spec:
  base: gke-cos-training
  criteria:
    service: gke
    accelerator: a100
    os: cos
    intent: training
  componentRefs:
    - name: gpu-operator
      overrides:
        cdi:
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
        - robust-controller
        - secure-accelerator-access
