apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: h100-kind-training-kubeflow
spec:
  base: h100-kind-training
  criteria:
    service: kind
    accelerator: h100
    intent: training
    platform: kubeflow
  mixins:
    - platform-kubeflow
  validation:
    conformance:
      checks:
        - robust-controller
        - secure-accelerator-access
